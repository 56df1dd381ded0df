"""What the exports share: safe names, escapes, and compact character classes and keywords."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from gramga.grammar.rewriting import namer
from gramga.rules import Body, Nonterminal, Rule, Symbol, bodies_by_head

SMALLEST_CLASS = 3
NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


class CharacterClass(NamedTuple):
    ranges: tuple[tuple[str, str], ...]  # first and last character

    def written(self, character: Callable[[str], str]) -> str:
        parts = (character(a) if a == b else f"{character(a)}-{character(b)}" for a, b in self.ranges)
        return f"[{''.join(parts)}]"


Element = Symbol | CharacterClass


def safe_names(rules: Sequence[Rule], reserved: Iterable[str], joiner: str = "_") -> dict[Nonterminal, str]:
    """Distinct lower-case ASCII names."""
    fresh = namer(reserved)
    names = {}
    for head in bodies_by_head(rules):
        wish = joiner.join(re.findall("[a-z0-9]+", head.name.lower()))
        names[head] = fresh(wish if wish[:1].isalpha() else f"n{wish}")
    return names


def escaped(text: str, special: str, astral: str = "\\U{:08x}") -> str:
    """With a backslash before each special character, and codes for those that do not print."""

    def escape(character: str) -> str:
        if character.isprintable():
            return f"\\{character}" if character in special else character
        code = "\\u{:04x}" if character <= "\uffff" else astral
        return NAMED_ESCAPES.get(character) or code.format(ord(character))

    return "".join(map(escape, text))


def character_class(characters: Iterable[str]) -> CharacterClass:
    ranges: list[tuple[str, str]] = []
    for _, pairs in groupby(enumerate(sorted(characters)), lambda pair: ord(pair[1]) - pair[0]):
        run = [character for _, character in pairs]
        ranges += [(run[0], run[-1])] if len(run) > 2 else [(character, character) for character in run]
    return CharacterClass(tuple(ranges))


def with_keywords(body: Body) -> list[Element]:
    """Each run of terminals as one."""
    elements: list[Element] = []
    for is_text, group in groupby(body, lambda symbol: isinstance(symbol, str)):
        run = list(group)
        elements += ["".join(map(str, run))] if is_text else run
    return elements


def compact(bodies: Sequence[Body]) -> list[list[Element]]:
    """One head's alternatives, with a class for its lone characters, and with keywords."""
    lone = {body[0] for body in bodies if len(body) == 1 and isinstance(body[0], str) and len(body[0]) == 1}
    if len(lone) < SMALLEST_CLASS:
        return [with_keywords(body) for body in bodies]
    others = [with_keywords(body) for body in bodies if len(body) != 1 or body[0] not in lone]
    return [[character_class(lone)], *others]
