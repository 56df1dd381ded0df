"""CSV and TSV: a text column, and perhaps a label column or a count of repeats. MLRegTest is such a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from gramga._support import limits
from gramga.examples.readers.source import LABEL_NAMES, LABELS, PREVIEW_LINES, TEXT_NAMES, Row, TextFile, mostly

TITLE_ROWS = 10
INDEX_NAMES = ("", "id", "index", "count")
# A tab-separated field is plain text, quotes and all, unless the file shows a spreadsheet's quoting.
SPREADSHEET_QUOTING = re.compile(rb'(?i)"(?<![^\t\r\n]")(?:[^\t"]*""[^\t]*?|label|text)" *(?![^\t\r\n])|"\t"')


class Layout(NamedTuple):
    skipped: int  # rows of title and header
    width: int
    text: int
    label: int | None
    repeats: int | None


def rows_of(source: TextFile, delimiter: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with its first line."""
    plain = delimiter == "\t" and not SPREADSHEET_QUOTING.search(source.data)
    quoting: Any = csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL
    csv.field_size_limit(max(csv.field_size_limit(), len(source.data)))
    # A strict reader would refuse the spaces after a closing quote at the end of a line.
    lines = (re.sub(r'" +(?=[\r\n]*$)', '"', line) if '" ' in line else line for line in source.lines())
    reader = csv.reader(source.lines() if plain else lines, delimiter=delimiter, quoting=quoting, strict=strict)
    line = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise source.error(line, f"this row is not valid CSV: {error}") from None


def preview(source: TextFile, delimiter: str) -> list[tuple[int, list[str]]]:
    return list(islice(rows_of(source, delimiter, strict=False), PREVIEW_LINES))


def is_label(cell: str) -> bool:
    return cell.strip().lower() in LABELS


def names_of(row: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]


def header_place(source: TextFile, rows: list[tuple[int, list[str]]]) -> int | None:
    wanted = {name.lower() for name in source.columns if name} or {*TEXT_NAMES, "label"}
    for place, (_, row) in enumerate(rows[:TITLE_ROWS]):
        if wanted.intersection(names_of(row)) and not any(is_label(cell) for cell in row if cell[:1].isdigit()):
            return place
    return None


def delimiter_of(source: TextFile) -> str:
    def evidence(delimiter: str) -> tuple[int, int]:
        rows = preview(source, delimiter)
        place = header_place(source, rows)
        if place is not None:
            return len(rows[place][1]), 0
        return 0, sum(len(row) > 1 and any(map(is_label, row)) for _, row in rows)

    return max("\t,;" if source.suffix == ".tsv" else ",\t;", key=evidence)


def layout_of(source: TextFile, rows: list[tuple[int, list[str]]]) -> Layout:
    place = header_place(source, rows)
    body = [row for _, row in rows[0 if place is None else place + 1 :]]
    width = Counter(map(len, body)).most_common(1)[0][0] if place is None else len(rows[place][1])
    names = [""] * width if place is None else names_of(rows[place][1])
    line = rows[place or 0][0]
    cells = [[row[k] if k < len(row) else "" for row in body] for k in range(width)]

    def column(choice: str | None, usual: tuple[str, ...], likely: list[int], option: str) -> int | None:
        if choice is not None:
            if choice.lower() not in names:
                raise source.error(line, f"there is no column {choice!r}")
            return names.index(choice.lower())
        found = [k for k in range(width) if names[k] in usual] or likely
        if len(found) > 1:
            raise source.error(line, f"several columns may hold the {option}; name one with --{option}-column")
        return found[0] if found else None

    free = [k for k in range(width) if any(cells[k]) and (place is None or names[k] not in INDEX_NAMES)]
    unclaimed = [k for k in free if names[k] not in (*TEXT_NAMES, (source.columns.text or "-").lower())]
    labelled = [k for k in unclaimed if width > 1 and mostly([is_label(cell) for cell in cells[k]])]
    clearly = [k for k in labelled if all(map(is_label, cells[k][1:]))]
    label = column(source.columns.label, LABEL_NAMES, clearly or labelled, "label")
    text = column(source.columns.text, TEXT_NAMES, [k for k in free if k != label], "text")
    if text is None:
        raise source.error(line, "no column holds the text; name one with --text-column")
    if place is not None:
        return Layout(place + 1, width, text, label, names.index("count") if "count" in names else None)
    if label is None:
        raise source.error(line, "this may be a header or an example; set --text-column, or --format lines")
    return Layout([is_label(cell) for cell in cells[label]].index(True), width, text, label, None)


def read_table(source: TextFile) -> Iterator[Row]:
    delimiter = delimiter_of(source)
    if not (rows := preview(source, delimiter)):
        return
    skipped, width, text, label, count = layout_of(source, rows)
    needed = max(text, label or 0, count or 0) + 1
    spellings: dict[str, bool] = {}
    total = 0
    for line, row in islice(rows_of(source, delimiter), skipped, None):
        if len(row) != width and (len(row) < needed or "".join(row[width:]).strip()):
            raise source.error(line, f"expected {width} columns, found {len(row)}")
        if label is not None and row[label] not in spellings:
            spellings[row[label]] = source.label(line, row[label])
            if {"0", "-1"} <= {spelling.strip() for spelling in spellings}:
                raise source.error(line, "both 0 and -1 are used as labels, so it is unclear what -1 means")
        example = line, None if label is None else spellings[row[label]], row[text]
        if count is None:
            yield example
            continue
        if not re.fullmatch(r"\s*[0-9]{1,18}\s*", row[count]):
            raise source.error(line, f"expected a count, found {row[count]!r:.40}")
        total += int(row[count])
        limits.check_limit(f"{source.name}, line {line}: the number of examples", total, limits.EXAMPLES)
        yield from [example] * int(row[count])


def looks_like_table(source: TextFile) -> bool:
    if source.suffix in (".csv", ".tsv"):
        return True
    delimiter = delimiter_of(source)
    rows = preview(source, delimiter)
    place = header_place(source, rows)
    if place is not None and len(rows[place][1]) > 1:
        names = names_of(rows[place][1])
        if any(source.columns) or sum(name in (*TEXT_NAMES, *LABEL_NAMES, "count") for name in names) > 1:
            return True
    if not any(mostly([len(row) == 2 and is_label(row[side]) for _, row in rows]) for side in (0, 1)):
        return False
    if delimiter != "\t":
        raise source.error(rows[0][0], "this may be a table with labels or plain text; set --format csv or lines")
    return True
