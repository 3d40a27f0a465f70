"""Terraced Labyrinths (Crutchfield and van Nimwegen 1999, section 3)."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gpscape import _core, checks
from gpscape._core import InputError
from gpscape.arrays import Floats, Integers, Phenotype
from gpscape.maps.terraced import MAX_BITS, TerracedMap
from gpscape.space import Space

ROOT = "root"
_MAX_NODES = 100_000
_KEYS = ["portal", "fitness", "constellation"]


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

    if not isinstance(given, Mapping) or not set(given) <= set(_KEYS):
        raise refuse(f"expected a table with the keys {', '.join(_KEYS)}, not {given!r}")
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


class Labyrinth(TerracedMap):
    """A tree of subbasins over strings of `bits` bits. Each subbasin is a phenotype.

    `nodes` has 'root', its children '1', '2', ..., theirs '1,1', '1,2', ... Each gives its `portal`, read along
    its parent's `constellation` of bits numbered from 1, and a `fitness`, by default its parent's plus 1.
    """

    def __init__(self, *, bits: int, nodes: Mapping[str, Mapping[str, Any]]) -> None:
        self.space = Space(["01"] * checks.whole("bits", bits, 1, MAX_BITS))
        if not isinstance(nodes, Mapping) or not 1 <= len(nodes) <= _MAX_NODES:
            raise InputError(f"nodes must be a table of 1 to {_MAX_NODES:,} nodes, one of them 'root'")
        given: dict[tuple[int, ...], Mapping[str, Any]] = {}
        for name, node in nodes.items():
            parts = [] if str(name).strip().lower() == ROOT else str(name).split(",")
            if not all(part.strip().isdecimal() for part in parts) or tuple(map(int, parts)) in given:
                raise InputError(f"node {name!r}: each node needs a name of its own, like 'root', '1' or '1,2'")
            given[tuple(map(int, parts))] = node
        self.nodes: dict[str, Node] = {}
        """All nodes, parents first."""
        for path in sorted(given):
            name = ",".join(map(str, path)) or ROOT
            self.nodes[name] = _node(name, given[path], bits, self.nodes)
        self.children: dict[str, list[str]] = {name: [] for name in self.nodes}
        self._check_rules()
        # Where every configuration of a constellation is a portal, no genotype stays in the subbasin.
        self.fitness = {name: node.fitness for name, node in self.nodes.items() if self._stays(node) > 0}

    def _check_rules(self) -> None:
        owners: dict[int, str] = {}
        portals: dict[tuple[str | None, str], str] = {}
        path: list[Node] = []
        for name, node in self.nodes.items():
            while path and path[-1].name != node.parent:
                for bit in path.pop().constellation:
                    del owners[bit]
            for bit in node.constellation:
                if owners.setdefault(bit, name) != name:
                    raise InputError(
                        f"node {name!r}: its constellation shares bit {bit} with its ancestor {owners[bit]!r}"
                    )
            if (twin := portals.setdefault((node.parent, node.portal), name)) != name:
                raise InputError(f"node {name!r}: its portal {node.portal} is also that of node {twin!r}")
            if node.parent is not None:
                self.children[node.parent].append(name)
            path.append(node)

    def _stays(self, node: Node) -> float:
        """The share of a node's configurations that are not portals."""
        return 1 - len(self.children[node.name]) * 0.5 ** len(node.constellation)

    @staticmethod
    def read(path: str | PathLike[str]) -> "Labyrinth":
        """Reads a TOML file with `bits` and a table for each node."""
        try:
            nodes = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"{path} is not a TOML file in UTF-8: {error}") from None
        if "bits" not in nodes:
            raise InputError(f"{path} must start with the length of a genotype, such as: bits = 15")
        return Labyrinth(bits=nodes.pop("bits"), nodes=nodes)

    @staticmethod
    def example() -> "Labyrinth":
        """The paper's Fig. 3, with fitness 1 + depth."""
        return Labyrinth.read(Path(__file__).with_name("example.toml"))

    @staticmethod
    def random(
        *, bits: int, depth: int, constellation_bits: int, portals: int = 2, seed: int | None = None
    ) -> "Labyrinth":
        """A tree whose nodes have 1 to `portals` children down to `depth`. Fitness rises by 0.5 to 1.5 a level."""
        length = checks.whole("constellation_bits", constellation_bits)
        checks.whole("bits, to hold depth x constellation_bits,", bits, checks.whole("depth", depth) * length, MAX_BITS)
        portals, seed = checks.whole("portals", portals, 1, min(2**length, _MAX_NODES)), checks.seed_or_new(seed)
        rng, nodes = np.random.default_rng(seed), {}
        pending: list[tuple[tuple[int, ...], dict[str, Any], Any]] = [((), {"fitness": 1.0}, np.arange(1, bits + 1))]
        while pending:
            path, node, free = pending.pop()
            nodes[",".join(map(str, path)) or ROOT] = node
            if len(nodes) > _MAX_NODES:
                raise InputError(f"the tree has more than {_MAX_NODES:,} nodes; choose less depth or fewer portals")
            if len(path) < depth:
                chosen = np.sort(rng.choice(len(free), length, replace=False))
                node["constellation"], free = free[chosen].tolist(), np.delete(free, chosen)
                wanted, drawn = rng.integers(1, portals + 1), set[str]()
                while len(drawn) < wanted:
                    drawn.add("".join(rng.choice(["0", "1"], length)))
                for number, portal in enumerate(sorted(drawn), 1):
                    pending.append(
                        ((*path, number), {"portal": portal, "fitness": node["fitness"] + rng.uniform(0.5, 1.5)}, free)
                    )
        labyrinth = Labyrinth(bits=bits, nodes=nodes)
        labyrinth.seed = seed
        return labyrinth

    seed: int | None = None
    """The seed of a random labyrinth."""

    @property
    def parameters(self) -> dict[str, Any]:
        nodes = {name: {key: getattr(node, key) for key in _KEYS} for name, node in self.nodes.items()}
        return {"bits": self.space.loci, "nodes": nodes}

    def __repr__(self) -> str:
        seed = "" if self.seed is None else f", seed {self.seed}"
        return f"{type(self).__name__}({self.space.loci:,} bits, {len(self.nodes):,} nodes{seed})"

    @property
    def leaves(self) -> list[str]:
        return [name for name, children in self.children.items() if not children]

    def _portal(self, node: Node) -> list[tuple[int, bool]]:
        bits = () if node.parent is None else self.nodes[node.parent].constellation
        return [(bit - 1, value == "1") for bit, value in zip(bits, node.portal, strict=True)]

    def _engine(self) -> _core.BitMap:
        order = {name: position for position, name in enumerate(self.nodes)}
        nodes = [
            (order[node.parent or ROOT], self._portal(node), self._positions.get(name, 0))
            for name, node in self.nodes.items()
        ]
        return _core.BitMap.labyrinth(self.space.loci, nodes)

    def _occupied(self) -> list[Node]:
        return [node for name, node in self.nodes.items() if name in self.fitness]

    @cached_property
    def sizes(self) -> dict[Phenotype, int]:
        return {
            node.name: (2 ** len(node.constellation) - len(self.children[node.name]))
            << (self.space.loci - node.constrained_bits - len(node.constellation))
            for node in self._occupied()
        }

    @property
    def frequencies(self) -> Floats:
        return np.array([0.5**node.constrained_bits * self._stays(node) for node in self._occupied()])

    def ancestry(self, phenotype: Phenotype) -> list[Node]:
        """The nodes from the root to this one."""
        self.positions([phenotype])
        path = [self.nodes[str(phenotype)]]
        while (parent := path[-1].parent) is not None:
            path.append(self.nodes[parent])
        return path[::-1]

    def lineage(self, phenotype: Phenotype) -> list[Phenotype]:
        return [node.name for node in self.ancestry(phenotype) if node.name in self.fitness]

    def _patterns(self) -> tuple[Integers, Floats, Floats]:
        """Each node's parent; and for each two nodes, the bits that both constrain and those where they agree.

        A subbasin is the genotypes that fit its pattern, less those that fit a child's.
        """
        nodes = list(self.nodes.values())
        needed = 8 * len(nodes) * (8 * len(nodes) + 3 * self.space.loci)
        checks.fits_in_memory(f"a matrix over {len(nodes):,} subbasins", needed, "choose a smaller tree")
        order = {node.name: position for position, node in enumerate(nodes)}
        parents = np.array([order[node.parent or ROOT] for node in nodes])
        signs = np.zeros((len(nodes), self.space.loci))
        for position, node in enumerate(nodes):
            signs[position] = signs[parents[position]]
            for locus, bit in self._portal(node):
                signs[position, locus] = 1 if bit else -1
        shared = np.abs(signs) @ np.abs(signs).T
        return parents, shared, (shared + signs @ signs.T) / 2

    def _mutation_counts(self) -> Integers:
        parents, shared, agree = self._patterns()
        bits, constrained = self.space.loci, np.diag(shared)
        checks.fits_in_memory("these counts", shared.size * (100 + bits // 2), "choose a smaller tree")
        # Patterns that agree allow a flip wherever they do not overlap; those that differ in one bit allow that one.
        flips = np.select([agree == shared, agree == shared - 1], [bits - shared, 1]).astype(int).astype(object)
        counts = flips << (bits - constrained[:, None] - constrained + shared).astype(int).astype(object)
        for _ in ("sources", "targets"):
            np.subtract.at(counts, parents[1:], counts[1:].copy())
            counts = counts.T
        occupied = [name in self.fitness for name in self.nodes]
        return np.asarray(counts[occupied][:, occupied])

    def mutation_matrix(self, mutation_rate: float) -> Floats:
        rate, nodes = checks.probability("mutation_rate", mutation_rate), list(self.nodes.values())
        parents, shared, agree = self._patterns()
        # The probability of fitting the row's pattern after mutation, given the column's before it.
        fits = 0.5 ** (np.diag(shared)[:, None] - shared) * (1 - rate) ** agree * rate ** (shared - agree)
        by_source = fits.T.copy()
        np.subtract.at(by_source, parents[1:], fits.T[1:] * np.array([[0.5 ** len(node.portal)] for node in nodes])[1:])
        stays = np.array([self._stays(node) for node in nodes])
        matrix = by_source[stays > 0].T / stays[stays > 0]
        np.subtract.at(matrix, parents[1:], matrix[1:].copy())
        return np.asarray(matrix[stays > 0].clip(0, 1), np.float64)


class RoyalStaircase(Labyrinth):
    """Blocks that count only in order. Fitness is 1 plus the number of leading blocks that are all ones."""

    def __init__(self, *, blocks: int = 3, block_length: int = 10) -> None:
        self.blocks, self.block_length = (
            checks.whole("blocks", blocks, 1, 5000),
            checks.whole("block_length", block_length),
        )
        nodes: dict[str, Any] = {
            ",".join("1" * step) or ROOT: {
                "portal": "1" * block_length if step else "",
                "constellation": range(step * block_length + 1, (step + 1) * block_length + 1) if step < blocks else [],
            }
            for step in range(blocks + 1)
        }
        super().__init__(bits=blocks * block_length, nodes=nodes)

    @property
    def parameters(self) -> dict[str, Any]:
        return {"blocks": self.blocks, "block_length": self.block_length}
