"""Opening a saved atlas."""

from functools import cached_property
from os import PathLike

import polars as pl

from gpscape import _core
from gpscape._runtime import jobs
from gpscape._runtime.arguments import checked
from gpscape._runtime.arrays import Codes, Integers
from gpscape.io import storage
from gpscape.maps.labels import places_among
from gpscape.structure.atlas import Atlas
from gpscape.structure.enumeration import PUBLIC_NAMES
from gpscape.structure.network import Network
from gpscape.structure.survey import SURROUNDINGS


class LoadedAtlas(Atlas):
    """Internal: an atlas that answers from its saved tables, and takes the census only for what they lack."""

    def __init__(self, contents: storage.Contents, threads: int | None) -> None:
        self.map = contents.map
        self.tabulation = contents.tabulation
        self.provenance = contents.provenance
        self._saved_phenotypes = contents.phenotypes
        self.threads = threads
        self._tables = contents.tables

    @cached_property
    def engine(self) -> _core.Census:  # type: ignore[override]
        table = self.tabulation.table
        with jobs.running(self.threads) as job:
            return _core.Census(job, table)

    @cached_property
    def phenotypes(self) -> pl.DataFrame:
        saved = self._saved_phenotypes
        return saved if set(SURROUNDINGS) <= set(saved.columns) else saved.hstack(self._surroundings())

    @cached_property
    def transitions(self) -> pl.DataFrame:
        return self._with_probabilities(self._tables["transitions"]())

    @cached_property
    def components(self) -> pl.DataFrame:
        return self._tables["components"]()

    @cached_property
    def distributions(self) -> pl.DataFrame:
        return self._tables["distributions"]()

    def _codes(self, names: pl.Series) -> Codes:
        return places_among(names, self.tabulation.phenotypes)

    @cached_property
    def network(self) -> Network:  # type: ignore[override]
        links = self._tables["transitions"]()
        return Network.of_links(
            self.tabulation.phenotypes,
            self._saved_phenotypes["size"].to_numpy(),
            self._codes(links["source"]),
            self._codes(links["target"]),
            links["mutations"].to_numpy(),
        )

    @cached_property
    def _components(self) -> dict[str, Integers]:  # type: ignore[override]
        return {"phenotype": self._codes(self.components["phenotype"]).view("int32")}

    @cached_property
    def _distributions(self) -> dict[str, Integers]:  # type: ignore[override]
        own_name = {public: name for name, public in PUBLIC_NAMES.items()}
        rows = self.distributions.rename(own_name)
        counts = {column.name: column.to_numpy() for column in rows if column.name != "phenotype"}
        return counts | {"phenotype": self._codes(rows["phenotype"]).view("int32")}


@checked
def load(path: str | PathLike[str], *, threads: int | None = None) -> Atlas:
    """Opens what `Atlas.save` wrote. It runs no code from the folder, and does not need the folder afterwards.

    The tables are unpacked when they are first used. Only what is not saved, such as the measures of single
    genotypes, takes the census again.

    Parameters
    ----------
    path
        The folder of the atlas.
    threads
        Threads to use; by default all cores.

    Returns
    -------
    Atlas
        The saved atlas. Its map has the fitness that it had when it was saved.

    Examples
    --------
    >>> road = gp.RoyalRoad(blocks=2, block_length=3)
    >>> road.fitness[2] = 10.0
    >>> gp.census(road).save("road.atlas")
    >>> gp.load("road.atlas").map.fitness
    {0: 0.0, 1: 1.0, 2: 10.0}
    """
    return LoadedAtlas(storage.read(path, threads), threads)
