"""The generational loop."""

import copy
from typing import Any, Self

import numpy as np

from gramga._support import limits
from gramga._support.files import PathLike
from gramga._support.seeds import choose_seed
from gramga.counts import Scores
from gramga.errors import choose, whole_number
from gramga.examples import Examples
from gramga.genetic.encodings import Chromosomes, Encoding
from gramga.genetic.evolution import Evolution, Record, diversity
from gramga.genetic.fitness import Fitness, PopulationJudge
from gramga.genetic.methods import METHODS
from gramga.genetic.operators import Selection, Variation, point_mutation, rank_selection, two_point_crossover
from gramga.genetic.strategy import Cohort, Method
from gramga.grammar import Grammar
from gramga.teachers import Teacher

COPIES, OVERHEAD = 5, 350  # an individual's peak memory: copies of its chromosome, and further bytes


class GeneticAlgorithm(Evolution):
    """Lankhorst's algorithm, or with `method`, a variation on it. `population` is a size or an array."""

    def __init__(
        self,
        examples: Examples,
        encoding: Encoding,
        population: int | Chromosomes = 50,
        *,
        fitness: Fitness = "f2",
        method: str | Method = "lankhorst",
        selection: Selection = rank_selection,
        crossover: Variation = two_point_crossover,
        mutation: Variation = point_mutation,
        teacher: Teacher | None = None,
        seed: int | None = None,
        workers: int = 1,
    ) -> None:
        self.seed = choose_seed(seed)
        self.judge = PopulationJudge(encoding, examples, fitness, teacher, self.seed, workers)
        self.method = copy.deepcopy(method) if isinstance(method, Method) else choose("method", method, METHODS)()
        self.encoding, self.teacher, self.rng = encoding, teacher, np.random.default_rng(self.seed)
        self.selection, self.crossover, self.mutation = selection, crossover, mutation
        given = encoding.from_bytes(encoding.as_bytes(population)) if isinstance(population, np.ndarray) else None
        self.size = whole_number("population", population if given is None else len(given), 2)
        limits.check_memory("the population", self.size * (COPIES * encoding.bits // 8 + OVERHEAD))
        self.history = []
        self.take_in(self.method.assess(self, encoding.draw(self.size, self.rng) if given is None else given.copy()))

    def step(self) -> None:
        parents = self.method.parents(self)
        children = self.method.offspring(self, parents)
        self.take_in(self.method.next_cohort(self, parents, children))

    def take_in(self, cohort: Cohort) -> None:
        """Take in a generation. A grammar that solves the task is the champion, even beside a fitter one."""
        self.cohort = cohort
        contenders = self.method.contenders(self)
        (solutions,) = self.method.judge(self).counts(contenders.table).solved.nonzero()
        self.solved = len(solutions) > 0
        leader = solutions[contenders.scores[solutions].argmax()] if self.solved else contenders.scores.argmax()
        self.champion = contenders.chromosomes[leader].copy()
        mean, spread = float(cohort.scores.sum()) / self.size, diversity(cohort.chromosomes, self.encoding)
        self.history.append(Record(len(self.history), float(contenders.scores[leader]), mean, spread))

    @property
    def best(self) -> Grammar:
        return self.encoding.decode(self.champion)

    @property
    def population(self) -> Chromosomes:
        return self.cohort.chromosomes

    @property
    def scores(self) -> Scores:
        return self.cohort.scores

    def save(self, path: PathLike) -> None:
        """Write a checkpoint of plain data, atomically."""
        from gramga.genetic.saving import save

        save(self, path)

    @classmethod
    def load(cls, path: PathLike, **parts: Any) -> Self:
        """Go on from a checkpoint. Give again, by keyword, any part that was your own function or class."""
        from gramga.genetic.saving import load

        algorithm: Self = load(cls, path, parts)
        return algorithm
