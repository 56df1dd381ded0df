"""Runs a search against the clock, and ends with its best grammar, truly judged, whatever happens."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from gramga._core.support.runtime import TimeUp
from gramga._support import signals
from gramga._support.executors import Workers
from gramga._support.files import PathLike
from gramga._support.processes import watchdog
from gramga._support.signals import interruptibly
from gramga.appraisal import typical
from gramga.errors import GramgaError, LimitError, TeacherError
from gramga.grammar import Grammar
from gramga.learner.printing import printed
from gramga.oracle import NoMoreQuestions, Oracle
from gramga.results import Fault, Interrupted, Progress, Result
from gramga.rules import Symbols, join
from gramga.running.judgement import Judgement
from gramga.running.keeping import Keeper
from gramga.running.supervision import SupervisedOracle
from gramga.search import Sample, Search
from gramga.teachers import Command

T = TypeVar("T")

# In seconds. A step may end late by the first, and the judgement by the second.
STEP_OVERTIME, OVERTIME = 0.4, 1.0
GRACE = 2  # of search without the teacher, if that fails or is too slow, so that there is a grammar to keep
RECHECK_SHARE = 0.1  # of the time limit, for putting a checkpoint's questions again
REPORT_SHARE, LONGEST_REPORT = 0.1, 0.5  # of the time, and at one time, for judging what `progress` is told
LISTED_SYMBOLS = 50_000  # in a grammar that stands in for a search that had no time
APPRAISED = 200  # strings, for the precision
ENDING, CHECK_OF_ANSWER, ENDING_SHARE = 1.0, 3e-5, 0.2  # seconds, and at most this share of the limit
FEW_QUESTIONS = 20  # a teacher may well accept that many in a row


class Method(NamedTuple):
    kind: str  # of its checkpoints
    seed: int
    begin: Callable[[Sample, Oracle | None], Search]
    believes_all_below: int = 0  # distinct examples; with fewer, nothing can show that a label is wrong


@dataclass(frozen=True)
class Options:
    """Those of `learn` that every method shares, checked."""

    began: float
    time_limit: float
    asked_seed: int | None  # a checkpoint of another seed is refused only if one was asked for
    workers: int
    max_errors: int | None
    start: Grammar | None
    tokens: dict[str, str]
    executor: Executor | None
    checkpoint: PathLike | None
    progress: Callable[[Progress], object] | None


class Run:
    def __init__(self, method: Method, sample: Sample, oracle: SupervisedOracle | None, options: Options) -> None:
        self.method, self.sample, self.oracle, self.options = method, sample, oracle, options
        self.deadline = options.began + options.time_limit
        self.workers = Workers(options.workers, options.executor)
        self.keeper = Keeper(options.checkpoint, method.kind, options.asked_seed, oracle)
        self.search: Search | None = None
        self.has_grammar = False
        self.was_cut_short = self.is_ending = False  # by the clock, in a step with the teacher; and past all steps
        self.reason = "time limit"
        self.ending: BaseException | None = None  # what `learn` will raise
        self.warnings: list[str] = []
        self.precisions: dict[Grammar, float] = {}
        self.reported, self.reporting = Progress(0, 0, 0), 0.0  # the last report, and the seconds spent on all

    def result(self) -> Result:
        with signals.held():
            self.guarded(self.work)
            self.guarded(self.keeper.save)
            result = self.conclude()
            if result and self.options.progress and not self.ending:
                self.guarded(self.options.progress, Progress(result.errors, result.grammar.size, result.evaluations))
            self.guarded(signals.raise_pending)
        if isinstance(self.ending, KeyboardInterrupt):
            raise Interrupted(result)
        if self.ending is None:
            assert result is not None
            return result
        if isinstance(self.ending, GramgaError):
            self.ending.result = result
        elif result:
            error = GramgaError(f"the run ended with {self.ending!r}")
            error.result = result
            raise error from self.ending
        raise self.ending

    def guarded(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except TimeUp:
            pass
        except KeyboardInterrupt as interruption:
            if isinstance(self.ending, Exception):
                self.warnings.append(str(self.ending))
            self.reason, self.ending = "interrupted", interruption
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        if self.ending is None:
            self.reason, self.ending = "teacher failed" if isinstance(error, TeacherError) else "error", error
        elif str(error) != str(self.ending):
            self.warnings.append(str(error))

    def work(self) -> None:
        with ExitStack() as stack:
            if self.oracle:
                if isinstance(self.oracle.teacher, Command):
                    self.oracle.watchdog = stack.enter_context(watchdog())
                self.attempt(self.meet_teacher, self.oracle)
            search = self.method.begin(self.sample, self.oracle)
            interruptibly(max(self.deadline, time.monotonic()) + OVERTIME, self.keeper.resume, search)
            self.search, self.has_grammar = search, search.best() is not None
            while not self.has_grammar or time.monotonic() < self.deadline - self.reserve():
                reason = self.attempt(self.step, search)
                self.has_grammar = self.has_grammar or search.best() is not None
                self.keeper.keep(search)
                if reason:
                    self.reason = self.reason if self.ending or self.keeper.behind else reason
                    break
                if self.has_grammar and self.options.progress:
                    interruptibly(math.inf, self.options.progress, self.progress(search))
            if self.oracle and self.oracle.available and self.reason != "converged":
                self.attempt(search.wrap_up)
            if self.oracle and (self.oracle.available or self.was_cut_short) and not self.ending:
                self.oracle.available, self.is_ending = True, True
                for grammar in self.rivals():
                    self.attempt(self.appraise, self.oracle, grammar, search.seed)

    def reserve(self) -> float:
        """The seconds that a run with a teacher keeps for its end."""
        oracle = self.oracle
        if oracle is None or not oracle.available:
            return 0
        wanted = ENDING + oracle.time_for(2 * oracle.afforded(APPRAISED)) + CHECK_OF_ANSWER * len(oracle.answers)
        return min(wanted, ENDING_SHARE * self.options.time_limit)

    def appraise(self, oracle: Oracle, grammar: Grammar, seed: int) -> None:
        """Put fresh strings of the grammar to the teacher, for as long as there is time."""
        lengths = self.sample.examples.corpus.lengths[self.sample.side(True)]
        strings = typical(grammar, lengths, oracle.afforded(APPRAISED), seed + 1)
        answers: list[bool] = []
        for first in range(0, len(strings), FEW_QUESTIONS):
            answers += oracle.ask_all(strings[first : first + FEW_QUESTIONS])
            self.precisions[grammar] = sum(answers) / len(answers)

    def step(self, search: Search) -> str | None:
        taught = self.oracle is not None and self.oracle.available
        try:
            reason = search.step(self.workers.map)
        except NoMoreQuestions:
            if taught:
                raise
            return "query limit"  # this method cannot do without its teacher
        if self.oracle and taught:
            self.oracle.confirm()
        return reason

    def attempt(self, action: Callable[..., T], *arguments: object) -> T | None:
        """If the teacher is what stops the action, the run goes on without it."""
        oracle = self.oracle
        if oracle is None or not oracle.available:
            return interruptibly(self.step_deadline(), action, *arguments)
        reserve = min(GRACE, self.options.time_limit / 2)
        try:
            until = self.step_deadline() if self.has_grammar else self.deadline - reserve
            return interruptibly(until, action, *arguments)
        except NoMoreQuestions:
            failure = oracle.retire()
        except TimeUp:
            failure, self.keeper.behind, self.was_cut_short = oracle.retire(), True, True
        except TeacherError as error:
            failure, oracle.available = error, False
        if failure:
            self.fail(failure)
            oracle.forget_unconfirmed()
            self.keeper.behind, self.deadline = True, min(self.deadline, time.monotonic() + GRACE)
        return None

    def step_deadline(self) -> float:
        if not self.has_grammar:
            return max(self.deadline, time.monotonic()) + STEP_OVERTIME
        return self.deadline + STEP_OVERTIME - (0 if self.is_ending else self.reserve() / 2)

    def meet_teacher(self, oracle: SupervisedOracle) -> None:
        until = time.monotonic() + RECHECK_SHARE * self.options.time_limit
        if (disowned := oracle.disowned(self.keeper.found_answers, until)) is not None:
            with suppress(NoMoreQuestions, TimeUp):
                oracle.vetted(self.sample)  # if it is broken, that is what the user needs to hear
            self.keeper.disown(disowned, oracle.question(disowned))
        oracle.adopt(self.keeper.found_answers)
        self.sample = oracle.vetted(self.sample)

    def progress(self, search: Search) -> Progress:
        now = time.monotonic()
        if self.reporting <= REPORT_SHARE * (now - self.options.began + 1) and (best := search.best()):
            judgement = Judgement([best], self.sample, {})
            with suppress(TimeUp, LimitError):
                interruptibly(min(now + LONGEST_REPORT, self.step_deadline()), judgement.carry_out, self.workers.count)
            self.reported = Progress(judgement.errors, best.size, 0)
            self.reporting += time.monotonic() - now
        return self.reported._replace(evaluations=search.evaluations)

    def rivals(self) -> list[Grammar]:
        """The result is one of these. A search that had no time for any grammar gives a list of short members."""
        if self.search is None and isinstance(self.ending, Exception) and not isinstance(self.ending, TeacherError):
            return []  # the input was refused
        found = [grammar for grammar in (self.search and self.search.best(), self.options.start) if grammar]
        if self.options.start and self.options.start.has_classes:
            found.reverse()  # the search had only a cut copy of it, and so must do better to win
        if found or self.ending:
            return found
        corpus, members = self.sample.examples.corpus, self.sample.side(True)
        count = max(1, int(np.searchsorted(np.cumsum(corpus.lengths[members] + 1), LISTED_SYMBOLS)))
        self.warnings.append("the search stopped before it had a grammar, so this one only lists members")
        return [printed((), self.sample.examples.symbols, corpus.take(members[:count]).unpack())]

    def check(self, judgement: Judgement) -> None:
        now = time.monotonic()
        until = (now if self.reason == "interrupted" else self.deadline) + OVERTIME
        try:
            interruptibly(max(until, now + OVERTIME / 2), judgement.carry_out, self.workers.count)
        except LimitError as error:
            self.warnings.append(f"the last check stopped early: {error}")

    def judged(self, rivals: list[Grammar], answers: dict[Symbols, bool]) -> Judgement:
        judgement, interrupted = Judgement(rivals, self.sample, answers), self.reason == "interrupted"
        self.guarded(self.check, judgement)
        if self.reason == "interrupted" and not interrupted:  # a first signal cuts the check short; a second ends it
            self.guarded(self.check, judgement)
        is_small = len(self.sample.distinct) < self.method.believes_all_below
        if self.options.max_errors is not None:
            self.guarded(judgement.meet, self.options.max_errors, True)
        elif self.has_grammar and is_small and not judgement.grammar._lexer:  # writing in would spell tokens out
            self.guarded(judgement.meet, 0, False)
        return judgement

    def conclude(self) -> Result | None:
        if not (rivals := self.rivals()):
            return None
        search, answers, symbols = self.search, self.keeper.answers(), self.sample.examples.symbols
        judgement = self.judged(rivals, answers)
        findings, winner = judgement.findings(), rivals[judgement.winner]
        faults = self.oracle.faults if self.oracle else {}
        if self.workers.failure:
            self.warnings.append(f"the executor failed ({self.workers.failure}), and was not used after that")
        if self.oracle and not answers and not self.ending:
            self.warnings.append("the teacher answered no question")
        if all(answers.values()) and len(answers) > len(self.sample.distinct) + FEW_QUESTIONS:
            self.warnings.append(f"the teacher refused none of {len(answers):,} strings; can it refuse any?")
        return Result(
            **findings,
            stop_reason=self.reason,
            seed=search.seed if search else self.method.seed,
            conflicts=self.sample.conflicts,
            seconds=time.monotonic() - self.options.began,
            evaluations=search.evaluations if search else 0,
            queries=len(answers.keys() | faults.keys()),
            left_out=search.left_out if search else len(self.sample.distinct),
            faults=tuple(Fault(join(string, symbols), cause) for string, cause in faults.items()),
            precision=self.precisions.get(winner),
            recall=search.recall if search and winner is not self.options.start else None,
            warnings=tuple(self.warnings),
        )
