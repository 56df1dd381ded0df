"""The standard streams: output is whole or an error, and users' text cannot act on the terminal."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from gramga.errors import InputError

# Controls but tab and line feed, the marks that reorder text, and the stray bytes of a file name.
ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    return ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def prepare() -> None:
    """Python leaves a closed stream as None, and lets an unbuffered one write in part without an error."""
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if sys.stdout is None:  # open only for reading, so that a write fails
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    elif isinstance(sys.stdout.buffer, io.RawIOBase):
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", closefd=False)


def abandon(stream: TextIO) -> None:
    """Otherwise Python would try again at exit to write what is left."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def writing_output() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        abandon(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot write standard output: {error.strerror}") from None


def check_standard_output() -> None:
    with writing_output(), suppress(io.UnsupportedOperation):
        os.write(sys.stdout.fileno(), b"")


def write_output(data: bytes) -> None:
    """Exactly, unless a terminal is to show it."""
    if sys.stdout.isatty():
        data = inert(data.decode(errors="backslashreplace")).encode()
    with writing_output():
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.flush()


def write_message(message: str) -> None:
    """A message that cannot be shown must not cost the result."""
    try:
        print(inert(message), file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)
