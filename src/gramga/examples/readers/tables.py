"""CSV and TSV: a text column, and perhaps a label column or a count of repeats. MLRegTest is such a table."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from gramga._support import limits
from gramga.examples.readers import delimited
from gramga.examples.readers.columns import COUNT, KNOWN_NAMES, NO_LABELS, TEXT_NAMES, name_of, text_and_label
from gramga.examples.readers.delimited import TITLE_ROWS, Cells, Dialect
from gramga.examples.readers.labels import LABELS, Labels, bare, is_filled, is_label
from gramga.examples.readers.source import PREVIEW_LINES, Row, TextFile, mostly

NUMBER = re.compile("[0-9]{1,18}")
NAME_THE_HEADER = "start with a header such as text,label, name a column with --text-column, or set --format lines"


class Layout(NamedTuple):
    skipped: int  # rows of title and header
    width: int
    text: int
    label: int | None
    repeats: int | None
    padded: bool  # spaces stand around the cells, and are not part of them


def column(rows: list[Cells], place: int) -> list[str]:
    return [cells[place] if place < len(cells) else "" for _, cells in rows]


def filled(cells: Sequence[str]) -> int:
    return sum(map(is_filled, cells))


def chosen_names(source: TextFile) -> set[str]:
    text, label = source.columns
    return {name_of(name) for name in (text, None if label == NO_LABELS else label) if name is not None}


def known_names(cells: Sequence[str]) -> int:
    return len(KNOWN_NAMES.intersection(map(name_of, cells)))


def has_label(rows: list[Cells], place: int) -> bool:
    """Whether a row has a label, as its neighbours do. `valid` may instead name a column of 1 and 0."""
    cells = rows[place][1]
    if known_names([cell for cell in cells if not is_label(cell)]) > 1:
        return False
    for k, cell in enumerate(map(bare, cells)):
        if cell in LABELS:
            others = list(map(bare, column(rows[:place] + rows[place + 1 :], k)))
            respelled = cell not in others and any(LABELS.get(other) or other == "0" for other in others)
            if not (cell in KNOWN_NAMES and respelled) and mostly(other in LABELS for other in others or [cell]):
                return True
    return False


def header_place(source: TextFile, rows: list[Cells]) -> int | None:
    places = range(min(len(rows), TITLE_ROWS))
    if chosen := chosen_names(source):
        return next((place for place in places if chosen.intersection(map(name_of, rows[place][1]))), None)
    named = [place for place in places if known_names(rows[place][1]) and not has_label(rows, place)]
    return max(named, key=lambda place: known_names(rows[place][1]), default=None)


def dialect_of(source: TextFile, quoting: bool | None = None) -> Dialect:
    """The one that shows a clear header, or else the most labels, or else the widest header."""

    def dialect(delimiter: str) -> Dialect:
        return delimited.tab_dialect(source) if delimiter == "\t" and quoting is None else Dialect(delimiter)

    def evidence(dialect: Dialect) -> tuple[int, ...]:
        rows = delimited.preview(source, dialect)
        place = header_place(source, rows)
        header = () if place is None else rows[place][1]
        if len(header) == 1:  # then a delimiter further down is part of a text
            return False, 0, 0
        labelled = sum(len(cells) > 1 and any(map(is_label, cells)) for _, cells in rows)
        named = known_names(header) > 1 or bool(header and chosen_names(source))
        return named, labelled, len(header)

    if stated := delimited.stated_delimiter(source):
        return dialect(stated)
    usual, *others = list("\t,;" if source.suffix == ".tsv" else ",\t;")
    return max(map(dialect, [usual, *(other for other in others if other.encode() in source.data)]), key=evidence)


def headed_layout(source: TextFile, rows: list[Cells], place: int) -> Layout:
    line, header = rows[place]
    body = [column(rows[place + 1 :], k) for k in range(len(header))]
    text, label = text_and_label(source, line, header, body)
    repeats = next((k for k, cell in enumerate(header) if name_of(cell) == COUNT and k not in (text, label)), None)
    certain = label is not None or known_names(header) > 1 or chosen_names(source)
    for number, title in rows[:place]:
        cells = [*title, *[""] * len(header)]
        if (label is not None and is_label(cells[label])) or (repeats is not None and bare(cells[repeats]).isdigit()):
            raise source.unclear(number, f"this example stands above the header on line {line}", "move or delete it")
        if not certain and filled(title) >= filled(header) and not title[0].startswith("#"):
            raise source.unclear(number, "this may be a title or an example", NAME_THE_HEADER)
    last_named = max(k for k, cell in enumerate(header) if is_filled(cell) or k == text)
    # With no label, a cell that turns up past the named columns might be one.
    width = len(header) if label is not None else last_named + 1
    return Layout(place + 1, width, text, label, repeats, any(cell != cell.strip(" ") for cell in header))


def headerless_layout(source: TextFile, rows: list[Cells]) -> Layout:
    """Two columns, of which just one is labels. Only comments may stand above them."""
    body = list(dropwhile(lambda row: filled(row[1]) == 1 and row[1][0].startswith("#"), rows)) or rows
    line, first = body[0]
    if chosen_names(source):
        name = source.columns.text if source.columns.text is not None else source.columns.label
        raise source.error(line, f"there is no column {name!r}")
    columns = [column(body, k) for k in range(len(first))]
    used = [k for k, cells in enumerate(columns) if filled(cells)]
    labelled = [k for k in used if all(map(is_label, columns[k]))] or [
        k for k in used if mostly(map(is_label, columns[k]))
    ]
    if len(used) != 2 or not labelled or not is_label(first[labelled[0]]) or known_names(first) > 1:
        raise source.unclear(line, "this may be a title, a header or an example", NAME_THE_HEADER)
    if len(labelled) > 1 or source.columns.label:
        raise source.unclear(line, "it is unclear which column holds the text", "add a header such as text,label")
    (label,) = labelled
    padded = all(cell.startswith(" ") for cell in columns[used[1]] if cell)
    return Layout(len(rows) - len(body), len(first), sum(used) - label, label, None, padded)


def read_rows(source: TextFile, dialect: Dialect) -> Iterator[Row]:
    if dialect.doubt:
        remedy = "set --format csv to remove them, or --format tabs to keep them"
        raise source.unclear(dialect.doubt, "these quotes may be a spreadsheet's or part of the text", remedy)
    rows = delimited.rows_of(source, dialect)
    if not (first := list(islice(rows, PREVIEW_LINES))):
        return
    place = header_place(source, first)
    layout = headerless_layout(source, first) if place is None else headed_layout(source, first, place)
    skipped, width, text, label, repeats, padded = layout
    needed = max(text, label or 0, repeats or 0) + 1
    labels, total, quoting = Labels(source), 0, dialect.quoting
    for line, cells in chain(first[skipped:], rows):
        if len(cells) != width and (len(cells) < needed or filled(cells[width:])):
            if not filled(cells):
                continue
            raise source.error(line, f"expected {width} columns, found {len(cells)}")
        string = cells[text]
        if quoting and '"' in string and (inside := delimited.unquoted(source, line, string)) is not None:
            if not inside and width > 1 and not filled(cells):
                continue  # a blank row, from a program that quotes everything
            string = inside
        elif padded:
            string = string.strip(" ")
        example = line, None if label is None else labels.read(line, cells[label]), string
        if repeats is None:
            yield example
            continue
        if not NUMBER.fullmatch(count := bare(cells[repeats])):
            raise source.error(line, f"expected a count, found {cells[repeats]!r:.40}")
        if bare(string) == "total" and int(count) == total:
            raise source.unclear(line, "this may be an example or the total of those above", "delete it, or move it up")
        total += int(count)
        limits.check_limit(f"{source.name}, line {line}: the number of examples", total, limits.EXAMPLES)
        yield from [example] * int(count)
    labels.finish()


def read_table(source: TextFile) -> Iterator[Row]:
    return read_rows(source, dialect_of(source))


def read_csv(source: TextFile) -> Iterator[Row]:
    """Quotes are as in RFC 4180, whatever the delimiter."""
    return read_rows(source, dialect_of(source, quoting=True))


def read_tabs(source: TextFile) -> Iterator[Row]:
    """Quotes are text."""
    return read_rows(source, Dialect("\t", quoting=False))


def looks_like_table(source: TextFile) -> bool:
    if delimited.stated_delimiter(source):
        return True
    dialect = dialect_of(source)
    rows = delimited.preview(source, dialect)
    place = header_place(source, rows)
    if place is not None:
        header = rows[place][1]
        if chosen_names(source) or known_names(header) > 1:
            return True
        even = len(header) > 1 and mostly(len(cells) == len(header) for _, cells in rows)
        if even and not place and TEXT_NAMES.intersection(map(name_of, header)):
            return True
    labelled = [len(cells) > 1 and any(map(is_label, cells)) for _, cells in rows]
    if dialect.delimiter == "\t" or not mostly(labelled):
        return mostly(labelled)
    pairs = [cells if len(cells) > 1 and not filled(cells[2:]) else ["", ""] for _, cells in rows]
    if any(mostly(is_label(pair[side]) for pair in pairs) for side in (0, 1)):
        raise source.unclear(rows[0][0], "this may be a table with labels or plain text", "set --format csv or lines")
    return False
