"""Walks and populations from one genotype to another, and on tables where lower is better."""

import pickle

import numpy as np
import polars as pl
import pytest

import gpscape as gp

VALUES = {"000": 0.1, "100": 0.05, "010": 0.05, "001": 0.05, "110": 0.1, "101": 0.05, "011": 0.05, "111": 0.9}
ROWS = {"genotype": list(VALUES), "fitness": list(VALUES.values())}
CUBE = np.array([VALUES[text] for text in sorted(VALUES)]).reshape(2, 2, 2)


@pytest.mark.parametrize("landscape", [gp.read_table(ROWS), CUBE], ids=["table", "array"])
def test_a_walk_ends_at_the_genotype_and_not_at_its_fitness(landscape):
    """On a cube a random walk takes 7, 9 and 10 steps to a corner that lies 1, 2 and 3 away."""
    walks = gp.walk(landscape, start="000", target=["100", "110", "111"], walks=4000, seed=1).waiting_times
    assert walks["target"].to_list() == ["100", "110", "111"]
    assert (np.abs(walks["mean"] - pl.Series([7, 9, 10])) < 4 * walks["standard_error"]).all()
    anywhere = gp.walk(landscape, target="110", walks=4000, seed=1).waiting_times.row(0, named=True)
    assert anywhere["mean"] == pytest.approx((3 * 7 + 3 * 9 + 10) / 8, abs=4 * anywhere["standard_error"])


def test_the_exact_time_from_a_value_to_a_genotype():
    walks = gp.walk(gp.read_table(ROWS), source="0.1", target="110", exact=True, walks=1)
    assert walks.waiting_times["exact"][0] == pytest.approx(9)


def test_a_landscape_too_large_to_tabulate():
    ones = gp.FunctionMap(gp.Space([2] * 40), lambda bits: bits.sum(axis=1) + 1.0)
    climbs = gp.walk(ones, start="00" + "1" * 38, target="0" + "1" * 39, hill_climb=True, walks=400, seed=1)
    assert climbs.stuck["genotype"].to_list() == ["1" * 40]
    assert climbs.stuck["walks"][0] == pytest.approx(200, abs=40)


def test_a_population_stops_at_the_genotype():
    options = {"start": "000", "population": 20, "mutation_rate": 0.05, "runs": 10, "seed": 1}
    for goal in ({"target": "110"}, {"stop_at": "110"}):
        runs = pickle.loads(pickle.dumps(gp.evolve(gp.read_table(ROWS), **goal, **options)))
        assert runs.runs["arrival"].min() > 0
        assert all("110" in runs.population(run)["genotype"] for run in range(10))
        assert runs.sightings.filter(phenotype="110")["fitness"].to_list() == [0.1] * 10


def test_targets_that_are_refused():
    table = gp.read_table({"mutant": ["WT", "M1A", "K2A"], "score": [0.0, 1.0, 2.0]})
    for target, message in (("M1A K2A", "has no fitness"), ("K1A", "where it has M"), (["M1A", 0.5], "some targets")):
        with pytest.raises(gp.InputError, match=message):
            gp.walk(table, start="WT", target=target)


def test_the_summary_says_first_when_generation_0_holds_the_optimum():
    options = {"population": 200, "mutation_rate": 0.01, "runs": 3, "seed": 1}
    assert repr(gp.evolve(CUBE, **options)).startswith("Generation 0 already held the optimum in 3 of 3 runs")
    assert "Generation 0" not in repr(gp.evolve(CUBE, start="000", **options))


def test_climbs_from_a_peak_are_stuck_there(cli, tmp_path):
    pl.DataFrame(ROWS).write_csv(tmp_path / "t.csv")
    for target in ([], ["--target", "110"]):
        done = cli("walk", "table", "t.csv", "--start", "000", "--hill-climb", *target, "--out", "out")
        assert "1,000 are stuck" in done.stdout
        stuck = pl.read_csv(tmp_path / "out/stuck.csv", infer_schema=False)
        assert stuck.select("genotype", "walks").rows() == [("000", "1000")]


def test_a_minimised_table_keeps_its_own_numbers(cli, tmp_path):
    rows = {"genotype": ["000", "100", "110", "111", "001"], "fitness": [3.0, 2.0, 1.0, 0.0, 2.5]}
    table = gp.read_table(rows, minimise=True)
    climbs = gp.walk(table, start="000", target=1.5, hill_climb=True, seed=1)
    assert climbs.most_common_paths.select("target", "path").row(0) == (1.5, [3.0, 2.0, 1.0])
    assert climbs.stuck.select("phenotype", "genotype").rows() == [(2.5, "001")]
    to_genotype = gp.walk(table, start="000", target="111", hill_climb=True, seed=1)
    assert to_genotype.most_common_paths["path"][0].to_list() == ["3.0", "2.0", "1.0", "111"]
    with pytest.raises(gp.InputError, match="value of -1 or less"):
        gp.walk(table, target=-1)

    runs = gp.evolve(table, start="000", population=30, mutation_rate=0.05, tournament=2, stop_at=1.0, seed=1)
    assert "a value of at most 1 " in repr(runs)
    assert all(float(name) == -fitness for name, fitness in runs.innovations.select("phenotype", "fitness").rows())

    pl.DataFrame(rows).write_csv(tmp_path / "t.csv")
    cli("walk", "table", "t.csv", "--minimise", "--start", "100", "--target", "<=2", "--out", "out")
    assert pl.read_csv(tmp_path / "out/waiting_times.csv").select("target", "mean").rows() == [(2, 0)]


def test_a_mistyped_genotype_is_no_fitness(cli, tmp_path):
    pl.DataFrame(ROWS).write_csv(tmp_path / "t.csv")
    assert "'00' has 2 letters" in cli("walk", "table", "t.csv", "--target", "00").stderr


def test_summaries_say_what_the_table_left_out():
    table = gp.read_table({"mutant": ["WT", "M1A", "K2-"], "score": [1.0, 2.0, 3.0]})
    assert "1 rows with an insertion, a deletion" in repr(gp.walk(table, start="WT", target="M1A"))
    assert "1 rows with an insertion, a deletion" in repr(gp.evolve(table, population=2, mutation_rate=0.1, seed=1))
