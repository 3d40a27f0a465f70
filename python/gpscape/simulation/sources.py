"""Populations that start within one phenotype."""

from collections.abc import Callable

from gpscape._core import InputError, TooLargeError
from gpscape._runtime import checks, jobs
from gpscape._runtime.arrays import Letters, Phenotype
from gpscape.maps.base import Map
from gpscape.maps.tabulation import Tabulation

_DRAWN = 1 << 16
"""The genotypes that generation 0 is drawn from. It is fixed, so that a run does not depend on how many there are."""


def founders_in(
    map: Map, tabulation: Tabulation | None, source: Phenotype, given: Letters, seed: int, threads: int | None
) -> Letters:
    """The `given` genotypes, which must have the phenotype, or without any a uniform sample of those that do."""
    map.check_phenotype(source)
    if len(given):
        for place, phenotype in enumerate(map.evaluate(given, threads=threads)):
            if phenotype != source:
                genotype = map.format(given[place : place + 1])[0]
                raise InputError(f"the start {genotype!r} has the phenotype {phenotype!r}; give one of {source!r}")
        return given
    with jobs.running(threads) as job:
        try:
            tabulation = tabulation or map.tabulate(job)
        except TooLargeError:
            raise TooLargeError(
                f"this map is too large to draw genotypes of {source!r} from; give some as start (--start) too"
            ) from None
        phenotypes = tabulation.phenotypes.to_list()
        if source not in phenotypes:
            raise checks.unknown("phenotype", source, phenotypes)
        drawn = tabulation.table.sample(job, phenotypes.index(source), _DRAWN, seed)
        return tabulation.table.letters(job, drawn)


def only(source: Phenotype) -> Callable[[Phenotype], float]:
    """The fitness under which a population stays on the neutral network of `source`."""
    return lambda phenotype: float(phenotype == source)
