"""What walks and climbs do on average, computed over all genotypes with no sampling."""

import numpy as np
import polars as pl

from gpscape._core import Table
from gpscape._runtime import jobs
from gpscape._runtime.arguments import checked
from gpscape._runtime.arrays import Floats, Phenotype
from gpscape.spaces.rules import NEIGHBOUR_RULES
from gpscape.structure.atlas import Atlas
from gpscape.structure.fitness import FitnessValues, check_climb
from gpscape.structure.fitness_network import Scores
from gpscape.structure.network import ratio
from gpscape.structure.survey import Survey


def exact_columns(
    survey: Survey,
    table: Table,
    target: Phenotype,
    hill_climb: bool,
    fitness: FitnessValues | None,
    threads: int | None,
) -> dict[str, Floats]:
    """From each phenotype: the `exact` mean, and for climbs their `arrival`. It needs only a table, and no census."""
    code = survey.network.position(target)
    survey.map.check_single()
    survey.map.space.refuse("exact waiting times", "rates")
    if not hill_climb:
        with jobs.running(threads) as job:
            return {"exact": table.exact_waiting_times(job, code)}
    merit = Scores.of(survey.map, survey.network.names, target, fitness).merit
    with jobs.running(threads) as job:
        climbs = table.exact_climbs(job, code, merit)
    return {"exact": climbs["mean"], "arrival": climbs["arrival"]}


@checked
def exact_waiting_times(
    atlas: Atlas,
    target: Phenotype,
    *,
    hill_climb: bool = False,
    fitness: FitnessValues | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """The mean steps of the random walk or the hill climb from each phenotype to a target, solved over all genotypes.

    Parameters
    ----------
    atlas : Atlas
        The census of a map.
    target : str or int
        The phenotype at which a walk ends.
    hill_climb : bool
        Whether mutants of worse fitness are rejected.
    fitness : dict or callable, optional
        The fitness of each phenotype in a climb. By default the map's own, or else the distance to the target.
    threads : int, optional
        By default, all cores.

    Returns
    -------
    polars.DataFrame
        One row for each `source`. Its `exact` mean is infinite if some walks from it never arrive. Climbs also have
        `arrival`, the probability that they do.

    Examples
    --------
    >>> atlas = gp.census(np.array([["a", "a"], ["a", "b"]]))
    >>> gp.exact_waiting_times(atlas, "b")["exact"].round(3).to_list()
    [3.333, 0.0]
    >>> two_peaks = gp.census(np.array([["hill", "valley"], ["valley", "top"]]))
    >>> climbs = gp.exact_waiting_times(two_peaks, "top", hill_climb=True, fitness={"valley": 0, "hill": 1, "top": 2})
    >>> climbs.select("source", "exact", "arrival").rows()
    [('hill', inf, 0.0), ('top', 0.0, 1.0), ('valley', inf, 0.5)]
    """
    check_climb(hill_climb, fitness)
    columns = exact_columns(atlas, atlas.tabulation.table, target, hill_climb, fitness, threads)
    code = atlas.network.position(target)
    names = atlas.network.names
    return pl.DataFrame({"source": names, "target": names.gather(np.full(len(names), code)), **columns})


@checked
def mutational_bias(atlas: Atlas, phenotype: Phenotype, *, threads: int | None = None) -> pl.DataFrame:
    """The share of a genotype's non-neutral mutations that lead to each target, by its robustness.

    This is Fig. 12 of Hu et al. (2012).

    Parameters
    ----------
    atlas : Atlas
        The census of a map.
    phenotype : str or int
        The phenotype from which the mutations start.
    threads : int, optional
        By default, all cores.

    Returns
    -------
    polars.DataFrame
        For each `target` and `robustness`, the `mean` and `deviation` of the share, over the `genotypes` of `phenotype`
        that have this robustness.

    Examples
    --------
    >>> atlas = gp.census(gp.RoyalRoad(blocks=2, block_length=2))
    >>> gp.mutational_bias(atlas, 1).select("target", "robustness", pl.col("mean").round(2)).rows()
    [(0, 0.25, 0.67), (0, 0.5, 1.0), (2, 0.25, 0.33), (2, 0.5, 0.0)]
    """
    if atlas.map.space.degree_varies:
        atlas.map.space.refuse("mutational bias", *NEIGHBOUR_RULES)
    code, mutations = atlas.network.position(phenotype), atlas.map.space.mutations
    with jobs.running(threads) as job:
        found = {name: column.astype(np.int64) for name, column in atlas.tabulation.table.bias(job, code).items()}
    # A row counts the genotypes that have so many neutral neighbours, and so many mutations to one target.
    share = ratio(found["mutations"], mutations - found["neutral"])
    moments = (
        pl.DataFrame(
            {
                "code": found["target"],
                "neutral_neighbours": found["neutral"].astype(np.int32),
                "first": share * found["genotypes"],
                "second": share**2 * found["genotypes"],
            }
        )
        .group_by("code", "neutral_neighbours", maintain_order=True)
        .sum()
    )
    classes = (
        atlas.distribution(phenotype)
        .filter(pl.col("neutral_neighbours") < mutations)
        .group_by("neutral_neighbours", "robustness")
        .agg(pl.sum("genotypes"))
    )
    # Genotypes with no mutation to a target have no row for it, and count with a share of 0.
    table = (
        moments.select(pl.col("code").unique())
        .join(classes, how="cross")
        .join(moments, on=["code", "neutral_neighbours"], how="left")
        .fill_null(0)
        .sort("code", "robustness")
    )
    mean = pl.col("first") / pl.col("genotypes")
    return table.select(
        atlas.network.names.gather(table["code"]).alias("target"),
        *("robustness", "genotypes"),
        mean=mean,
        deviation=(pl.col("second") / pl.col("genotypes") - mean**2).clip(0).sqrt(),
    )
