"""A grammar as plain rules in which every choice is a nonterminal of its own, with a chance for each of its rules.

Trees, weights and samples all work on these. Repeats recurse to the right with "once more" first, so the order of the
rules is the order of preference, as in a regular expression.
"""

from collections.abc import Container, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.expressions import START, Alternatives, Anchor, Group, Repeat, Tally
from gramga.grammar.facts import Shortest, shortest_derivations
from gramga.grammar.syntax import Syntax
from gramga.grammar.weights import (
    USUAL_GAPS,
    any_number_of,
    bare,
    class_parts,
    stopping_chances,
    takes_texts,
    tally_and_item,
    text_chances,
    weight_and_items,
)
from gramga.rules import Body, CharClass, Nonterminal, Rule, Symbol, Terminal

Site = tuple[Any, ...]  # a rule or token, then the number of an alternative and an item for each step inwards
GAP = Nonterminal("%gap")  # with the token before it, the site of a gap
SKIP = Nonterminal("%skip")  # one piece of a gap


class Class(NamedTuple):
    site: Site
    parts: list[tuple[CharClass, float]]  # with the chance of each one character


class Texts(NamedTuple):
    site: Site
    chances: dict[Any, float]


def skipped(syntax: Syntax) -> Alternatives:
    """The `%skip` lines, as one choice."""
    return tuple(body for token in syntax.tokens if token.name is None for body in token.alternatives)


class Choices:
    """The rules spell out characters. With a lexer, those above the `leaves` are the parser's, and know of no gaps.

    A head's rules stand together, and the start symbol's come first.
    """

    def __init__(self, syntax: Syntax, counted: Container[Any] = ()) -> None:
        self.syntax, self.counted, self.size = syntax, counted, 0
        self.options: dict[Nonterminal, list[tuple[Body, float]]] = {}  # each rule's body and chance
        self.alternatives: dict[Nonterminal, Site] = {}  # rules and groups, whose rules are their alternatives
        self.repeats: dict[Nonterminal, Site] = {}  # each has one rule: the least copies, then a chain of the others
        self.links: dict[Nonterminal, Nonterminal] = {}  # each link of such a chain, with the first
        self.classes: dict[Nonterminal, Class] = {}
        self.texts: dict[Nonterminal, Texts] = {}  # each has one rule: an item that has weights, or is `counted`
        self.leaves: dict[Nonterminal, Terminal | Nonterminal] = {}  # long literals, or with a lexer, all tokens
        self.unwritten: list[tuple[Nonterminal, Nonterminal, bool]] = []
        self.tokens = {token.name for token in syntax.tokens}
        self.start = self.named(syntax.start, False)
        if pieces := skipped(syntax):
            self.named(SKIP, True)
        definitions = {**syntax.definitions, SKIP: pieces}
        for head, written, in_token in self.unwritten:
            self.choose(head, definitions[written], (written,), in_token)
        self.gaps: dict[Any, Nonterminal] = {}  # all that is skipped after each token, and at the START
        tallies = dict(syntax.gaps)
        for token in dict.fromkeys([START, *self.leaves.values()] if pieces else ()):
            (self.gaps[token],) = self.repeat(any_number_of(SKIP), tallies.get(token, USUAL_GAPS), (GAP, token), True)  # type: ignore[assignment]
        self.rules = [Rule(head, body) for head, options in self.options.items() for body, _ in options]
        self.chances = [chance for options in self.options.values() for _, chance in options]

    @cached_property
    def shortest(self) -> dict[Nonterminal, Shortest]:
        return shortest_derivations(self.rules)

    def named(self, written: Nonterminal, in_token: bool) -> Nonterminal:
        """A rule may serve both the parser and a token."""
        head = Nonterminal(f"%{written.name}") if in_token else written
        if head not in self.options:
            self.options[head] = []
            self.unwritten.append((head, written, in_token))
        return head

    def helper(self, options: Iterable[tuple[Body, float]] = ()) -> Nonterminal:
        self.spend(1)
        self.options[head := Nonterminal(f"#{len(self.options)}")] = list(options)
        return head

    def spend(self, symbols: int) -> None:
        self.size += symbols
        if self.size > 4 * limits.GRAMMAR_SIZE:
            limits.check_limit("with its weights written out, the grammar's size", self.size, 4 * limits.GRAMMAR_SIZE)

    def choose(self, head: Nonterminal, alternatives: Alternatives, site: Site, in_token: bool) -> Nonterminal:
        pairs = list(map(weight_and_items, alternatives))
        total, self.alternatives[head] = sum(weight for weight, _ in pairs), site
        for number, (weight, items) in enumerate(pairs):
            body = [s for at, item in enumerate(items) for s in self.symbols(item, (*site, number, at), in_token)]
            self.options[head].append((tuple(body), weight / total))
        return head

    def symbols(self, written: Any, site: Site, in_token: bool) -> Body:
        tally, item = tally_and_item(written)
        if not takes_texts(item) or not (tally or (not in_token and bare(((item,),))[0][0] in self.counted)):
            return self.spelled(item, tally, site, in_token)
        is_phrase = self.tokens and not in_token and item not in self.tokens
        if is_phrase or self.syntax.symbols == "words":
            cause = "only what is spelled in characters can have weights for its texts: with a lexer, a token"
            raise InputError(f"{self.syntax.place_of(site[0])}{cause}")
        head = self.helper([(self.spelled(item, (), site, in_token), 1)])
        self.texts[head] = Texts(site, text_chances(tally))
        return (head,)

    def spelled(self, item: Any, tally: Tally, site: Site, in_token: bool) -> Body:
        if isinstance(item, Group):
            return (self.choose(self.helper(), item.alternatives, site, in_token),)
        if isinstance(item, Repeat):
            return self.repeat(item, tally, site, in_token)
        if isinstance(item, Anchor):
            return ()
        is_token = bool(self.tokens) and not in_token
        if isinstance(item, CharClass):
            head = self.helper([((item,), 1)])
            self.classes[head] = Class(site, class_parts(item, tally))
            self.leaves |= {head: item} if is_token else {}
            return (head,)
        if isinstance(item, Nonterminal):
            if in_token or item not in self.tokens:
                return (self.named(item, in_token),)
            return self.leaf(item, (self.named(item, True),))
        if self.syntax.symbols == "words":
            return (item,)
        return self.leaf(item, tuple(item)) if is_token or (len(item) > 1 and not in_token) else tuple(item)

    def leaf(self, item: str | Nonterminal, body: Body) -> Body:
        head = Nonterminal(f"'{item}" if isinstance(item, str) else item.name)
        self.options[head], self.leaves[head] = [(body, 1)], item
        return (head,)

    def repeat(self, item: Repeat, tally: Tally, site: Site, in_token: bool) -> Body:
        one: tuple[Symbol, ...] = self.symbols(item.item, (*site, 0), in_token)
        self.spend(len(one) * item.least)
        if item.least == item.most:
            return one * item.least
        stops = stopping_chances(item, tally)
        chain = [self.helper() for _ in stops]
        self.spend(len(one) * len(chain))
        self.links |= dict.fromkeys(chain, chain[0])
        for head, following, stop in zip(chain, [*chain[1:], chain[-1]], stops, strict=True):
            more = [((*one, following), max(1 - stop, 1e-16))] * (head != following or item.most is None)
            self.options[head] = [*more, ((), stop)]
        self.repeats[head := self.helper([((*one * item.least, chain[0]), 1)])] = site
        return (head,)
