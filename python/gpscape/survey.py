"""What follows from the sizes and transitions of a map's phenotypes, however they were found."""

from functools import cached_property

import polars as pl

from gpscape._core import InputError
from gpscape.arrays import Phenotype
from gpscape.fitness import FitnessNetwork, FitnessValues, Scores
from gpscape.maps.base import Map
from gpscape.network import Network, ratio
from gpscape.results import Result, provenance


class Survey(Result):
    def __init__(self, map: Map, network: Network) -> None:
        self.map, self.network = map, network
        self.provenance = provenance(map=map.provenance)

    def _phenotype_table(self) -> pl.DataFrame:
        network, space = self.network, self.map.space
        columns = {
            "phenotype": network.names,
            "size": network.sizes,
            "frequency": ratio(network.sizes, space.size),
            "mean_robustness": ratio(network.neutral_mutations(), network.sizes * space.mutations),
        }
        return pl.DataFrame(columns | network.measures())

    @cached_property
    def phenotypes(self) -> pl.DataFrame:
        """One row for each phenotype that occurs."""
        return self._phenotype_table()

    @cached_property
    def transitions(self) -> pl.DataFrame:
        """Ordered pairs of neighbours, for each pair of phenotypes that has any."""
        return self.network.transitions()

    def fitness(
        self, *, target: Phenotype | None = None, fitness: FitnessValues | None = None, deleterious: bool = True
    ) -> FitnessNetwork:
        """The fitness level, where fitness is the distance to `target` or a value for each phenotype.

        Without `deleterious`, only mutations to an equal or better fitness count.
        """
        if target is not None and fitness is not None:
            raise InputError("give either a target or a fitness for each phenotype, not both")
        scores = Scores.of(self.map, self.network.names, target, fitness)
        return FitnessNetwork(self.map, self.network, scores, target, deleterious)


def check_survey(survey: Survey) -> Survey:
    if not isinstance(survey, Survey):
        raise InputError(f"expected the result of gp.census, not {type(survey).__name__}")
    return survey
