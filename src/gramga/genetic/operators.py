"""Selection, crossover and mutation: plain functions that leave their inputs as they were.

Change a setting with `functools.partial`, as in `partial(two_point_crossover, rate=0.8)`.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gramga._core.genetic import breeding
from gramga._support.seeds import stream_seed
from gramga.counts import Scores
from gramga.errors import InputError, number_between, whole_number
from gramga.genetic.encodings import Chromosomes, Encoding

Indices = NDArray[np.int64]
Selection = Callable[[Scores, int, Generator], Indices]
Variation = Callable[[Chromosomes, Encoding, Generator], Chromosomes]


def rank_selection(scores: Scores, count: int, rng: Generator, pressure: float = 1.5) -> Indices:
    """`count` indices in random order, by stochastic universal sampling on linear ranks.

    The best individual expects `pressure` times the mean number of copies.
    """
    scores = np.array(scores, np.float64)
    if scores.ndim != 1 or not len(scores):
        raise InputError(f"expected one score for each individual, not an array of shape {scores.shape}")
    pressure = number_between("pressure", pressure, 1, 2)
    return breeding.select(scores, scores.argsort(), whole_number("count", count), pressure, stream_seed(rng))


def crossed(parents: Chromosomes, encoding: Encoding, rng: Generator, rate: float, points: int) -> Chromosomes:
    children, rate = encoding.as_bytes(parents).copy(), number_between("rate", rate, 0, 1)
    breeding.cross(children, encoding.length, encoding.locus_bits, points, rate, stream_seed(rng))
    return encoding.from_bytes(children)


def two_point_crossover(parents: Chromosomes, encoding: Encoding, rng: Generator, rate: float = 0.9) -> Chromosomes:
    """With that probability, rows 2k and 2k + 1 swap the loci between two random cuts."""
    return crossed(parents, encoding, rng, rate, 2)


def one_point_crossover(parents: Chromosomes, encoding: Encoding, rng: Generator, rate: float = 0.9) -> Chromosomes:
    return crossed(parents, encoding, rng, rate, 1)


def uniform_crossover(parents: Chromosomes, encoding: Encoding, rng: Generator, rate: float = 0.9) -> Chromosomes:
    return crossed(parents, encoding, rng, rate, 0)


def point_mutation(
    population: Chromosomes, encoding: Encoding, rng: Generator, rate: float | None = None
) -> Chromosomes:
    """Each locus takes another value with that probability: by default, one over their number."""
    rate = 1 / encoding.length if rate is None else number_between("rate", rate, 0, 1)
    children = encoding.as_bytes(population).copy()
    breeding.mutate(children, encoding.length, encoding.locus_bits, encoding.domains, rate, stream_seed(rng))
    return encoding.from_bytes(children)


def segment_mutation(population: Chromosomes, encoding: Encoding, rng: Generator, rate: float = 0.1) -> Chromosomes:
    """With that probability, the loci between two random cuts of a row are drawn afresh."""
    children = encoding.from_bytes(encoding.as_bytes(population).copy())
    chosen = np.flatnonzero(rng.random(len(children)) < number_between("rate", rate, 0, 1))
    pairs = encoding.draw(2 * len(chosen), rng)
    pairs[::2] = children[chosen]
    children[chosen] = two_point_crossover(pairs, encoding, rng, 1.0)[::2]
    return children


def hamming_distances(first: Chromosomes, second: Chromosomes, encoding: Encoding) -> Indices:
    """For each pair of rows, the number of loci at which they differ."""
    if len(first) != len(second):
        raise InputError(f"cannot pair {len(first)} chromosomes with {len(second)}")
    return breeding.distances(encoding.as_bytes(first), encoding.as_bytes(second), encoding.locus_bits)
