"""Slow, plainly correct counterparts of the engine."""

from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

import gpscape as gp


def genotypes(radices):
    return list(product(*map(range, radices)))


def neighbours(genotype, radices):
    return [
        (*genotype[:locus], letter, *genotype[locus + 1 :])
        for locus, radix in enumerate(radices)
        for letter in range(radix)
        if letter != genotype[locus]
    ]


class Census:
    def __init__(self, radices, labels):
        everything = genotypes(radices)
        self.index = {genotype: index for index, genotype in enumerate(everything)}
        self.label = {genotype: label for genotype, label in zip(everything, labels, strict=True) if label is not None}
        self.phenotypes = sorted(set(self.label.values()))
        self.transitions, self.adjacent, self.graph = Counter(), {}, nx.Graph()
        for genotype, own in self.label.items():
            around = [other for other in neighbours(genotype, radices) if other in self.label]
            self.transitions.update((own, self.label[other]) for other in around)
            self.adjacent[genotype] = {self.label[other] for other in around} - {own}
            self.graph.add_node(genotype)
            self.graph.add_edges_from((genotype, other) for other in around if self.label[other] == own)
        self.coreness = nx.core_number(self.graph)
        self.components = sorted(
            nx.connected_components(self.graph), key=lambda part: (self.label[min(part)], -len(part), min(part))
        )
        self.component = {genotype: number for number, part in enumerate(self.components) for genotype in part}

    def counts(self, genotype):
        return self.graph.degree(genotype), len(self.adjacent[genotype]), self.coreness[genotype]


def measures(nodes, links):
    """Evolvability, diversity and accessibility of each node, from {(source, target): mutations}."""
    share = {}
    for source in nodes:
        leaving = {target: n for (start, target), n in links.items() if start == source != target}
        share[source] = {target: n / sum(leaving.values()) for target, n in leaving.items()}
    return [
        (
            len(share[node]) / max(len(nodes) - 1, 1),
            1 - sum(f * f for f in share[node].values()) if share[node] else 0,
            sum(share[other].get(node, 0) for other in nodes),
        )
        for node in nodes
    ]


OPERATORS = {
    "AND": lambda a, b: a and b,
    "OR": lambda a, b: a or b,
    "NAND": lambda a, b: not (a and b),
    "NOR": lambda a, b: not (a or b),
    "XOR": lambda a, b: a != b,
}


def truth_table(program, inputs, registers):
    column = ""
    for row in product([False, True], repeat=inputs):
        state = [False] * registers + list(row)
        for instruction in program.split("; "):
            result, _, left, operator, right = instruction.split()
            state[int(result[1:])] = OPERATORS[operator](state[int(left[1:])], state[int(right[1:])])
        column += str(int(state[0]))
    return column


def first_passage(moves, is_target):
    """The probability of arriving, and the mean and variance of the steps, from each state of a dense chain."""
    graph = nx.DiGraph(np.where(is_target[:, None], 0, moves) > 0)

    def leading_to(states):
        reached = set().union(*nx.bfs_layers(graph.reverse(copy=False), np.flatnonzero(states).tolist()))
        return np.isin(np.arange(len(moves)), list(reached))

    def fundamental(inside):
        return np.linalg.inv(np.eye(inside.sum()) - moves[np.ix_(inside, inside)])

    possible = leading_to(is_target) & ~is_target
    certain = ~leading_to(~possible & ~is_target) & ~is_target
    probability = is_target.astype(float)
    probability[possible] = fundamental(possible) @ (moves @ is_target)[possible]
    mean, variance = np.where(is_target, 0, np.inf), np.where(is_target, 0, np.inf)
    mean[certain] = fundamental(certain).sum(axis=1)
    variance[certain] = 2 * fundamental(certain) @ mean[certain] - mean[certain] - mean[certain] ** 2
    return probability, mean, variance


def assert_equals_the_census(sharded):
    atlas = gp.census(sharded.map)
    for name in ("phenotypes", "transitions", "components"):
        assert_frame_equal(getattr(sharded, name), getattr(atlas, name), check_exact=True)
    merged = atlas.distributions.group_by(pl.exclude("coreness", "genotypes"), maintain_order=True)
    assert_frame_equal(sharded.distributions, merged.agg(pl.sum("genotypes")))
