"""Lexer rules that use themselves, unrolled to a depth.

Each token that nests gets a twin, which is one level deeper and takes any text at all below that. The twin loses
every tie and no rule uses it, so it wins only where the nesting is too deep, and the text is then rejected.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from gramga.grammar.classes import ANY
from gramga.grammar.expressions import Item, Repeat, choice, nonterminals_in, repeat, sequence, walk
from gramga.grammar.facts import cycles
from gramga.grammar.tidying import peeled
from gramga.notations.antlr.bodies import NOTHING
from gramga.notations.antlr.patterns import substituted, users_of
from gramga.rules import Nonterminal

DEPTH = 8
LAZY_DEPTH = 4  # in `'/*' (COMMENT | .)*? '*/'` any bracket may be plain text, so each level triples the automaton


def lazy_repeats(item: Item) -> list[Repeat]:
    return [part for part in walk([(item,)]) if isinstance(part, Repeat) and part.lazy]


def without_tail_call(head: Nonterminal, item: Item) -> Item:
    """`A : x A | y` is `x* y`, which needs no limit. The order of alternatives matters to a lazy repeat."""
    loops, others = peeled(item, head, -1)
    if not loops or not others or lazy_repeats(item):
        return item
    return sequence([repeat(choice(map(sequence, loops)), 0, None), choice(map(sequence, others))])


class Copy(NamedTuple):
    head: Nonterminal
    level: int
    is_twin: bool


class Unrolling:
    """In `rules`, a rule's own name stands for its first level."""

    def __init__(self, rules: Mapping[Nonterminal, Item], fresh: Callable[[str], str]) -> None:
        self.written, self.fresh = {head: without_tail_call(head, item) for head, item in rules.items()}, fresh
        uses = {head: nonterminals_in([(item,)]) for head, item in self.written.items()}
        self.cycles = cycles(uses)
        self.places = {head: (k, at) for k, cycle in enumerate(self.cycles) for at, head in enumerate(cycle)}
        self.depths = list(map(self.depth_of, self.cycles))
        self.nesting = users_of(self.places, uses)
        self.names = {Copy(head, 1, False): head for head in rules}
        self.pending = list(self.names)
        self.twins = {head: self.named(Copy(head, 1, True)) for head in rules if head in self.nesting}
        self.rules = {self.names[copy]: self.body(copy) for copy in self.pending}

    def depth_of(self, cycle: list[Nonterminal]) -> int:
        lazy = tuple(part for head in cycle for part in lazy_repeats(self.written[head]))
        return DEPTH if set(cycle).isdisjoint(nonterminals_in([lazy])) else LAZY_DEPTH

    def named(self, copy: Copy) -> Nonterminal:
        if copy not in self.names:
            level = f"_{copy.level}" * (copy.level > 1)
            self.names[copy] = Nonterminal(self.fresh(f"{copy.head.name}{'_TOO_DEEP' * copy.is_twin}{level}"))
            self.pending.append(copy)
        return self.names[copy]

    def body(self, copy: Copy) -> Item:
        def called(used: Item) -> Item:
            if not isinstance(used, Nonterminal) or used not in self.nesting:
                return used
            here, there = self.places.get(copy.head), self.places.get(used)
            level = copy.level + (there <= here) if here and there and here[0] == there[0] else 1
            if there and level > self.depths[there[0]] + copy.is_twin:
                return repeat(ANY, 0, None) if copy.is_twin else NOTHING
            return self.named(Copy(used, level, copy.is_twin))

        return substituted(self.written[copy.head], called)
