"""Recombination, against the enumeration of all parents, offspring and mutants."""

from collections import Counter
from functools import cache
from itertools import permutations, product

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import gpscape as gp
import twins
from gpscape.structure import recombination as module
from strategies import random_labels

MEASURES = ("kept", "kept_by_mutants", "kept_at_same_loci")
TABLES = ("phenotypes", "by_distance", "transitions")


class Twin:
    def __init__(self, radices, labels):
        self.radices, self.label = radices, dict(zip(twins.genotypes(radices), labels, strict=True))
        self.atlas = gp.census(gp.ArrayMap(gp.Space(radices), labels))
        self.kept_at, self.kept_after = cache(self.kept_at), cache(self.kept_after)

    def kept_at(self, parent, loci):
        """The share of the mutants at exactly these loci that have the parent's phenotype."""
        choices = [
            set(range(radix)) - {letter} if locus in loci else {letter}
            for locus, (letter, radix) in enumerate(zip(parent, self.radices, strict=True))
        ]
        return np.mean([self.label[mutant] == self.label[parent] for mutant in product(*choices)])

    def kept_after(self, parent, changes):
        """The same after so many point mutations, each at a locus that has had none."""
        kept = 0
        for loci in permutations([locus for locus, radix in enumerate(self.radices) if radix > 1], changes):
            chance, left = 1, sum(self.radices) - len(self.radices)
            for locus in loci:
                chance *= (self.radices[locus] - 1) / left
                left -= self.radices[locus] - 1
            kept += chance * self.kept_at(parent, frozenset(loci))
        return kept

    def chances(self, phenotype, crossover, linked):
        """The chance of each target, and of each number of changes alone and together with each of the measures."""
        blocks = len(self.radices) // linked
        masks = list(product([0, 1], repeat=blocks))
        if crossover == "one-point":
            masks = [(0,) * cut + (1,) * (blocks - cut) for cut in range(1, blocks)]
        members = [genotype for genotype, own in self.label.items() if own == phenotype]
        targets, joint, weight = Counter(), Counter(), 1 / (len(members) ** 2 * len(masks))
        for *parents, mask in product(members, members, masks):
            child = tuple(parents[mask[locus // linked]][locus] for locus in range(len(self.radices)))
            targets[self.label[child]] += weight
            differing = [frozenset(i for i, letter in enumerate(child) if letter != one[i]) for one in parents]
            changes = min(map(len, differing))
            nearest = [(one, loci) for one, loci in zip(parents, differing, strict=True) if len(loci) == changes]
            for parent, loci in nearest:
                kept = (self.label[child] == phenotype, self.kept_after(parent, changes), self.kept_at(parent, loci))
                for name, share in zip(("offspring", *MEASURES), (1, *kept), strict=True):
                    joint[name, changes] += share * weight / len(nearest)
        return targets, joint


def assert_likely(count, trials, chance):
    """One in 100,000 right counts would fail, and there are some hundreds."""
    assert stats.binomtest(round(count), trials, min(chance, 1)).pvalue > 1e-5, (count / trials, chance)


@pytest.mark.parametrize(
    ("radices", "undefined", "linked"), [([2, 5, 1, 3, 2], 0.2, 1), ([2, 3, 2, 2, 1, 2], 0, 2), ([4, 2, 2, 4], 0.5, 1)]
)
def test_estimates_agree_with_enumeration(radices, undefined, linked, monkeypatch):
    monkeypatch.setattr(module, "_LETTERS_AT_ONCE", 70_000)
    twin, pairs = Twin(radices, random_labels(radices, 3, 0.2, undefined, seed=1)), 60_000
    found = gp.recombination(twin.atlas, pairs=pairs, linked=linked, seed=1)
    assert found.phenotypes["phenotype", "crossover"].rows() == list(product(range(3), ["one-point", "uniform"]))
    for row in found.phenotypes.iter_rows(named=True):
        own, crossover = row["phenotype"], row["crossover"]
        targets, joint = twin.chances(own, crossover, linked)
        counts = dict(found.transitions.filter(source=own, crossover=crossover)["target", "probability"].rows())
        for target, share in (counts | {None: row["undefined_share"]}).items():
            assert_likely(share * pairs, pairs, targets[target])
        assert sum(counts.values()) + row["undefined_share"] == pytest.approx(1)
        distances = found.by_distance.filter(phenotype=own, crossover=crossover)
        for part in distances.iter_rows(named=True):
            assert_likely(part["offspring"], pairs, joint["offspring", part["changed_letters"]])
            for name in MEASURES:
                assert_likely(part[name] * part["offspring"], pairs, joint[name, part["changed_letters"]])
        for name in ("changed_letters", *MEASURES):
            assert row[name] == pytest.approx(np.average(distances[name], weights=distances["offspring"]))
        exact = twin.atlas.phenotypes.row(own, named=True)
        assert (row["frequency"], row["mean_robustness"]) == (exact["frequency"], exact["mean_robustness"])


def test_intervals_cover_the_exact_values():
    twin = Twin([3, 2, 4, 2], random_labels([3, 2, 4, 2], 3, 0.2, 0.1, seed=2))
    rows = pl.concat(gp.recombination(twin.atlas, pairs=500, seed=seed).phenotypes for seed in range(60))
    covered = []
    for (own, crossover), trials in rows.group_by("phenotype", "crossover"):
        joint = twin.chances(own, crossover, 1)[1]
        for name in MEASURES:
            truth = sum(chance for (measure, _), chance in joint.items() if measure == name)
            covered += [low <= truth <= high for low, high in trials[f"{name}_low", f"{name}_high"].rows()]
    assert 0.925 < np.mean(covered) < 0.975


def test_a_result_depends_on_neither_the_threads_nor_the_other_phenotypes(small_atlas):
    everything = gp.recombination(small_atlas, pairs=500, seed=3, threads=1)
    alone = gp.recombination(small_atlas, phenotype="x AND y", pairs=500, seed=3, threads=3)
    for name in TABLES:
        assert_frame_equal(getattr(alone, name), getattr(everything, name).filter(pl.first() == "x AND y"))


def test_offspring_that_a_sparse_table_lacks_are_undefined():
    atlas = gp.census(gp.read_table({"genotype": ["A" * 20, "C" * 20], "phenotype": ["a", "a"]}))
    row = gp.recombination(atlas, seed=1).phenotypes.row(0, named=True)
    assert_likely(row["kept"] * 10_000, 10_000, 0.5)
    assert row["kept"] + row["undefined_share"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("map", "options", "words"),
    [
        (np.array([1, 2]), {}, "two loci"),
        (gp.LinearGP(length=1), {"linked": 3}, "divide the 4 loci"),
        (gp.LinearGP(length=1), {"linked": 4}, "two or more"),
        (gp.LinearGP(length=1), {"phenotype": "x XOR y"}, "unknown phenotype"),
        (gp.LinearGP(length=1), {"phenotype": []}, "at least one"),
        (gp.LinearGP(length=1), {"pairs": 2**40}, "ask for fewer"),
        (gp.Fibonacci(length=4).with_rules(gp.MutationRules(shifts=True)), {}, "cannot honour shifts"),
        (gp.read_table({"Genotypeset": ["s", "t"], "Genotype": ["AC", "AC"]}), {}, "sets overlap"),
    ],
)
def test_mistakes_are_named(map, options, words):
    with pytest.raises(gp.InputError, match=words):
        gp.recombination(gp.census(map), **options)


def test_plots_show_the_estimates(small_atlas):
    found = gp.recombination(small_atlas, pairs=1000, seed=1)
    uniform = gp.plots.crossover_against_mutation(found).containers[1].lines[0].get_xydata()
    assert list(map(tuple, uniform)) == found.phenotypes.filter(crossover="uniform")["kept_by_mutants", "kept"].rows()
    mutants = gp.plots.crossover_by_distance(found, "FALSE").containers[1].lines[0].get_xydata()
    rows = found.by_distance.filter(pl.col("offspring") >= 30, phenotype="FALSE", crossover="one-point")
    assert list(map(tuple, mutants)) == rows["changed_letters", "kept_by_mutants"].rows()
    plt.close("all")


def test_the_command_writes_the_tables(cli, tmp_path, small_atlas):
    options = ["--source", "FALSE", "--source", "x", "--pairs", 99, "--linked", 4, "--seed", 1, "--out", "out"]
    done = cli("recombination", "lgp", "--length", 2, *options)
    assert "99 pairs of parents from each of 2 phenotypes" in done.stdout, done.stderr
    expected = gp.recombination(small_atlas, phenotype=["FALSE", "x"], pairs=99, linked=4, seed=1)
    for name in TABLES:
        table = getattr(expected, name)
        assert_frame_equal(pl.read_csv(tmp_path / "out" / f"{name}.csv", schema=table.schema), table)
