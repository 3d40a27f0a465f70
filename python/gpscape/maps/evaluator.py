"""How the engine gets phenotypes while it simulates: as codes, which an evaluator turns back into names."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from gpscape import _core
from gpscape._runtime import checks
from gpscape._runtime.arrays import Codes, Phenotype

Native: TypeAlias = _core.Table | _core.LinearGp | _core.BitMap | _core.Callback
Numberer: TypeAlias = Callable[[Sequence[Phenotype | None]], Codes]
"""Gives phenotypes their codes, and a new code to each that has none yet."""


class Evaluator:
    """For a map whose phenotypes are all listed, in the order of their codes."""

    def __init__(self, build: Callable[[], Native], phenotypes: Sequence[Phenotype]) -> None:
        # The engine cannot be pickled, so a copy builds its own.
        self._build = build
        self.native = build()
        self.phenotypes = list(phenotypes)
        self._codes = {name: code for code, name in enumerate(self.phenotypes)}

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluator, (self._build, self.phenotypes)

    def code(self, phenotype: Phenotype) -> int:
        if phenotype not in self._codes:
            raise checks.unknown("phenotype", phenotype, self.phenotypes)
        return self._codes[phenotype]

    def numbering(self) -> list[Phenotype]:
        """The phenotypes in the order of their codes, if a copy of this evaluator could number them otherwise."""
        return []

    def translator(self, numbering: list[Phenotype]) -> Callable[[Any], Any]:
        """Turns the codes of a copy, which has that `numbering`, into the codes of this one."""
        if not numbering:
            return lambda codes: codes
        # Clipping sends the code for undefined to the last entry.
        ours = np.array([*map(self.code, numbering), _core.UNDEFINED], np.uint32)
        return lambda codes: ours.take(codes, mode="clip")


class _Numbering:
    """Gives each phenotype the next code when it first comes. Threads may share it."""

    def __init__(self, known: Sequence[Phenotype]) -> None:
        self.phenotypes = list(known)
        self._codes: dict[Phenotype | None, int] = {name: code for code, name in enumerate(known)}
        self._codes[None] = _core.UNDEFINED
        self._lock = threading.Lock()

    def code(self, phenotype: Phenotype | None) -> int:
        if phenotype is not None and phenotype not in self._codes:
            self._add([phenotype])
        return self._codes[phenotype]

    def codes(self, phenotypes: Sequence[Phenotype | None]) -> Codes:
        if new := [phenotype for phenotype in phenotypes if phenotype not in self._codes]:
            self._add(new)  # type: ignore[arg-type]
        return np.fromiter(map(self._codes.__getitem__, phenotypes), np.uint32, len(phenotypes))

    def _add(self, phenotypes: Sequence[Phenotype]) -> None:
        with self._lock:
            for phenotype in phenotypes:
                if self.phenotypes and isinstance(phenotype, str) != isinstance(self.phenotypes[0], str):
                    raise _core.InputError(
                        f"{self.phenotypes[0]!r} and {phenotype!r} cannot both be phenotypes of this map: its labels, "
                        "and those that you name, must be all strings or all integers"
                    )
                # Another thread may have added it meanwhile. The name is listed before its code can be seen.
                if phenotype not in self._codes:
                    self.phenotypes.append(phenotype)
                    self._codes[phenotype] = len(self.phenotypes) - 1


class OpenEvaluator(Evaluator):
    """For a map whose phenotypes are not known beforehand. `phenotypes` grows as the engine comes upon them."""

    def __init__(self, build: Callable[[Numberer], Native], known: Sequence[Phenotype] = ()) -> None:
        # The engine holds the numbering and not this object, so there is no cycle that the collector cannot see.
        self._numbering = _Numbering(known)
        self._build_open = build
        self.native = build(self._numbering.codes)
        self.phenotypes = self._numbering.phenotypes

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenEvaluator, (self._build_open, self.phenotypes)

    def code(self, phenotype: Phenotype) -> int:
        return self._numbering.code(phenotype)

    def numbering(self) -> list[Phenotype]:
        return self.phenotypes


def seed_for(seed: int, name: object) -> int:
    """A seed that belongs to a phenotype's name, and so does not depend on how a map numbers its phenotypes."""
    return int.from_bytes(hashlib.blake2b(f"{seed} {name}".encode(), digest_size=8).digest())
