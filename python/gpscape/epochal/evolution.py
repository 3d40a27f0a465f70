"""The records of a genetic algorithm's runs, and what follows from them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import cloudpickle
import numpy as np
import polars as pl

from gpscape import _core, checks, forks
from gpscape._core import InputError
from gpscape.arrays import Flags, Integers, Letters, Phenotype, null_where, without
from gpscape.maps.base import Map
from gpscape.maps.labyrinth import Labyrinth
from gpscape.results import Result


def waiting_time(first_optimum: pl.Series) -> pl.DataFrame:
    """The mean generation of arrival. It is unknown, and null, if any run did not arrive."""
    times, known = first_optimum.to_numpy(), not first_optimum.has_nulls()
    error = times.std(ddof=1) / len(times) ** 0.5 if known and len(times) > 1 else None
    row = (len(times), first_optimum.null_count(), times.mean() if known else None, error)
    return pl.DataFrame([row], {"runs": int, "unfinished": int, "mean": float, "standard_error": float}, orient="row")


class Evolution(Result):
    """The result of `evolve`. Undefined genotypes appear with a null phenotype."""

    def __init__(
        self,
        map: Map,
        phenotypes: Sequence[Phenotype],
        parts: list[dict[str, Any]],
        optimum: float | None,
        provenance: dict[str, Any],
        replay: Callable[[int], Letters],
    ) -> None:
        self.map, self.optimum, self.provenance = map, optimum, provenance
        self._names = pl.Series(phenotypes, dtype=None if phenotypes else pl.String)
        self._parts, self._replay = parts, replay

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain pickle, as `multiprocessing` uses it, cannot carry the closure that replays a run."""
        given = (self.map, self._names.to_list(), self._parts, self.optimum, self.provenance, self._replay)
        return _restored, (cloudpickle.dumps(given),)

    def _column(self, name: str) -> Integers:
        column = np.concatenate([part[name] for part in self._parts])
        return column.astype(np.int64) if column.dtype in (np.uint64, np.uint32) else column

    def _named(self, column: str) -> pl.Series:
        return self._names.gather(null_where(self._column(column), _core.UNDEFINED))

    def _run_of(self, rows: str) -> Integers:
        return np.repeat(np.arange(self.provenance["runs"]), self._column(rows))

    @cached_property
    def history(self) -> pl.DataFrame:
        """Mean and best fitness at each recorded generation. `best` is the fittest phenotype, null in a tie."""
        columns = {name: self._column(name) for name in ("generation", "mean_fitness", "best_fitness")}
        return pl.DataFrame({"run": self._run_of("history_rows"), **columns, "best": self._named("best")})

    @cached_property
    def shares(self) -> pl.DataFrame:
        """The share of each phenotype that is present, at each recorded generation."""
        rows = np.repeat(np.arange(self.history.height), self._column("classes"))
        share = self._column("share_count") / self.provenance["population"]
        when = {name: self.history[name].gather(rows) for name in ("run", "generation")}
        return pl.DataFrame({**when, "phenotype": self._named("share_code"), "share": share})

    @cached_property
    def sightings(self) -> pl.DataFrame:
        """When each run first had each phenotype, and when that first held more than half of it. Never thinned."""
        columns = {name: self._column(name) for name in ("fitness", "first_seen")}
        rows = {"run": self._run_of("sighting_rows"), "phenotype": self._named("sighted")}
        return pl.DataFrame({**rows, **columns, "first_majority": null_where(self._column("first_majority"), -1)})

    @cached_property
    def innovations(self) -> pl.DataFrame:
        """The sightings after generation 0 that were fitter than all before them."""
        forks.check()
        record = pl.col("fitness").cum_max().shift().over("run")
        ordered = self.sightings.sort(
            "run", "first_seen", "fitness", descending=[False, False, True], maintain_order=True
        )
        return ordered.filter(pl.col("fitness") > record)

    @cached_property
    def runs(self) -> pl.DataFrame:
        """Each run's `first_optimum`, null if it was not reached. In a labyrinth, `leaf` first held a majority."""
        count, run, fitness = self.provenance["runs"], self._run_of("sighting_rows"), self._column("fitness")

        def earliest(chosen: Flags, times: Integers) -> pl.Series:
            """For each run, the row of its first sighting among the chosen."""
            rows, first = np.flatnonzero(chosen), np.full(count, -1)
            rows = rows[np.argsort(times[rows], kind="stable")]
            runs, places = np.unique(run[rows], return_index=True)
            first[runs] = rows[places]
            return null_where(first, -1)

        optimal, best = fitness >= (np.inf if self.optimum is None else self.optimum), np.zeros(count)
        np.maximum.at(best, run, fitness)
        columns = {
            "run": np.arange(count),
            "first_optimum": self.sightings["first_seen"].gather(earliest(optimal, self._column("first_seen"))),
            "generations": self._column("generations"),
            "best_fitness": best,
        }
        if isinstance(self.map, Labyrinth):
            majority = self._column("first_majority")
            leaves = np.isin(self._column("sighted"), self.map.positions([*self.map.leaves]))
            columns["leaf"] = self.sightings["phenotype"].gather(earliest(leaves & (majority >= 0), majority))
        return pl.DataFrame(columns)

    @property
    def waiting_time(self) -> pl.DataFrame:
        """The mean generation at which the optimum was first seen, and the runs that did not see it."""
        if self.optimum is None:
            raise InputError("the best fitness of this map is not known; see `sightings`, or evolve on its census")
        return waiting_time(self.runs["first_optimum"])

    @property
    def frozen_accidents(self) -> pl.DataFrame:
        """The share of runs that froze in each leaf of a labyrinth. Null is no leaf."""
        if "leaf" not in self.runs.columns:
            raise InputError("only a labyrinth has leaves to freeze in")
        counts = Counter(self.runs["leaf"])
        leaves = sorted(counts, key=lambda leaf: leaf or "")
        runs = np.array([counts[leaf] for leaf in leaves])
        share = runs / runs.sum()
        error = np.sqrt(share * (1 - share) / runs.sum())
        return pl.DataFrame(
            {"leaf": pl.Series(leaves, dtype=pl.String), "runs": runs, "share": share, "standard_error": error}
        )

    def epochs(self, *, settle: int = 50) -> pl.DataFrame:
        """The stretches of more than `settle` generations with one fittest phenotype, as far as the history shows.

        The mean and variance of the population's mean fitness leave out the first `settle` generations.
        """
        forks.check()
        generation, stretch = pl.col("generation"), pl.struct("run", "best").rle_id().alias("stretch")
        start = generation.first().over("stretch").alias("start")
        return (
            self.history.with_columns(stretch)
            .with_columns(start)
            .filter(pl.col("best").is_not_null(), generation >= pl.col("start") + checks.whole("settle", settle, 0))
            .group_by("run", pl.col("best").alias("phenotype"), "start", maintain_order=True)
            .agg(
                end=generation.last(),
                records=pl.len().cast(pl.Int64),
                mean_fitness=pl.mean("mean_fitness"),
                variance=pl.col("mean_fitness").var(ddof=0),
            )
        )

    def epoch_means(self, *, settle: int = 50) -> pl.DataFrame:
        """The epochs of each phenotype, pooled over all runs."""
        weight = pl.col("records") / pl.sum("records")
        mean = (weight * pl.col("mean_fitness")).sum()
        variance = (weight * (pl.col("variance") + (pl.col("mean_fitness") - mean) ** 2)).sum()
        pooled = (
            self.epochs(settle=settle)
            .group_by("phenotype")
            .agg(pl.sum("records"), mean_fitness=mean, variance=variance)
        )
        return pooled.sort("phenotype")

    def population(self, run: int = 0) -> pl.DataFrame:
        """The last generation of a run. Beyond 16 million letters in all, a run is simulated again to get it."""
        run = checks.whole("run", run, 0, self.provenance["runs"] - 1)
        kept = self._column("letters").reshape(-1, self.provenance["population"], self.map.space.loci)
        letters = kept[run] if run < len(kept) else self._replay(run).reshape(kept.shape[1:])
        return pl.DataFrame([self.map.format(letters), self.map.evaluate(letters)])

    def _summary(self) -> tuple[str, pl.DataFrame]:
        text = "Genetic algorithm on {}: population {population:,}, mutation rate {mutation_rate:g}, seed {seed}"
        text = text.format(repr(self.map), **self.provenance)
        if self.optimum is None or self.provenance["stop_at"]:
            return text, without(self.runs, "first_optimum")
        if "leaf" in self.runs.columns:
            shares = self.frozen_accidents.rows()[:12]
            text += "\nFrozen in: " + "; ".join(f"{leaf or 'no leaf'} {share:.1%}" for leaf, _, share, _ in shares)
        return f"{text}\nGenerations until the optimum, fitness {self.optimum:g}, was first seen:", self.waiting_time


def _restored(pickled: bytes) -> Evolution:
    return Evolution(*cloudpickle.loads(pickled))
