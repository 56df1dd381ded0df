"""What `learn` reports."""

from dataclasses import dataclass
from typing import NamedTuple

from gramga.grammar import Grammar


class Progress(NamedTuple):
    errors: int  # of the best grammar so far, on the examples that the search has taken in
    size: int
    evaluations: int


class Mistake(NamedTuple):
    """An example that the grammar disbelieves."""

    text: str
    label: bool
    where: str


class Conflict(NamedTuple):
    """A string with both labels, which the search set aside."""

    text: str
    positive: str  # where it is so labelled
    negative: str


@dataclass(frozen=True)
class Result:
    grammar: Grammar
    errors: int  # among all the examples, repeats and conflicts included
    stop_reason: str  # "converged", "time limit", "generation limit", "interrupted" or "teacher failed"
    seed: int
    mistakes: tuple[Mistake, ...]  # each distinct one once, conflicts aside
    conflicts: tuple[Conflict, ...]
    seconds: float
    evaluations: int
    queries: int


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `learn`. It still stops the program, unless that catches it for the best so far."""

    def __init__(self, result: Result) -> None:
        super().__init__("interrupted; the best so far is in .result")
        self.result = result
