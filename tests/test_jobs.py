import multiprocessing
import signal
import threading

import numpy as np
import pytest

import gpscape as gp
from gpscape import _core


@pytest.fixture
def ctrl_c():
    """A shell starts a job in the background with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_census_from_another_thread(ctrl_c):
    """The signal is raised by a Python thread, which can run only if the census has released the GIL."""
    stages = []

    def interrupt_once(stage, done, total):
        if not stages:
            threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        stages.append(stage)

    table = gp.LinearGP().tabulate(_core.Job(None, None, lambda *_: None)).table
    with pytest.raises(KeyboardInterrupt):
        _core.Census(_core.Job(1, None, interrupt_once), table)
    assert set(stages) <= {"arranging loci", "robustness", "coreness"}


def count_components(length):
    return gp.census(gp.LinearGP(length=length)).components.height


def test_an_unknown_instruction_set_names_the_choices(monkeypatch):
    monkeypatch.setenv("GPSCAPE_SIMD", "mmx")
    with pytest.raises(ValueError, match=_core.instruction_sets()[0]):
        count_components(1)


def study():
    """What workers do most: each kind of label, the tables of a census, walks and populations, all printed."""
    labels = np.arange(4**8).reshape([4] * 8) % 7
    function = gp.FunctionMap(gp.Space(["AB"] * 8), lambda text: text.count("A") or None, vectorised=False)
    results = [gp.census(map) for map in (gp.LinearGP(length=2, inputs=3), labels, labels.astype(str), function)]
    atlas = results[1]
    results += [atlas.components, atlas.transitions, atlas.distribution(0), atlas.genotypes(0, text=True)]
    results += [atlas.fitness(fitness=float), gp.walk(atlas, target=1, walks=9, exact=True, seed=1)]
    results += [gp.count(gp.LinearGP()), gp.MarkovChain(atlas, 1)]
    results += [gp.evolve(gp.Labyrinth.example(), population=50, mutation_rate=0.01, generations=99, runs=4, seed=1)]
    return list(map(repr, results))


def sample():
    return repr(gp.sample(gp.LinearGP(), samples=1000, seed=1))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_do_not_deadlock_after_their_parent_has_worked(method):
    components, studied, sampled = count_components(3), study(), sample()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(count_components, [3]).get(timeout=30) == components
        assert pool.apply_async(study).get(timeout=60) == studied
        if method == "fork":
            with pytest.raises(ValueError, match="spawn"):
                pool.apply_async(sample).get(timeout=60)
        else:
            assert pool.apply_async(sample).get(timeout=60) == sampled
