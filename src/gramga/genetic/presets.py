"""The papers' settings, so that a method's name is enough to run it."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Self

from gramga._support.files import PathLike
from gramga._support.pacing import REPORT_EVERY, SAVE_EVERY, Pace
from gramga.errors import InputError, choose, whole_number
from gramga.examples import Examples
from gramga.genetic.algorithm import GeneticAlgorithm
from gramga.genetic.bucket_brigade import BucketBrigade
from gramga.genetic.encodings import ENCODINGS, Encoding
from gramga.genetic.evolution import Evolution
from gramga.genetic.fitness import Fitness
from gramga.genetic.methods import LANKHORST, METHODS
from gramga.genetic.operators import point_mutation, two_point_crossover
from gramga.parsing.recognition import recognize
from gramga.results import Progress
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
        terminals = tuple(sorted({*examples.alphabet, *getattr(teacher, "terminals", ())}))
        sizes = self.nonterminals, self.rules, self.max_body
        return choose("encoding", self.encoding, ENCODINGS)(terminals, *sizes, examples.symbols)

    def build(self, examples: Examples, teacher: Teacher | None, seed: int, workers: int = 1) -> Evolution:
        encoding = self.encoding_for(examples, teacher)
        shared: dict[str, Any] = {"fitness": self.fitness, "teacher": teacher, "seed": seed, "workers": workers}
        if self.method == BUCKET_BRIGADE:
            return BucketBrigade(examples, encoding, self.population, **shared)
        return GeneticAlgorithm(
            examples,
            encoding,
            self.population,
            method=self.method,
            crossover=partial(two_point_crossover, rate=self.crossover_rate),
            mutation=partial(point_mutation, rate=self.mutations / encoding.length),
            **shared,
        )


def resumed(fresh: Evolution, checkpoint: PathLike, seed: int | None) -> Evolution:
    if not isinstance(fresh, GeneticAlgorithm):
        raise InputError(f"{BUCKET_BRIGADE} has no checkpoints")
    if not os.path.exists(checkpoint):
        return fresh
    parts = {name: getattr(fresh, name) for name in ("crossover", "mutation", "teacher")}
    saved = GeneticAlgorithm.load(checkpoint, fitness=fresh.judge.function, workers=fresh.judge.workers, **parts)
    setups = [(run.judge.examples, run.encoding, run.size, type(run.method)) for run in (fresh, saved)]
    if setups[0] != setups[1] or seed not in (None, saved.seed):
        raise InputError(f"{os.fspath(checkpoint)}: this checkpoint is of other examples or settings")
    return saved


def drive(
    run: Any,
    generations: int,
    deadline: float,
    checkpoint: PathLike | None,
    report: Callable[[Progress], object] | None,
) -> str:
    """Return why it stopped."""
    saves, reports = Pace(SAVE_EVERY), Pace(REPORT_EVERY)

    def watch(_: object) -> bool:
        if checkpoint is not None and saves.due():
            run.save(checkpoint)
        if report and reports.due():
            best, examples = run.best, run.judge.examples
            errors = int((recognize(best, examples).accepted[0] != examples.labels).sum())
            report(Progress(errors, best.size, len(run.history) * len(run.population)))
        return time.monotonic() > deadline

    run.run(max(whole_number("generations", generations) - run.generation, 0), watch)
    if checkpoint is not None:
        run.save(checkpoint)
    return "converged" if run.solved else "generation limit" if run.generation >= generations else "time limit"
