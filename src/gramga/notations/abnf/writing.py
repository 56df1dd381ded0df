"""A `Syntax` as ABNF with no left recursion, since its consumers parse from the top down."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from gramga.grammar.expressions import Group, Item, Items, Repeat, alternatives_of
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import bounds_of
from gramga.notations.abnf.core import CORE_RULES, OF_BYTES
from gramga.notations.descent import for_descent
from gramga.notations.writing import check_text, filled, safe_names
from gramga.rules import CharClass, Nonterminal

CORE_CLASSES = {
    CharClass([(0x30, 0x39), (0x41, 0x46), (0x61, 0x66)]): "HEXDIG",
    CharClass([(0x41, 0x5A), (0x61, 0x7A)]): "ALPHA",
    CharClass([(0x30, 0x39)]): "DIGIT",
}


def is_caseless_letter(item: Item) -> bool:
    return isinstance(item, CharClass) and len(item) == 2 and min(item).isascii() and min(item).swapcase() == max(item)


def spelled_out(body: Items) -> Iterator[Item]:
    """A word's double letter reads better as it is spelled."""
    for item in body:
        letter, least, most = bounds_of(item)
        yield from [letter] * 2 if least == most == 2 and is_caseless_letter(letter) else [item]


def literal(text: str) -> Iterator[str]:
    """A string ignores case unless it has `%s`, and holds only printing ASCII other than its quote."""
    for quotable, other in re.findall("([ !#-~]+)|([^ !#-~]+)", text):
        if other:
            yield "%x" + ".".join(f"{ord(character):02X}" for character in other)
        else:
            yield "%s" * (quotable.lower() != quotable.upper()) + f'"{quotable}"'


class Writer:
    def __init__(self, names: Mapping[Nonterminal, str]) -> None:
        self.names = names

    def alternatives(self, item: Item) -> list[str]:
        found = []
        for body in alternatives_of(item):
            if len(body) == 1 and isinstance(body[0], CharClass) and not is_caseless_letter(body[0]):
                found += self.ranges(body[0])
            else:
                found.append(" ".join(self.elements(body)) or '""')
        return found

    def ranges(self, characters: CharClass) -> list[str]:
        named: list[str] = []
        for members, name in CORE_CLASSES.items():
            if set(members.ranges) <= set(characters.ranges):
                named, characters = [*named, name], characters - members
        return named + [
            f"%x{low:02X}-{high:02X}" if high > low else next(literal(chr(low))) for low, high in characters.ranges
        ]

    def elements(self, body: Items) -> Iterator[str]:
        for caseless, run in groupby(spelled_out(body), is_caseless_letter):
            if caseless:
                yield '"' + "".join(max(letter) for letter in run if isinstance(letter, CharClass)) + '"'
                continue
            for item in run:
                if isinstance(item, Repeat):
                    yield self.repetition(item)
                else:
                    yield from literal(item) if isinstance(item, str) else [self.element(item)]

    def element(self, item: Item) -> str:
        """As one element, which a repeat may stand before."""
        if isinstance(item, Nonterminal):
            return self.names[item]
        options = self.alternatives(item)
        several = len(options) > 1 or isinstance(item, Group | Repeat)
        several = several or (isinstance(item, str) and len(list(literal(item))) > 1)
        return f"({' / '.join(options)})" if several else options[0]

    def repetition(self, item: Repeat) -> str:
        if (item.least, item.most) == (0, 1):
            return f"[{' / '.join(self.alternatives(item.item))}]"
        count = item.least if item.least == item.most else f"{item.least or ''}*{item.most or ''}"
        return f"{count}{self.element(item.item)}"


def write(syntax: Syntax) -> str:
    of_bytes = syntax.symbols == "bytes"
    if syntax.symbols == "words":
        check_text(syntax, "abnf")
    rules = for_descent(syntax, "abnf").rules
    writer = Writer(safe_names(rules, map(str.lower, CORE_RULES), "-"))
    lines = (
        filled(f"{writer.names[head]} = ", writer.alternatives(item), " / ", "\n    / ") for head, item in rules.items()
    )
    return "\n".join([*[OF_BYTES] * of_bytes, *lines, ""])
