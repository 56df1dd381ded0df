"""Teachers: who says whether a string is a member."""

import contextlib
import os
import shlex
import shutil
import signal
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import GrammarList
from gramga.errors import InputError, InputTypeError, TeacherError, number_between
from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.parsing.recognition import recognize_corpus
from gramga.rules import Symbols, join

Ask = Callable[[Symbols], bool]
Teacher = Grammar | Callable[[Any], object]


class Command:
    """A program as a teacher. It gets the string on standard input, and exit status 0 accepts."""

    def __init__(self, command: str | Sequence[str], timeout: float = 10) -> None:
        try:
            self.arguments = shlex.split(command) if isinstance(command, str) else list(command)
        except ValueError as error:
            raise InputError(f"cannot read the teacher's command: {error}") from None
        if not self.arguments:
            raise InputError("the teacher's command is empty")
        if shutil.which(self.arguments[0]) is None:
            raise InputError(f"the teacher {self.arguments[0]!r} is not a program that can be run")
        self.timeout = number_between("the teacher's timeout", timeout, 0.001, 86_400)

    def __call__(self, text: str) -> bool:
        from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

        try:
            process = Popen(self.arguments, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
        except OSError as error:
            raise TeacherError(f"cannot run the teacher {self.arguments[0]!r}: {error.strerror}") from None
        with process:
            try:
                process.communicate(text.encode(errors="surrogatepass"), self.timeout)
            except TimeoutExpired:
                raise TeacherError(f"the teacher gave no answer in {self.timeout:g} s on {text!r:.80}") from None
            finally:
                if process.returncode is None:  # its children go with it
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        if process.returncode < 0:
            raise TeacherError(f"the teacher crashed with signal {-process.returncode} on {text!r:.80}")
        return process.returncode == 0


class Oracle:
    """Puts questions to a teacher in the form of the examples, and asks each only once."""

    def __init__(self, teacher: Teacher, examples: Examples) -> None:
        if not isinstance(teacher, Grammar) and not callable(teacher):
            raise InputTypeError(f"a teacher is a Grammar or a function of one string, not {teacher!r:.60}")
        self.teacher, self.symbols, self.as_text = teacher, examples.symbols, examples.as_text
        self.answers: dict[tuple[str, ...], bool] = {}

    def ask(self, string: tuple[str, ...]) -> bool:
        if string not in self.answers:
            self.answers[string] = self.consult(string)
        return self.answers[string]

    def consult(self, string: tuple[str, ...]) -> bool:
        if isinstance(self.teacher, Grammar):
            return self.teacher.accepts(string)
        question = join(string, self.symbols) if self.as_text else string
        try:
            return bool(self.teacher(question))
        except TeacherError:
            raise
        except Exception as error:
            raise TeacherError(f"the teacher raised {error!r} on {question!r:.80}") from error

    def ask_all(self, corpus: Corpus) -> NDArray[np.bool_]:
        if isinstance(self.teacher, Grammar):
            return recognize_corpus(GrammarList([self.teacher], corpus.alphabet), corpus).accepted.ravel()
        return np.array([self.ask(string) for string in corpus.unpack()], np.bool_)
