"""Each public name, called with a wrong kind of value for each parameter in turn."""

import inspect
import pickle

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest

import gpscape as gp

WRONG = [object(), None, 1.5, 3, "text", b"x", [None], [1.5], [[1], [1, 2]], {"a": None}, {1.5}, np.array(["a"]), len]


@pytest.fixture(scope="module")
def world():
    """An object of each class, and a right value for each parameter that has no default."""
    road = gp.RoyalRoad(blocks=2, block_length=2)
    atlas = gp.census(road)
    table = gp.read_table({"genotype": ["AA", "AC", "CC"], "fitness": [1.0, 2.0, 0.5]})
    data = gp.topology.generate(8, nodes=4, seed=1)
    model = gp.topology.LinearModel().fit(data.graphs, data.phenotypes)
    dynamics = gp.StatisticalDynamics(road, mutation_rate=0.01)
    evolution = gp.evolve(road, population=5, mutation_rate=0.1, generations=3, seed=1)
    walks = gp.walk(atlas, source=0, target=1, walks=3, seed=1)
    fit = gp.fit([1, 2, 3], [1, 2, 4])
    crossed = gp.recombination(atlas, pairs=99, seed=1)
    letters = np.zeros((1, 4), np.uint16)
    objects = [
        *(road, road.space, atlas, table, data.graphs, model, dynamics, dynamics.epoch(1), evolution, walks, fit),
        *(gp.LinearGP(length=1), gp.Labyrinth.example(), gp.MarkovChain(atlas, 2), gp.landscape(table)),
        gp.phenotype_graph(atlas),
    ]
    right = {
        **dict.fromkeys(["atlas", "survey", "source"], atlas),
        **dict.fromkeys(["phenotype", "target", "threshold", "low"], 1),
        **dict.fromkeys(["population", "generations", "runs", "walks", "steps", "samples", "trials", "high"], 2),
        **dict.fromkeys(["depth", "constellation_bits", "portals", "repeats"], 2),
        **dict.fromkeys(["x", "y", "actual", "predicted"], (1, 2, 4)),
        **{"map": road, "space": road.space, "function": len, "labels": [0] * 16, "alphabets": [2], "length": 1},
        **{"genotype": "0000", "genotypes": letters, "letters": letters, "indices": np.array([0]), "text": "1"},
        **{"mutation_rate": 0.1, "path": "file", "table": table, "bits": 4, "nodes": {}, "rivals": [1], "seeds": 1},
        **{"graphs": data.graphs, "phenotypes": data.phenotypes, "model": model, "models": ["linear"], "fit": fit},
        **{"dynamics": dynamics, "evolution": evolution, "shares": [1, 0, 0], "counts": [2, 0, 0], "after": [""] * 4},
        "ax": plt.subplots()[1],
    }
    special = {
        "read_table": {"source": {"genotype": ["AA", "AC"], "fitness": [1, 2]}, "genotype": None, "phenotype": None},
        "read_tables": {"source": {"genotype": ["AA", "AC"], "fitness": [1, 2]}},
        "generate": {"graphs": 4, "nodes": 4},
        "Graphs": {"nodes": data.graphs.nodes, "adjacency": data.graphs.adjacency},
        "Space.neighbours": {"genotype": letters[0]},
        "Walks.steps": {"source": 0},
        "walk": {"source": 0, "genotypes": None},
        "evolve": {"target": None, "source": None},
        "sweep": {"target": None, "source": None},
        "fit": {"counts": None},
        "Evolution": {"phenotypes": [0]},
        "joint_distribution": {"x": "robustness", "y": "coreness"},
        "mutational_bias": {"bias": gp.mutational_bias(atlas, 1), "targets": [0]},
        "fitness_network": {"fitness": atlas.fitness()},
        "theory_against_walks": {"walks": walks},
        "visit_frequency": {"walks": gp.neutral_walk(atlas, 1, steps=5, walks=1)},
        **{name: {"pairs": 2} for name in ("sample_pairs", "recombination")},
        **{name: {"recombination": crossed} for name in ("crossover_against_mutation", "crossover_by_distance")},
    }
    yield objects, right, special
    plt.close("all")


def public_calls(objects):
    for module in (gp, gp.plots, gp.topology):
        for name in module.__all__:
            public = getattr(module, name)
            is_class = inspect.isclass(public) and not issubclass(public, Exception) and not inspect.isabstract(public)
            if inspect.isfunction(public) or is_class:
                yield public
    for owner in objects:
        for name, _ in inspect.getmembers(type(owner), inspect.isfunction):
            if not name.startswith("_") or name in ("__call__", "__getitem__"):
                yield getattr(owner, name)


def outcome(call, arguments):
    try:
        call(**arguments)
    except BaseException as error:
        return error
    return None


def right_arguments(call, right, special):
    known = right | special.get(call.__qualname__, {})
    parameters = [each for each in inspect.signature(call).parameters.values() if each.kind != each.VAR_KEYWORD]
    return {each.name: known.get(each.name) for each in parameters if each.name in known or each.default is each.empty}


def test_an_object_of_no_use_is_refused_by_the_name_of_its_parameter(world):
    objects, right, special = world
    unnamed = []
    for call in public_calls(objects):
        arguments = right_arguments(call, right, special)
        for name in inspect.signature(call).parameters:
            if (call, name) == (gp.Evolution, "replay"):
                continue
            # The wrong argument comes first, so that it is the first to be tested.
            error = outcome(call, {name: object()} | {key: value for key, value in arguments.items() if key != name})
            # A table can be a path or any library's data frame, and its reader says so.
            is_table = name in ("source", "table") and "data frame" in str(error)
            if not isinstance(error, gp.InputError) or not (name in str(error) or is_table):
                unnamed.append(f"{call.__qualname__}({name}): {error!r}")
    assert not unnamed, "\n".join(unnamed)


def test_no_kind_of_argument_ends_in_a_raw_error(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    objects, right, special = world
    raw = []
    for call in public_calls(objects):
        arguments = right_arguments(call, right, special)
        for name in inspect.signature(call).parameters:
            for value in [*WRONG, pl.DataFrame({"a": [1]})]:
                error = outcome(call, arguments | {name: value})
                # `len` stands for a user's function, whose errors are its own.
                is_the_users = value is len and name in ("fitness", "distance")
                if not isinstance(error, gp.InputError | OSError | None) and not is_the_users:
                    raw.append(f"{call.__qualname__}({name}={value!r:.20}): {error!r:.100}")
        plt.close("all")
    assert not raw, "\n".join(raw)


def test_numpy_and_polars_values_count_as_plain_ones():
    road = gp.RoyalRoad(blocks=np.int8(2), block_length=np.uint64(2))
    options = {"population": np.int32(5), "mutation_rate": np.float32(0.1), "seed": 1}
    assert gp.evolve(road, stop_at=pl.Series([2]), start=np.array(["1111"]), **options).runs["generations"][0] <= 1


def test_a_users_own_type_error_comes_back_unchanged():
    mine = TypeError("mine")

    def function(letters):
        raise mine

    with pytest.raises(TypeError) as raised:
        gp.census(gp.FunctionMap(gp.Space([2]), function))
    assert raised.value is mine


def test_checked_functions_can_be_sent_to_workers():
    assert pickle.loads(pickle.dumps(gp.census)) is gp.census
