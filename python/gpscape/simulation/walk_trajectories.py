"""The trajectories that walks kept, as a table and as a network."""

import numpy as np
import polars as pl
from scipy import sparse

from gpscape._runtime import checks
from gpscape._runtime.arrays import Letters
from gpscape.maps.base import Map
from gpscape.structure.export import Graph

_IS_START = pl.col("step") == 0


def trajectory_table(map: Map, places: pl.DataFrame, letters: Letters) -> pl.DataFrame:
    """The engine's rows, walk by walk and with their genotypes spelled out."""
    needed = places.height * (128 + 16 * map.space.loci)
    checks.fits_in_memory(f"trajectories of {places.height:,} moves", needed, "keep fewer, or lower max_steps")
    order = ["source", "target", "walk", "step"]
    table = places.with_columns(map.format(map.space.canonical(letters))).sort(order)
    # A genotype with no neighbour proposes itself, which is no move.
    has_moved = pl.col("genotype") != pl.col("genotype").shift()
    return table.filter(_IS_START | has_moved).select(*order, "genotype", "phenotype")


def step_graph(trajectories: pl.DataFrame, by: str) -> Graph:
    """The network whose nodes are the values of the column `by`."""
    names = ["genotype", "phenotype"] if by == "genotype" else ["phenotype"]
    rows = trajectories.with_columns(is_start=_IS_START, is_end=_IS_START.shift(-1, fill_value=True))
    counts = {"visits": pl.len(), "starts": pl.sum("is_start"), "ends": pl.sum("is_end")}
    nodes = rows.group_by(names).agg(**counts).cast(dict.fromkeys(counts, pl.Int64)).sort(by)

    node_of_row = nodes[by].search_sorted(rows[by]).to_numpy()
    # Each row but a start is a move from the row before it.
    arrivals = np.flatnonzero(~rows["is_start"].to_numpy())
    edges = (np.ones(len(arrivals), np.int64), (node_of_row[arrivals - 1], node_of_row[arrivals]))
    return Graph(nodes, sparse.csr_array(edges, shape=(nodes.height, nodes.height)), directed=True)
