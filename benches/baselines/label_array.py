"""Transitions and components of an array of labels, in numpy and scipy. It finds no coreness or distributions."""

import numpy as np
from scipy import sparse


def analyse(labels: np.ndarray) -> tuple[int, int]:
    """The components, and the pairs of phenotypes that touch."""
    index, count = np.arange(labels.size, dtype=np.int32).reshape(labels.shape), int(labels.max()) + 1
    lower, upper, pairs = [], [], []
    for axis, radix in enumerate(labels.shape):
        own, places = np.moveaxis(labels, axis, 0), np.moveaxis(index, axis, 0)
        for shift in range(1, radix):
            neutral = own[:-shift] == own[shift:]
            lower.append(places[:-shift][neutral])
            upper.append(places[shift:][neutral])
            keys = (own[:-shift].astype(np.int64) * count + own[shift:]).ravel()
            pairs.append(np.bincount(keys, minlength=count**2) if count < 1000 else keys)
    edges = np.concatenate(lower), np.concatenate(upper)
    graph = sparse.coo_array((np.ones(len(edges[0]), bool), edges), shape=(labels.size, labels.size))
    if count < 1000:
        one_way = sparse.csr_array(sum(pairs).reshape(count, count))
    else:
        keys = np.concatenate(pairs)
        one_way = sparse.csr_array((np.ones(len(keys), np.int64), np.divmod(keys, count)), shape=(count, count))
    return sparse.csgraph.connected_components(graph, directed=False)[0], (one_way + one_way.T).nnz
