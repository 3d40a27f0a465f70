"""Exact hill climbs against a dense solve, closed forms and simulation."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import gpscape as gp
import twins
from gpscape import _core
from strategies import labelled_spaces, listed_map, random_labels, ruled_spaces, space_under


def assert_equals_the_twin(atlas, twin, target, fitness):
    found = gp.exact_waiting_times(atlas, target, hill_climb=True, fitness=fitness)
    assert found["exact"].to_list() == pytest.approx(twin.mean_steps(target, fitness), rel=1e-8)
    assert found["arrival"].to_list() == pytest.approx(twin.arrival(target, fitness), abs=1e-9)


def assert_equals_the_twin_on_some_climb(data, atlas, twin):
    """Phenotypes may tie with each other and with the target, and may be fitter than it."""
    assume(twin.label)
    target = data.draw(st.sampled_from(twin.phenotypes[::-1][:3]))
    tied = data.draw(st.integers(1, 3))
    assert_equals_the_twin(atlas, twin, target, lambda phenotype: phenotype // tied)


@settings(max_examples=40)
@given(labelled_spaces(largest=200, phenotypes=(2, 3, 7, 16, 300)), st.data())
def test_climbs_equal_a_dense_solve(case, data):
    assert_equals_the_twin_on_some_climb(data, gp.census(listed_map(*case)), twins.Census(*case))


@pytest.mark.parametrize("kinds", [("allowed",), ("strands",), ("shifts",)], ids="+".join)
@settings(max_examples=15)
@given(data=st.data())
def test_climbs_honour_mutation_rules(kinds, data):
    radices, labels, rules = data.draw(ruled_spaces(kinds, largest=260, phenotypes=(3, 7, 16)))
    atlas = gp.census(gp.ArrayMap(space_under(rules), labels))
    assert_equals_the_twin_on_some_climb(data, atlas, twins.Census(radices, labels, rules))


@pytest.mark.parametrize("undefined", [0, 0.6])
@pytest.mark.parametrize("radices", [[3, 2, 3], [4, 3, 2, 3, 4], [2, 5, 3, 3, 2]])
def test_climbs_where_loci_commute(radices, undefined):
    labels = np.array(random_labels(radices, 6, 0.3, undefined, seed=2)).reshape(radices)
    letters = np.indices(radices)
    labels = np.where(letters[0] <= letters[-1], labels, labels.swapaxes(0, -1)).ravel().tolist()
    twin = twins.Census(radices, labels)
    for target in twin.phenotypes[-2:]:
        assert_equals_the_twin(gp.census(listed_map(radices, labels)), twin, target, float)


def test_merging_tiles_changes_nothing():
    """Two letters of the first locus are alike. Renaming those of the last keeps the graph, and stops all merging."""
    radices = [4, 3, 5, 7, 13, 6, 3]
    labels = np.array(random_labels(radices, 9, 0.9, 0, seed=3), int).reshape(radices)
    labels = np.minimum(labels, labels.swapaxes(1, -1))
    labels[1] = labels[3]
    merged, whole = (
        gp.exact_waiting_times(gp.census(array), 8, hill_climb=True, fitness=lambda phenotype: min(phenotype, 4))
        for array in (labels, np.roll(labels, 1, axis=-1))
    )
    assert merged["exact"].is_finite().all()
    assert_frame_equal(merged, whole, rel_tol=1e-9)


def test_a_long_plateau_between_the_target_and_a_trap_is_a_gamblers_ruin():
    letters = [str(letter) for letter in range(41)]
    steps = gp.MutationRules(allowed={1: list(pairwise(letters))})
    labels = ["trap", *["plain"] * 9, "start", *["plain"] * 29, "top"]
    atlas = gp.census(gp.ArrayMap(gp.Space([letters], rules=steps), labels))
    fitness = {"plain": 0, "start": 0, "trap": 1, "top": 2}
    climbs = gp.exact_waiting_times(atlas, "top", hill_climb=True, fitness=fitness)
    assert climbs.filter(source="start").row(0)[2:] == (np.inf, pytest.approx(10 / 40, rel=1e-9))


def test_stuck_climbs_are_as_common_as_the_exact_arrival_says():
    radices = [3, 2, 4, 5]
    map = listed_map(radices, random_labels(radices, 8, 1, 0.65, seed=1))
    times = gp.walk(map, target=7, walks=20_000, hill_climb=True, fitness=float, exact=True, seed=1).waiting_times
    assert times["arrival"].is_between(0.1, 0.99).any()
    error = (times["arrival"] * (1 - times["arrival"]) / 20_000).sqrt()
    assert ((1 - times["stuck"] / 20_000 - times["arrival"]).abs() <= 4 * error).all()
    assert times["exact"].is_finite().equals(times["arrival"] == 1)


def test_the_command_solves_climbs(cli, tmp_path):
    done = cli("walk", "lgp", "--length", 2, "--target", "x", "--hill-climb", "--exact", "--seed", 1, "--out", "out")
    assert done.returncode == 0, done.stderr
    times = pl.read_csv(tmp_path / "out" / "waiting_times.csv")
    assert times["arrival"].to_list() == [1] * times.height
    assert ((times["mean"] - times["exact"]).abs() < 4 * times["standard_error"]).all()


@pytest.mark.parametrize("folds", [True, False])
def test_threads_and_instruction_sets_change_nothing(monkeypatch, folds):
    radices = [3, 5, 7, 2, 11, 13, 3]
    labels = np.array(random_labels(radices, 5, 0.2, 0, seed=1), int).reshape(radices)
    atlas = gp.census(np.minimum(labels, labels.swapaxes(0, -1)) if folds else labels)
    first = gp.exact_waiting_times(atlas, 4, hill_climb=True, fitness=float, threads=1)
    for simd in _core.instruction_sets():
        monkeypatch.setenv("GPSCAPE_SIMD", simd)
        other = gp.exact_waiting_times(atlas, 4, hill_climb=True, fitness=float, threads=2)
        assert_frame_equal(other, first, check_exact=True)


def test_bad_options(small_atlas):
    with pytest.raises(gp.InputError, match="add hill_climb=True"):
        gp.exact_waiting_times(small_atlas, "x", fitness=len)
    with pytest.raises(gp.InputError, match="has no fitness"):
        gp.exact_waiting_times(small_atlas, "x", hill_climb=True, fitness={"x": 1})
    biased = gp.Space(["AB"] * 2, rules=gp.MutationRules(rates={("A", "B"): 3}))
    with pytest.raises(gp.InputError, match="cannot honour rates"):
        gp.exact_waiting_times(gp.census(gp.ArrayMap(biased, [0, 1, 1, 2])), 2, hill_climb=True, fitness=float)


@pytest.mark.slow
def test_linear_gp_agrees_with_the_simulated_reference(full_atlas, reference):
    """Each target takes seconds. The test of the report checks a rare one."""
    column = reference["order"].index("TRUE")
    exact = gp.exact_waiting_times(full_atlas, "TRUE", hill_climb=True)["exact"].to_numpy()
    mean, error = (np.array(reference["hill_climb"][name])[:, column] for name in ("mean", "standard_error"))
    scores = np.delete(exact - mean, column) / np.delete(error, column)
    assert np.abs(scores).max() < 3.5
    assert abs(scores.mean()) < 3.5 / len(scores) ** 0.5
