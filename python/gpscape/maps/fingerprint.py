"""Telling one function from another, so that stored results of an edited function are not taken for its own."""

import pickle
from collections.abc import Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib


def _code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code(constant)


def _parts(value: Any, seen: set[int], module: str | None) -> Iterator[Any]:
    if id(value) in seen:
        return
    reached: list[Any] = []
    if isinstance(value, partial):
        reached = [value.func, *value.args, value.keywords]
    elif isinstance(value, MethodType):
        reached = [value.__func__, value.__self__]
    elif isinstance(value, FunctionType):
        seen.add(id(value))
        codes = list(_code(value.__code__))
        for code in codes:
            constants = (constant for constant in code.co_consts if not isinstance(constant, CodeType))
            yield code.co_code, code.co_names, [set(one) if isinstance(one, frozenset) else one for one in constants]
        reached = [cell.cell_contents for cell in value.__closure__ or ()] + [value.__defaults__, value.__kwdefaults__]
        # The globals of libraries hold caches, which change as they run.
        if (module := module or value.__module__) == value.__module__:
            names = (name for code in codes for name in code.co_names)
            reached += [value.__globals__[name] for name in names if name in value.__globals__]
    else:
        yield value.__name__ if isinstance(value, ModuleType) else value
        reached = [call] if isinstance(call := vars(type(value)).get("__call__"), FunctionType) else []
    for inner in reached:
        yield from _parts(inner, seen, module)


def fingerprint(function: Any) -> list[str]:
    """Hashes of the function's code and of the values that it refers to. What cannot be pickled counts by its type."""
    hashes = []
    for part in _parts(function, set(), None):
        try:
            hashes.append(joblib.hash(part))
        except (pickle.PicklingError, TypeError, AttributeError):
            hashes.append(type(part).__name__)
    return hashes
