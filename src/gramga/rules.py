"""Rules as plain data, and their translation to and from the core's flat code."""

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import count
from typing import Any, Literal, NamedTuple

from gramga._core.grammar.dotted import END_OF_RULE
from gramga.errors import InputError, choose

NAME = re.compile(r"[^\W\d](?:\w|-(?!>))*")
LAST_CODE_POINT = 0x10FFFF

SymbolKind = Literal["characters", "words", "bytes"]  # a byte is held as the character of that number


class Nonterminal(NamedTuple):
    name: str


class CharClass(Set[str]):
    """A set of characters. `ranges` are inclusive pairs of code points: sorted, and with gaps between them."""

    __slots__ = ("_hashed", "_ranges")

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        merged: list[tuple[int, int]] = []
        for low, high in sorted(ranges):
            if not 0 <= low <= high <= LAST_CODE_POINT:
                raise InputError(f"{low:#x} to {high:#x} is no range of code points")
            if merged and low <= merged[-1][1] + 1:
                merged[-1] = merged[-1][0], max(high, merged[-1][1])
            else:
                merged.append((low, high))
        self._ranges = tuple(merged)
        self._hashed = hash(self._ranges)

    @classmethod
    def of(cls, parts: Iterable["str | CharClass"]) -> "CharClass":
        """The union of characters and classes."""
        return cls(pair for part in parts for pair in ([(ord(part),) * 2] if isinstance(part, str) else part.ranges))

    @property
    def ranges(self) -> tuple[tuple[int, int], ...]:
        return self._ranges

    def __contains__(self, symbol: object) -> bool:
        if not isinstance(symbol, str) or len(symbol) != 1:
            return False
        after = bisect_right(self._ranges, (ord(symbol), LAST_CODE_POINT))
        return after > 0 and ord(symbol) <= self._ranges[after - 1][1]

    def __iter__(self) -> Iterator[str]:
        return (chr(point) for low, high in self._ranges for point in range(low, high + 1))

    def __len__(self) -> int:
        return sum(high + 1 - low for low, high in self._ranges)

    def __invert__(self) -> "CharClass":
        edges = [-1, *(point for pair in self._ranges for point in pair), LAST_CODE_POINT + 1]
        return CharClass((a + 1, b - 1) for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a > 1)

    def __or__(self, other: Set[Any]) -> Any:
        return CharClass.of([self, other]) if type(other) is CharClass else super().__or__(other)

    def __and__(self, other: Set[Any]) -> Any:
        return ~(~self | ~other) if type(other) is CharClass else super().__and__(other)

    def __sub__(self, other: Set[Any]) -> Any:
        return ~(~self | other) if type(other) is CharClass else super().__sub__(other)

    @classmethod
    def _from_iterable(cls, symbols: Iterable[Any]) -> frozenset[Any]:
        return frozenset(symbols)

    def __eq__(self, other: object) -> bool:
        return self._ranges == other._ranges if type(other) is CharClass else super().__eq__(other)

    def __hash__(self) -> int:
        return self._hashed

    def __repr__(self) -> str:
        return f"CharClass({self._ranges})"


Terminal = str | CharClass
Symbol = Nonterminal | Terminal
Body = tuple[Symbol, ...]
Symbols = tuple[str, ...]  # a string, as its terminals


class Rule(NamedTuple):
    """`head -> body`. In a body, a `str` is a terminal, and a `CharClass` is any one of its characters."""

    head: Nonterminal
    body: Body


def symbol_kind(symbols: object, alphabet: Iterable[str] = ()) -> SymbolKind:
    """The checked setting, or if it is None, what the alphabet implies."""
    if symbols is None:
        return "words" if max([1, *map(len, alphabet)]) > 1 else "characters"
    kinds: dict[str, SymbolKind] = {"characters": "characters", "words": "words", "bytes": "bytes"}
    return choose("kind of symbols", symbols, kinds)


def joined(strings: Iterable[Iterable[str]], symbols: SymbolKind) -> list[Any]:
    """Sequences of symbols as users hold them: each a `str`, or `bytes`."""
    texts = list(map((" " if symbols == "words" else "").join, strings))
    return [text.encode("latin-1") for text in texts] if symbols == "bytes" else texts


def join(string: Iterable[str], symbols: SymbolKind) -> Any:
    return joined([string], symbols)[0]


def encode(rules: Sequence[Rule]) -> tuple[bytes, tuple[Nonterminal, ...], tuple[Any, ...]]:
    """The code of the rules, with the nonterminals and terminals that its numbers stand for."""
    numbers: dict[Symbol, int] = dict(zip({head: None for head, _ in rules}, count()))
    nonterminals: list[Any] = list(numbers)
    terminals: list[Any] = []
    code = []
    for head, body in rules:
        code.append(numbers[head])
        for symbol in body:
            if (number := numbers.get(symbol)) is None:
                kind = nonterminals if isinstance(symbol, Nonterminal) else terminals
                numbers[symbol] = number = len(kind) if kind is nonterminals else ~len(kind)
                kind.append(symbol)
            code.append(number)
        code.append(END_OF_RULE)
    return array("i", code).tobytes(), tuple(nonterminals), tuple(terminals)


def bodies_by_head(rules: Iterable[Rule]) -> dict[Nonterminal, list[Body]]:
    """The start symbol comes first."""
    bodies: dict[Nonterminal, list[Body]] = {}
    for head, body in rules:
        bodies.setdefault(head, []).append(body)
    return bodies


def terminals_of(rules: Iterable[Rule]) -> list[Terminal]:
    return list({symbol: None for _, body in rules for symbol in body if not isinstance(symbol, Nonterminal)})


def namer(taken: Iterable[str]) -> Callable[[str], str]:
    """A function that makes each wished-for name unique."""
    used = set(taken)
    suffixes: dict[str, count[int]] = defaultdict(lambda: count(2))

    def fresh(wish: str) -> str:
        name = wish
        while name in used:
            name = f"{wish}{next(suffixes[wish])}"
        used.add(name)
        return name

    return fresh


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
        bodies.update({symbol: [] for symbol in body if isinstance(symbol, Nonterminal) and symbol not in bodies})
    heads = sorted(bodies, key=lambda head: (head != default_name(0), len(head.name), head.name))
    return [Rule(head, body) for head in heads for body in bodies[head] or [(head,)]]
