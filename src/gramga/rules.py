"""Rules as plain data, and their translation to and from the core's flat code."""

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from gramga._core.grammar.dotted import END_OF_RULE
from gramga.errors import choose

NAME = re.compile(r"[^\W\d](?:\w|-(?!>))*")

SymbolKind = Literal["characters", "words", "bytes"]  # a byte is held as the character of that number


class Nonterminal(NamedTuple):
    name: str


Symbol = Nonterminal | str
Body = tuple[Symbol, ...]
Symbols = tuple[str, ...]  # a string, as its terminals


class Rule(NamedTuple):
    """`head -> body`. In a body, a `str` is a terminal."""

    head: Nonterminal
    body: Body


def symbol_kind(symbols: object, alphabet: Iterable[str] = ()) -> SymbolKind:
    """The checked setting, or if it is None, what the alphabet implies."""
    if symbols is None:
        return "words" if any(len(symbol) > 1 for symbol in alphabet) else "characters"
    kinds: dict[str, SymbolKind] = {"characters": "characters", "words": "words", "bytes": "bytes"}
    return choose("kind of symbols", symbols, kinds)


def join(string: Iterable[str], symbols: SymbolKind) -> Any:
    """A sequence of symbols as users hold it: a `str`, or `bytes`."""
    text = (" " if symbols == "words" else "").join(string)
    return text.encode("latin-1") if symbols == "bytes" else text


def encode(rules: Sequence[Rule]) -> tuple[bytes, tuple[Nonterminal, ...], tuple[str, ...]]:
    """The code of the rules, with the nonterminals and terminals that its numbers stand for."""
    names = {head: 0 for head, _ in rules}
    names = {name: number for number, name in enumerate(names)}
    terminals: dict[str, int] = {}
    code = array("i")
    for head, body in rules:
        code.append(names[head])
        for symbol in body:
            if isinstance(symbol, str):
                code.append(~terminals.setdefault(symbol, len(terminals)))
            else:
                code.append(names.setdefault(symbol, len(names)))
        code.append(END_OF_RULE)
    return code.tobytes(), tuple(names), tuple(terminals)


def bodies_by_head(rules: Iterable[Rule]) -> dict[Nonterminal, list[Body]]:
    """The start symbol comes first."""
    bodies: dict[Nonterminal, list[Body]] = {}
    for head, body in rules:
        bodies.setdefault(head, []).append(body)
    return bodies


def terminals_of(rules: Iterable[Rule]) -> list[str]:
    return list({symbol: None for _, body in rules for symbol in body if isinstance(symbol, str)})


@cache
def default_name(number: int) -> Nonterminal:
    """S, then A to Z without S, then A2 and so on."""
    letters = "ABCDEFGHIJKLMNOPQRTUVWXYZ"
    lap, letter = divmod(number - 1, len(letters))
    return Nonterminal("S" if number == 0 else letters[letter] + (str(lap + 1) if lap else ""))


def decode(code: Iterable[int], terminals: Sequence[str]) -> list[Rule]:
    """The rules of a code, in order, with default names."""
    rules = []
    symbols: list[Any] = []
    for number in code:
        if number == END_OF_RULE:
            rules.append(Rule(symbols[0], tuple(symbols[1:])))
            symbols = []
        else:
            symbols.append(default_name(number) if number >= 0 else terminals[~number])
    return rules


def completed(rules: Sequence[Rule]) -> list[Rule]:
    """Decoded rules as a grammar's: S first, no repeats, and `X -> X` for a nonterminal that has no rule."""
    bodies = bodies_by_head(dict.fromkeys(rules))
    bodies.setdefault(default_name(0), [])
    for _, body in rules:
        bodies.update({symbol: [] for symbol in body if not isinstance(symbol, str) and symbol not in bodies})
    heads = sorted(bodies, key=lambda head: (head != default_name(0), len(head.name), head.name))
    return [Rule(head, body) for head in heads for body in bodies[head] or [(head,)]]
