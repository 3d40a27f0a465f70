"""Values that polars makes when they are first needed."""

import os
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Deferred(Generic[Value]):
    """Calling it gives what `make` gave the first time. Whatever `make` holds is then let go."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make: Callable[[], Value] | None = make
        _unmade.add(self)

    def __call__(self) -> Value:
        if (make := self._make) is not None:
            self._value = make()
            self._make = None
            _unmade.discard(self)
        return self._value


_unmade: weakref.WeakSet[Deferred[Any]] = weakref.WeakSet()


def _make_all() -> None:
    """A forked child loses polars' threads, so it must find the values made."""
    for value in list(_unmade):
        # The error comes again if the value is ever needed.
        with suppress(Exception):
            value()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_make_all)
