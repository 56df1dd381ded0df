"""Delimited text as rows of cells, by RFC 4180.

A cell keeps its quotes until `unquoted`. The `csv` module would hide which cells had them, and its limit on a
cell's length can be raised only for the whole process.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from gramga.errors import InputError
from gramga.examples.readers.columns import KNOWN_NAMES, name_of
from gramga.examples.readers.labels import is_label
from gramga.examples.readers.source import PREVIEW_LINES, TextFile

Cells = tuple[int, list[str]]  # a row's first line, and its cells

TITLE_ROWS = 10
OPENED = re.compile(r' *"(?:[^"]++|"")*+')
QUOTED = re.compile(f'{OPENED.pattern}" *')
STATED_DELIMITER = re.compile(r'"?sep=([^\w" \r\n])"?[,;\s]*', re.IGNORECASE)  # Excel's first line


class Dialect(NamedTuple):
    delimiter: str
    quoting: bool = True  # otherwise a quote is text like any other
    doubt: int = 0  # a line whose quotes could be either


def stated_delimiter(source: TextFile) -> str | None:
    match = STATED_DELIMITER.fullmatch(next(line for line in source.lines() if not line.isspace()))
    return match[1] if match else None


def unquoted(source: TextFile, line: int, cell: str) -> str | None:
    """None for a cell that is not in quotes."""
    if QUOTED.fullmatch(cell):
        return cell.strip(" ")[1:-1].replace('""', '"')
    if OPENED.match(cell):
        raise source.error(line, "this row is not valid CSV: text follows a closing quote")
    return None


def rows_of(source: TextFile, dialect: Dialect) -> Iterator[Cells]:
    """Without blank rows, or white space at the end of a row."""
    delimiter, quoting, _ = dialect
    split = re.compile(f'{re.escape(delimiter)}((?:{OPENED.pattern}"?)?[^{re.escape(delimiter)}]*)').findall
    space = " \t\r\n".replace(delimiter, "")
    lines: Iterator[tuple[int, str]] = enumerate(source.lines(), 1)
    if stated_delimiter(source):
        lines = islice(lines, source.first_line, None)
    for number, line in lines:
        if not quoting or '"' not in line:
            line = line.rstrip(space)
            if line.strip(space + delimiter):
                yield number, line.split(delimiter)
            continue
        cells = split(delimiter + line)
        if '"' in cells[-1] and OPENED.fullmatch(cells[-1]):
            parts = [delimiter, line]
            for _, line in lines:
                parts.append(line)
                if not OPENED.fullmatch(split(f'{delimiter}"{line}')[-1]):
                    break
            else:
                raise source.error(number, "this row is not valid CSV: a quote is never closed")
            cells = split("".join(parts))
            for cell in cells:  # a stray quote in any column would have swallowed rows
                unquoted(source, number, cell.rstrip(space))
        cells[-1] = cells[-1].rstrip(space)
        yield number, cells


def preview(source: TextFile, dialect: Dialect) -> list[Cells]:
    """The first rows, as far as they can be read."""
    rows: list[Cells] = []
    with suppress(InputError):
        rows.extend(islice(rows_of(source, dialect), PREVIEW_LINES))
    return rows


def quotes_everything(rows: list[Cells]) -> bool:
    """Nobody means the quotes around a label or a column's name as text."""
    return any(
        all(map(QUOTED.fullmatch, cells)) and any(is_label(cell) or name_of(cell) in KNOWN_NAMES for cell in cells)
        for place, (_, cells) in enumerate(rows[:TITLE_ROWS])
        if len(cells) > 1 or not place
    )


def tab_dialect(source: TextFile) -> Dialect:
    """Between tabs, quotes are text unless a spreadsheet could have written every one of them.

    It quotes each cell that holds a quote, a tab or a line end, and Excel also each that holds a comma.
    """
    plain, quoting = Dialect("\t", False), Dialect("\t")
    if b'"' not in source.data:
        return plain
    if quotes_everything(preview(source, quoting)):
        return quoting
    needed = needless = spanning = 0  # a line with such quotes
    bare_comma = bare_row = False
    try:
        for line, cells in rows_of(source, quoting):
            bare_row = bare_row or '"' not in "".join(cells)
            for cell in cells:
                if '"' not in cell:
                    bare_comma = bare_comma or "," in cell
                elif not QUOTED.fullmatch(cell):
                    return plain
                elif re.search('["\t\r\n]', text := cell.strip(" ")[1:-1]) or cells == ['""']:
                    needed = needed or line
                    spanning = spanning or line * ("\n" in text or "\r" in text)
                elif not re.search("[,;]|^ | $", text):
                    needless = needless or line
    except InputError:
        return plain
    if spanning and b"\t" in source.data and len({len(cells) for _, cells in rows_of(source, plain)}) == 1:
        return quoting._replace(doubt=spanning)  # two stray quotes may just have paired up
    if needed:
        return quoting._replace(doubt=needless)
    if needless:
        return plain._replace(doubt=0 if bare_row else needless)
    return plain if bare_comma else quoting
