import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpscape as gp
import twins

KNOWN = json.loads((Path(__file__).parent / "data" / "epochal.json").read_text())
SEEDS = st.integers(0, 2**32)


def close(expected):
    return pytest.approx(np.array(expected), abs=1e-9, rel=0)


def classify(map, bits):
    if isinstance(map, gp.RoyalRoad):
        return sum(all(bits[start : start + map.block_length]) for start in range(0, len(bits), map.block_length))
    name = "root"
    while True:
        configuration = "".join(str(bits[bit - 1]) for bit in map.nodes[name].constellation)
        matching = [child for child in map.children[name] if map.nodes[child].portal == configuration]
        if not matching:
            return name
        (name,) = matching


small_maps = st.builds(
    gp.Labyrinth.random,
    bits=st.just(8),
    depth=st.integers(1, 4),
    constellation_bits=st.just(2),
    portals=st.integers(1, 4),
    seed=SEEDS,
) | st.builds(gp.RoyalRoad, blocks=st.integers(1, 3), block_length=st.integers(1, 3))


@given(small_maps, st.sampled_from([0, 0.5, 1]) | st.floats(1e-6, 1))
def test_closed_forms_equal_brute_force(map, rate):
    genotypes = np.array(twins.genotypes(map.space.radices))
    labels = [classify(map, bits) for bits in genotypes]
    members = np.array([[label == name for label in labels] for name in map.phenotypes], float)
    sizes, flips = members.sum(axis=1), (genotypes[:, None] != genotypes).sum(axis=2)
    assert list(map.sizes.values()) == sizes.tolist() == gp.census(map).phenotypes["size"].to_list()
    assert map.frequencies == close(sizes / len(labels))
    assert map.mutation_matrix(rate) == close(
        members @ (rate**flips * (1 - rate) ** (map.space.loci - flips)) @ members.T / sizes
    )


@given(SEEDS, st.integers(1, 150))
def test_long_genotypes_are_classified(seed, length):
    rng, road = np.random.default_rng(seed), gp.RoyalRoad(blocks=20, block_length=length)
    letters = (rng.random((70, road.space.loci)) > 0.7 / length).astype(int)
    assert road.evaluate(letters).to_list() == [classify(road, bits) for bits in letters]
    maze = gp.Labyrinth.random(bits=3000, depth=4, constellation_bits=3, portals=7, seed=seed)
    letters = rng.integers(2, size=(70, 3000))
    assert maze.evaluate(letters).to_list() == [classify(maze, bits) for bits in letters]


@pytest.mark.parametrize(
    ("key", "map"),
    [("labyrinth_3_1", gp.Labyrinth.example()), ("staircase_N4_K6", gp.RoyalStaircase(blocks=4, block_length=6))],
)
def test_trees_equal_the_reference(key, map):
    assert list(map.sizes.values()) == KNOWN[key]["sizes"]
    for rate, known in KNOWN[key]["by_mu"].items():
        theory = gp.StatisticalDynamics(map, mutation_rate=float(rate))
        assert theory.mutation_matrix == close(known["Q"])
        for name, expected in zip(map.phenotypes[1:], known["epochs"], strict=True):
            epoch = theory.epoch(name)
            assert epoch.distribution["exact"].to_numpy() == close(expected["eigenvector"])
            assert epoch.distribution["approximate"].to_numpy() == close(expected["eq7_8_corrected"])
            assert [epoch.mean_fitness, epoch.approximate_fitness] == close(
                [expected["mean_f_of_eigenvector"], expected["eq5"]]
            )


def test_the_royal_road_equals_the_reference():
    theory, known = gp.StatisticalDynamics(gp.RoyalRoad(), mutation_rate=0.005), KNOWN["royal_road"]
    assert list(theory.map.sizes.values()) == known["sizes"]
    assert theory.mutation_matrix == close(known["Q"])
    for point, expected, ways_out in zip(theory.fixed_points.rows(), known["fixed_points"][1:], (2, 1, 0), strict=True):
        assert [point[0], *point[1], *point[4]] == close(
            [expected["eigenvalue"], *expected["P"], *expected["jacobian_eigenvalues"]]
        )
        assert point[2:4] == (expected["in_simplex"], ways_out)
        assert theory.flow(point[1]) == close([0] * 4)
    for level, expected in known["truncated_epochs"].items():
        epoch = theory.epoch(int(level))
        assert [epoch.fitness_variance(250), epoch.approximate_fitness] == close(
            [expected["lna_var_f_M250"], expected["eq5"]]
        )
    assert theory.step([1, 0, 0, 0]) == close(np.array(known["Q"])[:, 0])


def test_an_epoch_ends_at_its_error_threshold():
    stairs = gp.RoyalStaircase(blocks=2, block_length=30)
    threshold = gp.StatisticalDynamics(stairs, mutation_rate=0).epoch("1,1").error_threshold
    below, above = (
        gp.StatisticalDynamics(stairs, mutation_rate=threshold * factor).epoch("1,1") for factor in (0.95, 1.05)
    )
    assert below.distribution["exact"][-1] > 1e-3 > 1e-6 > above.distribution["exact"][-1]


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ({"1": {"portal": "11", "constellation": [2, 3]}}, "node '1': .* bit 2 with its ancestor 'root'"),
        ({"1": {"portal": "11"}, "2": {"portal": "11"}}, "node '2': its portal 11 is also that of node '1'"),
        ({"1": {"portal": "11", "fitness": 1}}, "node '1': its fitness 1 must be above"),
        ({"1": {"portal": "11", "fitness": float("inf")}}, "node '1': .* finite"),
        ({"1": {"portal": 11}}, "node '1': .* quoted string of 2 digits"),
        ({"1,1": {"portal": "11"}}, "node '1,1': its parent '1' is missing"),
        ({"1": {"portal": "11", "constellation": [0]}}, "node '1': .* bits from 1 to 4"),
    ],
)
def test_bad_trees_name_the_node(nodes, message):
    with pytest.raises(ValueError, match=message):
        gp.Labyrinth(bits=4, nodes={"root": {"constellation": [1, 2]}, **nodes})
