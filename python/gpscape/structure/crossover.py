"""Offspring of pairs of genotypes, and the mutants that they are compared with."""

from typing import NamedTuple

import numpy as np

from gpscape._runtime.arrays import Flags, Integers, Letters

CROSSOVERS = ("one-point", "uniform")


class Brood(NamedTuple):
    """One offspring of each pair, and two mutants of the parent that it is nearer to."""

    changed: Integers
    """The letters in which each of the three differs from that parent."""
    offspring: Letters
    mutants: Letters
    same_loci_mutants: Letters


def _from_second(crossover: str, pairs: int, blocks: int, rng: np.random.Generator) -> Flags:
    """For each offspring, the blocks that the second parent gives."""
    if crossover == "uniform":
        return rng.integers(2, size=(pairs, blocks), dtype=bool)
    cuts = rng.integers(1, blocks, size=(pairs, 1))
    return np.arange(blocks) >= cuts


def _random_loci(counts: Integers, radices: Integers, rng: np.random.Generator) -> Flags:
    """For each count, so many distinct loci. Each in turn is drawn as a point mutation would fall on those left."""
    # The first of several exponential clocks to ring is chosen in proportion to its rate. A fixed locus never rings.
    with np.errstate(divide="ignore"):
        times = rng.standard_exponential((len(counts), len(radices))) / (radices - 1)
    is_chosen = np.empty(times.shape, bool)
    np.put_along_axis(is_chosen, times.argsort(axis=1), np.arange(len(radices)) < counts[:, None], axis=1)
    return is_chosen


def _mutated(genotypes: Letters, loci: Flags, radices: Integers, rng: np.random.Generator) -> Letters:
    """The genotypes with a uniformly drawn other letter at each of `loci`."""
    sizes = np.broadcast_to(radices, loci.shape)[loci]
    mutants = genotypes.copy()
    mutants[loci] = (genotypes[loci] + rng.integers(1, sizes)) % sizes
    return mutants


def breed(
    first: Letters, second: Letters, crossover: str, linked: int, radices: Integers, rng: np.random.Generator
) -> Brood:
    """Crosses each row of `first` with that of `second`, without cutting any block of `linked` loci."""
    blocks = _from_second(crossover, len(first), len(radices) // linked, rng)
    offspring = np.where(blocks.repeat(linked, axis=1), second, first)

    from_first = np.count_nonzero(offspring != first, axis=1)
    from_second = np.count_nonzero(offspring != second, axis=1)
    changed = np.minimum(from_first, from_second)
    # A tie is a coin's toss, or the parent that gives the head would be favoured.
    is_first_nearer = np.where(from_first == from_second, rng.random(len(first)) < 0.5, from_first < from_second)
    nearer = np.where(is_first_nearer[:, None], first, second)

    mutants = _mutated(nearer, _random_loci(changed, radices, rng), radices, rng)
    same_loci_mutants = _mutated(nearer, offspring != nearer, radices, rng)
    return Brood(changed, offspring, mutants, same_loci_mutants)
