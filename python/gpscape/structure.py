"""Summaries of a map in the terms of other studies: phenotype bias, and dominant networks."""

import numpy as np
import polars as pl

from gpscape import jobs
from gpscape.atlas import Atlas, check_atlas
from gpscape.network import ratio, share_of_others
from gpscape.survey import Survey, check_survey, robustness_columns


def frequency_profile(survey: Survey) -> pl.DataFrame:
    """Phenotypes by rank. `shuffled_robustness` is the exact mean over all shuffles of the defined labels."""
    network, defined = check_survey(survey).network, int(survey.network.sizes.sum())
    viable = int(network.mutations.sum()) / max(defined * survey.map.space.mutations, 1)
    table = pl.DataFrame(robustness_columns(survey.map, network)).select(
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
