"""Maps that are given as an array of labels or of fitness values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gpscape import _core
from gpscape._core import InputError
from gpscape._runtime import checks, jobs
from gpscape._runtime.arguments import checked
from gpscape._runtime.arrays import Letters, Phenotype, null_where
from gpscape.maps.base import Map
from gpscape.maps.evaluator import Evaluator
from gpscape.maps.labels import Coder, are_plain_integers, ranked
from gpscape.maps.tabulated import TabulatedMap
from gpscape.maps.tabulation import Tabulation
from gpscape.maps.values import NotLabelledError, as_fitness
from gpscape.spaces.space import Space

_BATCH = 1 << 19


@checked
class ArrayMap(TabulatedMap):
    """A map with one value for each genotype. If any value is a float, it is a landscape.

    Parameters
    ----------
    space : Space
        The genotypes.
    labels : array or list
        Strings, integers or floats in the order of the genotypes: flat, or with one axis for each locus. None, NaN
        and masked values are undefined.
    names : list, optional
        Phenotypes, of which the labels are positions. That saves memory in a large space.

    Attributes
    ----------
    tabulation : Tabulation
        The value of each genotype, as the engine holds it.

    Examples
    --------
    >>> gp.ArrayMap(gp.Space(["AC"] * 2), [0, 1, 1, 0], names=["same", "mixed"]).evaluate("AC")
    'mixed'
    >>> gp.ArrayMap(gp.Space(["AC"] * 2), [-0.5, 1, None, 2]).evaluate(["AA", "CA"]).to_list()
    [-0.5, None]
    """

    def __init__(
        self, space: Space, labels: NDArray[Any] | Sequence[Any], *, names: Sequence[Phenotype] | None = None
    ) -> None:
        self.space = space
        labels = labels if isinstance(labels, np.ndarray) else np.array(labels, object)
        if labels.ndim > 1 and labels.shape != space.radices:
            raise InputError(f"labels must be flat or have one axis for each locus of {space!r}, not {labels.shape}")
        flat = labels.ravel()
        size = space.plain.size
        if len(flat) != size:
            raise InputError(f"the space has {checks.amount(size)} sequences, and there are {len(flat):,} labels")
        self._check_fits(6)
        batches = [flat[start : start + _BATCH] for start in range(0, size, _BATCH)]
        with jobs.running(None) as job:
            coder = Coder(job)
            try:
                # Other labels are converted first, which takes memory.
                for batch in [flat] if are_plain_integers(flat) else batches:
                    coder.add(batch)
            except NotLabelledError:
                if names is not None:
                    raise InputError(
                        "with names, labels must be whole positions, not floats; or leave names out"
                    ) from None
                self.tabulation = ranked(space, batches)
            else:
                self.tabulation = coder.tabulation(space, names)

    def gives_fitness(self, *, integers_count: bool = False) -> bool:
        if self.tabulation.levels is not None:
            return True
        return integers_count and self.fitness is None and self.tabulation.phenotypes.dtype.is_integer()

    def tabulate_fitness(self, job: _core.Job) -> Tabulation:
        if self.tabulation.levels is not None:
            return self.tabulation
        self._check_gives_numbers()
        return replace(self.tabulation, levels=as_fitness(self.tabulation.phenotypes))

    def classify(self, job: _core.Job, letters: Letters) -> pl.Series:
        if self.tabulation.levels is None:
            return super().classify(job, letters)
        codes = self.tabulation.table.classify(job, letters)
        return pl.Series(self.tabulation.levels).gather(null_where(codes, _core.UNDEFINED))

    def tabulate(self, job: _core.Job) -> Tabulation:
        self._check_labelled()
        return self.tabulation

    def evaluator(self, tabulation: Tabulation | None) -> Evaluator:
        self._check_labelled()
        return super().evaluator(tabulation)

    def fingerprint(self) -> list[str]:
        self._check_labelled()
        return super().fingerprint()

    def _check_labelled(self) -> None:
        if self.tabulation.levels is not None:
            raise NotLabelledError


def as_map(given: Map | NDArray[Any]) -> Map:
    """An array with one axis for each locus is a map too."""
    return ArrayMap(Space(given.shape), given) if isinstance(given, np.ndarray) else given
