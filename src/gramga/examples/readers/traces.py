"""The formats of the automaton-learning contests: Abbadingo, PAutomaC and Stamina."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from gramga.examples.readers.source import LABELS, Row, TextFile, mostly

HEADER = re.compile(r"([0-9]{1,18})\s+[0-9]{1,18}")
LENGTH = re.compile("[0-9]{1,18}")
UNLABELLED = ("-1", "?")
TITLE_LINES = 5


def is_abbadingo_line(line: str) -> bool:
    """Labels in words are common in ordinary text, so those count only with the right length."""
    label, length, *symbols = [*line.split(), ""]
    if not LENGTH.fullmatch(length):
        return False
    return label in ("0", "1", "-1") or (label.lower() in LABELS and int(length) == len(symbols) - 1)


def is_pautomac_line(line: str) -> bool:
    length, *symbols = line.split()
    return length == str(len(symbols))


def records(source: TextFile, is_record: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
    """The lines after any title and header. The header's count is checked at the end."""
    lines = source.filled_lines()
    first = list(islice(lines, TITLE_LINES + 2))
    start, promised = 0, None
    for place, (number, line) in enumerate(first[: TITLE_LINES + 1]):
        # "1 5" may be a record too; as a header it would have just one line after it.
        if (match := HEADER.fullmatch(line)) and (
            not is_record(line) or (match[1] == "1" and len(first) == place + 2 and line.split()[1] != "0")
        ):
            start, promised = place + 1, (number, int(match[1]))
        if match or is_record(line):
            break
    count = 0
    for number, line in chain(first[start:], lines):
        if not line.startswith("#"):
            count += 1
            yield number, line
    if promised and count != promised[1]:
        raise source.error(promised[0], f"the header promises {promised[1]} strings, but {count} follow")


def symbols_of(source: TextFile, number: int, length: str, symbols: list[str]) -> tuple[str, ...]:
    if length == str(len(symbols)):
        return tuple(symbols)
    if not LENGTH.fullmatch(length):
        raise source.error(number, f"expected the string's length, found {length!r:.40}")
    if len(symbols) == 1 and int(length) == len(symbols[0]):
        return tuple(symbols[0])
    if int(length) != len(symbols):
        raise source.error(number, f"the length is given as {length}, but {len(symbols)} symbols follow")
    return tuple(symbols)


def read_abbadingo(source: TextFile) -> Iterator[Row]:
    for number, line in records(source, is_abbadingo_line):
        label, *rest = line.split()
        symbols = symbols_of(source, number, rest[0] if rest else "", rest[1:])
        if label not in UNLABELLED:
            yield number, label == "1" or source.label(number, label), symbols


def read_pautomac(source: TextFile) -> Iterator[Row]:
    for number, line in records(source, is_pautomac_line):
        length, *symbols = line.split()
        yield number, None, symbols_of(source, number, length, symbols)


def read_stamina(source: TextFile) -> Iterator[Row]:
    for number, line in source.filled_lines():
        sign, *symbols = line.split()
        if sign in ("+", "-"):
            yield number, sign == "+", tuple(symbols)
        elif sign != "?" and not sign.startswith("#"):
            raise source.error(number, f"expected +, - or ?, found {sign!r:.40}")


def body_of(source: TextFile) -> list[str]:
    """The preview without what may be a header."""
    lines = source.preview
    headers = [place for place, line in enumerate(lines[: TITLE_LINES + 1]) if HEADER.fullmatch(line)]
    return (lines[headers[0] + 1 :] if headers else lines) or lines


def looks_like_abbadingo(source: TextFile) -> bool:
    lines = body_of(source)
    if all(map(is_pautomac_line, lines)):
        return all(line.split()[1:] == ["0"] for line in lines)  # "1 0" is a record in both
    return mostly([is_abbadingo_line(line) for line in lines])


def looks_like_pautomac(source: TextFile) -> bool:
    lines = body_of(source)
    return mostly([is_pautomac_line(line) for line in lines]) and any(len(line) > 1 for line in lines)


def looks_like_stamina(source: TextFile) -> bool:
    rows = [line.split() for line in source.preview]
    if not mostly([row[0] in ("+", "-", "?") for row in rows]):
        return False
    for number, line in islice(source.filled_lines(), len(rows)):
        if {"+", "-"} & set(line.split()[1:]):
            raise source.error(number, "the first sign may be a label or a symbol; set --format stamina or lines")
    return True
