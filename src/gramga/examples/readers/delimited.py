"""Delimited text as rows of cells, by RFC 4180.

A cell keeps its quotes until `unquoted`. The `csv` module would hide which cells had them, and its limit on a
cell's length can be raised only for the whole process.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from gramga.errors import InputError
from gramga.examples.readers.columns import KNOWN_NAMES, name_of
from gramga.examples.readers.labels import is_label
from gramga.examples.readers.source import PREVIEW_LINES, Spaced, TextFile

Cells = tuple[int, Sequence[str]]  # a row's first line, and its cells

TITLE_ROWS = 10
TIDY_WIDTH = 50
INSIDE = '[^"]*+(?:""[^"]*+)*+'
OPENED = re.compile(f' *"{INSIDE}')
QUOTED = re.compile(f' *"({INSIDE})" *')
QUOTED_CELL = re.compile(f'"{INSIDE}"')
SPREADSHEET = re.compile(rf'(?:(?:"{INSIDE}" *|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')  # every quote is in a quoted cell
NEEDLESS = re.compile(r'"(?! )[^",;\t\r\n]*+(?<! )"')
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
    if match := QUOTED.fullmatch(cell):
        text = match[1].replace('""', '"')
        return text if text == text.strip() else Spaced(text)
    if OPENED.match(cell):
        raise source.error(line, "this row is not valid CSV: text follows a closing quote")
    return None


def rows_of(source: TextFile, dialect: Dialect) -> Iterator[Cells]:
    """Without blank rows, or white space at the end of a row."""
    delimiter, quoting, _ = dialect
    gap = re.escape(delimiter)
    split = re.compile(f'{gap}((?:{OPENED.pattern}"?)?[^{gap}]*)').findall
    tidy_row = None  # a quicker way for the rows that are like the first one with quotes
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
        if tidy_row and (match := tidy_row(line)):
            yield number, match.groups()
            continue
        cells = split(delimiter + line)
        if cells[-1].count('"') % 2 and OPENED.fullmatch(cells[-1]):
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
        if not tidy_row and len(cells) <= TIDY_WIDTH:
            tidy_row = re.compile(gap.join([f'("{INSIDE}"|[^{gap}"\r\n]*+)'] * len(cells)) + r"(?<!\s)\r?\n").fullmatch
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
    text = "".join(source.lines())
    if not SPREADSHEET.fullmatch(text):
        return plain
    cells = QUOTED_CELL.findall(text)
    needless = next((cell for cell in filter(NEEDLESS.fullmatch, cells) if cell != '""' or "\t" in text), None)
    spanning = next((cell for cell in cells if "\n" in cell or "\r" in cell), None)

    def line_of(cell: str | None) -> int:
        return 0 if cell is None else len(re.findall("\r\n?|\n", text[: text.index(cell)])) + 1

    if spanning and "\t" in text and len({len(row) for _, row in rows_of(source, plain)}) == 1:
        return quoting._replace(doubt=line_of(spanning))  # two stray quotes may just have paired up
    if spanning or any('"' in cell[1:-1] or "\t" in cell for cell in cells):
        return quoting._replace(doubt=line_of(needless))
    if needless:  # if every row has them, a program may quote all text
        return plain._replace(doubt=line_of(needless) * all('"' in line for _, line in source.filled_lines()))
    return plain if "," in QUOTED_CELL.sub("", text) else quoting
