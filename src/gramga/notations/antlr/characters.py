"""ANTLR's literals and sets, and how it ignores case."""

import re
from functools import cache

import regex

from gramga.errors import InputError
from gramga.grammar.classes import narrowed
from gramga.grammar.expressions import Item, sequence
from gramga.notations.classes import matched_by
from gramga.rules import LAST_CODE_POINT, CharClass

PIECE = re.compile(r"\\u[0-9a-fA-F]{4}|\\u\{[0-9a-fA-F]{1,8}\}|\\[pP]\{[\w =-]{1,80}\}|\\.|.")
ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\b": "\b", "\\f": "\f", "\\\\": "\\"}


def character(piece: str, special: str) -> str:
    if len(piece) == 1 or piece[1] in special:
        return piece[-1]
    if len(piece) > 2 and piece[1] == "u" and (point := int(piece[2:].strip("{}"), 16)) <= LAST_CODE_POINT:
        return chr(point)
    if piece not in ESCAPES:
        raise InputError(f"has the bad escape {piece}")
    return ESCAPES[piece]


def read_literal(spelling: str) -> str:
    """As in Java, a pair of surrogates is one character."""
    if spelling == "''":
        raise InputError("has an empty literal")
    text = "".join(character(piece, "'") for piece in PIECE.findall(spelling[1:-1]))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def read_character(spelling: str) -> str:
    if len(text := read_literal(spelling)) > 1:
        raise InputError(f"has {spelling:.60} where one character is needed")
    return text


def cases_of(letter: str) -> tuple[int, int]:
    """Lower and upper, by the mappings that give one character."""
    upper = next(form for form in (letter.upper(), letter.title(), letter) if len(form) == 1)
    return ord(letter.lower()[0]), ord(upper)


def span(first: str, last: str, any_case: bool) -> CharClass:
    """ANTLR changes the case of a range by its ends, and only if they are of one case and stay as far apart."""
    if last < first:
        raise InputError(f"has the range {first!r} to {last!r}, which is the wrong way round")
    lower, upper = zip(cases_of(first), cases_of(last), strict=True)
    alike = (lower[0] == ord(first)) == (lower[1] == ord(last)) and lower[1] - lower[0] == upper[1] - upper[0] >= 0
    return CharClass([lower, upper] if any_case and alike else [(ord(first), ord(last))])


def in_any_case(text: str) -> Item:
    return sequence(narrowed(span(letter, letter, True)) for letter in text)


@cache
def with_property(piece: str) -> CharClass:
    try:
        return matched_by(regex.compile(f"{piece}+"))
    except regex.error:
        raise InputError(f"has the unknown Unicode property {piece}") from None


def read_set(spelling: str, any_case: bool) -> CharClass:
    pieces, parts, at = PIECE.findall(spelling[1:-1]), set(), 0
    while at < len(pieces):
        width = 3 if at + 2 < len(pieces) and pieces[at + 1] == "-" else 1
        if width == 1 and pieces[at].startswith(("\\p{", "\\P{")):
            parts.add(with_property(pieces[at]))
        else:
            parts.add(span(character(pieces[at], "]-"), character(pieces[at + width - 1], "]-"), any_case))
        at += width
    if not parts:
        raise InputError("has an empty set")
    return CharClass.of(parts)
