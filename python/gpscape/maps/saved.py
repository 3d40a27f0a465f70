"""A map as plain data for a saved atlas, and back. Code is never saved, so its answers are."""

import inspect
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from gpscape._core import InputError
from gpscape._runtime import checks
from gpscape._runtime.arrays import Phenotype
from gpscape.maps import registry
from gpscape.maps.base import Map
from gpscape.maps.labyrinth import Labyrinth
from gpscape.maps.rna import Structures
from gpscape.maps.table import TableMap
from gpscape.maps.tabulated import TabulatedMap
from gpscape.maps.tabulation import Tabulation
from gpscape.spaces.space import Space

_MOST_PHENOTYPES_WITH_DISTANCES = 1000
_REBUILT = {entry.kind: entry for entry in registry.ENTRIES if entry.rebuilt}
"""The maps that their parameters define."""


class SavedMap(TabulatedMap):
    """Stands in for a function, an array or a user's class, whose labels were saved."""

    def __init__(self, space: Space, tabulation: Tabulation, made_by: dict[str, Any], remarks: list[str]) -> None:
        self.space = space
        self.tabulation = tabulation
        self._made_by = made_by
        self._remarks = remarks

    @property
    def parameters(self) -> dict[str, Any]:
        return self._made_by

    @property
    def provenance(self) -> dict[str, Any]:
        return self._made_by

    def remarks(self) -> list[str]:
        return self._remarks


class SavedRNA(Structures, SavedMap):
    """Saved structures, with RNA's rules for targets. It needs no ViennaRNA, whose next version may fold otherwise."""


@dataclass(frozen=True)
class SavedDistances:
    """What a user's own `distance` and `greatest_distance` gave for the phenotypes that occur."""

    positions: dict[Phenotype, int]
    rows: list[list[float | None]]
    """For each target, the distance of each phenotype and then the greatest."""

    def distance(self, phenotype: Phenotype, target: Phenotype) -> float:
        return self._value(target, self._position(phenotype))

    def greatest_distance(self, target: Phenotype) -> float:
        return self._value(target, -1)

    def _position(self, phenotype: Phenotype) -> int:
        if phenotype not in self.positions:
            raise checks.unknown("phenotype", phenotype, list(self.positions))
        return self.positions[phenotype]

    def _value(self, target: Phenotype, column: int) -> float:
        value = self.rows[self._position(target)][column] if self.rows else None
        if value is None:
            raise InputError(f"the map's own distance to {target!r} could not be saved; give fitness= instead")
        return value


def _built_in_twin(map: Map) -> Map | None:
    """A built-in map, made afresh, that can take this one's place: of its own class, or of a parent."""
    for kind in type(map).__mro__:
        entry = _REBUILT.get(kind.__name__)
        if entry is None or entry.map_class() is not kind:
            continue
        # A subclass may report other parameters than its parent takes.
        twin = entry.from_parameters(inspect.getattr_static(kind, "parameters").fget(map))
        if type(map) is kind:
            return twin
        same_loci = twin.space.alphabets == map.space.alphabets
        return twin if same_loci and twin.probe() == map.probe() else None
    return None


def _fitness_pairs(map: Map, phenotypes: pl.Series) -> list[tuple[Phenotype, float]] | None:
    """Pairs, since the keys of a JSON object cannot be integers."""
    if map.fitness is None:
        return None
    given: Any = map.fitness
    values = given if isinstance(given, Mapping) else {name: given(name) for name in phenotypes}
    pairs = []
    for name, value in values.items():
        try:
            pairs.append((name.item() if isinstance(name, np.generic) else name, float(value)))
        except (TypeError, ValueError):
            raise InputError(f"the fitness of {name!r} is {value!r}, and must be a number") from None
    return pairs


def _distance_rows(map: Map, phenotypes: pl.Series) -> list[list[float | None]]:
    def measured(measure: Any, *names: Phenotype) -> float | None:
        try:
            value = float(measure(*names))
        except Exception:
            # A distance need not hold for every pair, and that must not cost the user the save.
            return None
        return value if math.isfinite(value) else None

    names = phenotypes.to_list() if len(phenotypes) <= _MOST_PHENOTYPES_WITH_DISTANCES else []
    return [
        [*(measured(map.distance, name, target) for name in names), measured(map.greatest_distance, target)]
        for target in names
    ]


def _own_distances(map: Map, kind: type[Map], phenotypes: pl.Series) -> dict[str, Any]:
    """The map's distances, unless it measures them as `kind` does."""
    for name in ("distance", "greatest_distance"):
        if getattr(getattr(map, name), "__func__", None) is not getattr(kind, name):
            return {"distances": _distance_rows(map, phenotypes)}
    return {}


def describe(map: Map, phenotypes: pl.Series) -> dict[str, Any]:
    """What `restore` needs beside the labels, as JSON values."""
    about: dict[str, Any]
    kind: type[Map]
    if (twin := _built_in_twin(map)) is not None:
        kind = type(twin)
        about = {"kind": kind.__name__, "parameters": twin.parameters}
        usual_fitness = twin.fitness
    elif isinstance(map, TableMap):
        kind, about = TableMap, {"kind": "TableMap", "parameters": map.description}
        if map.minimised:
            about["minimised"] = True
        if map.naming is not None:
            about["wild_type"] = asdict(map.naming)
        # A table makes its dict of fitness values on first use, which is slow for a large one.
        if type(map) is TableMap and "fitness" not in vars(map):
            return about | _own_distances(map, TableMap, phenotypes)
        usual_fitness = None if map.levels is None else dict(zip(phenotypes, map.levels.tolist(), strict=True))
    else:
        kind = SavedRNA if isinstance(map, Structures) else SavedMap
        about = {"kind": kind.__name__, "parameters": map.provenance, "remarks": map.remarks()}
        usual_fitness = None

    if map.fitness != usual_fitness:
        about["fitness"] = _fitness_pairs(map, phenotypes)
    if isinstance(map, Labyrinth):
        about["seed"] = map.seed
    return about | _own_distances(map, kind, phenotypes)


def described_by(provenance: dict[str, Any]) -> dict[str, Any]:
    """As `describe`, for an atlas that was saved with only the provenance of its map."""
    parameters = {name: value for name, value in provenance.items() if name != "kind"}
    if provenance["kind"] in (*_REBUILT, "TableMap"):
        return {"kind": provenance["kind"], "parameters": parameters}
    return {"kind": "SavedRNA" if provenance["kind"] == "RNA" else "SavedMap", "parameters": provenance}


def from_labels(about: dict[str, Any], space: Space, tabulation: Tabulation) -> Map:
    """The map of an atlas that has a label for each genotype of its space."""
    if about["kind"] in _REBUILT:
        return _REBUILT[about["kind"]].from_parameters(about["parameters"]).with_rules(space.rules)
    kind = SavedRNA if about["kind"] == "SavedRNA" else SavedMap
    return kind(space, tabulation, about["parameters"], about.get("remarks", []))


def restore(map: Map, about: dict[str, Any], phenotypes: pl.Series) -> None:
    """Gives a map what was set on the saved one after it was made."""
    if "fitness" in about and about["fitness"] is None:
        map.fitness = None
    elif "fitness" in about:
        saved = dict(about["fitness"])
        # A built-in map numbers its classes in the order of its fitness, so that order stays.
        map.fitness = {name: saved[name] for name in [*(map.fitness or ()), *saved] if name in saved}
    if "distances" in about:
        distances = SavedDistances({name: position for position, name in enumerate(phenotypes)}, about["distances"])
        vars(map).update(distance=distances.distance, greatest_distance=distances.greatest_distance)
    if isinstance(map, Labyrinth):
        map.seed = about.get("seed")
