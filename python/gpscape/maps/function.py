"""Maps that a user's function defines."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from gpscape import _core
from gpscape.arrays import Letters
from gpscape.maps.base import Map, Tabulation
from gpscape.space import Space


class FunctionMap(Map):
    """`function` takes an (n, loci) array of letter indices and returns n labels. None is undefined."""

    def __init__(self, space: Space, function: Callable[[Any], Any]) -> None:
        self.space = space
        self.function = function

    @property
    def parameters(self) -> dict[str, Any]:
        return {"space": repr(self.space), "function": getattr(self.function, "__qualname__", "")}

    def _phenotypes(self, job: _core.Job, letters: Letters) -> pl.Series:
        return pl.Series(self.function(letters.astype(np.int64)))

    def _tabulate(self, job: _core.Job) -> Tabulation:
        self._check_fits(8 * self.space.loci + 16)
        labels = self._phenotypes(job, self.space.letters(np.arange(self.space.size)))
        codes = (labels.rank("dense") - 1).fill_null(_core.UNDEFINED).to_numpy()
        phenotypes = labels.drop_nulls().unique().sort()
        return Tabulation(_core.Table(job, self.space.radices, codes, len(phenotypes)), phenotypes)
