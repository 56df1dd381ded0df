"""Formats of raw text: plain lines and FASTA."""

import re
from collections.abc import Iterator

from gramga.examples.readers.labels import LABELS
from gramga.examples.readers.source import Row, TextFile

RESIDUES = re.compile(r"[A-Za-z*\-. ]+")


def read_lines(source: TextFile) -> Iterator[Row]:
    """Every line exactly as it is, so a blank one is the empty string. Only LF ends a line of bytes."""
    if source.binary:
        return ((number, None, line) for number, line in enumerate(source.data.removesuffix(b"\n").split(b"\n"), 1))
    return ((number, None, line.rstrip("\r\n")) for number, line in enumerate(source.lines(), 1))


def read_trimmed(source: TextFile) -> Iterator[Row]:
    """Without blank lines, or white space at the end of a line."""
    return ((number, None, text) for number, line in enumerate(source.lines(), 1) if (text := line.rstrip()))


def has_spaced_labels(lines: list[str]) -> bool:
    """Whether each line is a text and a label, with both kinds of label among them."""
    pairs = [pair for line in lines if len(pair := line.lower().split()) == 2]
    return len(pairs) == len(lines) and any(
        set(map(LABELS.get, side)) == {True, False} for side in zip(*pairs, strict=True)
    )


def read_unmarked_lines(source: TextFile) -> Iterator[Row]:
    """Plain lines in a file whose format was not stated. Text is trimmed, and bytes are exact."""
    if has_spaced_labels(source.preview):
        remedy = "put a tab between them, or set --format trimmed"
        raise source.unclear(source.first_line, "each line may be a text and its label", remedy)
    rows = (row for row in read_lines(source) if row[2]) if source.binary else read_trimmed(source)
    for expected, row in enumerate(rows, 1):
        if row[0] != expected:
            remedy = "set --format lines to keep it, or --format trimmed to skip it"
            raise source.unclear(expected, "a blank line may be the empty string or nothing", remedy)
        yield row


def read_fasta(source: TextFile) -> Iterator[Row]:
    sequence = str if source.binary else tuple
    start = 0
    parts: list[str] = []
    for number, line in source.filled_lines():
        if line.startswith(">"):
            if start:
                yield start, None, sequence("".join(parts))
            start, parts = number, []
        elif not line.startswith(";"):
            if not start:
                raise source.error(number, "a FASTA record starts with >")
            parts += line.split()
    if start:
        yield start, None, sequence("".join(parts))


def looks_like_fasta(source: TextFile) -> bool:
    lines = [line for line in source.preview if not line.startswith(";")]
    residues = [line for line in lines if not line.startswith(">")]
    return bool(residues) and lines[0].startswith(">") and all(map(RESIDUES.fullmatch, residues))
