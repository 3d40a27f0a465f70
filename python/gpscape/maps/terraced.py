"""What the Royal Road and the labyrinths share: bit strings in classes that are known in closed form."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from gpscape import _core, checks
from gpscape.arrays import Floats, Integers, Letters, Phenotype
from gpscape.maps.base import Map, Tabulation
from gpscape.maps.evaluator import Evaluator

MAX_BITS = 1_000_000


class TerracedMap(Map):
    fitness: Mapping[Phenotype, float]
    """The fitness of each class that has genotypes, in the order that arrays over classes follow."""

    @property
    @abstractmethod
    def sizes(self) -> dict[Phenotype, int]:
        """The exact number of genotypes in each class."""

    @property
    @abstractmethod
    def frequencies(self) -> Floats:
        """Each class's share of the space."""

    @abstractmethod
    def mutation_matrix(self, mutation_rate: float) -> Floats:
        """Q[i, j]: the probability that a genotype drawn uniformly from class j mutates into class i."""

    @abstractmethod
    def lineage(self, phenotype: Phenotype) -> list[Phenotype]:
        """The classes that a population passes through on its way to this one, which comes last."""

    @abstractmethod
    def _engine(self) -> _core.BitMap: ...

    @cached_property
    def phenotypes(self) -> pl.Series:
        return pl.Series("phenotype", list(self.fitness))

    @cached_property
    def _positions(self) -> dict[Phenotype, int]:
        return {name: position for position, name in enumerate(self.fitness)}

    def positions(self, phenotypes: list[Phenotype]) -> Integers:
        for phenotype in phenotypes:
            if phenotype not in self.fitness:
                raise checks.unknown("phenotype", phenotype, list(self.fitness))
        return np.array([self._positions[phenotype] for phenotype in phenotypes], int)

    def _phenotypes(self, job: _core.Job, letters: Letters) -> pl.Series:
        return self.phenotypes.gather(self._engine().classify(job, letters))

    def _tabulate(self, job: _core.Job) -> Tabulation:
        self._check_fits(2)
        return Tabulation(self._engine().tabulate(job, len(self.fitness)), self.phenotypes)

    def _evaluator(self, written: Tabulation | None) -> Evaluator:
        return Evaluator(self._engine(), self.phenotypes)
