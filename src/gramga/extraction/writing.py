"""Rows as CSV or JSON Lines. Each function gives the lines of the members, and the places of the other strings."""

import json
import re
from typing import Any

from gramga._core.trees.rows import Lines
from gramga.errors import InputError
from gramga.extraction import Extractor

SIGNS = "=+-@\t\r\n \uff1d\uff0b\uff0d\uff20"  # a spreadsheet may run a cell that starts so
HARMLESS = re.compile(r"[+-]?[0-9]*(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?| +(?:\w.*)?", re.DOTALL)
QUOTED = ',"\r\n'
NEEDS_QUOTES = re.compile(f"[{QUOTED}]")
ENCODER = json.JSONEncoder(ensure_ascii=False, default=lambda data: str(data, "latin-1"))


def json_lines(reader: Extractor, strings: list[Any]) -> tuple[str, list[int]]:
    rows, strays = reader.rows(strings)
    try:
        return "".join([f"{ENCODER.encode(row)}\n" for row in rows]), strays
    except RecursionError:
        raise InputError("a sample nests too deeply for JSON; name the outer parts with --field") from None


def cell(value: Any) -> str:
    """A list is written as JSON. An apostrophe keeps text from being run as a formula."""
    if isinstance(value, list):
        text = ENCODER.encode(value)
    else:
        text = str(value, "latin-1") if isinstance(value, bytes) else value or ""
    text = f"'{text}" if text[:1] in SIGNS and not HARMLESS.fullmatch(text) else text
    return '"{}"'.format(text.replace('"', '""')) if NEEDS_QUOTES.search(text) else text


def csv_lines(reader: Extractor, strings: list[Any]) -> tuple[str, list[int]]:
    if reader.is_plain_text and len(reader.columns) > 1:
        with reader.derivations.deriver() as deriver:
            return Lines(reader.roles, len(reader.columns), SIGNS, QUOTED, cell).read(deriver, strings)
    rows, strays = reader.rows(strings)
    lines = (",".join(map(cell, row.values())) or '""' for row in rows)  # readers pass over a blank line
    return "".join(f"{line}\n" for line in lines), strays
