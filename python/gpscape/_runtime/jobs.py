"""Threads and progress for calls into the engine."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gpscape import _core
from gpscape._runtime import checks

_MAX_THREADS = 4096
_QUIET_SECONDS = 0.5


def _is_watched() -> bool:
    is_terminal = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    return is_terminal or "ipykernel" in sys.modules


class Progress:
    """A bar that appears once a job has taken a while, in a terminal or a notebook but not in a pipe."""

    def __init__(self) -> None:
        self._begin = time.monotonic()
        self._bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._begin < _QUIET_SECONDS:
            return
        if self._bar is None:
            if not _is_watched():
                return
            from tqdm import tqdm

            self._bar = tqdm(desc=stage, total=total, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        self._bar.total, self._bar.n = total, done
        self._bar.set_description(stage)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def checked_threads(threads: int | None) -> int | None:
    return None if threads is None else checks.whole("threads", threads, 1, _MAX_THREADS)


@contextmanager
def running(threads: int | None, *, quiet: bool = False) -> Iterator[_core.Job]:
    threads = checked_threads(threads)
    progress = Progress()
    try:
        yield _core.Job(threads, os.environ.get("GPSCAPE_SIMD"), (lambda *_: None) if quiet else progress)
    finally:
        progress.close()
