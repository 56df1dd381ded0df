"""Teachers: who says whether a string is a member."""

import io
import pkgutil
import re
import shlex
import shutil
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from gramga._support.processes import Programs
from gramga.errors import InputError, TeacherError, number_between
from gramga.grammar import Grammar

Teacher = Grammar | Callable[[Any], object]

FILE_MARK = re.compile(r"@@(\.\w+)?")
SHELL_FAILURES = {126: "a program cannot be run", 127: "a program was not found"}
SHELL_SIGNALS = range(128 + 1, 128 + signal.SIGSYS + 1)  # how a shell reports a program that a signal ended


class Reply(NamedTuple):
    accepted: bool
    fault: str = ""  # how the teacher failed to answer, as in "crashed with signal 11"
    remarks: str = ""  # its standard error

    def error(self, message: str) -> TeacherError:
        """With the remarks, in a form that cannot act on a terminal."""
        lines = (line if line.isprintable() else repr(line) for line in self.remarks.expandtabs().splitlines())
        return TeacherError("\n  | ".join([f"the teacher {message}", *lines]))

    def answer(self, question: object) -> bool:
        if self.fault:
            raise self.error(f"{self.fault} on {question!r:.80}")
        return self.accepted


class Command:
    """A program as a teacher: exit status 0 accepts.

    It gets the string on standard input, or in a file whose name takes the place of `@@` in the command.
    """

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

    def __call__(self, text: str | bytes) -> bool:
        return self.reply(text, Programs()).answer(text)

    def reply(self, text: str | bytes, programs: Programs) -> Reply:
        data = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
        try:
            with ExitStack() as stack:

                def file_for(mark: re.Match[str]) -> str:
                    path = Path(stack.enter_context(TemporaryDirectory(prefix="gramga-")), f"string{mark[1] or ''}")
                    path.write_bytes(data)
                    return str(path)

                arguments = [FILE_MARK.sub(file_for, str(argument)) for argument in self.arguments]
                in_file = any(FILE_MARK.search(str(argument)) for argument in self.arguments)
                status, stderr = programs.run(arguments, b"" if in_file else data, self.timeout)
        except OSError as error:
            raise TeacherError(f"cannot run the teacher {self.arguments[0]!r}: {error.strerror}") from None
        if status is None:
            return Reply(False, f"gave no answer in {self.timeout:g} s", stderr)
        if status in SHELL_FAILURES:
            raise Reply(False, remarks=stderr).error(f"exited with {status}, which means that {SHELL_FAILURES[status]}")
        if status < 0 or status in SHELL_SIGNALS:
            return Reply(False, f"crashed with signal {abs(status) % 128}", stderr)
        return Reply(status == 0, remarks=stderr)


class Validator:
    """A function such as `json.loads` as a teacher, named `module:function`. An exception or False rejects."""

    def __init__(self, name: str) -> None:
        try:
            with redirect_stdout(io.StringIO()):
                self.function = pkgutil.resolve_name(name)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot import the teacher {name!r}: {type(error).__name__}: {error}") from error
        if not callable(self.function):
            raise InputError(f"the teacher {name!r} is not a function; name one as module:function")

    def __call__(self, text: str | bytes) -> bool:
        return self.reply(text).accepted

    def reply(self, text: str | bytes) -> Reply:
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                value = self.function(text)
        except SystemExit as exit:
            return Reply(not exit.code, remarks=repr(exit))
        except Exception as error:
            return Reply(False, remarks=f"{type(error).__name__}: {error}")
        return Reply(value is not False and value is not np.False_)
