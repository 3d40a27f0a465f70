"""Each measure of ruggedness against a plain twin, closed forms and published landscapes."""

import math
import os
from collections import Counter, defaultdict
from itertools import combinations, product
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

import gpscape as gp
from gpscape import _core
from gpscape.landscapes.ruggedness import ruggedness
from gpscape.maps.tabulation import Tabulation

DATA = Path(os.environ.get("GPSCAPE_PUBLIC_DATA", "public-data"))
KINDS = ["magnitude", "sign", "reciprocal_sign"]


def tabulated(radices, fitness, rules=None):
    levels, codes = np.unique(np.array(list(fitness.values()), float), return_inverse=True)
    letters = np.array(list(fitness), np.uint16)
    return Tabulation.of_rows(gp.Space(radices, rules=rules), letters, codes.astype(np.uint32), None, levels)[0]


def of_array(array, rules=None):
    return ruggedness(tabulated(list(np.shape(array)), dict(np.ndenumerate(array)), rules), None)


def twin_squares(fitness, radices, allows):
    """For each pair of loci, the two effects of both mutations of each square."""
    squares = defaultdict(list)
    for low in fitness:
        steps = [(i, a) for i, radix in enumerate(radices) for a in range(low[i] + 1, radix) if allows(low[i], a)]
        mutants = [(i, a, mutant) for i, a in steps if (mutant := (*low[:i], a, *low[i + 1 :])) in fitness]
        for (i, _, one), (j, b, other) in combinations(mutants, 2):
            if i != j and (both := (*one[:j], b, *one[j + 1 :])) in fitness:
                f00, f10, f01, f11 = (fitness[corner] for corner in (low, one, other, both))
                squares[i + 1, j + 1].append([(f10 - f00, f11 - f01), (f01 - f00, f11 - f10)])
    return squares


def twin_epistasis(squares):
    def gamma(effects):
        norm = sum((x * x + y * y) / 2 for x, y in effects)
        return sum(x * y for x, y in effects) / norm if norm else None

    untied = [square for square in squares if np.all(square)]
    kinds = Counter(KINDS[sum(x * y < 0 for x, y in square)] for square in untied)
    effects = np.reshape(squares, (-1, 2))
    return {
        **{kind: kinds[kind] / len(untied) if untied else None for kind in KINDS},
        "squares": len(squares),
        "tied_squares": len(squares) - len(untied),
        "gamma": gamma(effects.tolist()),
        "gamma_star": gamma(np.sign(effects).tolist()),
    }


def twin_fit(fitness):
    letters, values = np.array(list(fitness)), np.array(list(fitness.values()), float)
    alleles = [(locus, letter) for locus, column in enumerate(letters.T) for letter in np.unique(column)]
    design = np.array([letters[:, locus] == letter for locus, letter in alleles], float).T
    free = 1 + len(alleles) - letters.shape[1]
    if len(values) <= free or np.ptp(values) == 0:
        return {"additive_r2": None, "roughness_to_slope": None}
    effects, _, rank, _ = np.linalg.lstsq(design, values, rcond=1e-9)
    residual = np.mean((values - design @ effects) ** 2)
    pairs = combinations(zip(alleles, effects, strict=True), 2)
    slope = np.mean([abs(x - y) for (one, x), (other, y) in pairs if one[0] == other[0]])
    ratio = math.sqrt(residual) / slope if rank == free and slope > 1e-9 else None
    return {"additive_r2": 1 - residual / values.var(), "roughness_to_slope": ratio}


def twin_correlation(fitness):
    letters, values = np.array(list(fitness)), np.array(list(fitness.values()))
    summits = letters[values == values.max()]
    distances = [(summits != genotype).sum(axis=1).min() for genotype in letters]
    return spearmanr(values, distances).statistic if np.ptp(values) else None


def check(radices, fitness, steps=False):
    tabulation = tabulated(radices, fitness, gp.MutationRules(allowed="steps") if steps else None)
    found = ruggedness(tabulation, 2)
    squares = twin_squares(fitness, radices, lambda old, new: not steps or new - old == 1)
    expected = twin_epistasis([square for pair in squares.values() for square in pair]) | twin_fit(fitness)
    expected["fitness_distance_correlation"] = None if steps else twin_correlation(fitness)
    assert found.columns == pytest.approx(expected, abs=1e-8)
    assert bool(found.notes) == (None in expected.values())
    assert found.by_pair.select("locus", "other_locus").rows() == sorted(squares)
    for row in found.by_pair.iter_rows(named=True):
        of_pair = twin_epistasis(squares[row["locus"], row["other_locus"]])
        assert {name: row[name] for name in of_pair} == pytest.approx(of_pair, abs=1e-10)
        assert sum(row[f"{kind}_squares"] for kind in ("tied", *KINDS)) == row["squares"]
    return tabulation.table.is_listed


def drawn(rng, genotypes):
    values = (
        rng.normal(size=len(genotypes)) if rng.random() < 0.3 else rng.integers(rng.integers(1, 9), size=len(genotypes))
    )
    return dict(zip(genotypes, values.tolist(), strict=True))


def variants(rng, radices, count, mutations):
    wild_type = rng.integers(radices)
    letters = np.tile(wild_type, (count, 1))
    for loci in rng.integers(len(radices), size=(mutations, count)):
        letters[np.arange(count), loci] = rng.integers(np.array(radices)[loci])
    return sorted(set(map(tuple, letters.tolist())))


@pytest.mark.parametrize("seed", range(60))
def test_tables_with_gaps_and_ties(seed):
    rng = np.random.default_rng(seed)
    radices = rng.integers(1, 5, size=rng.integers(1, 7)).tolist()
    genotypes = list(product(*map(range, radices)))
    share = rng.choice([0.15, 0.6, 1])
    check(radices, drawn(rng, [genotype for genotype in genotypes if rng.random() < share] or genotypes), seed % 4 == 0)


@pytest.mark.parametrize("seed", range(40))
def test_listed_variants(seed):
    rng = np.random.default_rng(seed)
    radices = rng.integers(1, 6, size=rng.integers(3, 12)).tolist()
    genotypes = variants(rng, radices, rng.choice([8, 30, 400]), rng.integers(1, 7))
    constant = (1,) * 20
    assert check([*radices, *[3] * 20], drawn(rng, [genotype + constant for genotype in genotypes]), seed % 4 == 0)


def test_thousands_of_summits_near_the_consensus_and_far_from_it():
    rng, radices = np.random.default_rng(1), [4] * 24
    genotypes = sorted({*variants(rng, radices, 6000, 5)})
    fitness = dict(zip(genotypes, np.minimum(rng.integers(8, size=len(genotypes)), 5).tolist(), strict=True))
    assert Counter(fitness.values())[5] > 1800
    found = ruggedness(tabulated(radices, fitness), None)
    assert found.columns["fitness_distance_correlation"] == pytest.approx(twin_correlation(fitness), abs=1e-12)


@pytest.mark.parametrize("is_listed", [False, True])
def test_threads_and_instruction_sets_change_no_bit(is_listed, monkeypatch):
    rng = np.random.default_rng(2)
    radices = [6] * 12 if is_listed else [5, 3, 20, 4, 7, 2, 3]
    genotypes = variants(rng, radices, 30_000, 3 if is_listed else 20)
    tabulation = tabulated(radices, dict(zip(genotypes, rng.normal(size=len(genotypes)).round(1), strict=True)))
    assert tabulation.table.is_listed == is_listed
    first = ruggedness(tabulation, 1)
    for instruction_set in _core.instruction_sets():
        monkeypatch.setenv("GPSCAPE_SIMD", instruction_set)
        again = ruggedness(tabulation, 3)
        assert again.columns == first.columns
        assert again.by_pair.equals(first.by_pair)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_unit_of_fitness_does_not_matter(unit):
    array = np.random.default_rng(3).normal(size=(3, 2, 4))
    assert of_array(array * unit).columns == pytest.approx(of_array(array).columns)


def test_an_additive_landscape_is_smooth():
    found = of_array(sum(np.ix_([0, 1, 3], [0, 10], [0, 100, 300, 700])))
    smooth = {"magnitude": 1, "gamma": 1, "gamma_star": 1, "additive_r2": 1, "roughness_to_slope": 0}
    assert {name: found.columns[name] for name in smooth} == pytest.approx(smooth, abs=1e-10)


def test_an_eggbox_has_no_slope():
    found = of_array(np.indices([2] * 4).sum(axis=0) % 2 * 0.1)
    assert (found.columns["reciprocal_sign"], found.columns["gamma"]) == (1, -1)
    assert found.notes == ["There is no roughness to slope: the additive fit is flat"]
    assert found.variance_by_order["share"].to_list() == pytest.approx([0, 0, 0, 1])


def test_letters_that_only_occur_together_leave_the_slope_unknown():
    fitness = {(a, a, b): float(a + a * b + b * b) for a in range(3) for b in range(3)}
    assert not check([3, 3, 3], fitness)
    assert "only occur together" in " ".join(ruggedness(tabulated([3, 3, 3], fitness), None).notes)


def test_variance_by_order_is_that_of_the_analysis_of_variance():
    array = np.random.default_rng(4).normal(size=(3, 2, 5, 4))
    shares = np.zeros(5)
    for involved in product([False, True], repeat=4):
        part = array
        for axis, is_involved in enumerate(involved):
            mean = part.mean(axis=axis, keepdims=True)
            part = part - mean if is_involved else mean
        shares[sum(involved)] += np.mean(part**2) / array.var()
    assert of_array(array).variance_by_order.rows() == [(k, pytest.approx(shares[k])) for k in range(1, 5)]
    # Letters that never occur, and loci that do not vary, leave a landscape complete.
    embedded = {(1, a, 2 * b, c + 3, d): value for (a, b, c, d), value in np.ndenumerate(array)}
    assert ruggedness(tabulated([20] * 5, embedded), None).variance_by_order["share"].to_list() == pytest.approx(
        shares[1:]
    )


@pytest.mark.parametrize(
    ("fitness", "rules", "reason"),
    [
        ({(0, 0): 1, (0, 1): 2, (1, 1): 3}, None, "all 4 combinations .* and 3 have"),
        ({(0, 0): 1, (0, 1): 1}, None, "fitness that varies"),
        ({(0, 0): 1, (0, 1): 2}, gp.MutationRules(shifts=True), "under shifts"),
    ],
)
def test_variance_by_order_says_why_it_does_not_apply(fitness, rules, reason):
    with pytest.raises(gp.InputError, match=reason):
        _ = ruggedness(tabulated([2, 2], fitness, rules), None).variance_by_order


def test_rates_change_nothing_and_shifts_leave_nothing():
    array = np.random.default_rng(5).normal(size=(3, 3, 3))
    assert of_array(array, gp.MutationRules(rates={"01": 3})).columns == of_array(array).columns
    shifted = of_array(array, gp.MutationRules(shifts=True))
    assert set(shifted.columns.values()) == {None}
    assert shifted.by_pair.is_empty()
    assert shifted.by_pair.schema == of_array(array).by_pair.schema


def test_very_wide_alphabets_keep_the_other_measures():
    found = ruggedness(gp.ArrayMap(gp.Space([600, 600]), np.add.outer(*[np.arange(600.0)] * 2)).tabulation, None)
    assert found.notes == ["Epistasis is not measured: these alphabets make too many squares"]
    assert (found.columns["squares"], found.columns["additive_r2"]) == (None, pytest.approx(1))


PUBLISHED = {
    "weinreich-2006": (29, 10, 2, 39, 0.8253943997, 0.6136363636, 0.9182748921, 0.4455168479, -0.7279993897),
    "bendixsen-2019-hdv": (
        *(56319, 60386, 79342, 176689),
        *(0.2571842847, 0.0294586748, 0.0355083980, 12.9796195927, 0.1402057229),
    ),
    "westmann-2024": (29184, 28628, 25200, 88, 0.0825190812, 0.0481595609, 0.0910191875, 6.9819110988, 0.0489688475),
    "wu-2016-gb1": (
        *(26545387, 21280623, 13164108, 13803571),
        *(0.4508758492, 0.2549682213, 0.1943975541, 4.1664268549, -0.1230743945),
    ),
    "lite-2020-pard3": (
        1336586,
        574354,
        138472,
        0,
        0.7942525096,
        0.5846135379,
        0.8516789474,
        0.6644611323,
        -0.2451534521,
    ),
}
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="GPSCAPE_PUBLIC_DATA does not name a folder")


@needs_data
@pytest.mark.parametrize("name", PUBLISHED)
def test_published_landscapes(name):
    found = ruggedness(gp.read_table(DATA / f"{name}.csv", numeric=True).tabulation, None)
    counts = found.by_pair.select(pl.sum(f"{kind}_squares") for kind in (*KINDS, "tied")).row(0)
    assert counts == PUBLISHED[name][:4]
    measures = ["gamma", "gamma_star", "additive_r2", "roughness_to_slope", "fitness_distance_correlation"]
    assert [found.columns[measure] for measure in measures] == pytest.approx(PUBLISHED[name][4:], abs=1e-9)


@needs_data
@pytest.mark.parametrize(
    ("name", "lowest", "highest"),
    [
        ("weinreich-2006", [0.9182748921, 0.0477542660, 0.0186360237, 0.0148608644], 0.0004739538),
        ("bendixsen-2019-hdv", [0.0355083980, 0.0862961481, 0.1267377394, 0.1889633403], 0.0000266583),
    ],
)
def test_published_variance_by_order(name, lowest, highest):
    shares = ruggedness(gp.read_table(DATA / f"{name}.csv", numeric=True).tabulation, None).variance_by_order["share"]
    assert [*shares[:4], shares[-1]] == pytest.approx([*lowest, highest], abs=1e-10)
