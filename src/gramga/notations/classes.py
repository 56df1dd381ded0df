"""Classes as Python's `re` writes them, which gramga's text and several other notations share."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from re import _parser  # type: ignore[attr-defined, unused-ignore]
from typing import Any

from gramga.errors import InputError
from gramga.grammar.classes import ANY, BYTES
from gramga.rules import CharClass

CATEGORIES = {"DIGIT": "d", "SPACE": "s", "WORD": "w", "NOT_DIGIT": "D", "NOT_SPACE": "S", "NOT_WORD": "W"}
NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
MANY_RANGES = 9  # \s has ten


def matched_by(pattern: Any) -> CharClass:
    """The characters in the runs that a compiled pattern finds among all of them."""
    import numpy as np

    every = np.arange(len(ANY), dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return CharClass((run.start(), run.end() - 1) for run in pattern.finditer(every))


@cache
def category(letter: str, only_ascii: bool = False) -> CharClass:
    r"""What `\d`, `\s`, `\w` or one of their capitals matches."""
    return matched_by(re.compile(rf"\{letter}+", re.ASCII if only_ascii else re.UNICODE))


def parsed_pattern(pattern: str, flags: int = 0) -> Any:
    """The tree that `re` itself makes of a pattern."""
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return _parser.parse(pattern, flags)
    except (re.error, OverflowError, ValueError) as error:
        raise InputError(f"cannot read {pattern:.60}: {getattr(error, 'msg', error)}") from None
    except RecursionError:
        raise InputError(f"cannot read {pattern:.60}: it nests too deeply") from None


def parsed_class(members: Iterable[tuple[Any, Any]], only_ascii: bool = False) -> CharClass:
    """From the members of a class in that tree, or from a lone character's node."""
    ranges: list[tuple[int, int]] = []
    negated = False
    for kind, value in members:
        negated |= kind.name in ("NEGATE", "NOT_LITERAL")
        if kind.name == "CATEGORY":
            ranges += category(CATEGORIES[value.name.removeprefix("CATEGORY_")], only_ascii).ranges
        elif kind.name != "NEGATE":
            ranges.append(value if kind.name == "RANGE" else (value, value))
    return ~CharClass(ranges) if negated else CharClass(ranges)


def read_class(text: str, of_bytes: bool) -> CharClass:
    if of_bytes and re.search(r"(?<!\\)(\\\\)*\\[uUN]", text):
        raise InputError(f"{text:.60} holds a Unicode escape, but the symbols are bytes")
    ((kind, value),) = parsed_pattern(text)
    found = parsed_class(value if kind.name == "IN" else [(kind, value)], of_bytes)
    return found & BYTES if of_bytes else found


def written_ranges(characters: CharClass, escape: Callable[[str], str]) -> str:
    """What stands between the brackets."""
    return "".join(
        escape(chr(low)) + "-" * (high > low + 1) + escape(chr(high)) * (high > low) for low, high in characters.ranges
    )


def escape_in_class(character: str, only_ascii: bool = False) -> str:
    if character in "\\]-[^&~|":  # doubled, the last three would be set operations
        return f"\\{character}"
    if character.isprintable() and (character.isascii() or not only_ascii):
        return character
    return ascii(character)[1:-1]


def write_class(characters: CharClass, of_bytes: bool = False) -> str:
    """In the shorter way: by what it holds, or by what it lacks."""

    def inside(members: CharClass) -> str:
        named = ""
        for letter in "wds" if not of_bytes else "":
            if len(members.ranges) > MANY_RANGES and not category(letter) - members:
                named, members = f"{named}\\{letter}", members - category(letter)
        return named + written_ranges(members, lambda character: escape_in_class(character, of_bytes))

    universe = BYTES if of_bytes else ANY
    lacking = universe - characters
    if not lacking.ranges:
        return r"[\s\S]"
    return f"[^{inside(lacking)}]" if characters.ranges[-1][1] == universe.ranges[0][1] else f"[{inside(characters)}]"
