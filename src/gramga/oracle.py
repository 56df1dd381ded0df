"""Puts a search's questions to a teacher."""

import math
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import wait
from contextlib import closing
from itertools import islice
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from gramga._core.support.runtime import raise_if_stopped
from gramga._support.processes import Programs
from gramga._support.threads import threads
from gramga.errors import InputTypeError, TeacherError
from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.parsing.recognition import is_member, verdicts
from gramga.rules import Symbols, join
from gramga.teachers import Command, Reply, Teacher, Validator

PLENTY, LEAST_SHARE = 5000, 0.2  # questions
POLL_EVERY = 0.05  # seconds, while a command is silent


class NoMoreQuestions(BaseException):
    """Unwinds a step whose teacher is no longer available."""


class Oracle:
    """Asks in the form of the examples, and remembers the answers. They do not depend on `workers`."""

    available = True  # if not, a new question raises `NoMoreQuestions`
    is_nearly_spent = False  # the questions that are left are for ending the run
    budget = math.inf  # about how many questions the run can afford in all
    watchdog: IO[bytes] | None = None

    def __init__(self, teacher: Teacher, examples: Examples, workers: int = 1) -> None:
        if not isinstance(teacher, Grammar) and not callable(teacher):
            raise InputTypeError(f"a teacher is a Grammar or a function of one string, not {teacher!r:.60}")
        self.teacher, self.symbols, self.workers = teacher, examples.symbols, workers
        self.as_text = examples.as_text or isinstance(teacher, Command)
        self.answers: dict[Symbols, bool] = {}

    def __call__(self, string: Symbols) -> bool:
        return self.ask_all([string])[0]

    def afforded(self, count: int) -> int:
        """That many, or fewer in proportion if questions are scarce."""
        return math.ceil(count * min(max(self.budget / PLENTY, LEAST_SHARE), 1))

    def ask_all(self, strings: Sequence[Symbols]) -> list[bool]:
        """A command answers these on all the workers at once."""
        if new := [string for string in dict.fromkeys(strings) if string not in self.answers]:
            self.find_out(new)
        return [self.answers[string] for string in strings]

    def accepts_all(self, groups: Iterable[Iterable[Symbols]]) -> list[bool]:
        """For each group, whether all its strings are members. It asks in waves, and leaves a group once refused."""
        unasked = list(map(iter, groups))
        accepted, asked = [True] * len(unasked), 0
        while wave := [
            (k, string) for k, rest in enumerate(unasked) if accepted[k] for string in islice(rest, max(asked, 1))
        ]:
            for (k, _), answer in zip(wave, self.ask_all([string for _, string in wave]), strict=True):
                accepted[k] &= answer
            asked += max(asked, 1)
        return accepted

    def ask_corpus(self, corpus: Corpus) -> NDArray[np.bool_]:
        """A grammar answers in one batch, which is too fast to be worth remembering."""
        if isinstance(self.teacher, Grammar):
            return verdicts(self.teacher, corpus)
        return np.array(self.ask_all(corpus.unpack()), np.bool_)

    def find_out(self, strings: list[Symbols]) -> None:
        with closing(self.replies(strings)) as replies:
            for string, reply in zip(strings, replies, strict=True):
                self.record(string, reply)

    def record(self, string: Symbols, reply: Reply) -> None:
        self.answers[string] = reply.answer(self.question(string))

    def question(self, string: Symbols) -> Any:
        return join(string, self.symbols) if self.as_text else string

    def replies(self, strings: Sequence[Symbols]) -> Generator[Reply, None, None]:
        """Fresh from the teacher, in order. A function need not be thread-safe, so it has only this thread."""
        if isinstance(self.teacher, Command):
            yield from self.command_replies(self.teacher, strings)
        else:
            yield from map(self.own_reply, strings)

    def own_reply(self, string: Symbols) -> Reply:
        raise_if_stopped()
        if isinstance(self.teacher, Grammar):
            return Reply(is_member(self.teacher, string))
        if isinstance(self.teacher, Validator):
            return self.teacher.reply(self.question(string))
        try:
            return Reply(bool(self.teacher(self.question(string))))
        except TeacherError:
            raise
        except (Exception, SystemExit) as error:
            return Reply(False, f"raised {error!r}")

    def command_replies(self, command: Command, strings: Sequence[Symbols]) -> Generator[Reply, None, None]:
        """Even one runs on another thread, where no signal can come between its start and its being noted."""
        programs = Programs(self.watchdog)
        with threads(self.workers) as pool:
            try:
                for future in [pool.submit(command.reply, self.question(string), programs) for string in strings]:
                    raise_if_stopped()
                    while wait([future], POLL_EVERY).not_done:
                        raise_if_stopped()
                    yield future.result()
            finally:
                programs.stop()


def oracle_for(teacher: Teacher, examples: Examples, workers: int) -> Oracle:
    """An oracle may stand in for its teacher, so that all the parts of a run share its answers."""
    return teacher if isinstance(teacher, Oracle) else Oracle(teacher, examples, workers)
