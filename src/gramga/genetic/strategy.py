"""One generation of the plain genetic algorithm, in steps that a method may replace."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from gramga.counts import Scores
from gramga.genetic.encodings import Chromosomes, Encoding
from gramga.genetic.fitness import PopulationJudge
from gramga.genetic.operators import Indices, Selection, Variation
from gramga.teachers import Teacher


class Cohort(NamedTuple):
    """Individuals with what is known of them, row by row."""

    chromosomes: Chromosomes
    scores: Scores
    table: Scores  # see `Judge`

    @classmethod
    def judged(cls, chromosomes: Chromosomes, judge: PopulationJudge) -> "Cohort":
        table = judge.table(chromosomes)
        return cls(chromosomes, judge.score(judge.counts(table)), table)

    def take(self, indices: Indices) -> "Cohort":
        return Cohort(*(part.take(indices, 0) for part in self))

    def joined(self, other: "Cohort") -> "Cohort":
        return Cohort(*(np.concatenate(parts) for parts in zip(self, other, strict=True)))


class Run(Protocol):
    """What a method sees of the algorithm."""

    encoding: Encoding
    judge: PopulationJudge
    teacher: Teacher | None
    rng: Generator
    selection: Selection
    crossover: Variation
    mutation: Variation
    cohort: Cohort
    champion: Chromosomes  # the best chromosome so far
    size: int


@dataclass
class Method:
    """The plain algorithm. A subclass's fields are its settings and its state; both go into checkpoints."""

    def mates(self, run: Run) -> Indices:
        """Who breeds: entries 2k and 2k + 1 are a pair."""
        return run.selection(run.cohort.scores, run.size, run.rng)

    def parents(self, run: Run) -> Cohort:
        return run.cohort.take(self.mates(run))

    def offspring(self, run: Run, parents: Cohort) -> Chromosomes:
        return run.mutation(run.crossover(parents.chromosomes, run.encoding, run.rng), run.encoding, run.rng)

    def assess(self, run: Run, chromosomes: Chromosomes) -> Cohort:
        """Must depend only on the chromosomes and this method's fields."""
        return Cohort.judged(chromosomes, self.judge(run))

    def next_cohort(self, run: Run, parents: Cohort, children: Chromosomes) -> Cohort:
        """The children replace their parents, and the champion replaces the first child."""
        children[0] = run.champion
        return self.assess(run, children)

    def judge(self, run: Run) -> PopulationJudge:
        """What decides who is the champion."""
        return run.judge

    def contenders(self, run: Run) -> Cohort:
        """Who may become the champion, as `judge` scores them. The old champion is among them."""
        return run.cohort
