"""The Royal Road GA, 3 blocks of 10 bits, in tuned numba and in stock DEAP."""

import random

import numba
import numpy as np
from deap import algorithms, base, creator, tools

SIZE, BITS, RATE = 250, 30, 0.005


@numba.njit(fastmath=True)
def in_numba(rng: np.random.Generator, generations: int) -> np.ndarray:
    """Fitness is a small integer, so a parent is one draw from an urn with that many copies of each individual."""
    population, urn = rng.integers(0, 2**BITS, SIZE), np.zeros(3 * SIZE + 3, np.int64)
    mean_gap = -1 / np.log1p(-RATE)
    for _ in range(generations):
        filled = 0
        for individual in population:
            urn[filled], urn[filled + 1], urn[filled + 2] = individual, individual, individual
            missing = ~individual
            filled += (missing & 0x3FF == 0) + (missing & 0xFFC00 == 0) + (missing & 0x3FF00000 == 0)
        if not filled:
            filled = SIZE
            urn[:SIZE] = population
        for child in range(SIZE):
            population[child] = urn[np.uint32(filled * rng.random())]
        site = np.uint32(mean_gap * rng.standard_exponential())
        while site < SIZE * BITS:
            population[site // BITS] ^= 1 << site % BITS
            site = np.uint32(site + 1 + mean_gap * rng.standard_exponential())
    return population


creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def in_deap(generations: int) -> None:
    toolbox = base.Toolbox()
    # Its roulette needs some fitness to draw from.
    toolbox.register("evaluate", lambda bits: (1e-9 + sum(all(bits[at : at + 10]) for at in (0, 10, 20)),))
    toolbox.register("mutate", tools.mutFlipBit, indpb=RATE)
    toolbox.register("select", tools.selRoulette)
    population = [creator.Individual(random.choices((0, 1), k=BITS)) for _ in range(SIZE)]
    algorithms.eaSimple(population, toolbox, cxpb=0, mutpb=1, ngen=generations, verbose=False)
