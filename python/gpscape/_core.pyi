from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MAX_ALPHABET",
    "UNDEFINED",
    "VERSION",
    "BitMap",
    "Callback",
    "Census",
    "InputError",
    "Job",
    "LinearGp",
    "Table",
    "TooLargeError",
    "available_memory",
    "evolve",
    "instruction_sets",
    "walk",
]

_U16: TypeAlias = NDArray[np.uint16]
_U32: TypeAlias = NDArray[np.uint32]
_U64: TypeAlias = NDArray[np.uint64]
_Columns: TypeAlias = dict[str, NDArray[Any]]

MAX_ALPHABET: int
UNDEFINED: int
VERSION: str

class InputError(ValueError): ...
class TooLargeError(InputError): ...

def available_memory() -> int: ...
def instruction_sets() -> list[str]: ...

@final
class Job:
    def __new__(
        cls, threads: int | None, instruction_set: str | None, show_progress: Callable[[str, int, int], None]
    ) -> Self: ...
    @property
    def threads(self) -> int: ...

@final
class Table:
    def __new__(cls, job: Job, radices: Sequence[int], codes: _U32, phenotypes: int) -> Self: ...
    @property
    def size(self) -> int: ...
    def codes(self, genotypes: _U64) -> _U32: ...
    def letters(self, job: Job, genotypes: _U64) -> _U16: ...
    def sample(self, job: Job, phenotype: int, count: int, seed: int) -> _U64: ...
    def unshared_phenotypes(self, job: Job, first: _U64, second: _U64) -> _U32: ...
    def classify(self, job: Job, genotypes: _U16) -> _U32: ...
    def bias(self, job: Job, phenotype: int) -> _Columns: ...
    def exact_waiting_times(self, job: Job, target: int) -> NDArray[np.float64]: ...
    def neutral_walks(self, job: Job, phenotype: int, walks: int, steps: int, seed: int) -> _Columns: ...

@final
class Census:
    def __new__(cls, job: Job, table: Table) -> Self: ...
    @property
    def transitions(self) -> _Columns: ...
    @property
    def distributions(self) -> _Columns: ...
    @property
    def components(self) -> _Columns: ...
    def genotypes(self, job: Job, phenotype: int) -> _Columns: ...

@final
class LinearGp:
    def __new__(cls, length: int, inputs: int, registers: int, operators: Sequence[str]) -> Self: ...
    def truth_tables(self, job: Job, programs: _U16) -> _U16: ...
    def tabulate(self, job: Job) -> tuple[Table, _U16]: ...

@final
class Callback:
    def __new__(cls, radices: Sequence[int], function: Callable[[_U16], _U32]) -> Self: ...

@final
class BitMap:
    @staticmethod
    def royal_road(bits: int, block_length: int) -> BitMap: ...
    @staticmethod
    def labyrinth(bits: int, nodes: Sequence[tuple[int, Sequence[tuple[int, bool]], int]]) -> BitMap: ...
    def classify(self, job: Job, genotypes: _U16) -> _U32: ...
    def tabulate(self, job: Job, phenotypes: int) -> Table: ...

_Map: TypeAlias = Table | LinearGp | BitMap | Callback

def evolve(
    job: Job,
    map: _Map,
    fitness: Callable[[int], float],
    founders: _U16,
    settings: dict[str, Any],
    runs: tuple[int, int],
) -> list[_Columns]: ...
def walk(
    job: Job,
    map: _Map,
    sources: Sequence[tuple[_U16, _U32, int]],
    target: tuple[int, int, Sequence[bool]],
    fitness: Callable[[int], float] | None,
    walks: tuple[int, int],
    max_steps: int,
    paths: tuple[int, int],
) -> tuple[NDArray[np.int64], list[tuple[int, list[int], int]]]: ...
