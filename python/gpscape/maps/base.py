"""What every genotype-phenotype map offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, overload

import numpy as np
import polars as pl

from gpscape import _core, checks, jobs
from gpscape._core import InputError
from gpscape.arrays import Floats, Integers, Letters, Phenotype
from gpscape.space import Space

Genotypes: TypeAlias = Sequence[str] | Sequence[Sequence[int]] | Integers | pl.Series


@dataclass(frozen=True)
class Tabulation:
    """A map written out: the code of each genotype, and the phenotypes that occur in the order of their codes."""

    table: _core.Table
    phenotypes: pl.Series


class Map(ABC):
    """Gives each genotype of a space a phenotype, or leaves it undefined."""

    space: Space

    @property
    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """What it takes to tell this map from others of its class, as JSON values."""

    @abstractmethod
    def _phenotypes(self, job: _core.Job, letters: Letters) -> pl.Series:
        """The phenotype of each genotype, null where it is undefined."""

    @abstractmethod
    def _tabulate(self, job: _core.Job) -> Tabulation: ...

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.parameters.items())})"

    @property
    def provenance(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, **self.parameters}

    def parse(self, genotype: str) -> list[int]:
        """The letters of a genotype given as text."""
        return self.space.parse(genotype)

    def format(self, letters: Genotypes) -> pl.Series:
        """Genotypes as text."""
        return self.space.format(self.letters(letters))

    def letters(self, genotypes: Genotypes) -> Letters:
        """An (n, loci) array of letter indices, from that or from a list of texts."""
        if len(genotypes) == 0:
            return np.empty((0, self.space.loci), np.uint16)
        if isinstance(genotypes, str):
            genotypes = [genotypes]
        if isinstance(genotypes[0], str):
            return np.array([self.parse(str(genotype)) for genotype in genotypes], np.uint16)
        return self.space.checked(genotypes)

    @overload
    def evaluate(self, genotypes: str, *, threads: int | None = None) -> Phenotype | None: ...  # type: ignore[overload-overlap]
    @overload
    def evaluate(self, genotypes: Genotypes, *, threads: int | None = None) -> pl.Series: ...
    def evaluate(self, genotypes: Genotypes, *, threads: int | None = None) -> Phenotype | pl.Series | None:
        """The phenotype of one genotype given as text, or a series for many. Undefined is None."""
        with jobs.running(threads) as job:
            phenotypes = self._phenotypes(job, self.letters(genotypes)).alias("phenotype")
        return phenotypes[0] if isinstance(genotypes, str) else phenotypes

    def neighbours(self, genotype: str) -> list[str]:
        """All point mutants of a genotype."""
        return self.format(self.space.neighbours(self.letters([genotype])[0])).to_list()

    def distances(self, phenotypes: pl.Series, target: Phenotype) -> Floats:
        """How far each phenotype lies from `target`: by default, the number of characters that differ."""
        if target not in (names := phenotypes.to_list()):
            raise checks.unknown("phenotype", target, names)
        return hamming_distances(phenotypes, target)

    def _check_fits(self, bytes_each: int) -> None:
        """Refuses a space whose census would not fit. Flags and ranks add half a byte to each genotype."""
        checks.fits_in_memory(
            f"a census of {checks.amount(self.space.size)} genotypes",
            self.space.size * (2 * bytes_each + 1) // 2,
            "choose a smaller space",
        )


def hamming_distances(phenotypes: pl.Series, target: Phenotype) -> Floats:
    if (
        not isinstance(target, str)
        or phenotypes.dtype != pl.String
        or (phenotypes.str.len_chars() != len(target)).any()
    ):
        raise InputError(
            "these phenotypes have no distance to a target, since they are not texts of one length; "
            "give a fitness for each phenotype instead"
        )
    characters = np.array([target, *phenotypes]).view(np.uint32).reshape(len(phenotypes) + 1, -1)
    return np.asarray((characters[1:] != characters[0]).sum(axis=1), np.float64)
