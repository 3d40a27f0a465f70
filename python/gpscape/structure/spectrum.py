"""Where a large population settles on a neutral network (van Nimwegen, Crutchfield and Huynen 1999)."""

import numpy as np
import polars as pl

from gpscape._runtime import jobs
from gpscape._runtime.arguments import checked
from gpscape._runtime.arrays import Phenotype
from gpscape.structure.atlas import Atlas


@checked
def spectral_radius(atlas: Atlas, phenotype: Phenotype) -> pl.DataFrame:
    """The largest eigenvalue of the adjacency matrix of each component of a neutral network.

    It is the mean number of neutral neighbours that a large population settles at, if all mutations are equally
    likely. No matrix is built: this takes 18 bytes for each genotype of the phenotype.

    Parameters
    ----------
    atlas : Atlas
        The census of a map.
    phenotype : str or int
        The phenotype whose genotypes make the network.

    Returns
    -------
    polars.DataFrame
        The `component`, as `atlas.components` numbers it, its `size` and its `spectral_radius`. The largest is first.

    Examples
    --------
    >>> atlas = gp.census(gp.RoyalRoad(blocks=2, block_length=2))
    >>> gp.spectral_radius(atlas, 1).with_columns(pl.col("spectral_radius").round(3)).rows()
    [(1, 3, 1.414), (2, 3, 1.414)]
    """
    code = atlas.network.position(phenotype)
    with jobs.running(atlas.threads) as job:
        radii = atlas.engine.spectrum(job, code, False)["radius"]
    first = int(np.searchsorted(atlas.phenotype_of_components, np.int32(code)))
    components = atlas.components.slice(first, len(radii))
    return pl.DataFrame([components["component"], components["size"], pl.Series("spectral_radius", radii)])


@checked
def principal_eigenvector(atlas: Atlas, phenotype: Phenotype, *, text: bool = False) -> pl.DataFrame:
    """The eigenvector of each component's `spectral_radius`: how a large population spreads over its genotypes.

    Parameters
    ----------
    atlas : Atlas
        The census of a map.
    phenotype : str or int
        The phenotype whose genotypes make the network.
    text : bool
        Whether to spell each genotype out, in the column `genotype`.

    Returns
    -------
    polars.DataFrame
        The rows of `atlas.genotypes`, each with its `share`. The shares of a component sum to 1.

    Examples
    --------
    >>> atlas = gp.census(gp.RoyalRoad(blocks=2, block_length=2))
    >>> rows = gp.principal_eigenvector(atlas, 1, text=True).filter(component=1)
    >>> rows.select("genotype", pl.col("share").round(3)).rows()
    [('0011', 0.414), ('0111', 0.293), ('1011', 0.293)]
    """
    genotypes = atlas.genotypes(phenotype, text=text)
    with jobs.running(atlas.threads) as job:
        shares = atlas.engine.spectrum(job, atlas.network.position(phenotype), True)["vector"]
    return genotypes.insert_column(genotypes.width, pl.Series("share", shares))
