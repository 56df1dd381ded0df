"""A genetic algorithm at its preset, as the run loop sees it."""

import math
import time
from typing import Any

from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga.errors import whole_number
from gramga.genetic import saving
from gramga.genetic.algorithm import GeneticAlgorithm
from gramga.genetic.fitness import FITNESS
from gramga.genetic.methods import METHODS
from gramga.genetic.presets import Preset
from gramga.grammar import Grammar
from gramga.oracle import NoMoreQuestions, Oracle
from gramga.search import Mapper, Sample, Search

STEP_SECONDS = 0.05  # a generation can take microseconds, so a step makes many


class GeneticSearch(Search):
    seed = left_out = 0

    def __init__(self, sample: Sample, oracle: Oracle | None, *, preset: Preset, seed: int, workers: int) -> None:
        self.examples, self.preset, self.seed, self.workers = sample.weighted(), preset, seed, workers
        self.generations = whole_number("generations", preset.generations)
        # The methods use a grammar's terminals and trees, so they get that itself.
        self.teacher = oracle.teacher if oracle and isinstance(oracle.teacher, Grammar) else oracle
        self.run: Any = None
        self.in_step = False  # if a step ends with this set, the run is halfway through a generation

    @property
    def evaluations(self) -> int:
        return len(self.run.history) * len(self.run.population) if self.run else 0

    def step(self, mapper: Mapper) -> str | None:
        if self.in_step:  # only the loss of the teacher cuts a step short and leads to another
            raise NoMoreQuestions
        self.in_step = True
        if self.run is None:
            self.run = self.preset.build(self.examples, self.teacher, self.seed, self.workers)
        else:
            until = time.monotonic() + STEP_SECONDS
            self.run.run(max(self.generations - self.run.generation, 0), lambda _: time.monotonic() > until)
        self.in_step = False
        if self.run.solved:
            return "converged"
        return "generation limit" if self.run.generation >= self.generations else None

    def best(self) -> Grammar | None:
        return self.run.best.simplify() if self.run else None

    def state(self) -> State | None:
        return saving.state_of(self.run) if self.run and not self.in_step else None

    def restore(self, state: State) -> None:
        preset, encoding = self.preset, self.preset.encoding_for(self.examples, self.teacher)
        operators = preset.operators(encoding)
        given = {"fitness": preset.fitness, "teacher": self.teacher, "workers": self.workers}
        run = saving.restored(GeneticAlgorithm, state, given | operators)
        saved = state["parts"]
        ours = self.examples, encoding, preset.population, type(METHODS[preset.method]())
        theirs = Sample.of(run.judge.examples).weighted(), run.encoding, run.size, type(run.method)
        if ours != theirs or any(saved[role] != saving.described_operator(part) for role, part in operators.items()):
            raise checkpoints.mismatch()
        # A function of the user's has no name, but the scores that it gives the same population tell.
        same_name = saved["fitness"] == saving.described(run.judge.function, FITNESS, {})
        if not same_name or not math.isclose(run.history[-1].mean, state["history"][-1, 2]):
            raise checkpoints.mismatch("another fitness or teacher")
        self.run, self.seed = run, run.seed
