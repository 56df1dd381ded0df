"""The tokens that the user brings: in `tokens=`, or in the grammar to start from."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gramga._core.stream.scanner import Scanner
from gramga.appraisal import typical
from gramga.errors import InputError, InputTypeError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.grammar.automata import NO_TOKEN, determinised
from gramga.grammar.classes import ANY
from gramga.grammar.expressions import Item, alternatives_of, group, nonterminals_in, substituted
from gramga.grammar.syntax import Syntax, Token
from gramga.rules import NAME, Nonterminal

DRAWN = 100  # strings of the start, which join the members


def scanner_of(patterns: list[tuple[Item, int]]) -> Scanner:
    """The longest match wins, and then the earliest."""
    dfa = determinised([Token(None, alternatives_of(pattern)) for pattern, _ in patterns], {})
    return Scanner(dfa.alphabet, dfa.moves, [k if k == NO_TOKEN else patterns[k][1] for k in dfa.accepts], dfa.opening)


def pattern_of(name: object, text: object, examples: Examples) -> Item:
    """With examples in ASCII, so are its digits, words and spaces."""
    from gramga.notations.regex.reading import read_pattern

    symbols, flags = examples.symbols, re.ASCII * all(map(str.isascii, examples.alphabet))
    if not isinstance(name, str) or not isinstance(text, str):
        raise InputTypeError(f"a token is a name and a regular expression, each a str, not {name!r:.40}: {text!r:.40}")
    if not NAME.fullmatch(name) or name == "S":
        raise InputError(f"{name!r:.40} cannot name a token; use a name such as HOST")
    if symbols == "words":
        raise InputError(f"the token {name} needs characters, but the symbols are words")
    try:
        pattern = read_pattern(text, flags, of_bytes=symbols == "bytes")
    except InputError as error:
        raise type(error)(f"the token {name}: {error}") from None
    if Grammar(Syntax({Nonterminal(name): alternatives_of(pattern)}, symbols)).accepts(""):
        raise InputError(f"the token {name} matches the empty string")
    return pattern


def spelt_out(token: Token, syntax: Syntax) -> Item:
    """With the rules that it draws on written in."""
    item = group(token.alternatives)
    while used := nonterminals_in([(item,)]):
        item = substituted(item, {head: group(syntax.definitions[head]) for head in used})
    return item


@dataclass(frozen=True)
class Given:
    tokens: Mapping[Nonterminal, Item]  # earlier ones win ties
    skips: tuple[Item, ...] = ()
    start: Grammar | None = None

    @classmethod
    def of(cls, patterns: Mapping[str, str], start: Grammar | None, examples: Examples) -> Self:
        tokens = {Nonterminal(name): pattern_of(name, text, examples) for name, text in patterns.items()}
        if start is None:
            return cls(tokens)
        syntax = start._syntax
        used = set(nonterminals_in(body for bodies in syntax.parser_rules.values() for body in bodies))
        kept = {token.name: spelt_out(token, syntax) for token in syntax.tokens if token.name in used and token.name}
        skips = tuple(spelt_out(token, syntax) for token in syntax.tokens if token.name is None)
        return cls(tokens | {name: pattern for name, pattern in kept.items() if name not in tokens}, skips, start)

    @cached_property
    def scanner(self) -> Scanner:
        return scanner_of([(pattern, number) for number, pattern in enumerate([*self.tokens.values(), ANY])])

    def matches(self, text: str) -> Iterator[tuple[int, int, int]]:
        """The token's number, start and end, for each from left to right."""
        if self.tokens:
            numbers, spans, _ = self.scanner.tokens(text)
            found = zip(numbers.tolist(), spans.tolist(), strict=True)
            yield from ((number, start, end) for number, (start, end) in found if number < len(self.tokens))

    def strings(self, lengths: NDArray[np.int64], seed: int) -> list[str]:
        return list(map("".join, typical(self.start, lengths, DRAWN, seed))) if self.start else []
