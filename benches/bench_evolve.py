"""The genetic algorithm, in nanoseconds for each individual and generation on one core."""

from collections.abc import Iterator

import numpy as np

import gpscape as gp
from baselines.royal_road import RATE, SIZE, in_deap, in_numba
from harness import Row, timed


def cost(map: gp.Map, population: int = SIZE, rate: float = RATE, generations: int = 1000) -> float:
    runs = max(1, 10**8 // (population * generations))
    options = {"population": population, "mutation_rate": rate, "generations": generations, "runs": runs}
    return 1e9 * timed(lambda: gp.evolve(map, seed=1, threads=1, **options))[0] / (population * generations * runs)


def rows() -> Iterator[Row]:
    rng, road = np.random.default_rng(1), cost(gp.RoyalRoad())
    in_numba(rng, 1)
    yield Row(
        "GA on the Royal Road", "numba", road, 10 * timed(lambda: [in_numba(rng, 1000) for _ in range(400)])[0], "ns", 2
    )
    yield Row(
        "GA on the Royal Road", "stock DEAP", road, 1e9 * timed(lambda: in_deap(40))[0] / (40 * SIZE), "ns", 10_000
    )
    maze = gp.Labyrinth.random(bits=30, depth=3, constellation_bits=10, seed=1)
    yield Row("GA on a labyrinth, fitness not whole", "the Royal Road", cost(maze), road, "ns", 0.5)
    for population, generations in ((100, 1000), (10_000, 1000), (1_000_000, 100)):
        yield Row(
            f"GA with {population:,} individuals",
            "250",
            cost(gp.RoyalRoad(), population, RATE, generations),
            road,
            "ns",
            0.5,
        )
    yield Row(
        "GA on 3,000 bits, as many mutations",
        "30 bits",
        cost(gp.RoyalRoad(blocks=300), rate=RATE / 100),
        road,
        "ns",
        0.25,
    )
