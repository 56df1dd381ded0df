"""Choubey and Kharat's methods against premature convergence. The paper only outlines them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gramga.errors import InputError, number_between, whole_number
from gramga.genetic.encodings import Chromosomes
from gramga.genetic.operators import (
    Indices,
    Variation,
    hamming_distances,
    one_point_crossover,
    segment_mutation,
    uniform_crossover,
)
from gramga.genetic.strategy import Cohort, Method, Run

LARGEST_POOL = 1024
REMATCHES = 3


def partners(count: int) -> Indices:
    """For each row, the other of its pair. A last odd row is its own."""
    others: Indices = np.minimum(np.arange(count) ^ 1, count - 1)
    return others


def interleaved(firsts: Indices, seconds: Indices) -> Indices:
    mates = np.empty(len(firsts) + len(seconds), np.int64)
    mates[::2], mates[1::2] = firsts, seconds
    return mates


@dataclass
class Daro(Method):
    """Dynamic allocation of reproduction operators: each of six crossover and mutation pairs makes a share
    of the children that follows how often its last ones beat both their parents."""

    floor: float = 0.3  # the part of the children that is shared out evenly
    shares: list[float] = field(default_factory=lambda: [1 / 6] * 6)

    def bounds(self, run: Run) -> Indices:
        """Pair k breeds the rows from bound k to bound k + 1."""
        bounds: Indices = 2 * np.round(np.cumsum([0, *self.shares]) * (run.size // 2)).astype(np.int64)
        bounds[-1] = run.size
        return bounds

    def offspring(self, run: Run, parents: Cohort) -> Chromosomes:
        crossovers: list[Variation] = [run.crossover, one_point_crossover, uniform_crossover]
        mutations: list[Variation] = [run.mutation, segment_mutation]
        pairs = [(crossover, mutation) for crossover in crossovers for mutation in mutations]
        groups = np.split(parents.chromosomes, self.bounds(run)[1:-1])
        return np.concatenate(
            [
                mutation(crossover(group, run.encoding, run.rng), run.encoding, run.rng)
                for group, (crossover, mutation) in zip(groups, pairs, strict=True)
            ]
        )

    def next_cohort(self, run: Run, parents: Cohort, children: Chromosomes) -> Cohort:
        cohort, bounds = super().next_cohort(run, parents, children), self.bounds(run)
        better = cohort.scores > np.maximum(parents.scores, parents.scores[partners(run.size)])
        better[0] = False  # the champion is nobody's child
        rates = np.diff(np.append(0, better.cumsum())[bounds]) / np.maximum(np.diff(bounds), 1)
        if rates.any():
            floor = number_between("floor", self.floor, 0, 1)
            self.shares = (floor / len(rates) + (1 - floor) * rates / rates.sum()).tolist()
        return cohort


@dataclass
class ElitePool(Method):
    """A second mating pool keeps the best individuals so far, and gives one parent of some pairs."""

    pool_share: float = 0.1  # of the population's size
    pairs: float = 0.5  # the share of pairs that have such a parent
    pool: Any = None

    def parents(self, run: Run) -> Cohort:
        size = min(max(1, round(number_between("pool_share", self.pool_share, 0, 1) * run.size)), LARGEST_POOL)
        elite = run.cohort.take(np.argsort(-run.cohort.scores, kind="stable")[:size])
        if self.pool is not None:
            elite = elite.joined(self.assess(run, self.pool))
        elite = elite.take(np.argsort(-elite.scores, kind="stable")[:size])
        self.pool = elite.chromosomes
        parents = super().parents(run)
        count = round(number_between("pairs", self.pairs, 0, 1) * (run.size // 2))
        for part, drawn in zip(parents, elite.take(run.rng.integers(size, size=count)), strict=True):
            part[1 : 2 * count : 2] = drawn
        return parents


@dataclass
class Hybrid(Daro, ElitePool):
    """DARO's operators on the elite pool's pairs."""


@dataclass
class IncestPrevention(Method):
    """Two individuals mate only if they differ at more loci than a threshold (Eshelman and Schaffer).

    The threshold starts at a quarter of the loci, and falls while most pairs are too close.
    """

    threshold: int | None = None

    def mates(self, run: Run) -> Indices:
        threshold = run.encoding.length // 4 if self.threshold is None else self.threshold
        mates, population = super().mates(run), run.cohort.chromosomes
        firsts, seconds = mates[: run.size - 1 : 2], mates[1::2]
        close = np.arange(len(seconds))
        for attempt in range(REMATCHES + 1):
            if attempt:
                seconds[close] = run.rng.choice(mates, len(close))
            pair = population.take(firsts[close], 0), population.take(seconds[close], 0)
            close = close[hamming_distances(*pair, run.encoding) <= threshold]
        allowed = np.delete(np.arange(len(seconds)), close)
        self.threshold = max(threshold - (len(close) > len(allowed)), 0)
        if len(allowed):
            copied = run.rng.choice(allowed, len(close))
            firsts[close], seconds[close] = firsts[copied], seconds[copied]
        else:  # nobody may mate, so each is paired with itself and only mutates
            seconds[:] = firsts
        return mates


@dataclass
class RandomOffspring(Method):
    """Of two parents with the same fitness, one (1-RO) or both (2-RO) give way to random chromosomes."""

    replaced: int = 1

    def offspring(self, run: Run, parents: Cohort) -> Chromosomes:
        if self.replaced not in (1, 2):
            raise InputError(f"replaced must be 1 or 2, not {self.replaced!r}")
        seconds = 2 * np.flatnonzero(parents.scores[: run.size - 1 : 2] == parents.scores[1::2]) + 1
        rows = seconds if self.replaced == 1 else np.append(seconds, seconds - 1)
        parents.chromosomes[rows] = run.encoding.draw(len(rows), run.rng)
        return super().offspring(run, parents)


@dataclass
class SocialDisaster(Method):
    """Once the best fitness has taken the population over, everyone but the champion starts afresh."""

    takeover: float = 0.5

    def offspring(self, run: Run, parents: Cohort) -> Chromosomes:
        scores = run.cohort.scores
        if np.mean(scores == scores.max()) >= number_between("takeover", self.takeover, 0, 1):
            return run.encoding.draw(run.size, run.rng)
        return super().offspring(run, parents)


@dataclass
class PartialReinitialisation(Method):
    """A share of each generation is random."""

    share: float = 0.1

    def offspring(self, run: Run, parents: Cohort) -> Chromosomes:
        children = super().offspring(run, parents)
        count = round(number_between("share", self.share, 0, 1) * run.size)
        children[run.size - count :] = run.encoding.draw(count, run.rng)
        return children


@dataclass
class Pygmy(Method):
    """Ryan's two lists: one parent is chosen for fitness, the other for having few rules."""

    def mates(self, run: Run) -> Indices:
        scores, counts = run.cohort.scores, run.judge.counts(run.cohort.table)
        # Fitness only breaks ties. A grammar that accepts no member is small for nothing, and comes last.
        rules = np.where(counts.accepted_positive > 0, counts.rules, run.encoding.rules + 1)
        smallness = (scores - scores.min()) / (2 * np.ptp(scores) or 1) - rules
        half = run.size // 2
        return interleaved(run.selection(scores, run.size - half, run.rng), run.selection(smallness, half, run.rng))


@dataclass
class Crowding(Method):
    """De Jong's scheme: a few children are born, and each replaces the most similar of some random individuals."""

    gap: float = 0.5  # children, as a share of the population
    factor: int = 3

    def mates(self, run: Run) -> Indices:
        count = max(2, round(number_between("gap", self.gap, 0, 1) * run.size))
        return run.selection(run.cohort.scores, count, run.rng)

    def next_cohort(self, run: Run, parents: Cohort, children: Chromosomes) -> Cohort:
        population = run.cohort.chromosomes
        rivals = run.rng.integers(1, run.size, (whole_number("factor", self.factor, 1), len(children)))
        distances = [hamming_distances(children, population.take(row, 0), run.encoding) for row in rivals]
        places, winners = np.unique(rivals[np.argmin(distances, 0), np.arange(len(children))], return_index=True)
        order = np.arange(run.size)
        order[places] = run.size + 1 + np.arange(len(places))
        order[0] = run.size
        newcomers = np.concatenate([run.champion[None], children.take(winners, 0)])
        return run.cohort.joined(self.assess(run, newcomers)).take(order)


@dataclass
class DeterministicCrowding(Method):
    """Mahfoud's scheme: everyone mates at random, and a child replaces its nearer parent unless it is worse."""

    def mates(self, run: Run) -> Indices:
        return run.rng.permutation(run.size)

    def next_cohort(self, run: Run, parents: Cohort, children: Chromosomes) -> Cohort:
        own, other = np.arange(run.size), partners(run.size)
        straight = hamming_distances(children, parents.chromosomes, run.encoding)
        crossed = hamming_distances(children.take(other, 0), parents.chromosomes, run.encoding)
        rivals = np.where(straight + straight[other] <= crossed + crossed[other], own, other)
        born = self.assess(run, children)
        return parents.joined(born).take(np.where(born.scores[rivals] >= parents.scores, run.size + rivals, own))
