"""The formats of the automaton-learning contests: Abbadingo with FlexFringe's additions, PAutomaC and Stamina."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from gramga.examples.readers.labels import LABELS, Labels
from gramga.examples.readers.source import Row, TextFile, mostly

HEADER = re.compile(r"([0-9]{1,18})(?::\S+)?\s+[0-9]{1,18}(?::\S+)?")  # a colon declares FlexFringe's attributes
ANNOTATED = re.compile(r"([^\s:/]+)[:/]\S+")  # symbol:attributes or symbol/data
LENGTH = re.compile("[0-9]{1,18}")
UNLABELLED = ("-1", "?")
TITLE_LINES = 5


def is_abbadingo_line(line: str) -> bool:
    """Labels in words are common in ordinary text, so those count only with the right length."""
    label, length, *symbols = [*line.split(), ""]
    length = ANNOTATED.sub(r"\1", length) if len(length) > 2 else length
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
        heads_one = line.startswith(("1 ", "1\t")) and len(first) == place + 2 and line.split()[1] != "0"
        if (match := HEADER.fullmatch(line)) and (":" in line or heads_one or not is_record(line)):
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


def symbols_of(source: TextFile, number: int, length: str, symbols: list[str], words: bool) -> tuple[str, ...]:
    """Single characters may be run together, unless the file has `words`."""
    if length == str(len(symbols)):
        return tuple(symbols)
    if not LENGTH.fullmatch(length):
        raise source.error(number, f"expected the string's length, found {length!r:.40}")
    if not words and len(symbols) == 1 and int(length) == len(symbols[0]):
        return tuple(symbols[0])
    if int(length) != len(symbols):
        raise source.error(number, f"the length is given as {length}, but {len(symbols)} symbols follow")
    return tuple(symbols)


def declares_attributes(source: TextFile) -> bool:
    return any(":" in line and HEADER.fullmatch(line) for line in source.preview[: TITLE_LINES + 1])


def has_words(source: TextFile, place: int) -> bool:
    """Whether a symbol of several characters follows a true length, which is at that place in a line."""
    rows = (line.split()[place:] for line in body_of(source))
    return any(row and row[0] == str(len(row) - 1) and len("".join(row[1:])) >= len(row) for row in rows)


def read_abbadingo(source: TextFile, annotated: bool = False) -> Iterator[Row]:
    labels, words = Labels(source), has_words(source, 1)
    annotated = annotated or declares_attributes(source)
    minus_one = 0
    for number, line in records(source, is_abbadingo_line):
        label, *rest = (ANNOTATED.sub(r"\1", line) if annotated else line).split()
        symbols = symbols_of(source, number, rest[0] if rest else "", rest[1:], words)
        if label in UNLABELLED:
            source.skip(number)
            minus_one = minus_one or number * (label == "-1")
        else:
            yield number, labels.read(number, label), symbols
    labels.finish()
    if minus_one and source.guessed and set(labels.meanings.values()) == {True}:
        remedy = "write 0 for a non-member, or set --format abbadingo to skip these strings"
        raise source.unclear(minus_one, "no label is 0, so -1 may mean a non-member or no label", remedy)


def read_flexfringe(source: TextFile) -> Iterator[Row]:
    return read_abbadingo(source, annotated=True)


def read_pautomac(source: TextFile) -> Iterator[Row]:
    words = has_words(source, 0)
    for number, line in records(source, is_pautomac_line):
        length, *symbols = line.split()
        yield number, None, symbols_of(source, number, length, symbols, words)


def read_stamina(source: TextFile) -> Iterator[Row]:
    for number, line in source.filled_lines():
        sign, *symbols = line.split()
        if sign in ("+", "-"):
            yield number, sign == "+", tuple(symbols)
        elif sign == "?":
            source.skip(number)
        elif not sign.startswith("#"):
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
    if not mostly(map(is_abbadingo_line, lines)):
        return False
    symbols = (symbol for line in lines for symbol in line.split()[2:])
    if not declares_attributes(source) and mostly(map(ANNOTATED.fullmatch, symbols)):
        number = next(number for number, line in source.filled_lines() if ANNOTATED.search(line))
        doubt = "what follows : or / may be FlexFringe's data or part of the symbol"
        raise source.unclear(number, doubt, "set --format flexfringe to drop it, or --format abbadingo to keep it")
    return True


def looks_like_pautomac(source: TextFile) -> bool:
    lines = body_of(source)
    return mostly([is_pautomac_line(line) for line in lines]) and any(len(line) > 1 for line in lines)


def looks_like_stamina(source: TextFile) -> bool:
    rows = [line.split() for line in source.preview]
    if not mostly([row[0] in ("+", "-", "?") for row in rows]):
        return False
    for number, line in islice(source.filled_lines(), len(rows)):
        if {"+", "-"} & set(line.split()[1:]):
            raise source.unclear(number, "the first sign may be a label or a symbol", "set --format stamina or lines")
    return True
