"""The census of a map, and the atlas that holds it."""

from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from gpscape import _core, checks, jobs
from gpscape._core import InputError
from gpscape.arrays import Integers, Phenotype
from gpscape.maps.array import ArrayMap
from gpscape.maps.base import Map, Tabulation
from gpscape.network import Network, ratio, share_of_others, sum_by
from gpscape.space import Space
from gpscape.survey import Survey


def _signed(counts: Integers) -> Integers:
    """Unsigned columns wrap round when users subtract them."""
    return counts.view(np.int64 if counts.itemsize == 8 else np.int32)


class Atlas(Survey):
    """Everything that `census` found. Tables are polars frames, built when first used."""

    def __init__(self, map: Map, tabulation: Tabulation, found: _core.Census, threads: int | None) -> None:
        self._table, self._census, self._threads = tabulation.table, found, threads
        self._tabulation = tabulation
        self._components = {name: _signed(column) for name, column in found.components.items()}
        self._distributions = {name: _signed(column) for name, column in found.distributions.items()}
        names, links = tabulation.phenotypes, found.transitions
        sizes = sum_by(self._distributions["phenotype"], self._distributions["genotypes"], len(names))
        sources = np.repeat(np.arange(len(names), dtype=np.uint32), np.diff(_signed(links["row_starts"])))
        super().__init__(map, Network(names, sizes, sources, links["targets"], _signed(links["mutations"])))

    def _phenotype_table(self) -> pl.DataFrame:
        count, rows, components = len(self.network), self._distributions, self._components
        adjacent = sum_by(rows["phenotype"], rows["adjacent"] * rows["genotypes"], count)
        first_components = np.searchsorted(components["phenotype"], np.arange(count + 1, dtype=np.int32))
        return (
            super()
            ._phenotype_table()
            .select(
                *("phenotype", "size", "frequency"),
                pl.Series("components", np.diff(first_components)),
                pl.Series("largest_component", components["size"][first_components[:-1]]),
                "mean_robustness",
                pl.Series("mean_evolvability", share_of_others(adjacent / self.network.sizes, count)),
                *("evolvability", "diversity", "accessibility"),
            )
        )

    @cached_property
    def components(self) -> pl.DataFrame:
        """The connected neutral networks, numbered across the map: by phenotype, then largest first."""
        found = self._components
        return pl.DataFrame(
            {
                "phenotype": self.network.names.gather(found["phenotype"]),
                "component": np.arange(len(found["size"])),
                "size": found["size"],
                "mean_robustness": ratio(found["neutral"], found["size"] * self.map.space.mutations),
                "evolvability": share_of_others(found["adjacent"], len(self.network)),
            }
        )

    @cached_property
    def distributions(self) -> pl.DataFrame:
        """How many genotypes have each combination of phenotype, neighbour counts and coreness."""
        found = self._distributions
        return pl.DataFrame(
            {
                "phenotype": self.network.names.gather(found["phenotype"]),
                "neutral_neighbours": found["neutral"],
                "adjacent_phenotypes": found["adjacent"],
                "coreness": found["coreness"],
                "genotypes": found["genotypes"],
            }
        )

    def distribution(self, phenotype: Phenotype) -> pl.DataFrame:
        """The rows of `distributions` for one phenotype, with robustness and evolvability beside the counts."""
        rows = self.distributions.filter(self._distributions["phenotype"] == self.network.position(phenotype))
        return self._with_shares(rows.drop("phenotype"))

    def _with_shares(self, counts: pl.DataFrame) -> pl.DataFrame:
        """Adds Eqs. 1 and 4 of Hu et al. (2012)."""
        return counts.with_columns(
            robustness=ratio(counts["neutral_neighbours"].to_numpy(), self.map.space.mutations),
            evolvability=share_of_others(counts["adjacent_phenotypes"].to_numpy(), len(self.network)),
        )

    def genotypes(self, phenotype: Phenotype, *, text: bool = False) -> pl.DataFrame:
        """Each genotype of a phenotype, by its `index` in the atlas. With `text`, also as `genotype`."""
        code = self.network.position(phenotype)
        size = int(self.network.sizes[code])
        needed = size * (64 + text * 32 * self.map.space.loci)
        checks.fits_in_memory(f"a table of {size:,} genotypes", needed, "use atlas.distribution instead")
        with jobs.running(self._threads) as job:
            found = self._census.genotypes(job, code)
        table = pl.DataFrame(
            {
                "index": _signed(found["index"]),
                "neutral_neighbours": _signed(found["neutral"]),
                "adjacent_phenotypes": _signed(found["adjacent"]),
                "coreness": _signed(found["coreness"]),
                "component": found["component"].astype(np.int64),
            }
        )
        return self._with_shares(table.insert_column(0, self.text(found["index"])) if text else table)

    def text(self, indices: ArrayLike) -> pl.Series:
        """The genotypes with these indices, as text."""
        chosen = np.atleast_1d(indices)
        if chosen.size and chosen.dtype.kind not in "iu":
            raise InputError(f"indices must be whole numbers, not {chosen.dtype}")
        with jobs.running(self._threads) as job:
            return self.map.format(self._table.letters(job, chosen.astype(np.uint64)))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a folder that `gp.load` opens. It replaces only an earlier atlas."""
        from gpscape import storage

        storage.save(self, path)

    def _summary(self) -> tuple[str, pl.DataFrame]:
        space, defined = self.map.space, int(self.network.sizes.sum())
        undefined = f" ({defined:,} defined)" if defined < space.size and not self._table.overlaps else ""
        text = (
            f"{checks.amount(space.size)} genotypes{undefined} with {space.mutations:,} neighbours each, "
            f"{len(self.network):,} phenotypes, {len(self._components['size']):,} components"
        )
        return "\n".join([f"Census of {self.map!r}", *self.map.remarks(), text]), self.phenotypes.drop(
            "largest_component", "mean_evolvability"
        )


def check_atlas(atlas: Atlas) -> Atlas:
    if not isinstance(atlas, Atlas):
        raise InputError(f"expected the result of gp.census, not {type(atlas).__name__}")
    return atlas


def check_map(map: Map) -> Map:
    if not isinstance(map, Map):
        raise InputError(f"expected a map such as gp.LinearGP(), not {type(map).__name__}")
    return map


def census(map: Map | NDArray[Any], *, threads: int | None = None) -> Atlas:
    """Visits every genotype of `map` and its neighbours. By default it uses all cores.

    An array of labels, with one axis for each locus, is a map too.
    """
    if isinstance(map, np.ndarray):
        map = ArrayMap(Space(map.shape), map)
    with jobs.running(threads) as job:
        tabulation = check_map(map)._tabulate(job)
        return Atlas(map, tabulation, _core.Census(job, tabulation.table), threads)
