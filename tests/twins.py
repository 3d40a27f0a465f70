"""Slow, plainly correct counterparts of the engine."""

from collections import Counter, defaultdict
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


class Rules:
    """Mutation rules on tuples of letter indices. `allowed` has a set of pairs for each locus, or None for all."""

    def __init__(self, radices, allowed=None, rates=None, double_stranded=False, shifts=False):
        self.radices, self.allowed, self.rates = radices, allowed or [None] * len(radices), rates or {}
        self.double_stranded, self.shifts = double_stranded, shifts

    def __repr__(self):
        return f"Rules({vars(self)})"

    def canonical(self, genotype):
        """The bases are in the order A, C, G, T."""
        return min(genotype, tuple(3 - base for base in genotype[::-1])) if self.double_stranded else genotype

    def substitutions(self, locus, old):
        """The weight of each new letter."""
        others = (new for new in range(self.radices[locus]) if new != old)
        free = self.allowed[locus] is None
        return {new: self.rates.get((old, new), 1) for new in others if free or {old, new} in self.allowed[locus]}

    def shifted(self, genotype):
        fills = range(self.radices[0] if self.shifts else 0)
        return [(*genotype[1:], fill) for fill in fills] + [(fill, *genotype[:-1]) for fill in fills]

    def weights(self, genotype):
        """Each neighbour, with the mean weight of the mutations that reach it."""
        routes = defaultdict(list)
        for locus, old in enumerate(genotype):
            for new, weight in self.substitutions(locus, old).items():
                routes[self.canonical((*genotype[:locus], new, *genotype[locus + 1 :]))].append(weight)
        for mutant in self.shifted(genotype):
            routes[self.canonical(mutant)].append(1)
        routes.pop(self.canonical(genotype), None)
        return {neighbour: sum(weights) / len(weights) for neighbour, weights in routes.items()}

    def neighbours(self, genotype):
        return list(self.weights(genotype))


class Census:
    def __init__(self, radices, labels, rules=None):
        everything, self.rules = genotypes(radices), rules or Rules(radices)
        self.index = {genotype: index for index, genotype in enumerate(everything)}
        self.label = {
            genotype: label
            for genotype, label in zip(everything, labels, strict=True)
            if label is not None and genotype == self.rules.canonical(genotype)
        }
        self.phenotypes = sorted(set(self.label.values()))
        self.transitions, self.adjacent, self.degree, self.graph = Counter(), {}, {}, nx.Graph()
        for genotype, own in self.label.items():
            reached = rules.neighbours(genotype) if rules else neighbours(genotype, radices)
            around, self.degree[genotype] = [other for other in reached if other in self.label], len(reached)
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

    def robustness(self, genotype):
        return self.graph.degree(genotype) / max(self.degree[genotype], 1)

    def moves(self, fitness=None):
        """The chance of a walk's step from each defined genotype to each."""
        place = {genotype: index for index, genotype in enumerate(self.label)}
        moves = np.zeros((len(place), len(place)))
        for genotype, own in self.label.items():
            weights = self.rules.weights(genotype) or {genotype: 1}
            for other, weight in weights.items():
                accepted = other in place and (fitness is None or fitness(self.label[other]) >= fitness(own))
                moves[place[genotype], place[other if accepted else genotype]] += weight / sum(weights.values())
        return moves

    def mean_steps(self, target, fitness=None):
        """From each phenotype, by the fundamental matrix over genotypes."""
        of_state = np.array(list(self.label.values()))
        times = first_passage(self.moves(fitness), of_state == target)[1]
        return [times[of_state == phenotype].mean() for phenotype in self.phenotypes]

    def arrival(self, target, fitness):
        """From each phenotype, the probability of ever arriving."""
        of_state = np.array(list(self.label.values()))
        chances = first_passage(self.moves(fitness), of_state == target)[0]
        return [chances[of_state == phenotype].mean() for phenotype in self.phenotypes]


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
