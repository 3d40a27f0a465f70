"""Random walks and hill climbs to a target, beside their theory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gpscape import _core, checks, executors, forks, jobs
from gpscape._core import InputError
from gpscape.arrays import Floats, Phenotype, null_where, without
from gpscape.atlas import Atlas, census
from gpscape.exact import exact_waiting_times
from gpscape.fitness import FitnessValues, check_climb
from gpscape.maps.base import Genotypes, Map, check_map
from gpscape.maps.evaluator import Evaluator, seed_for
from gpscape.markov import MarkovChain
from gpscape.results import Result, provenance
from gpscape.walk_plan import Plan, Source

_MOST_PAIRS = 1_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Walks(Result):
    waiting_times: pl.DataFrame
    """For each pair: the `mean` steps with its `standard_error`, and the theory.

    If any walk is `unfinished` the mean is unknown and null. `mean_at_least` then counts each such walk
    as the step limit.
    """
    paths: pl.DataFrame
    """For each pair, the 10 most common sequences of phenotypes among those of up to 32 phenotypes."""
    provenance: dict[str, Any]
    _steps: dict[tuple[Phenotype | None, Phenotype], NDArray[np.int64]]

    def steps(self, source: Phenotype | None, target: Phenotype) -> pl.Series:
        """The waiting time of each walk of a pair, null if unfinished. Given genotypes have the source None."""
        if (source, target) not in self._steps:
            raise checks.unknown("pair", (source, target), list(self._steps))
        return null_where(self._steps[source, target], -1).alias("steps")

    @cached_property
    def most_common_paths(self) -> pl.DataFrame:
        forks.check()
        return self.paths.unique(["source", "target"], keep="first", maintain_order=True)

    def _summary(self) -> tuple[str, pl.DataFrame]:
        made, table = self.provenance, self.waiting_times
        unfinished = int(table["unfinished"].sum())
        text = (
            f"{made['walks']:,} {'hill climbs' if made['hill_climb'] else 'random walks'} for each of "
            f"{table.height:,} pairs, seed {made['seed']}\n"
            f"{unfinished:,} did not arrive within {made['max_steps']:,} steps"
        )
        return text, table if unfinished else without(table, "mean_at_least")


def _chosen(given: Phenotype | Sequence[Phenotype] | None, atlas: Atlas | None) -> list[Phenotype]:
    if given is None:
        if atlas is None:
            raise InputError("walks from given genotypes need a target")
        return atlas.network.names.to_list()
    chosen = list(dict.fromkeys(checks.one_or_many(given)))
    if not chosen:
        raise InputError("name at least one phenotype, or leave the option out for all of them")
    return chosen if atlas is None else [atlas.network.names[atlas.network.position(name)] for name in chosen]


def _drawn(job: _core.Job, atlas: Atlas, evaluator: Evaluator, phenotype: Phenotype, walks: int, seed: int) -> Source:
    seed = seed_for(seed, phenotype)
    letters = atlas._table.letters(job, atlas._table.sample(job, atlas.network.position(phenotype), walks, seed))
    return Source(letters, np.full(walks, evaluator.code(phenotype), np.uint32), seed)


def _given(map: Map, evaluator: Evaluator, genotypes: Genotypes, seed: int) -> Source:
    letters = map.letters(genotypes)
    phenotypes = map.evaluate(letters)
    if phenotypes.has_nulls():
        start = map.format(letters[phenotypes.is_null().to_numpy()][:1])[0]
        raise InputError(f"the genotype {start!r} has no phenotype, so no walk can start there")
    return Source(letters, np.array([evaluator.code(name) for name in phenotypes], np.uint32), seed)


def _statistics(steps: NDArray[np.int64], max_steps: int) -> dict[str, Any]:
    unfinished = int(np.count_nonzero(steps < 0))
    mean = float(np.where(steps < 0, max_steps, steps).mean() if unfinished else steps.mean())
    known = not unfinished
    return {
        "walks": len(steps),
        "unfinished": unfinished,
        "mean": mean if known else None,
        "standard_error": float(steps.std(ddof=1) / len(steps) ** 0.5) if known and len(steps) > 1 else None,
        "mean_at_least": mean,
    }


def _tables(
    times: list[dict[str, Any]], paths: list[tuple[Any, ...]], exact: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    label = pl.Int64 if times and isinstance(times[0]["target"], int) else pl.String
    pair: dict[str, Any] = {"source": label, "target": label}
    numbers = ["mean", "standard_error", "markov", *["exact"] * exact, "mean_at_least"]
    of_times: dict[str, Any] = (
        pair | dict.fromkeys(["walks", "unfinished"], pl.Int64) | dict.fromkeys(numbers, pl.Float64)
    )
    of_paths: dict[str, Any] = pair | {"path": pl.List(label), "walks": pl.Int64, "share": pl.Float64}
    return pl.DataFrame(times, of_times), pl.DataFrame(paths, of_paths, orient="row")


def walk(
    map: Map | Atlas,
    *,
    source: Phenotype | Sequence[Phenotype] | None = None,
    target: Phenotype | Sequence[Phenotype] | None = None,
    genotypes: Genotypes | None = None,
    walks: int = 1000,
    hill_climb: bool = False,
    fitness: FitnessValues | None = None,
    max_steps: int = 1_000_000,
    exact: bool = False,
    seed: int | None = None,
    executor: executors.Executor = None,
    threads: int | None = None,
) -> Walks:
    """Runs `walks` walks from each source to each target; by default, between all pairs of phenotypes.

    Walks start uniformly in their source, or at `genotypes` in turn, which needs no census and so works in
    a space of any size. A hill climb accepts equal or better mutants, by `fitness`, by the map's own or by their
    distance to the target. `exact` adds the true mean of the random walk. An `executor` runs the walks
    themselves; the census and the theory stay here.
    """
    check_climb(hill_climb, fitness)
    walks, max_steps = checks.whole("walks", walks, 1, 2**40), checks.whole("max_steps", max_steps, 1, 2**62)
    seed, task_threads = checks.seed_or_new(seed), executors.threads_of_a_task(executor, threads)
    if genotypes is not None and source is not None:
        raise InputError("give either a source phenotype or genotypes to start from, not both")
    if exact and (hill_climb or genotypes is not None):
        raise InputError("exact waiting times exist only for random walks from a source phenotype")
    atlas = map if isinstance(map, Atlas) else census(map, threads=threads) if genotypes is None else None
    map = map.map if isinstance(map, Atlas) else check_map(map)
    targets = _chosen(target, atlas)
    names: list[Any] = _chosen(source, atlas) if genotypes is None else [None]
    if len(names) * len(targets) > _MOST_PAIRS:
        raise InputError(
            f"{len(names) * len(targets):,} pairs are over the limit of 1,000,000; name a source or a target"
        )
    needed = len(names) * walks * (8 * len(targets) + 2 * map.space.loci + 4)
    checks.fits_in_memory(f"{len(names) * len(targets) * walks:,} walks", needed, "ask for fewer")

    with jobs.running(threads) as job:
        evaluator = map._evaluator(atlas._tabulation if atlas else None)
        if atlas is not None and genotypes is None:
            sources = [_drawn(job, atlas, evaluator, name, walks, seed) for name in names]
        else:
            sources = [_given(map, evaluator, [] if genotypes is None else genotypes, seed)]
    alone = len(names) == len(targets) == 1
    wanted = [np.array([alone or name != goal for name in names]) for goal in targets]
    theories: list[dict[str, Floats]] = [{} for _ in targets]
    possible = list(wanted)
    if atlas is not None and genotypes is None:
        positions = [atlas.network.position(name) for name in names]
        for index, (goal, theory) in enumerate(zip(targets, theories, strict=True)):
            chain = MarkovChain(atlas, goal, hill_climb=hill_climb, fitness=fitness)
            theory["markov"], possible[index] = chain.mean[positions], wanted[index] & chain.reaches[positions]
            if exact:
                theory["exact"] = exact_waiting_times(atlas, goal, threads=threads)["exact"].to_numpy()[positions]

    plan = Plan(map, evaluator, sources, hill_climb, fitness, max_steps, seed, task_threads)
    rows: list[list[dict[str, Any]]] = [[] for _ in names]
    paths: list[list[tuple[Any, ...]]] = [[] for _ in names]
    steps = {}
    outcomes = plan.run(executor, list(zip(targets, possible, strict=True)), walks)
    for goal, asked, theory, (taken, common) in zip(targets, wanted, theories, outcomes, strict=True):
        for row in np.flatnonzero(asked).tolist():
            name = names[row]
            steps[name, goal] = taken[row]
            predicted = {column: values[row] for column, values in theory.items()}
            rows[row].append({"source": name, "target": goal} | _statistics(taken[row], max_steps) | predicted)
            paths[row] += [(name, goal, path, count, count / walks) for path, count in common[row]]

    made_by = provenance(map=map.provenance, walks=walks, hill_climb=hill_climb, max_steps=max_steps, seed=seed)
    tables = _tables([row for group in rows for row in group], [path for group in paths for path in group], exact)
    return Walks(*tables, made_by, steps)
