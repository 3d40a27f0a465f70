"""How easily a map with labels is crossed when its phenotypes get fitness at random."""

import numpy as np
import polars as pl
from scipy import sparse

from gpscape import checks, jobs
from gpscape._core import InputError
from gpscape.absorption import can_reach
from gpscape.atlas import Atlas, check_atlas


def navigability(
    atlas: Atlas, *, trials: int = 200, seed: int | None = None, threads: int | None = None
) -> pl.DataFrame:
    """The chance of a path that never loses fitness, from a random genotype of a random phenotype to a random target.

    Each trial gives the phenotypes a new random order of fitness, with the target on top.
    """
    count, trials, seed = len(check_atlas(atlas).network), checks.whole("trials", trials, 2), checks.seed_or_new(seed)
    atlas.map._check_single()
    if count < 2:
        raise InputError("navigability needs at least two phenotypes")
    with jobs.running(threads) as job:
        links = atlas._census.component_links(job)
    owner, sources, targets = atlas._components["phenotype"], links["sources"], links["targets"]
    share, rng, outcomes = (
        atlas._components["size"] / atlas.network.sizes[owner],
        np.random.default_rng(seed),
        np.empty(trials),
    )
    for trial in range(trials):
        fitness = rng.permutation(count)[owner]
        rising, top = fitness[targets] > fitness[sources], fitness == count - 1
        moves = sparse.csr_array(
            (np.ones(rising.sum()), (sources[rising], targets[rising])), shape=(len(owner), len(owner))
        )
        outcomes[trial] = share[can_reach(moves, top) & ~top].sum() / (count - 1)
    error = outcomes.std(ddof=1) / trials**0.5
    return pl.DataFrame({"navigability": outcomes.mean(), "standard_error": error, "trials": trials, "seed": seed})
