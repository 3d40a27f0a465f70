"""Estimates of one neutral set, against closed forms and the census."""

import math

import numpy as np
import polars as pl
import pytest
from scipy import stats

import gpscape as gp

ONES = gp.FunctionMap(gp.Space([2] * 40), lambda bits: bits.sum(axis=1))


def covers(found, size):
    row = found.estimate.row(0, named=True)
    return row["log10_low"] <= math.log10(size) <= row["log10_high"]


def test_a_set_of_one_genotype_in_a_billion():
    found = gp.neutral_set(ONES, "1" * 38 + "00", seed=1)
    assert 10 ** found.estimate["log10_size"][0] == pytest.approx(math.comb(40, 2), rel=0.1)
    assert found.estimate["mean_robustness"][0] == 0
    assert found.adjacent.rows() == [(37, pytest.approx(38 / 40)), (39, pytest.approx(2 / 40))]


@pytest.mark.slow
def test_intervals_cover_as_often_as_they_claim():
    program, lgp = "R1 = R2 NAND R3; R0 = R2 OR R3; R0 = R0 AND R1", gp.LinearGP(length=3)
    size = gp.count(lgp).phenotypes.filter(phenotype="x XOR y")["size"][0]
    found = [gp.neutral_set(lgp, program, runs=12, seed=seed) for seed in range(60)]
    assert stats.binomtest(sum(covers(each, size) for each in found), 60, 0.95).pvalue > 0.01
    # Nor are they wider than the spread of the estimates calls for.
    estimates = pl.concat(each.estimate for each in found)
    assert (estimates["log10_high"] - estimates["log10_size"]).mean() < 3 * estimates["log10_size"].std()


@pytest.mark.parametrize("rules", [gp.MutationRules(), gp.MutationRules(allowed="steps")], ids=["plain", "steps"])
def test_rna_equals_its_census(rules):
    atlas = gp.census(gp.RNA(length=10).with_rules(rules))
    for row in atlas.phenotypes.sort("size")[[0, -1]].rows(named=True):
        phenotype = row["phenotype"]
        found = gp.neutral_set(atlas.map, atlas.genotypes(phenotype, text=True)["genotype"][0], seed=1)
        estimate = found.estimate.row(0, named=True)
        assert 10 ** estimate["log10_size"] == pytest.approx(row["size"], rel=0.1)
        assert estimate["mean_robustness"] == pytest.approx(
            row["mean_robustness"], abs=4 * estimate["robustness_error"]
        )
        assert estimate["robustness_error"] < 0.01
        assert found.adjacent["probability"].sum() + estimate["mean_robustness"] == pytest.approx(1)
        assert set(found.adjacent["phenotype"].drop_nulls()) <= set(
            atlas.transitions.filter(source=phenotype)["target"]
        )
        assert set(atlas.map.evaluate(found.genotypes["genotype"])) == {phenotype}


@pytest.mark.slow
def test_a_structure_with_lone_pairs_of_one_sequence_in_twenty_million():
    """`gp.count` gives its size too, in a minute."""
    found = gp.neutral_set(gp.RNA(length=18), "GGGGGCGGGCGGACAACC", max_seconds=600, seed=1)
    assert 10 ** found.estimate["log10_size"][0] == pytest.approx(3_152, rel=0.1)


@pytest.mark.slow
def test_without_a_way_in_it_closes_on_the_genotype_and_gives_no_upper_bound():
    needle = gp.FunctionMap(gp.Space([2] * 40), lambda bits: bits[:, :37].all(axis=1).astype(int))
    found = gp.neutral_set(needle, "1" * 40, max_seconds=4, runs=16, seed=1)
    assert 10 ** found.estimate["log10_size"][0] == pytest.approx(8, rel=0.3)
    assert found.estimate["log10_high"][0] is None
    assert "no upper bound" in repr(found)


def test_threads_change_nothing_and_the_runs_repeat_a_result():
    rna, start = gp.RNA(length=12), "GGGGAAAACCCC"
    found = gp.neutral_set(rna, start, seed=3, threads=1)
    again = gp.neutral_set(rna, start, seed=3, threads=3, runs=found.provenance["runs"])
    assert found.estimate.equals(again.estimate)
    assert found.adjacent.equals(again.adjacent)


def test_the_command(cli, tmp_path):
    cli(*["neutral-set", "rna", "--length", "12", "--start", "GGGGAAAACCCC", "--seed", "1", "--out", "o"])
    estimate = pl.read_csv(tmp_path / "o/estimate.csv")
    assert estimate.columns[:5] == ["phenotype", "log10_size", "log10_low", "log10_high", "mean_robustness"]
    assert 10 ** estimate["log10_size"][0] == pytest.approx(113_356, rel=0.1)


@pytest.mark.parametrize("has_census", [False, True])
def test_neutral_walks_from_a_genotype_stay_in_its_component(has_census):
    """The path 000, 001, 011 has the degrees 1, 2, 1. The lone 110 has the same phenotype."""
    map = gp.ArrayMap(gp.Space([2] * 3), [1, 1, 0, 1, 0, 0, 1, 0])
    visits = gp.neutral_walk(gp.census(map) if has_census else map, start="000", steps=20_000, seed=1).visits
    assert visits["genotype_share"].to_list() == ([0.25, 0.5, 0.25] if has_census else [None, None])
    met = visits.filter(pl.col("visits") > 0).select("robustness", "visit_share", "step_share")
    assert met.to_numpy() == pytest.approx(np.array([[1 / 3, 1 / 2, 2 / 3], [2 / 3, 1 / 2, 1 / 3]]), abs=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gp.neutral_set(gp.RNA(length=9), "A" * 9), "has no phenotype"),
        (lambda: gp.neutral_set(gp.NK(loci=4, seed=1), "0000"), "gp.landscape"),
        (lambda: gp.neutral_set(ONES, "0" * 40, precision=0), "precision"),
        (lambda: gp.neutral_set(ONES, "0" * 40, distance=lambda *_: -1), "a distance"),
        (lambda: gp.neutral_walk(ONES, 3), "either a genotype as start"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(gp.InputError, match=message):
        call()
