"""Whole trajectories of walks, and the network of their moves."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, pairwise

import networkx as nx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gpscape as gp
from strategies import listed_map, random_labels

ROAD = gp.RoyalRoad(blocks=2, block_length=3)
HOLEY = listed_map([3] * 5, random_labels([3] * 5, 4, 0.2, 0.3, seed=1))
STRANDS = gp.FunctionMap(
    gp.Space(["ACGT"] * 3, rules=gp.MutationRules(double_stranded=True, shifts=True)),
    lambda letters: np.isin(letters, [1, 2]).sum(axis=1),
)
CASES = {
    # Long walks to a rare target, on which a table is not read at every step.
    "table": (gp.RoyalRoad(blocks=4, block_length=3), {"source": 0, "target": 4}),
    "bytes": (gp.LinearGP(length=2), {"start": ["R0 = R0 AND R0; R0 = R0 AND R0"], "target": "x NAND y"}),
    "all pairs": (HOLEY, {}),
    "climbs": (HOLEY, {"hill_climb": True, "fitness": float, "target": 3}),
    "function": (HOLEY, {"start": gp.census(HOLEY).genotypes(0, text=True)["genotype"].to_list(), "target": 3}),
    "rules": (STRANDS, {"source": 0, "target": 3}),
    "out of steps": (ROAD, {"source": 0, "target": 2, "max_steps": 20}),
    "landscape": (gp.NK(loci=8, k=3, seed=1), {"hill_climb": True}),
}


def each_walk(walks):
    return walks.trajectories.group_by("source", "target", "walk", maintain_order=True)


@pytest.mark.parametrize("name", CASES)
def test_a_trajectory_is_the_walk_that_was_timed(name):
    map, options = CASES[name]
    walks, plain = (gp.walk(map, walks=150, trajectories=kept, seed=1, **options) for kept in (4, 0))
    assert_frame_equal(walks.waiting_times, plain.waiting_times)
    assert_frame_equal(walks.paths, plain.paths)
    table = walks.trajectories
    assert map.evaluate(table["genotype"]).to_list() == table["phenotype"].to_list()
    assert table.filter(step=0)["walk"].to_list() == [0, 1, 2, 3] * walks.waiting_times.height
    neighbours = {genotype: map.neighbours(genotype) for genotype in table["genotype"].unique()}
    for (source, target, number), rows in each_walk(walks):
        assert all(after in neighbours[before] for before, after in pairwise(rows["genotype"]))
        assert (rows["step"].diff().drop_nulls() > 0).all()
        assert not options.get("hill_climb") or rows["phenotype"].is_sorted()
        steps = walks.steps(source, target)[number]
        assert rows.filter(phenotype=target)["step"].to_list() == ([] if steps is None else [steps])
        if name in ("table", "bytes", "out of steps"):
            # Nothing is rejected on these maps.
            assert rows.height == 1 + (20 if steps is None else steps)


@pytest.mark.parametrize("name", ["all pairs", "climbs", "function", "landscape"])
def test_trajectories_depend_on_the_seed_alone(name, monkeypatch):
    map, options = CASES[name]
    options = options | {"walks": 300, "trajectories": 200, "seed": 2}
    expected = gp.walk(map, threads=1, **options).trajectories
    monkeypatch.setenv("GPSCAPE_SIMD", "avx2")
    with ThreadPoolExecutor(2) as executor:
        for way in ({"threads": 3}, {"executor": executor}):
            assert_frame_equal(gp.walk(map, **way, **options).trajectories, expected)


def test_trajectories_give_the_paths_that_were_counted():
    walks = gp.walk(ROAD, source=0, target=2, walks=200, trajectories=1000, seed=1)
    paths = Counter(tuple(name for name, _ in groupby(rows["phenotype"])) for _, rows in each_walk(walks))
    assert paths.total() == 200
    assert all(paths[tuple(path)] == count for path, count in walks.paths.drop_nulls("path")["path", "walks"].rows())


def test_a_walk_that_cannot_move_or_need_not_has_one_row():
    assert gp.walk(ROAD, start=["111111"], target=2, walks=1, trajectories=1).trajectories.height == 1
    alone = gp.FunctionMap(gp.Space([1]), lambda letters: letters[:, 0])
    assert gp.walk(alone, start=["0"], target=1, walks=1, max_steps=9, trajectories=1).trajectories.height == 1


@pytest.mark.parametrize("by", ["genotype", "phenotype"])
def test_the_graph_counts_each_move(by, tmp_path):
    walks = gp.walk(HOLEY, walks=5, trajectories=3, seed=1)
    courses = [rows[by].to_list() for _, rows in each_walk(walks)]
    walks.graph(by=by).write_graphml(tmp_path / "g")
    graph = nx.read_graphml(tmp_path / "g")
    names = dict(graph.nodes(data=by))
    moves = Counter(move for course in courses for move in pairwise(course))
    assert {(names[one], names[other]): count for one, other, count in graph.edges(data="mutations")} == moves
    for column, part in (("visits", slice(None)), ("starts", slice(1)), ("ends", slice(-1, None))):
        expected = Counter(name for course in courses for name in course[part])
        assert Counter({names[node]: count for node, count in graph.nodes(data=column)}) == expected


def test_mistakes_are_named():
    walks = gp.walk(ROAD, walks=2)
    with pytest.raises(gp.InputError, match="trajectories=10"):
        walks.graph()
    with pytest.raises(gp.InputError, match="'genotype', 'phenotype'"):
        walks.graph(by="fitness")
    with pytest.raises(gp.InputError, match="trajectories must be at least 0"):
        gp.walk(ROAD, trajectories=-1)


def test_the_command_writes_the_table_and_the_graph(cli, tmp_path):
    command = ["walk", "royal-road", "--blocks", 2, "--block-length", 3, "--trajectories", 2, "--seed", 1]
    assert "--out" in cli(*command).stderr
    assert cli(*command, "--out", "out").returncode == 0
    expected = gp.walk(ROAD, trajectories=2, seed=1).trajectories
    assert_frame_equal(pl.read_csv(tmp_path / "out/trajectories.csv", schema=expected.schema), expected)
    assert len(nx.read_graphml(tmp_path / "out/steps.graphml")) == expected["genotype"].n_unique()
