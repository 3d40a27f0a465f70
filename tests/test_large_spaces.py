import json
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import gpscape as gp
from strategies import linear_gps, listed_map, random_labels

trees = st.builds(
    gp.Labyrinth.random,
    bits=st.just(9),
    depth=st.integers(1, 4),
    constellation_bits=st.just(2),
    portals=st.integers(1, 4),
    seed=st.integers(0, 999),
)


@given(
    linear_gps(largest=3_000_000)
    | trees
    | st.builds(gp.RoyalRoad, blocks=st.integers(1, 4), block_length=st.integers(1, 4))
)
def test_counts_equal_the_census(map):
    counts, atlas = gp.count(map, transitions=True), gp.census(map)
    assert_frame_equal(counts.transitions, atlas.transitions)
    assert_frame_equal(counts.phenotypes, atlas.phenotypes.select(counts.phenotypes.columns))


def test_counts_equal_the_references(reference):
    assert (
        gp.count(gp.LinearGP()).transitions["mutations"].to_numpy().reshape(16, 16).tolist() == reference["mutations"]
    )
    counts = gp.count(gp.LinearGP(length=6, inputs=3))
    assert (
        counts.phenotypes["size"].to_list()
        == json.loads((Path(__file__).parent / "data" / "lgp-3-inputs.json").read_text())["sizes"]
    )
    assert "Sizes only" in repr(counts)


def test_counts_beyond_64_bits_are_exact():
    counts = gp.count(gp.LinearGP(length=30))
    sizes, mutations = list(map(int, counts.phenotypes["size_digits"])), counts.network.mutations.reshape(16, 16)
    assert sum(sizes) == 128**30
    assert mutations.sum(axis=1).tolist() == [300 * size for size in sizes]
    assert (mutations == mutations.T).all()
    assert sum(map(int, counts.fitness(target="x").levels["size_digits"])) == 128**30


def test_counts_of_several_digits_equal_a_plain_count():
    """With one register and one input there are four states, so plain integers can follow all pairs of them."""
    length, lgp = 40, gp.LinearGP(length=1, inputs=1, registers=1, operators=["NAND", "XOR"])
    instructions = lgp.format(lgp.space.letters(np.arange(lgp.space.size))).to_list()

    def run(instruction, state):
        _, _, left, operator, right = instruction.split()
        a, b = ({"R0": state, "R1": 0b01}[name] for name in (left, right))
        return a ^ b if operator == "XOR" else 0b11 & ~(a & b)

    programs, pairs = Counter({0: 1}), Counter()
    for _ in range(length):
        longer, longer_pairs = Counter(), Counter()
        for instruction in instructions:
            for (one, other), count in pairs.items():
                longer_pairs[run(instruction, one), run(instruction, other)] += count
            for state, count in programs.items():
                longer[run(instruction, state)] += count
                for mutant in lgp.neighbours(instruction):
                    longer_pairs[run(instruction, state), run(mutant, state)] += count
        programs, pairs = longer, longer_pairs
    counted = gp.count(gp.LinearGP(**lgp.parameters | {"length": length})).transitions
    assert {(int(one, 2), int(other, 2)): int(count) for one, other, count, _ in counted.rows()} == pairs


def test_a_markov_time_of_2_to_the_200():
    """One genotype in 2^200 is the target, and the chain takes the others to be uniform."""
    assert gp.MarkovChain(gp.count(gp.RoyalRoad(blocks=1, block_length=200)), 1).mean[0] == pytest.approx(2.0**200)


def test_too_many_states_are_refused():
    with pytest.raises(ValueError, match="register states"):
        gp.count(gp.LinearGP(length=50, inputs=6, registers=4))


def test_intervals_cover_the_exact_values():
    lgp = gp.LinearGP(length=3, operators=["AND", "NAND", "XOR"])
    exact = gp.count(lgp)
    links = exact.transitions.with_columns(probability=pl.col("mutations") / pl.sum("mutations").over("source"))
    samples = [gp.sample(lgp, samples=20_000, seed=seed) for seed in range(100)]
    for table, truth, keys, measure in (
        ("phenotypes", exact.phenotypes, "phenotype", "frequency"),
        ("phenotypes", exact.phenotypes, "phenotype", "mean_robustness"),
        (
            "transitions",
            links.filter(pl.col("mutations") > 0.0005 * pl.sum("mutations")),
            ["source", "target"],
            "probability",
        ),
    ):
        rows = pl.concat(getattr(sample, table) for sample in samples).join(truth, on=keys)
        assert 0.93 < rows[f"{measure}_right"].is_between(rows[f"{measure}_low"], rows[f"{measure}_high"]).mean() < 0.97
    assert gp.sample(lgp, samples=20_000, seed=0, threads=1).transitions.equals(samples[0].transitions)


def test_the_unseen_share_is_covered():
    labels = random_labels([4] * 5, 300, 1, 0.2, seed=1)
    map, covered = listed_map([4] * 5, labels), []
    for seed in range(200):
        sample = gp.sample(map, samples=500, seed=seed)
        seen = {None, *sample.phenotypes["phenotype"]}
        covered.append(sample.unseen[1] <= np.mean([label not in seen for label in labels]) <= sample.unseen[2])
    assert 0.92 < np.mean(covered) < 1
