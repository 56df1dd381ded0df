"""Generations of selection, crossover and mutation on 154 bits, with scores that cost nothing."""

import random

import genoxide
import numpy as np
import pytest
from deap import algorithms, base, tools

from gramga import IntervalEncoding
from gramga.genetic.operators import point_mutation, rank_selection, two_point_crossover

ENCODING = IntervalEncoding("ab", 6, 14, 2)
BITS = ENCODING.bits


def with_gramga(scores, generations):
    rng = np.random.default_rng(1)
    population = ENCODING.random(len(scores), rng)
    for _ in range(generations):
        parents = population.take(rank_selection(scores, len(scores), rng), 0)
        population = point_mutation(two_point_crossover(parents, ENCODING, rng), ENCODING, rng)
    return generations


def with_numpy(scores, generations):
    rng, size = np.random.default_rng(1), len(scores)
    population, loci = rng.integers(2, size=(size, BITS), dtype=np.uint8), np.arange(BITS, dtype=np.uint8)
    for _ in range(generations):
        wheel = np.linspace(0.5, 1.5, size).cumsum()
        chosen = scores.argsort()[wheel.searchsorted(np.arange(size) + rng.random()).clip(0, size - 1)]
        population = population[rng.permutation(chosen)]
        cuts = np.sort(rng.integers(BITS, size=(2, size // 2, 1), dtype=np.uint8), 0)
        swapped = (population[::2] ^ population[1::2]) & (cuts[0] <= loci) & (loci < cuts[1])
        swapped &= rng.random((size // 2, 1)) < 0.9
        population[::2] ^= swapped
        population[1::2] ^= swapped
        population.ravel()[rng.integers(population.size, size=rng.binomial(population.size, 1 / BITS))] ^= 1
    return generations


def with_genoxide(scores, generations):
    ga = genoxide.Ga(
        genoxide.Binary(BITS),
        population_size=len(scores),
        select=genoxide.StochasticUniversalSampling(),
        crossover=genoxide.PointCrossover(2),
        mutation=genoxide.BitFlip(rate=1 / BITS),
        crossover_rate=0.9,
        seed=1,
    )
    return ga.run(lambda genomes: scores[: len(genomes)], generations=generations, batch=True).generations


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list):
    def __init__(self, bits):
        super().__init__(bits)
        self.fitness = Fitness()


def with_deap(scores, generations):
    toolbox = base.Toolbox()
    toolbox.register("clone", Individual)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / BITS)
    population = [Individual(random.choices((0, 1), k=BITS)) for _ in scores]
    for _ in range(generations):
        for individual, score in zip(population, scores.tolist(), strict=True):
            individual.fitness.values = (score,)
        # Its universal sampling is quadratic, so it gets tournaments, which select by rank too.
        population = algorithms.varAnd(tools.selTournament(population, len(scores), 2), toolbox, 0.9, 1)
    return generations


@pytest.mark.parametrize(("size", "generations"), [(50, 2000), (100_000, 5)])
@pytest.mark.parametrize("run", [with_gramga, with_numpy, with_genoxide, with_deap])
def test_operators(timed, run, size, generations):
    scores = np.random.default_rng(1).random(size)
    group = f"{generations} generations of {size:,}"
    assert timed(group, lambda: run(scores, generations), rounds=1 if run is with_deap else 5) == generations
