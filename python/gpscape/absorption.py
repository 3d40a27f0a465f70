"""Linear systems of absorbing chains."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from gpscape._core import InputError
from gpscape.arrays import Flags, Floats

_ELIMINATE_UP_TO = 600


def can_reach(rates: sparse.csr_array, goals: Flags) -> Flags:
    """The states from which some path leads to one of `goals`."""
    if not goals.any():
        return goals
    return np.isfinite(csgraph.dijkstra(rates.T, indices=np.flatnonzero(goals), unweighted=True, min_only=True))


def _eliminate(rates: Floats, exits: Floats, gains: Floats) -> Floats:
    """Grassmann, Taksar and Heyman's elimination. It never subtracts, so rates of 1e-100 keep their digits."""
    totals = np.empty(len(exits))
    for state in reversed(range(len(exits))):
        totals[state] = exits[state] + rates[state, :state].sum()
        through = rates[:state, state] / totals[state]
        rates[:state, :state] += np.outer(through, rates[state, :state])
        exits[:state] += through * exits[state]
        gains[:state] += through * gains[state]
    for state in range(len(exits)):
        gains[state] = (gains[state] + rates[state, :state] @ gains[:state]) / totals[state]
    return gains


def accumulated(rates: sparse.csr_array, inside: Flags, gains: Floats) -> Floats:
    """From each state `inside`, the expected sum of `gains` for each step until the chain leaves them.

    `rates` are the probabilities of moving to another state. Every state inside has a way out.
    """
    rows = rates[inside]
    within, exits, gains = rows[:, inside], rows @ (~inside).astype(float), gains[inside].astype(float)
    if len(exits) <= _ELIMINATE_UP_TO:
        return _eliminate(within.toarray(), exits, gains)
    leaving = rows.sum(axis=1)
    system = sparse.eye_array(len(exits)) - sparse.diags_array(1 / leaving) @ within
    solution, failed = linalg.gcrotmk(system, gains / leaving, rtol=1e-9, atol=0, maxiter=2000)
    if failed:
        raise InputError(f"the Markov chain over {len(exits):,} phenotypes did not converge; use walks instead")
    return np.asarray(solution, np.float64)
