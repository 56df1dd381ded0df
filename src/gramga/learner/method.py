"""The default learner, as the run loop sees it."""

from functools import cached_property

from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga.grammar import Grammar
from gramga.learner import saving
from gramga.learner.evolve.settings import SETTINGS, Settings
from gramga.learner.pipeline import Learner
from gramga.oracle import Oracle
from gramga.rules import SymbolKind, symbol_kind
from gramga.search import Mapper, Sample, Search

KIND = "the default learner"


def symbols_needed(start: Grammar) -> SymbolKind | None:
    """Of the examples. Plain rules over single characters suit any kind."""
    syntax = start._syntax
    return (
        None
        if syntax.is_plain and start.symbols != "bytes" and symbol_kind(None, syntax.literals) != "words"
        else start.symbols
    )


class DefaultSearch(Search):
    def __init__(
        self,
        sample: Sample,
        oracle: Oracle | None,
        *,
        seed: int,
        max_errors: int | None,
        start: Grammar | None,
        settings: Settings = SETTINGS,
    ) -> None:
        self.learner = Learner(sample.examples, sample.distinct, sample.weights(), seed, max_errors, start, settings)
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

    @property
    def recall(self) -> float | None:
        return self.learner.recall()

    @cached_property
    def digest(self) -> str:
        return saving.digest(self.learner.examples, self.learner.max_errors, self.learner.start)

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
