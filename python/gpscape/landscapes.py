"""Peaks of a numeric landscape, and how easily maps with labels are crossed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from gpscape import checks, jobs
from gpscape._core import InputError
from gpscape.atlas import Atlas, census, check_atlas
from gpscape.maps.table import TableMap
from gpscape.network import ratio, share_of_others
from gpscape.results import Result, provenance
from gpscape.survey import Survey, check_survey
from gpscape.tables.reader import read_table


@dataclass(frozen=True, repr=False, eq=False)
class Landscape(Result):
    map: TableMap
    peaks: pl.DataFrame
    """Plateaus with no fitter neighbour, highest first. For the top 64, the share that can climb there."""
    summit_reachable: float
    """The share of genotypes with a strictly rising path to the fittest peak; in a tie, to the most reachable."""
    provenance: dict[str, Any]

    @property
    def summary(self) -> pl.DataFrame:
        row = {"genotypes": self.map.rows, "peaks": self.peaks.height, "summit_reachable": self.summit_reachable}
        return pl.DataFrame(row | {"pieces": self.map.pieces})

    def networks(self, threshold: float, *, threads: int | None = None) -> Atlas:
        """The census of the genotypes with at least this fitness, taken as one phenotype."""
        return census(self.map.above(threshold), threads=threads)

    def _summary(self) -> tuple[str, pl.DataFrame]:
        text = f"Peaks: {self.peaks.height:,}. {self.summit_reachable:.4%} of the genotypes can climb to the summit"
        return "\n".join([f"Landscape of {self.map!r}", *self.map.remarks(), text]), self.peaks.head(10)


def landscape(table: Any, *, tolerance: float = 0.0, threads: int | None = None) -> Landscape:
    """Finds the peaks of a numeric table: a file, a data frame, or the result of `read_table`.

    Neighbours whose fitness differs by no more than `tolerance` lie on one plateau, and a step must rise by more.
    """
    map = table if isinstance(table, TableMap) else read_table(table, numeric=True)
    if map.levels is None:
        raise InputError(
            "a landscape needs a numeric fitness, and this table was read by its labels; name one with --fitness"
        )
    if not 0 <= tolerance < np.inf:
        raise InputError(f"tolerance must be a finite number from 0, not {tolerance!r}")
    written = map._written.table
    with jobs.running(threads) as job:
        found = written.peaks(job, map.levels, tolerance)
        genotypes = map.format(written.letters(job, found["genotype"]))
    reachable = pl.Series(found["basin"] / map.rows).extend_constant(None, len(genotypes) - len(found["basin"]))
    fitness, size = map.levels[written.codes(found["genotype"])], found["size"].astype(np.int64)
    peaks = pl.DataFrame({"genotype": genotypes, "fitness": fitness, "size": size, "reachable": reachable})
    summit = float(found["basin"][: np.count_nonzero(fitness == fitness[0])].max() / map.rows)
    return Landscape(map, peaks, summit, provenance(map=map.provenance, tolerance=tolerance))


def frequency_profile(survey: Survey) -> pl.DataFrame:
    """Phenotypes by rank. `shuffled_robustness` is the exact mean over all shuffles of the defined labels."""
    network, defined = check_survey(survey).network, int(survey.network.sizes.sum())
    viable = int(network.mutations.sum()) / max(defined * survey.map.space.mutations, 1)
    table = Survey._phenotype_table(survey).select(
        "phenotype", "frequency", "mean_robustness", shuffled_robustness=viable * ratio(network.sizes - 1, defined - 1)
    )
    return (
        table.sort("frequency", descending=True, maintain_order=True).with_row_index("rank", 1).cast({"rank": pl.Int64})
    )


def largest_components(atlas: Atlas) -> pl.DataFrame:
    """Each phenotype's largest component, as Genonets reports it: evolvability counts only the others' largest."""
    largest = check_atlas(atlas).components.unique("phenotype", keep="first", maintain_order=True)
    with jobs.running(atlas._threads) as job:
        links = atlas._census.component_links(job)
    touching = np.bincount(
        links["sources"][np.isin(links["targets"], largest["component"])], minlength=atlas.components.height
    )
    return largest.with_columns(evolvability=share_of_others(touching[largest["component"]], len(largest)))


def navigability(
    atlas: Atlas, *, trials: int = 200, seed: int | None = None, threads: int | None = None
) -> pl.DataFrame:
    """The chance of a path that never loses fitness, from a random genotype of a random phenotype to a random target.

    Each trial gives the phenotypes a new random order of fitness, with the target on top.
    """
    from scipy import sparse

    from gpscape.absorption import can_reach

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
