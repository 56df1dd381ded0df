"""The default learner, as the run loop sees it."""

from functools import cached_property

from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga.errors import InputError
from gramga.grammar import Grammar
from gramga.learner import saving
from gramga.learner.pipeline import Learner
from gramga.oracle import Oracle
from gramga.search import Mapper, Sample

KIND = "the default learner"


class DefaultSearch:
    def __init__(
        self, sample: Sample, oracle: Oracle | None, *, seed: int, max_errors: int | None, start: Grammar | None
    ) -> None:
        if start is not None and sample.examples.symbols != "words" and any(len(t) > 1 for t in start.terminals):
            raise InputError(f"the start grammar has words, but the examples have {sample.examples.symbols}")
        self.learner = Learner(sample.examples, sample.distinct, sample.weights(), seed, max_errors, start)
        self.learner.start_code()  # refuses a start that the search cannot hold
        self.oracle = oracle

    @property
    def seed(self) -> int:
        return self.learner.seed

    @property
    def evaluations(self) -> int:
        return self.learner.evaluations

    @property
    def left_out(self) -> int:
        return max(len(self.learner.distinct) - len(self.learner.sampled), 0) + self.learner.too_long

    @cached_property
    def digest(self) -> str:
        return saving.digest(self.learner)

    def step(self, mapper: Mapper) -> str | None:
        oracle = self.oracle if self.oracle and self.oracle.available else None
        return None if self.learner.advance(mapper, oracle) else "converged"

    def best(self) -> Grammar | None:
        return self.learner.grammar()

    def state(self) -> State:
        return saving.state_of(self.learner) | {"digest": self.digest}

    def restore(self, state: State) -> None:
        if state["digest"] != self.digest:
            raise checkpoints.mismatch()
        saving.restore(self.learner, state)
