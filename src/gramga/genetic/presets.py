"""The papers' settings, so that a method's name is enough to run it."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Self

from gramga.errors import choose
from gramga.examples import Examples
from gramga.genetic.algorithm import GeneticAlgorithm
from gramga.genetic.bucket_brigade import BucketBrigade
from gramga.genetic.encodings import ENCODINGS, Encoding
from gramga.genetic.evolution import Evolution
from gramga.genetic.fitness import Fitness
from gramga.genetic.methods import LANKHORST, METHODS
from gramga.genetic.operators import point_mutation, two_point_crossover
from gramga.grammar import Grammar
from gramga.grammar.cutting import unseen
from gramga.teachers import Teacher

BUCKET_BRIGADE = "bucket-brigade"
CHOUBEY_MUTATIONS = 0.1  # their "10%", read as a rate for each chromosome


@dataclass(frozen=True)
class Preset:
    """By default Lankhorst's settings, at sizes that suit small languages."""

    method: str = "lankhorst"
    encoding: str = "symbolic"
    nonterminals: int = 4
    rules: int = 10
    max_body: int = 3
    population: int = 50
    generations: int = 2000
    fitness: Fitness = "f2"
    crossover_rate: float = 0.9
    mutations: float = 1  # expected in a chromosome

    @classmethod
    def named(cls, method: str, **settings: Any) -> Self:
        choose("method", method, {"default": None, **METHODS, BUCKET_BRIGADE: None})
        for setting in settings:
            choose("setting", setting, {field.name: None for field in fields(cls)})
        if method in LANKHORST or method == BUCKET_BRIGADE:
            return cls(method, **settings)
        return replace(cls(method, "block", 4, 20, 4, 360, 500, "choubey", 0.8, CHOUBEY_MUTATIONS), **settings)

    def encoding_for(self, examples: Examples, teacher: Teacher | None = None) -> Encoding:
        others = unseen(teacher.terminals, examples.alphabet) if isinstance(teacher, Grammar) else []
        terminals = tuple(sorted({*examples.alphabet, *others}))
        sizes = self.nonterminals, self.rules, self.max_body
        return choose("encoding", self.encoding, ENCODINGS)(terminals, *sizes, examples.symbols)

    def operators(self, encoding: Encoding) -> dict[str, Any]:
        return {
            "crossover": partial(two_point_crossover, rate=self.crossover_rate),
            "mutation": partial(point_mutation, rate=self.mutations / encoding.length),
        }

    def build(self, examples: Examples, teacher: Teacher | None, seed: int, workers: int = 1) -> Evolution:
        encoding = self.encoding_for(examples, teacher)
        shared: dict[str, Any] = {"fitness": self.fitness, "teacher": teacher, "seed": seed, "workers": workers}
        if self.method == BUCKET_BRIGADE:
            return BucketBrigade(examples, encoding, self.population, **shared)
        return GeneticAlgorithm(
            examples, encoding, self.population, method=self.method, **self.operators(encoding), **shared
        )
