"""The tree of a Terraced Labyrinth: its nodes, the paper's rules for them, and random ones."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from gpscape._core import InputError

ROOT = "root"
MAX_NODES = 100_000
KEYS = ["portal", "fitness", "constellation"]


@dataclass(frozen=True)
class Node:
    name: str
    parent: str | None
    portal: str
    """The bits of the parent's constellation that lead here."""
    fitness: float
    constellation: tuple[int, ...]
    """Bits numbered from 1."""
    constrained_bits: int
    """L in Eq. 4."""


def _node(name: str, given: Mapping[str, Any], bits: int, earlier: Mapping[str, Node]) -> Node:
    def refuse(reason: str) -> InputError:
        return InputError(f"node {name!r}: {reason}")

    if not isinstance(given, Mapping) or not set(given) <= set(KEYS):
        raise refuse(f"expected a table with the keys {', '.join(KEYS)}, not {given!r}")
    parent_name = None if name == ROOT else name.rpartition(",")[0] or ROOT
    if parent_name is not None and parent_name not in earlier:
        raise refuse(f"its parent {parent_name!r} is missing")
    parent = None if parent_name is None else earlier[parent_name]
    constellation, portal = given.get("constellation", []), given.get("portal", "")
    if not isinstance(constellation, Sequence | np.ndarray) or not all(
        isinstance(bit, int | np.integer) and 1 <= bit <= bits for bit in constellation
    ):
        raise refuse(f"its constellation must list bits from 1 to {bits}, not {constellation!r}")
    if len(set(constellation)) < len(constellation):
        raise refuse("its constellation repeats a bit")
    length = len(parent.constellation) if parent else 0
    if parent and not length:
        raise refuse(f"its parent {parent.name!r} has no constellation to hold a portal")
    if not isinstance(portal, str) or len(portal) != length or portal.strip("01"):
        raise refuse(f"its portal must be a quoted string of {length} digits 0 or 1, not {portal!r}")
    fitness = given.get("fitness", 1 if parent is None else parent.fitness + 1)
    if not isinstance(fitness, Real) or not math.isfinite(fitness) or fitness < 0:
        raise refuse(f"its fitness must be a finite number of 0 or more, not {fitness!r}")
    if parent and fitness <= parent.fitness:
        raise refuse(f"its fitness {float(fitness):g} must be above its parent's, {parent.fitness:g}")
    constrained = parent.constrained_bits + length if parent else 0
    return Node(name, parent_name, portal, float(fitness), tuple(map(int, constellation)), constrained)


def _check_rules(nodes: Iterable[Node]) -> None:
    owners: dict[int, str] = {}
    portals: dict[tuple[str | None, str], str] = {}
    path: list[Node] = []
    for node in nodes:
        name = node.name
        while path and path[-1].name != node.parent:
            for bit in path.pop().constellation:
                del owners[bit]
        for bit in node.constellation:
            if owners.setdefault(bit, name) != name:
                raise InputError(f"node {name!r}: its constellation shares bit {bit} with its ancestor {owners[bit]!r}")
        if (twin := portals.setdefault((node.parent, node.portal), name)) != name:
            raise InputError(f"node {name!r}: its portal {node.portal} is also that of node {twin!r}")
        path.append(node)


def _name(path: tuple[int, ...]) -> str:
    return ",".join(map(str, path)) or ROOT


def checked(bits: int, nodes: Mapping[str, Mapping[str, Any]]) -> dict[str, Node]:
    """The nodes by name, depth first."""
    if not isinstance(nodes, Mapping) or not 1 <= len(nodes) <= MAX_NODES:
        raise InputError(f"nodes must be a table of 1 to {MAX_NODES:,} nodes, one of them 'root'")
    given: dict[tuple[int, ...], Mapping[str, Any]] = {}
    for name, node in nodes.items():
        parts = [] if str(name).strip().lower() == ROOT else str(name).split(",")
        if not all(part.strip().isdecimal() for part in parts) or tuple(map(int, parts)) in given:
            raise InputError(f"node {name!r}: each node needs a name of its own, like 'root', '1' or '1,2'")
        given[tuple(map(int, parts))] = node
    found: dict[str, Node] = {}
    for path in sorted(given):
        found[_name(path)] = _node(_name(path), given[path], bits, found)
    _check_rules(found.values())
    return found


def drawn(bits: int, depth: int, length: int, portals: int, seed: int) -> dict[str, dict[str, Any]]:
    """Nodes as users give them, with constellations of `length` bits and up to `portals` children."""
    rng, nodes = np.random.default_rng(seed), {}
    pending: list[tuple[tuple[int, ...], dict[str, Any], Any]] = [((), {"fitness": 1.0}, np.arange(1, bits + 1))]
    while pending:
        path, node, free = pending.pop()
        nodes[_name(path)] = node
        if len(nodes) > MAX_NODES:
            raise InputError(f"the tree has more than {MAX_NODES:,} nodes; choose less depth or fewer portals")
        if len(path) < depth:
            chosen = np.sort(rng.choice(len(free), length, replace=False))
            node["constellation"], free = free[chosen].tolist(), np.delete(free, chosen)
            wanted, found = rng.integers(1, portals + 1), set[str]()
            while len(found) < wanted:
                found.add("".join(rng.choice(["0", "1"], length)))
            for number, portal in enumerate(sorted(found), 1):
                child = {"portal": portal, "fitness": node["fitness"] + rng.uniform(0.5, 1.5)}
                pending.append(((*path, number), child, free))
    return nodes
