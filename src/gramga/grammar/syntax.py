"""A grammar as it is written. Every notation reads into this, and writes from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, Self

from gramga._support import limits
from gramga.errors import InputError, choose
from gramga.grammar.expressions import (
    Alternatives,
    Anchor,
    Group,
    Item,
    Items,
    Repeat,
    Tally,
    nonterminals_in,
    size_of,
    walk,
)
from gramga.rules import NAME, CharClass, Nonterminal, SymbolKind, namer, symbol_kind

LAST_BYTE = 0xFF


@dataclass(frozen=True)
class Token:
    """A `%token` line, or with no name, a `%skip` line."""

    name: Nonterminal | None
    alternatives: Alternatives
    place: str = field(default="", compare=False)  # its file and line, for errors

    def error(self, cause: str, kind: type[InputError] = InputError) -> InputError:
        what = f"the token {self.name.name}" if self.name else "the skipped text"
        return kind(f"{self.place}{': ' * bool(self.place)}{what} {cause}")


@dataclass(frozen=True)
class Syntax:
    """The first rule is the start symbol's. With `tokens`, a lexer cuts the text first; earlier ones win ties."""

    rules: Mapping[Nonterminal, Alternatives]
    symbols: SymbolKind = "characters"
    tokens: tuple[Token, ...] = ()
    places: Mapping[Nonterminal, str] = field(default_factory=dict, compare=False)  # of the rules, for errors
    gaps: tuple[tuple[Item, Tally], ...] = ()  # `%gap` lines: weights for how many skipped pieces follow a token
    vocabulary: dict[Any, None] = field(init=False, compare=False, repr=False)  # the distinct items, at any depth
    is_plain: bool = field(init=False, compare=False, repr=False)  # only nonterminals and lone terminals, and no lexer

    def __post_init__(self) -> None:
        items = dict.fromkeys(chain.from_iterable(self.bodies()))
        flat = {str, Nonterminal}.issuperset(map(type, items))
        if not flat:
            items |= dict.fromkeys(walk([tuple(items)]))
        plain = flat and not self.tokens and (self.symbols == "words" or {1}.issuperset(map(len, items)))  # type: ignore[arg-type]
        vars(self).update(vocabulary=items, is_plain=plain)

    @classmethod
    def of(cls, rules: Iterable[tuple[Nonterminal, Iterable[Item]]], symbols: SymbolKind | None) -> Self:
        """From pairs of a head and a body, in any order. With no class, a long terminal implies words."""
        bodies: dict[Nonterminal, list[Items]] = {}
        for head, body in rules:
            bodies.setdefault(head, []).append(tuple(body))
        syntax = cls({head: tuple(group) for head, group in bodies.items()}, symbol_kind(symbols))
        if symbols is not None or syntax.is_plain or CharClass in map(type, syntax.vocabulary):
            return syntax
        return replace(syntax, symbols=symbol_kind(None, syntax.literals))

    @property
    def start(self) -> Nonterminal:
        return next(iter(self.rules))

    def starting_at(self, name: str) -> Self:
        start = choose("start rule", name, {head.name: head for head in self.rules})
        return replace(self, rules={start: self.rules[start], **self.rules})

    def namer(self) -> Callable[[str], str]:
        """A source of names that no rule or token has."""
        return namer(head.name for head in self.definitions)

    def bodies(self) -> Iterator[Items]:
        return chain(*self.rules.values(), *map(attrgetter("alternatives"), self.tokens))

    @property
    def literals(self) -> list[str]:
        return [item for item in self.vocabulary if isinstance(item, str)]

    @cached_property
    def definitions(self) -> Mapping[Nonterminal, Alternatives]:
        """Of the rules and the named tokens."""
        return {**self.rules, **{token.name: token.alternatives for token in self.tokens if token.name}}

    @property
    def size(self) -> int:
        if self.is_plain:
            return sum(map(len, self.rules.values())) + sum(map(len, self.bodies()))
        return size_of(self.bodies(), self.symbols != "words")

    def reached(self, roots: Iterable[Nonterminal], within: Mapping[Nonterminal, Alternatives]) -> list[Nonterminal]:
        """Those of `within` that the roots lead to, breadth first."""
        order = [root for root in dict.fromkeys(roots) if root in within]
        seen = set(order)
        for head in order:
            for used in nonterminals_in(within[head]):
                if used in within and used not in seen:
                    seen.add(used)
                    order.append(used)
        return order

    @cached_property
    def fragments(self) -> list[Nonterminal]:
        """The rules and tokens that tokens draw on."""
        return self.reached((used for t in self.tokens for used in nonterminals_in(t.alternatives)), self.definitions)

    @cached_property
    def parser_rules(self) -> Mapping[Nonterminal, Alternatives]:
        """The rules, without those that only tokens use. Their literals are what the lexer looks for first."""
        if not self.tokens:
            return self.rules
        only_in_tokens = set(self.fragments) - {self.start}
        kept = set(self.reached((head for head in self.rules if head not in only_in_tokens), self.rules))
        return {head: bodies for head, bodies in self.rules.items() if head in kept}

    def check(self) -> None:
        """Refuse what has no meaning, and name its place."""
        if not self.rules:
            raise InputError("a grammar needs a rule; the empty language is S -> S")
        defined = dict(self.rules)
        for token in self.tokens:
            if self.symbols == "words":
                raise token.error("needs characters, but the symbols are words")
            if token.name in defined:
                raise token.error("is defined twice")
            defined |= {token.name: token.alternatives} if token.name else {}
        for head in defined:
            if type(head) is not Nonterminal or not isinstance(head.name, str) or not NAME.fullmatch(head.name):
                raise InputError(f"a head must be a Nonterminal with a name such as Expr or A2, not {head!r}")
        for item in self.vocabulary:
            if type(item) is Nonterminal and item in defined:
                continue
            if cause := self.fault_of(item):
                raise self.error_at(item, self.rules, cause)
            if type(item) is Anchor and item in walk(body for group in self.parser_rules.values() for body in group):
                raise self.error_at(item, self.parser_rules, f"holds {item.sign}, which only a token may")
        limits.check_limit("the size of the grammar", self.size, limits.GRAMMAR_SIZE)

    def fault_of(self, item: object) -> str | None:
        if type(item) is Nonterminal:
            return f"uses {item.name}, which has no rule"
        if isinstance(item, str) and item:
            wide = self.symbols == "bytes" and ord(max(item)) > LAST_BYTE
        elif isinstance(item, CharClass):
            if self.symbols == "words" or not item.ranges:
                return "holds a class" + (", but the symbols are words" if item.ranges else " of no characters")
            wide = self.symbols == "bytes" and item.ranges[-1][1] > LAST_BYTE
        else:
            return None if isinstance(item, Group | Repeat | Anchor) else f"holds {item!r}, which is no terminal"
        return "holds a character above \\xff, but the symbols are bytes" if wide else None

    def place_of(self, head: Nonterminal) -> str:
        """The start of a message about that rule."""
        return f"{self.places[head]}: " if head in self.places else ""

    def error_at(self, item: Item, rules: Mapping[Nonterminal, Alternatives], cause: str) -> InputError:
        for head, alternatives in rules.items():
            if item in walk(alternatives):
                return InputError(f"{self.place_of(head)}a rule of {head.name} {cause}")
        return next(token for token in self.tokens if item in walk(token.alternatives)).error(cause)
