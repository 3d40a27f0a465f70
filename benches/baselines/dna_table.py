"""Components, robustness and evolvability of a complete, sorted DNA table, in polars, numpy and scipy."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse


def analyse(path: Path) -> tuple[int, float, float]:
    table = pl.read_csv(path)
    loci = len(table["sequence"][0])
    labels = table["phenotype"].cast(pl.Enum(table["phenotype"].unique())).to_physical().to_numpy()
    rows, own = np.arange(len(labels), dtype=np.int32), np.left_shift(1, labels, dtype=np.int64)
    reached, lower, upper = own.copy(), [], []
    for change in np.outer(4 ** np.arange(loci), [1, 2, 3]).ravel().tolist():
        mutants = rows ^ change
        reached |= own[mutants]
        lower.append(np.flatnonzero((labels[mutants] == labels) & (mutants > rows)).astype(np.int32))
        upper.append(lower[-1] ^ change)
    edges = np.concatenate(lower), np.concatenate(upper)
    graph = sparse.coo_array((np.ones(len(edges[0]), bool), edges), shape=(len(rows), len(rows)))
    components = sparse.csgraph.connected_components(graph, directed=False)[0]
    return components, 2 * len(edges[0]) / (3 * loci * len(rows)), np.bitwise_count(reached).mean() - 1
