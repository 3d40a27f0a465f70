"""What kind of value an annotation stands for: a quick test, and the words for it.

The tests are as lenient as the code behind them. A numpy integer is a whole number, and an array or a series is a
list. Runtime type checkers refuse both, and take longer to import than a small census takes to run.
"""

import os
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_ITEMS_TESTED = 100
"""A long list is judged by its start, so that testing it never takes as long as using it."""
_ARRAY_LIKE = set(typing.get_args(ArrayLike))
_CLASS_WORDS = {
    "Atlas": "the result of gp.census",
    "Axes": "matplotlib axes",
    "DataFrame": "a polars data frame",
    "Enumeration": "the result of gp.census or gp.census_in_shards",
    "Map": "a map such as gp.LinearGP()",
    "Sample": "the result of gp.sample",
    "Series": "a polars series",
    "Space": "a space such as gp.Space(['ACGU'] * 10)",
    "Survey": "the result of gp.census or gp.count",
    "TerracedMap": "a Royal Road, a Royal Staircase or a labyrinth",
}


class Kind(NamedTuple):
    words: str
    accepts: Callable[[Any], bool]


def _instances(words: str, *classes: Any) -> Kind:
    return Kind(words, lambda value: isinstance(value, classes))


def _are_numbers(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return True
    if value is None or isinstance(value, str | bytes):
        return False
    try:
        np.asarray(value, float)
    except (TypeError, ValueError):
        return False
    except OverflowError:
        # Exact counts can be too large for a float.
        pass
    return True


_ANYTHING = Kind("anything", lambda value: True)
_NUMBERS = Kind("numbers in a list or an array", _are_numbers)
_PLAIN: dict[Any, Kind] = {
    type(None): _instances("None", type(None)),
    bool: _instances("True or False", bool, np.bool_),
    int: _instances("a whole number", int, Integral, np.bool_),
    float: _instances("a number", float, Real),
    str: _instances("text", str),
    typing.Literal: _instances("text", str),
    os.PathLike: _instances("a path", os.PathLike),
    Callable: Kind("a function", callable),
    Mapping: _instances("a dict", Mapping),
    dict: _instances("a dict", Mapping),
}


def _is_collection(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Collection) and not isinstance(value, bytes | Mapping)


def _list_of(item: Kind) -> Kind:
    def accepts(value: Any) -> bool:
        if not _is_collection(value):
            return False
        is_of_one_type = isinstance(value, str) or getattr(value, "dtype", object) != object  # noqa: E721
        return all(map(item.accepts, islice(value, 1 if is_of_one_type else _ITEMS_TESTED)))

    return Kind("a list" if item is _ANYTHING else f"a list (each item {item.words})", accepts)


def _tuple_of(items: list[Kind]) -> Kind:
    def accepts(value: Any) -> bool:
        if not _is_collection(value) or len(value) != len(items):
            return False
        return all(item.accepts(part) for item, part in zip(items, value, strict=True))

    return Kind(f"a tuple ({'; '.join(item.words for item in items)})", accepts)


def _array_of(dtype: Any) -> Kind:
    (element,) = typing.get_args(dtype) or (Any,)
    element = typing.get_origin(element) or element
    if isinstance(element, type) and issubclass(element, np.integer):
        return Kind(
            "an array of whole numbers", lambda value: isinstance(value, np.ndarray) and value.dtype.kind in "iu"
        )
    if element is np.bool_:
        return Kind("an array of True and False", lambda value: isinstance(value, np.ndarray) and value.dtype == bool)
    return _instances("an array", np.ndarray)


def _any_of(options: tuple[Any, ...]) -> Kind:
    kinds = []
    # ArrayLike is itself a union, which Python merges into the one that holds it.
    if set(options) >= _ARRAY_LIKE:
        kinds.append(_NUMBERS)
        options = tuple(option for option in options if option not in _ARRAY_LIKE)
    kinds += map(kind_of, options)
    tests = [kind.accepts for kind in kinds]
    # A number given for a phenotype gets a better answer later: the list of those that exist.
    if {str, int} <= set(options):
        tests.append(_PLAIN[float].accepts)

    def accepts(value: Any) -> bool:
        # A plain loop takes half the time of `any`.
        for test in tests:  # noqa: SIM110
            if test(value):
                return True
        return False

    return Kind(" or ".join(dict.fromkeys(kind.words for kind in kinds if kind.words != "None")), accepts)


def kind_of(annotation: Any) -> Kind:
    """The kind that an annotation stands for. One that is given as text accepts anything."""
    origin, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return _any_of(parts)
    if origin in _PLAIN:
        return _PLAIN[origin]
    if origin is tuple and parts and ... not in parts:
        return _tuple_of([kind_of(part) for part in parts])
    if origin in (list, tuple, Sequence, Iterable):
        return _list_of(kind_of(parts[0]) if parts else _ANYTHING)
    if origin is np.ndarray:
        return _array_of(parts[1] if parts else Any)
    # A protocol has no instances of its own to test for.
    if isinstance(origin, type) and origin is not Any and typing.Protocol not in origin.__bases__:
        return _instances(_CLASS_WORDS.get(origin.__name__, f"an object of the class {origin.__name__}"), origin)
    return _ANYTHING
