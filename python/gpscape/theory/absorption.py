"""Linear systems of absorbing chains.

Elimination follows Grassmann, Taksar and Heyman: a state's total rate is the sum of its ways out, never one minus the
rate of staying. Nothing is subtracted, so rates of 1e-100 keep their digits.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import solve_triangular
from scipy.sparse import csgraph, linalg

from gpscape._runtime import checks
from gpscape._runtime.arrays import Flags, Floats

_ALWAYS_DENSE = 600
_PANEL = 64
_DENSE_FROM = 0.05
"""The share of pairs of states with a rate, from which dense elimination is the faster."""
_TOLERANCE = 1e-9
_ROUNDS = 2
_GAIN_OF_A_ROUND = 1e-6
_RESTARTS = 40
_STEPS_BACK = 8
_REMEDY = "use walks instead"


def can_reach(rates: sparse.csr_array, goals: Flags) -> Flags:
    """The states from which some path leads to one of `goals`."""
    if not goals.any():
        return goals
    # A chain that mixes well is covered in a few steps back from the goals, which costs less than reversing it.
    links = sparse.csr_array((np.ones(rates.nnz, bool), rates.indices, rates.indptr), shape=rates.shape)
    reached = goals
    for _ in range(_STEPS_BACK):
        before, reached = reached, np.logical_or(reached, links @ reached)
        if reached.all() or np.array_equal(reached, before):
            return reached
    return np.isfinite(csgraph.dijkstra(rates.T, indices=np.flatnonzero(reached), unweighted=True, min_only=True))


@dataclass(frozen=True)
class _System:
    """Each state's value, times its total rate, equals its gain plus its rates times the others' values."""

    rates: sparse.csr_array
    """Between different states."""
    exits: Floats
    gains: Floats

    def totals(self) -> Floats:
        return np.asarray(self.exits + self.rates.sum(axis=1))


def _weighted(weights: Floats, values: Floats) -> Floats:
    """`weights @ values`, where a weight of zero cancels a value that has overflowed."""
    overflowed = np.isinf(values)
    if not overflowed.any():
        return weights @ values
    return np.where(weights @ overflowed > 0, np.inf, weights @ np.where(overflowed, 0, values))


def _solve_dense(system: _System) -> Floats:
    """Eliminates a panel of states at a time, so that most of the work is one matrix product."""
    count = len(system.exits)
    checks.fits_in_memory(f"a Markov chain over {count:,} phenotypes", 17 * count**2, _REMEDY)
    ways_out = sparse.hstack([system.rates, sparse.csr_array(system.exits[:, None])]).toarray(order="C")
    values = system.gains.copy()
    for start in range(0, count, _PANEL):
        stop = min(start + _PANEL, count)
        for state in range(start, stop):
            later, later_in_panel = slice(state + 1, None), slice(state + 1, stop)
            # A state's row becomes the chances of where it goes next, among the states that are left.
            total = max(ways_out[state, later].sum(), np.finfo(float).smallest_subnormal)
            ways_out[state, later] /= total
            values[state] /= total
            # Whatever entered the state now goes straight to where it would have led.
            entering = ways_out[later_in_panel, state, None]
            ways_out[later_in_panel, later] += entering * ways_out[state, later]
            values[later_in_panel] += _weighted(entering, values[state, None])
        if stop < count:
            # Only the part above the diagonal is read, and its sign turns the solver's subtractions into additions.
            within = -ways_out[start:stop, start:stop]
            entering = solve_triangular(within, ways_out[stop:, start:stop].T, trans="T", unit_diagonal=True).T
            ways_out[stop:, stop:] += entering @ ways_out[start:stop, stop:]
            values[stop:] += _weighted(entering, values[start:stop])
    # Each state now depends only on later ones.
    for state in reversed(range(count)):
        values[state] += _weighted(ways_out[state, state + 1 : count], values[state + 1 :])
    return values


def _cheap_and_apart(rates: sparse.csr_array, rng: np.random.Generator) -> Flags:
    """States with fewer links than their neighbours have. No two of them touch, so they can go at once."""
    count = rates.shape[0]
    sources, targets = rates.nonzero()
    links = np.bincount(sources, minlength=count) + np.bincount(targets, minlength=count)
    # The random part breaks ties, and is too small to outweigh a link.
    cost = links * count + rng.permutation(count)
    dearer_ends = np.where(cost[sources] > cost[targets], sources, targets)
    chosen = np.ones(count, bool)
    chosen[dearer_ends] = False
    return chosen


def _solve_by_elimination(system: _System) -> Floats:
    """Takes out states in rounds while the chain stays sparse, as long thin chains do, and the rest densely."""
    rounds, rng = [], np.random.default_rng(0)
    while (count := len(system.exits)) > _ALWAYS_DENSE and system.rates.nnz < _DENSE_FROM * count**2:
        gone = _cheap_and_apart(system.rates, rng)
        holding_time = 1 / system.totals()[gone]
        onward = sparse.csr_array(sparse.diags_array(holding_time) @ system.rates[gone][:, ~gone])
        gained = holding_time * system.gains[gone]
        rounds.append((gone, onward, gained))

        from_kept = system.rates[~gone]
        entering = from_kept[:, gone]
        detours = int(np.diff(onward.indptr)[entering.indices].sum())
        links = min(detours + system.rates.nnz, count**2)
        checks.fits_in_memory(f"a Markov chain over {count:,} phenotypes", 64 * links, _REMEDY)
        rates = from_kept[:, ~gone] + entering @ onward
        # A detour that comes back to its start is no way out.
        between_states = sparse.csr_array(sparse.triu(rates, 1) + sparse.tril(rates, -1))
        system = _System(
            between_states,
            system.exits[~gone] + entering @ (holding_time * system.exits[gone]),
            system.gains[~gone] + entering @ gained,
        )
    values = _solve_dense(system)
    for gone, onward, gained in reversed(rounds):
        of_kept, values = values, np.empty(len(gone))
        values[~gone] = of_kept
        values[gone] = gained + onward @ of_kept
    return values


def _solve_by_iteration(rates: sparse.csr_array, inside: Flags, gains: Floats) -> Floats | None:
    """Quick for a chain that mixes well. The answer comes back only if its residual proves it right."""
    totals = (rates @ np.ones(len(inside)))[inside]
    of_all = np.zeros(len(inside))

    def less_the_next_value(values: Floats) -> Floats:
        # The states outside have the value 0, which spares a copy of the rates without them.
        of_all[inside] = values
        return np.asarray(values - (rates @ of_all)[inside] / totals)

    matrix = linalg.LinearOperator((len(totals), len(totals)), less_the_next_value, dtype=float)
    gains = gains / totals
    if not np.isfinite(gains).all():
        return None

    def solved(right_side: Floats) -> tuple[Floats, Floats]:
        """Each round corrects what the last one left. Asked for more digits than there are, a solver goes astray."""
        values, residual = np.zeros(len(right_side)), right_side
        for _ in range(_ROUNDS):
            correction, failed = linalg.gcrotmk(matrix, residual, rtol=_GAIN_OF_A_ROUND, atol=0, maxiter=_RESTARTS)
            values += correction
            residual = right_side - matrix @ values
            if failed or (np.abs(residual) <= _TOLERANCE * right_side).all():
                break
        # Rounding could hide this much of the residual.
        return values, np.abs(residual) + np.finfo(float).eps * np.abs(values)

    # The inverse of the matrix has no negative entry, so a residual within a share of the gains bounds the error.
    values, residual = solved(gains)
    if (residual <= 100 * _TOLERANCE * gains).all():
        return values
    # Otherwise the error is at most the largest residual, once for each move that is left to make.
    moves, residual_of_moves = solved(np.ones(len(gains)))
    if residual_of_moves.max() < 0.5 and (residual.max() * moves <= 1000 * _TOLERANCE * values).all():
        return values
    return None


def accumulated(rates: sparse.csr_array, inside: Flags, gains: Floats) -> Floats:
    """From each state `inside`, the expected sum of `gains` for each step until the chain leaves them.

    `rates` are the probabilities of moving to another state. Every state inside has a way out. A sum beyond the range
    of floating point is infinite.
    """
    gains = gains[inside].astype(float)
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        if len(gains) > _ALWAYS_DENSE and (values := _solve_by_iteration(rates, inside, gains)) is not None:
            return values
        rows = rates[inside]
        return _solve_by_elimination(_System(rows[:, inside], rows @ (~inside).astype(float), gains))
