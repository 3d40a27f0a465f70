"""Kimura's chain: a population that is one genotype, until a mutant fixes and takes its place."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from gpscape._core import InputError
from gpscape._runtime.arrays import Codes, Floats, Integers
from gpscape.landscapes.terrain import Terrain

MOST_WITHOUT_BALANCE = 1024
"""The most genotypes whose long run is solved by elimination."""


def _log_paces(terrain: Terrain, population: int) -> tuple[Floats, Integers, Integers]:
    with terrain.job() as job:
        found = terrain.engine.substitutions(job, float(population))
    if not np.isfinite(found["log_paces"].min(initial=0)):
        raise InputError("these differences in fitness overflow in so large a population; scale the fitness down")
    return found["log_paces"], found["targets"], found["row_starts"].astype(np.int64)


def _after_substitutions(terrain: Terrain, population: int, shares: Floats) -> Iterator[Floats]:
    """The shares after no substitution, one, two, and so on."""
    yield shares
    chances, targets, row_starts = _log_paces(terrain, population)
    lengths = np.diff(row_starts)
    is_alone = lengths == 0
    starts, lengths = row_starts[:-1][~is_alone], lengths[~is_alone]
    # On a peak every pace may be too small for a float, and their ratios are not.
    chances -= np.maximum.reduceat(chances, starts).repeat(lengths)
    np.exp(chances, out=chances)
    chances /= np.add.reduceat(chances, starts).repeat(lengths)
    index_type = np.int32 if max(len(targets), len(shares)) < 2**31 else np.int64
    rows: Any = (chances, targets.astype(index_type), row_starts.astype(index_type))
    step: Any = sparse.csr_array(rows, shape=(len(shares), len(shares))).T
    while True:
        shares = step @ shares + shares * is_alone
        yield shares


def _by_elimination(terrain: Terrain, population: int) -> Floats:
    """The logarithms of the long-run shares, but for a constant of each piece (Grassmann, Taksar and Heyman 1985)."""
    count = len(terrain)
    if count > MOST_WITHOUT_BALANCE:
        raise InputError(
            f"these rates favour one way round some cycle of letters, and the long run is then solved for up to "
            f"{MOST_WITHOUT_BALANCE:,} genotypes, not {count:,}; give reversible rates, or pass long_run=False"
        )
    log_paces, targets, row_starts = _log_paces(terrain, population)
    paces = np.full((count, count), -np.inf)
    paces[np.arange(count).repeat(np.diff(row_starts)), targets] = log_paces
    for last in range(count - 1, 0, -1):
        linked = np.flatnonzero(np.isfinite(paces[last, :last]))
        paces[linked, last] -= np.logaddexp.reduce(paces[last, linked])
        among = np.ix_(linked, linked)
        paces[among] = np.logaddexp(paces[among], paces[linked, last, None] + paces[last, linked])
    log_shares = np.zeros(count)
    for place in range(1, count):
        inflow = np.logaddexp.reduce(log_shares[:place] + paces[:place, place])
        # The first genotype of a piece has no inflow from earlier ones.
        log_shares[place] = inflow if np.isfinite(inflow) else 0.0
    return log_shares


def _in_the_long_run(terrain: Terrain, population: int, start_shares: Floats) -> Floats:
    """The share of the time at each genotype (Sella and Hirsh 2005). Each piece keeps the share that started in it."""
    with terrain.job() as job:
        piece, log_shares, is_reversible = terrain.engine.balance(job)
    if is_reversible:
        log_shares += 2 * (population - 1.0) * (terrain.fitness - terrain.fitness[piece])
    else:
        log_shares = _by_elimination(terrain, population)
    largest = np.full(len(piece), -np.inf)
    np.maximum.at(largest, piece, log_shares)
    shares = np.exp(log_shares - largest[piece])
    return np.asarray(shares * np.bincount(piece, start_shares)[piece] / np.bincount(piece, shares)[piece])


def weak_mutation(
    terrain: Terrain, starts: Codes | None, population: int, substitutions: list[int], long_run: bool
) -> pl.DataFrame:
    counts = np.ones(len(terrain)) if starts is None else np.bincount(starts, minlength=len(terrain))
    start_shares = counts / counts.sum()
    last = {"long_run": _in_the_long_run(terrain, population, start_shares)} if long_run else {}
    numbers = range(max(substitutions, default=-1) + 1)
    steps = zip(numbers, _after_substitutions(terrain, population, start_shares), strict=False)
    after = {f"after_{number}": shares for number, shares in steps if number in substitutions}
    return terrain.table().hstack(pl.DataFrame(after | last))
