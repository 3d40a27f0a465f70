"""Walks as tasks: a target and a range of walks each. Any cut gives the same result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpscape import _core, executors, jobs
from gpscape.arrays import Codes, Flags, Floats, Letters, Phenotype
from gpscape.fitness import FitnessValues, fitness_of, given_fitness
from gpscape.maps.base import Map
from gpscape.maps.evaluator import Evaluator, seed_for

_LONGEST_PATH = 32
_PATHS_KEPT = 10

Aim: TypeAlias = tuple[Phenotype, Flags]
"""A target, and for each source whether to walk to it."""
Outcome: TypeAlias = tuple[NDArray[np.int64], list[list[tuple[list[Phenotype], int]]]]
"""For each source, the steps of each walk and the most common paths with their walks."""
_Part: TypeAlias = tuple[NDArray[np.int64], list[tuple[int, list[int], int]], list[Phenotype]]


class Source(NamedTuple):
    letters: Letters
    phenotypes: Codes
    seed: int


@dataclass(frozen=True)
class Plan:
    map: Map
    evaluator: Evaluator
    sources: list[Source]
    hill_climb: bool
    fitness: FitnessValues | None
    max_steps: int
    seed: int
    threads: int | None

    def _merit(self, target: Phenotype) -> tuple[Callable[[int], float], Floats]:
        names, values = self.evaluator.phenotypes, self.map.fitness if self.fitness is None else self.fitness
        if values is None:
            return lambda code: -self.map.distance(names[code], target), np.empty(0)
        return lambda code: fitness_of(names[code], values), given_fitness(names, values)

    def _walk(self, task: tuple[Aim, tuple[int, int], int]) -> _Part:
        (target, possible), walks, kept = task
        aim = (self.evaluator.code(target), seed_for(self.seed, target), possible.tolist())
        merit = self._merit(target) if self.hill_climb else None
        with jobs.running(self.threads) as job:
            steps, paths = _core.walk(
                job, self.evaluator.native, self.sources, aim, merit, walks, self.max_steps, (_LONGEST_PATH, kept)
            )
        return steps, paths, self.evaluator.met()

    def _joined(self, parts: list[_Part]) -> Outcome:
        by_source: list[list[tuple[list[int], int]]] = [[] for _ in self.sources]
        for _, paths, met in parts:
            translate = self.evaluator.translator(met)
            for source, codes, walks in paths:
                by_source[source].append((translate(codes), walks))
        names = self.evaluator.phenotypes
        common = [
            sorted(
                (
                    ([names[code] for code in codes], walks)
                    for codes, walks in _core.most_common_paths(paths, _PATHS_KEPT)
                ),
                key=lambda path: (-path[1], path[0]),
            )[:_PATHS_KEPT]
            for paths in by_source
        ]
        return parts[0][0] if len(parts) == 1 else np.hstack([steps for steps, _, _ in parts]), common

    def run(self, executor: executors.Executor, aims: list[Aim], walks: int) -> list[Outcome]:
        ranges = executors.ranges(executor, walks, times=len(aims))
        # A path that is rare in each range may still be common in all of them.
        kept = _PATHS_KEPT if len(ranges) == 1 else walks
        parts = executors.run(executor, "walks", self._walk, [(aim, part, kept) for aim in aims for part in ranges])
        return [self._joined(parts[first : first + len(ranges)]) for first in range(0, len(parts), len(ranges))]
