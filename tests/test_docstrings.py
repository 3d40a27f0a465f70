"""Docstrings follow numpydoc, and their examples run."""

import ast
import doctest
import importlib
import inspect
import pkgutil
from collections import defaultdict
from functools import cached_property

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest
from numpydoc.docscrape import NumpyDocString

import gpscape as gp

NOT_MADE_BY_USERS = {
    *("Atlas", "Counts", "FitnessNetwork", "Graph", "Landscape", "Pairs", "Sample", "ShardedCensus", "TableMap"),
    *("Epoch", "Evolution", "Fit", "MultinomialRuns", "NeutralWalks", "Sweep", "Walks"),
    *("Dataset", "Experiment", "Model"),
    *("NeutralSet", "Recombination", "RisingPaths"),
}
"""Classes that calls return. Their own parameters need no section."""


def examples():
    names = [found.name for found in pkgutil.walk_packages(gp.__path__, "gpscape.")]
    modules = [importlib.import_module(name) for name in names if name != "gpscape.__main__"]
    # The errors come from Rust, and belong to none of the modules.
    for owner in (*modules, gp.InputError, gp.TooLargeError):
        yield from (test for test in doctest.DocTestFinder().find(owner) if test.examples)


@pytest.mark.parametrize("example", list(examples()), ids=lambda example: example.name.removeprefix("gpscape."))
def test_the_example_gives_what_it_shows(example, tmp_path, monkeypatch):
    """It runs in an empty folder, and knows only `gp`, `np` and `pl`."""
    monkeypatch.chdir(tmp_path)
    example.globs = {"gp": gp, "np": np, "pl": pl}
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, _ = runner.run(example, out=report.append)
    plt.close("all")
    assert not failed, "".join(report)


def public_names():
    for module in (gp, gp.plots, gp.topology):
        for name in module.__all__:
            public = getattr(module, name)
            if inspect.isclass(public) or inspect.isfunction(public):
                yield public


def own_classes(owner):
    """A class and those of its parents that are gpscape's."""
    return [parent for parent in owner.__mro__ if parent.__module__.startswith("gpscape.")]


def public_members(owner):
    """By name, each definition of a member: the class's own, and those of its parents that it overrides."""
    members = defaultdict(list)
    for parent in own_classes(owner):
        for name in vars(parent):
            if not name.startswith("_") or name == "__call__":
                members[name].append(getattr(parent, name))
    return members


def faults_of_member(member):
    if isinstance(member, property | cached_property):
        return [] if member.__doc__ else ["a line on what it holds"]
    return list(faults_of(member)) if inspect.isroutine(member) else []


def listed(section):
    """The names in a section, where one entry may have several."""
    return [name.strip().lstrip("*") for entry in section for name in entry.name.split(",")]


def faults_of(public):
    """What the docstring of a function, a method or a class lacks. A hook for gpscape itself only says so."""
    text = inspect.cleandoc(public.__doc__ or "")
    if text.startswith("Internal:"):
        return
    sections = NumpyDocString(text)
    if not any(sections["Summary"]):
        yield "a summary"
    if not any(line.startswith(">>>") for line in sections["Examples"]):
        yield "an example"
    if inspect.isclass(public) and issubclass(public, Exception):
        return
    signature = inspect.signature(public)
    parameters = [name for name in signature.parameters if name not in ("self", "cls")]
    documented = listed(sections["Parameters"])
    may_omit = public.__name__ in NOT_MADE_BY_USERS and not documented
    if sorted(documented) != sorted(parameters) and not may_omit:
        yield f"the parameters {parameters}, and has {documented}"
    yield from (f"words on {entry.name}" for entry in sections["Parameters"] if not entry.desc)
    returns = not inspect.isclass(public) and signature.return_annotation not in (None, "None")
    if returns and not (sections["Returns"] or sections["Yields"]):
        yield "what it returns"


def attributes_of(owner):
    """The public attributes that a class assigns, and those that it describes: in a section, or in the next line."""
    assigned, described = set(), set()
    for parent in own_classes(owner):
        sections = NumpyDocString(inspect.cleandoc(parent.__doc__ or ""))
        described.update(listed(sections["Attributes"]), listed(sections["Parameters"]))
        (definition,) = ast.parse(inspect.getsource(parent)).body
        bodies = [definition.body, *(node.body for node in definition.body if getattr(node, "name", "") == "__init__")]
        for body in bodies:
            for statement, following in zip(body, [*body[1:], None], strict=True):
                names = set(assigned_by(statement, in_class=body is definition.body))
                assigned |= names
                if isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant):
                    described |= names
    return {name for name in assigned if not name.startswith("_")}, described


def assigned_by(statement, in_class):
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            if in_class and isinstance(node, ast.Name):
                yield node.id
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
                yield node.attr


@pytest.mark.parametrize("public", list(public_names()), ids=lambda public: public.__name__)
def test_a_public_name_has_all_its_sections(public):
    faults = [f"{public.__name__} lacks {fault}" for fault in faults_of(public)]
    if inspect.isclass(public):
        for name, definitions in public_members(public).items():
            # An override may leave its docstring to a parent.
            lacking = min(map(faults_of_member, definitions), key=len)
            faults += [f"{public.__name__}.{name} lacks {fault}" for fault in lacking]
        assigned, described = attributes_of(public)
        faults += [f"{public.__name__}.{name} lacks a line on what it holds" for name in sorted(assigned - described)]
    assert not faults, "\n".join(faults)
