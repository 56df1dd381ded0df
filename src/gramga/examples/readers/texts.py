"""Formats of raw text: plain lines, JSON Lines and FASTA."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gramga.examples.readers.source import LABEL_NAMES, TEXT_NAMES, Row, TextFile

RESIDUES = re.compile(r"[A-Za-z*\-. ]+")


def read_lines(source: TextFile) -> Iterator[Row]:
    """Every line exactly as it is, so a blank one is the empty string. Only LF ends a line of bytes."""
    if source.binary:
        return ((number, None, line) for number, line in enumerate(source.data.removesuffix(b"\n").split(b"\n"), 1))
    return ((number, None, line.rstrip("\r\n")) for number, line in enumerate(source.lines(), 1))


def read_trimmed(source: TextFile) -> Iterator[Row]:
    """Without blank lines, or white space at the end of a line."""
    return ((number, None, text) for number, line in enumerate(source.lines(), 1) if (text := line.rstrip()))


def read_unmarked_lines(source: TextFile) -> Iterator[Row]:
    """Plain lines in a file whose format was not stated."""
    blank = 0
    for row in read_lines(source):
        number, _, line = row
        if not line or (isinstance(line, str) and line.isspace()):
            blank = blank or number
        elif blank:
            raise source.error(
                blank,
                "a blank line may be the empty string or nothing; "
                "set --format lines to keep it, or --format trimmed to skip it",
            )
        else:
            yield row


def key_of(record: dict[str, Any], choice: str | None, usual: tuple[str, ...]) -> list[str]:
    return [key for key in record if (key == choice if choice else key.lower() in usual)]


def read_record(source: TextFile, number: int, record: dict[str, Any]) -> tuple[bool | None, object]:
    texts = key_of(record, source.columns.text, TEXT_NAMES)
    labels = key_of(record, source.columns.label, LABEL_NAMES)
    if len(texts) != 1:
        raise source.error(
            number, "name the key of the text with --text-column, or set --format lines if the JSON is the example"
        )
    unclaimed = not labels and (source.columns.label or any(isinstance(v, bool) for v in record.values()))
    if len(labels) > 1 or unclaimed:
        raise source.error(number, "it is unclear which key holds the label; name it with --label-column")
    return source.label(number, record[labels[0]]) if labels else None, record[texts[0]]


def as_bytes(source: TextFile, number: int, string: str | tuple[str, ...]) -> bytes:
    """JSON holds a byte as the character of that number."""
    if wide := [symbol for symbol in set(string) if len(symbol) > 1 or symbol > "\xff"]:
        raise source.error(number, f"{min(wide)!r:.40} is not a byte, which JSON holds as \\u0000 to \\u00ff")
    return "".join(string).encode("latin-1")


def read_json_lines(source: TextFile) -> Iterator[Row]:
    """Each line is a string, a list of symbols, or an object with one of those and perhaps a label."""
    labelled = None
    for number, line in source.filled_lines():
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise source.error(number, f"this is not JSON: {getattr(error, 'msg', error)}") from None
        label, value = read_record(source, number, value) if isinstance(value, dict) else (None, value)
        if labelled not in (None, labelled := label is not None):
            raise source.error(number, "some lines have a label and some have none")
        if isinstance(value, list) and all(isinstance(symbol, str) and symbol for symbol in value):
            value = tuple(value)
        elif not isinstance(value, str):
            raise source.error(
                number, "expected a string or a list of strings; set --format lines if the JSON is the example"
            )
        yield number, label, as_bytes(source, number, value) if source.binary else value


def looks_like_json_lines(source: TextFile) -> bool:
    if source.suffix in (".jsonl", ".ndjson"):
        return True
    try:
        values = [json.loads(line) for line in source.preview]
    except (ValueError, RecursionError):
        return False
    records = [v for v in values if isinstance(v, dict) and key_of(v, source.columns.text, TEXT_NAMES)]
    if len(records) == len(values) and all(key_of(v, source.columns.label, LABEL_NAMES) for v in records):
        return True
    if len(records) == len(values) or all(isinstance(value, str) for value in values):
        line = next(source.filled_lines())[0]
        raise source.error(line, "the JSON may hold the example or be it; set --format jsonl or lines")
    return False


def read_fasta(source: TextFile) -> Iterator[Row]:
    start = 0
    parts: list[str] = []
    for number, line in source.filled_lines():
        if line.startswith(">"):
            if start:
                yield start, None, "".join(parts) if source.binary else tuple("".join(parts))
            start, parts = number, []
        elif not line.startswith(";"):
            if not start:
                raise source.error(number, "a FASTA record starts with >")
            parts += line.split()
    if start:
        yield start, None, "".join(parts) if source.binary else tuple("".join(parts))


def looks_like_fasta(source: TextFile) -> bool:
    if source.suffix in (".fa", ".fasta", ".faa", ".fna"):
        return True
    residues = [line for line in source.preview if not line.startswith(">")]
    return source.preview[0].startswith(">") and bool(residues) and all(map(RESIDUES.fullmatch, residues))
