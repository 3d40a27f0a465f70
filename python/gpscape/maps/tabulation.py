"""A map written out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from gpscape import _core, jobs
from gpscape.arrays import Integers, Letters

_BATCH = 1 << 24


@dataclass(frozen=True)
class Tabulation:
    """The code of each genotype, and the phenotypes that occur in the order of their codes."""

    table: _core.Table
    phenotypes: pl.Series

    def compact_codes(self) -> Integers:
        """All codes in the narrowest type, with the number of phenotypes for undefined."""
        codes = np.empty(self.table.size, np.min_scalar_type(len(self.phenotypes)))
        for start in range(0, len(codes), _BATCH):
            batch = self.table.codes(np.arange(start, min(start + _BATCH, len(codes)), dtype=np.uint64))
            codes[start : start + _BATCH] = np.minimum(batch, len(self.phenotypes))
        return codes

    def __reduce__(self) -> tuple[Any, ...]:
        table = self.table
        with jobs.running(None) as job:
            letters = table.letters(job, np.arange(table.size, dtype=np.uint64)) if table.is_listed else None
        return _restored, (table.radices, letters, self.compact_codes(), self.phenotypes)


def _restored(radices: list[int], letters: Letters | None, compact: Integers, phenotypes: pl.Series) -> Tabulation:
    codes = np.array([*range(len(phenotypes)), _core.UNDEFINED], np.uint32)[compact]
    with jobs.running(None) as job:
        if letters is None:
            return Tabulation(_core.Table(job, radices, codes, len(phenotypes)), phenotypes)
        return Tabulation(_core.Table.from_rows(job, radices, letters, codes, len(phenotypes))[0], phenotypes)
