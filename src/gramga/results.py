"""What `learn` reports."""

from dataclasses import dataclass
from typing import NamedTuple

from gramga.grammar import Grammar

TEACHER = "the teacher"  # the place of a label that is an answer


class Progress(NamedTuple):
    errors: int  # of the best grammar so far as it would be printed, on the examples that there was time for
    size: int
    evaluations: int


class Mistake(NamedTuple):
    """An example, or an answer of the teacher, that the grammar disbelieves."""

    text: str | bytes
    label: bool
    where: str


class Conflict(NamedTuple):
    """A string with both labels, which the search set aside. One of them may be the teacher's."""

    text: str | bytes
    positive: str  # where it is so labelled
    negative: str


class Fault(NamedTuple):
    """A question on which the teacher hung, crashed or changed its answer."""

    text: str | bytes
    cause: str


@dataclass(frozen=True)
class Result:
    """A new field needs a default, which is what the pickles that lack it show."""

    grammar: Grammar
    errors: int  # among all the examples, repeats and conflicts included
    stop_reason: str
    seed: int
    mistakes: tuple[Mistake, ...]  # each distinct one once, conflicts aside
    conflicts: tuple[Conflict, ...]
    seconds: float
    evaluations: int
    queries: int
    contradicted: tuple[Mistake, ...] = ()  # the teacher's answers that the grammar goes against
    memorised: tuple[str | bytes, ...] = ()  # members that have a rule to themselves
    rejected_share: float = 0  # of the distinct members, conflicts aside
    left_out: int = 0  # distinct examples that the search never worked on
    unjudged: int = 0  # examples and answers that the last check did not reach, so that no count includes them
    faults: tuple[Fault, ...] = ()
    warnings: tuple[str, ...] = ()
    precision: float | None = None  # the share of fresh strings of the grammar that the teacher accepts
    recall: float | None = None  # the share that it accepted of members that were held out


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, SIGTERM or SIGHUP during `learn`. It still stops the program, unless that catches it."""

    def __init__(self, result: Result | None) -> None:
        super().__init__("interrupted; the best so far is in .result" if result else "interrupted with no grammar yet")
        self.result = result
