"""Runs the default learner against the clock, with its teacher, its workers and its checkpoint."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from copy import copy
from functools import partial
from typing import TYPE_CHECKING

from gramga._core.support.runtime import TimeUp, within_seconds
from gramga._support.files import PathLike
from gramga._support.pacing import SAVE_EVERY, Pace
from gramga._support.threads import threads
from gramga.errors import TeacherError
from gramga.learner.evolve.archipelago import ISLANDS
from gramga.learner.evolve.island import Report
from gramga.learner.pipeline import Learner
from gramga.results import Progress
from gramga.rules import Symbols
from gramga.teachers import Oracle

if TYPE_CHECKING:
    from concurrent.futures import Executor

GRACE = 2  # seconds of search after the teacher fails, so that there is a grammar to keep


class NoMoreQuestions(Exception):
    """The budget or the time is spent."""


class Driver:
    def __init__(self, learner: Learner, oracle: Oracle | None, max_queries: int, deadline: float) -> None:
        self.learner, self.oracle, self.max_queries, self.deadline = learner, oracle, max_queries, deadline
        self.answers = oracle.answers if oracle else {}
        self.resumable = learner
        self.failure: TeacherError | None = None

    def ask(self, string: Symbols) -> bool:
        assert self.oracle is not None
        spent = len(self.answers) >= self.max_queries or time.monotonic() > self.deadline
        if spent and string not in self.answers:
            raise NoMoreQuestions
        return self.oracle.ask(string)

    def drop_teacher(self, for_good: bool) -> None:
        """Unless it is for good, a resumed run goes on from here, with the teacher again."""
        self.oracle, self.resumable = None, self.learner if for_good else copy(self.learner)

    def save(self, checkpoint: PathLike) -> None:
        from gramga.learner import saving

        saving.save(self.resumable, self.answers, checkpoint)

    def step(self, executor: "Executor | None") -> bool:
        def mapper(job: Callable[..., Report], *columns: Iterable[object]) -> Iterable[Report]:
            if executor:
                return executor.map(partial(within_seconds, self.deadline - time.monotonic(), job), *columns)
            return within_seconds(self.deadline - time.monotonic(), list, map(job, *columns))

        try:
            return self.learner.advance(mapper, self.ask if self.oracle else None)
        except NoMoreQuestions:
            self.drop_teacher(for_good=len(self.answers) >= self.max_queries)
        except TimeUp:
            pass
        except TeacherError as error:
            self.drop_teacher(for_good=False)
            self.failure = error
            self.deadline = min(self.deadline, time.monotonic() + GRACE)
        return True

    def run(
        self,
        workers: int,
        executor: "Executor | None",
        checkpoint: PathLike | None,
        seed: int | None,
        report: Callable[[Progress], object] | None,
    ) -> str:
        """Return why it stopped."""
        with ExitStack() as stack:
            if checkpoint is not None:
                from gramga.learner import saving

                if os.path.exists(checkpoint):
                    self.answers.update(saving.restore(self.learner, checkpoint, seed))
                self.save(checkpoint)  # so that a file that cannot be written is known at once
                stack.callback(self.save, checkpoint)
            if executor is None and workers > 1:
                executor = stack.enter_context(threads(min(workers, ISLANDS)))
            saves = Pace(SAVE_EVERY)
            while self.step(executor):
                if search := self.learner.search:
                    if report:
                        report(Progress(search.champion.errors, search.champion.size, self.learner.evaluations))
                    if time.monotonic() > self.deadline:
                        return "time limit"
                if checkpoint is not None and saves.due():
                    self.save(checkpoint)
        return "converged"
