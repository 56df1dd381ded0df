"""Plain lines as they arrive, from a file or a pipe of any size."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from gramga._support import limits
from gramga._support.files import PathLike, source_name
from gramga.errors import InputError

CHUNK = 1 << 18


def line_batches(path: PathLike, binary: bool) -> Iterator[list[Any]]:
    """Without their ends. Bytes that are not UTF-8 come as surrogates, and only LF ends a line of `binary`."""
    name, rest, number = source_name(path), "", 1
    decoder: Any = codecs.getincrementaldecoder("latin-1" if binary else "utf-8-sig")("surrogateescape")
    decoder = decoder if binary else io.IncrementalNewlineDecoder(decoder, translate=True)
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            while True:
                data = file.read1(max(CHUNK, len(rest)))  # type: ignore[union-attr]
                *lines, last = decoder.decode(data, final=not data).split("\n")
                if lines:
                    lines[0], rest, number = rest + lines[0], "", number + len(lines)
                rest += last
                limits.check_limit(f"{name}, line {number}: its length", len(rest), limits.STRING_LENGTH)
                lines += [rest] * bool(rest and not data)
                yield [line.encode("latin-1") for line in lines] if binary else lines
                if not data:
                    return
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
