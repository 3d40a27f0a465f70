"""RNA secondary structure, through ViennaRNA."""

from collections.abc import Callable
from typing import Any

import polars as pl

from gpscape import checks, extras
from gpscape._core import InputError
from gpscape.arrays import Phenotype
from gpscape.maps.function import FunctionMap
from gpscape.space import Space


def _folder() -> Callable[[str], str | None]:
    """A closure reaches worker processes by value, so they need not import this package's heavier parts."""
    fold = extras.require("RNA", "rna").fold

    def structure(sequence: str) -> str | None:
        brackets: str = fold(sequence)[0]
        return brackets if "(" in brackets else None

    return structure


class RNA(FunctionMap):
    """The dot-bracket structure of least free energy, by ViennaRNA's defaults. The open chain is undefined."""

    def __init__(self, *, length: int) -> None:
        super().__init__(Space(["ACGU"] * checks.whole("length", length, 1, 10_000)), _folder(), vectorised=False)

    @property
    def parameters(self) -> dict[str, Any]:
        return {"length": self.space.loci}

    @property
    def provenance(self) -> dict[str, Any]:
        return super().provenance | {"ViennaRNA": extras.require("RNA", "rna").__version__}

    def _check_target(self, target: Phenotype, occurring: pl.Series) -> None:
        if len(str(target)) != self.space.loci or str(target).strip("(.)"):
            raise InputError(f"the target {target!r} must be {self.space.loci} dots and brackets")
