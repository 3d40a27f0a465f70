import multiprocessing
import signal
import threading

import pytest

import gpscape as gp
from gpscape import _core


def test_ctrl_c_stops_a_census_from_another_thread():
    """The signal is raised by a Python thread, which can run only if the census has released the GIL."""
    stages = []

    def interrupt_once(stage, done, total):
        if not stages:
            threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        stages.append(stage)

    table = gp.LinearGP()._tabulate(_core.Job(None, None, lambda *_: None)).table
    with pytest.raises(KeyboardInterrupt):
        _core.Census(_core.Job(1, None, interrupt_once), table)
    assert set(stages) <= {"robustness", "coreness"}


def count_components(length):
    return gp.census(gp.LinearGP(length=length)).components.height


def test_an_unknown_instruction_set_names_the_choices(monkeypatch):
    monkeypatch.setenv("GPSCAPE_SIMD", "mmx")
    with pytest.raises(ValueError, match=_core.instruction_sets()[0]):
        count_components(1)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_can_take_a_census_after_their_parent(method):
    expected = count_components(3)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(count_components, [3]).get(timeout=30) == expected
