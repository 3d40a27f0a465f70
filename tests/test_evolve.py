from collections import Counter
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import stats

import gpscape as gp
import twins
from gpscape import _core


def assert_mean(result, expected, error=0):
    _, unfinished, mean, own_error, _ = result.waiting_time.row(0)
    assert unfinished == 0
    assert mean == pytest.approx(expected, abs=3.5 * np.hypot(error, own_error))


@pytest.mark.parametrize(
    ("kind", "real", "model"), [(gp.RoyalRoad, 12.511381, 10.640354), (gp.RoyalStaircase, 20.390021, 17.086795)]
)
def test_exact_small_cases(kind, real, model):
    map = kind(blocks=2, block_length=2)
    assert_mean(gp.evolve(map, population=3, mutation_rate=0.05, runs=300_000, seed=1), real)
    assert_mean(
        gp.StatisticalDynamics(map, mutation_rate=0.05).multinomial_runs(population=3, runs=100_000, seed=1), model
    )


@pytest.mark.slow
def test_the_royal_road():
    assert_mean(gp.evolve(gp.RoyalRoad(), population=250, mutation_rate=0.005, runs=20_000, seed=1), 509.96, 1.07)
    theory = gp.StatisticalDynamics(gp.RoyalRoad(), mutation_rate=0.005)
    assert_mean(theory.multinomial_runs(population=250, runs=10_000, seed=1), 183.07, 0.38)
    runs = gp.evolve(theory.map, population=250, mutation_rate=0.005, generations=1000, runs=1000, seed=1)
    epoch = runs.epoch_means().row(2, named=True)
    assert (epoch["mean_fitness"], epoch["variance"]) == (
        pytest.approx(1.80959, abs=4e-4),
        pytest.approx(0.000937, rel=0.02),
    )
    assert runs.innovations.filter(phenotype=3)["first_seen"].equals(runs.runs["first_optimum"].drop_nulls())


@pytest.mark.slow
@pytest.mark.parametrize("padding", [0, 200])
def test_frozen_accidents_whatever_the_free_bits(padding):
    maze = gp.Labyrinth(**gp.Labyrinth.example().parameters | {"bits": 15 + padding})
    runs = gp.evolve(
        maze, population=50, mutation_rate=0.005, runs=10_000, stop_at=maze.leaves, stop_when="majority", seed=1
    )
    assert runs.frozen_accidents["share"].to_list() == pytest.approx([0.197, 0.199, 0.604], abs=0.015)


@pytest.mark.parametrize("padding", [0, 63])
@pytest.mark.parametrize(
    ("rate", "tournament", "crossover", "fitness"),
    [
        (0.1, None, 0, [1.5, 0, 4]),
        (0.5, 3, 0, [2, 1, 2]),
        (1, None, 0.6, [0, 0, 0]),
        (0, 2, 1, [1, 2, 3]),
        (0.02, None, 0.3, [1, 2, 3]),
    ],
)
def test_one_generation_follows_its_definition(rate, tournament, crossover, fitness, padding):
    radices, parents, size = (
        [3, *[1] * padding, 2, 3],
        [(0, *[0] * padding, 0, 0), (1, *[0] * padding, 1, 0), (2, *[0] * padding, 1, 2)],
        30_000,
    )
    chance = np.array(fitness) / sum(fitness) if any(fitness) else np.full(3, 1 / 3)
    if tournament:
        chance = np.zeros(3)
        for entrants in product(range(3), repeat=tournament):
            chance[max(entrants, key=fitness.__getitem__)] += 3.0**-tournament
    children = Counter({parent: (1 - crossover) * p for parent, p in zip(parents, chance, strict=True)})
    for one, other, cut in product(range(3), range(3), range(1, len(radices))):
        children[parents[one][:cut] + parents[other][cut:]] += (
            crossover * chance[one] * chance[other] / (len(radices) - 1)
        )
    expected = np.array(
        [
            sum(
                p
                * np.prod(
                    [
                        1 - rate if a == b else rate / (k - 1)
                        for a, b, k in zip(child, mutant, radices, strict=True)
                        if k > 1
                    ]
                )
                for child, p in children.items()
            )
            for mutant in twins.genotypes(radices)
        ]
    )
    map = gp.FunctionMap(gp.Space(radices), lambda letters: letters[:, 0])
    options = {
        "tournament": tournament,
        "crossover": crossover,
        "fitness": dict(enumerate(fitness)),
        "start": parents * (size // 3),
    }
    born = Counter(
        gp.evolve(map, population=size, mutation_rate=rate, generations=1, seed=1, **options).population()["genotype"]
    )
    found = np.array([born[text] for text in map.format(twins.genotypes(radices))])
    assert not found[expected == 0].any()
    assert stats.chisquare(found[expected > 0], size * expected[expected > 0]).pvalue > 0.001


def test_one_seed_gives_one_result_on_any_route():
    lgp = gp.LinearGP(length=2, inputs=3)
    options = {"population": 40, "mutation_rate": 0.03, "generations": 30, "runs": 9, "seed": 2}
    options["fitness"] = lambda name: name.count("1")
    in_python = gp.FunctionMap(lgp.space, lgp.evaluate)
    first, *others = (
        gp.evolve(map, threads=n, **options)
        for map, n in ((lgp, 1), (lgp, 2), (in_python, 2), (gp.census(in_python), 2))
    )
    for other in others:
        assert other.shares.equals(first.shares)
        assert other.population(8)["phenotype"].equals(first.population(8)["phenotype"])


@pytest.mark.slow
@pytest.mark.parametrize("population", [900, 30_000])
@pytest.mark.parametrize("radices", [[2] * 9, [2, 5, 3, 4] * 9])
def test_a_generation_in_bulk_selects_and_mutates_each_individual(population, radices, monkeypatch):
    """The first locus decides fitness, so the changes at the others are binomial whatever is selected."""
    map = gp.FunctionMap(gp.Space(radices), lambda letters: letters[:, 0])
    start = np.zeros((population, len(radices)), int)
    start[: population // 3, 0] = 1
    options = {"population": population, "mutation_rate": 0.05, "generations": 1, "fitness": {0: 1, 1: 4}, "seed": 1}
    found = []
    for simd in _core.instruction_sets():
        monkeypatch.setenv("GPSCAPE_SIMD", simd)
        found.append(map.letters(gp.evolve(map, start=start, **options).population()["genotype"]))
    assert all(np.array_equal(letters, found[0]) for letters in found)
    is_changed = found[0] != 0
    assert stats.binomtest(is_changed[:, 0].sum(), population, 2 / 3 * 0.95 + 1 / 3 * 0.05).pvalue > 0.001
    for changes in range(4):
        with_so_many = np.count_nonzero(is_changed[:, 1:].sum(axis=1) == changes)
        chance = stats.binom.pmf(changes, len(radices) - 1, 0.05)
        assert stats.binomtest(with_so_many, population, chance).pvalue > 0.001
    for locus, radix in list(enumerate(radices))[1:]:
        expected = population * np.array([0.95, *[0.05 / (radix - 1)] * (radix - 1)])
        assert stats.chisquare(np.bincount(found[0][:, locus], minlength=radix), expected).pvalue > 0.0001


def test_thinning_keeps_records_small_and_changes_nothing_else():
    options = {"population": 10, "mutation_rate": 0.01, "seed": 1, "generations": 1001}
    road = gp.RoyalRoad(blocks=2, block_length=3)
    full, thin = gp.evolve(road, **options), gp.evolve(road, runs=40_000, **options)
    first = thin.shares.filter(run=0)
    assert thin.shares.height < 8_500_000
    assert first.equals(full.shares.filter(pl.col("generation").is_in(first["generation"].implode())))
    assert first["generation"][-1] == 1001
    assert thin.sightings.filter(run=0).equals(full.sightings)


def test_populations_beyond_the_budget_are_replayed():
    runs = gp.evolve(
        gp.RoyalRoad(blocks=1000, block_length=3), population=2000, mutation_rate=1e-4, generations=20, runs=4, seed=1
    )
    for run in (0, 3):
        assert runs.population(run)["phenotype"].mean() == pytest.approx(
            runs.history.filter(run=run)["mean_fitness"][-1]
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population": 0}, "population must be at least 1"),
        ({"mutation_rate": 1.5}, "mutation_rate must be from 0 to 1"),
        ({"mutation_rate": float("nan")}, "mutation_rate must be from 0 to 1"),
        ({"fitness": lambda n: n - 1}, "must not be negative"),
        ({"fitness": lambda n: float("inf")}, "finite"),
        ({"start": []}, "empty population"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        gp.evolve(gp.RoyalRoad(), **{"population": 10, "mutation_rate": 0.1} | options)


@pytest.mark.slow
def test_commands(cli, tmp_path):
    arguments = "--population 50 --mutation-rate 0.02 --runs 5 --seed 1 --out o"
    assert cli(*f"evolve lgp --target y {arguments}".split()).returncode == 0
    expected = gp.evolve(gp.LinearGP(), target="y", population=50, mutation_rate=0.02, runs=5, seed=1).runs
    assert pl.read_csv(tmp_path / "o" / "runs.csv").equals(expected)
    climb = "walk royal-road --blocks 2 --block-length 2 --target 2 --hill-climb --out o"
    assert cli(*climb.split()).returncode == 0
    assert pl.read_csv(tmp_path / "o" / "waiting_times.csv").select("source", "unfinished").rows() == [(0, 0), (1, 0)]
    assert cli("reproduce", "epochal", "--out", "r", "--seed", 1).returncode == 0
    assert pl.read_csv(tmp_path / "r" / "claims.csv").filter(verdict="differs")["measured"].to_list() == ["1.066"]


def test_runs_that_reach_the_best_leaf_are_counted_as_frozen_there():
    options = {"population": 100, "mutation_rate": 0.01, "runs": 40, "seed": 1}
    by_default = gp.evolve(gp.Labyrinth.example(), **options).runs["leaf"]
    assert by_default.equals(gp.evolve(gp.Labyrinth.example(), generations=3000, **options).runs["leaf"])
    assert "2,1,1,1" in by_default
