"""The tables of `_core/grammar/generator.pyx`.

Each state's likeliest arcs are expanded through the choices that follow them, as in a Tunstall code, so that one step
settles several choices and writes several characters.
"""

import heapq
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gramga._core.grammar.generator import BORDER_POINT, MOST_LANES, MOST_PUSHES, generate
from gramga._support import limits
from gramga.fuzzing.plan import BORDER, TEXT, Plan
from gramga.fuzzing.tempering import Tempering
from gramga.grammar import Grammar
from gramga.grammar.weights import SMALL_CLASS
from gramga.rules import LAST_CODE_POINT, Body, CharClass, Nonterminal

ARCS, MOST_ARCS_EACH = 4096, 128  # in all, and for one state

Lane = tuple[int, int]  # the first of its points, and how many there are


class Arc(NamedTuple):
    rarity: float  # minus its chance, so that a heap gives the likeliest
    lanes: tuple[Lane, ...]
    states: tuple[int, ...]  # what is still to be written, in order


def aliases(chances: Sequence[float], first: int) -> Iterator[tuple[int, int, int]]:
    """Slots for the arcs that are numbered from `first`, by Vose's method."""
    shares = [chance * len(chances) for chance in chances]
    small, large = ([k for k, share in enumerate(shares) if (share < 1) == side] for side in (True, False))
    while small and large:
        own, other = small.pop(), large[-1]
        yield min(int(shares[own] * 2**32), 2**32 - 1), first + own, first + other
        shares[other] -= 1 - shares[own]
        if shares[other] < 1:
            small.append(large.pop())
    yield from ((0, first + k, first + k) for k in small + large)


class Generator:
    """A state is a nonterminal, or the rest of a body. A word is written as the character of its number."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.plan = grammar, grammar._once(Plan)
        tempered = Tempering(self.plan)
        self.mean_length = tempered.sizes[TEXT]
        self.words = grammar._syntax.literals if grammar.symbols == "words" else None
        limits.check_limit("the number of words to sample from", len(self.words or ()), LAST_CODE_POINT)
        self.word_numbers = {word: number for number, word in enumerate(self.words or ())}
        self.points, self.listed = [0], dict[CharClass, Lane]()
        self.numbers = {head: number for number, head in enumerate(tempered.options)}
        self.arcs: list[list[Arc]] = [[] for _ in self.numbers]
        for head, options in tempered.options.items():
            self.arcs[self.numbers[head]] = [arc for option in options for arc in self.arcs_of(head, *option)]
        self.room, self.most_states = min(ARCS // len(self.arcs), MOST_ARCS_EACH), 2 * len(self.arcs)
        self.pairs: dict[tuple[int, ...], int] = {}  # their states join `arcs`, and are expanded in their turn
        self.tables = self.packed([list(map(self.fused, self.expanded(arcs))) for arcs in self.arcs])

    def lane(self, symbol: str) -> Lane:
        return BORDER_POINT if symbol == BORDER else self.word_numbers[symbol] if self.words else ord(symbol), 1

    def class_lanes(self, characters: CharClass) -> list[Lane]:
        """A small class is listed in `points`, so that it takes one lane however many ranges it has."""
        if len(characters) > SMALL_CLASS or len(characters.ranges) == 1:
            return [(low, high + 1 - low) for low, high in characters.ranges]
        if characters not in self.listed:
            self.listed[characters] = BORDER_POINT + 1 + len(self.points), len(characters)
            self.points += map(ord, characters)
        return [self.listed[characters]]

    def arcs_of(self, head: Nonterminal, body: Body, chance: float) -> list[Arc]:
        if head not in self.plan.choices.classes:
            return [self.arc(body, chance)]
        rest = self.arc(body[1:], 1)
        parts = self.plan.choices.classes[head].parts
        return [
            Arc(-each * lane[1], (lane, *rest.lanes), rest.states)
            for part, each in parts
            for lane in self.class_lanes(part)
        ]

    def arc(self, body: Body, chance: float) -> Arc:
        """A body that is too long for one goes on in states of its own."""
        lanes: tuple[Lane, ...] = ()
        states: tuple[int, ...] = ()
        for symbol in reversed(body):
            is_state = type(symbol) is Nonterminal
            if len(lanes) == MOST_LANES or (is_state and (lanes or len(states) == 2)):
                self.arcs.append([Arc(-1, lanes, states)])
                lanes, states = (), (len(self.arcs) - 1,)
            if isinstance(symbol, Nonterminal):
                states = (self.numbers[symbol], *states)
            elif isinstance(symbol, str):
                lanes = (self.lane(symbol), *lanes)
        return Arc(-chance, lanes, states)

    def expanded(self, arcs: list[Arc]) -> list[Arc]:
        room, growing, grown = self.room, sorted(arcs), list[Arc]()
        for _ in range(3 * room):
            if not growing:
                break
            rarity, lanes, states = arc = heapq.heappop(growing)
            nexts = self.arcs[states[0]] if states else []
            if not 0 < len(nexts) <= max(room - len(growing) - len(grown), 1) or any(
                len(lanes + n.lanes) > MOST_LANES or len(n.states + states) > MOST_PUSHES + 1 for n in nexts
            ):
                grown.append(arc)
                continue
            for following in nexts:
                heapq.heappush(
                    growing, Arc(-rarity * following.rarity, lanes + following.lanes, following.states + states[1:])
                )
        return grown + growing

    def fused(self, arc: Arc) -> Arc:
        """Its first two states as one, so that the end of the first and the start of the second can share a step."""
        if len(pair := arc.states[:2]) < 2 or any(len(n.states) >= MOST_PUSHES for n in self.arcs[pair[0]]):
            return arc
        if pair not in self.pairs and len(self.arcs) < self.most_states:
            self.pairs[pair] = len(self.arcs)
            self.arcs.append([each._replace(states=(*each.states, pair[1])) for each in self.arcs[pair[0]]])
        return arc._replace(states=(self.pairs[pair], *arc.states[2:])) if pair in self.pairs else arc

    def packed(self, states: list[list[Arc]]) -> tuple[Any, Any, Any]:
        slots: list[tuple[int, int, int]] = []
        self.ranges = []
        for arcs in states:
            self.ranges.append((len(slots), len(arcs)))
            slots += aliases([-arc.rarity for arc in arcs], len(slots))
        rows: list[int] = []
        for _, lanes, pushes in (arc for arcs in states for arc in arcs):
            rows += len(lanes), len(pushes)
            for pairs, most in (([self.ranges[state] for state in reversed(pushes)], MOST_PUSHES), (lanes, MOST_LANES)):
                rows += sum(pairs, ()) + (0, 0) * (most - len(pairs))
        return (
            np.array(slots, np.uint32),
            np.array(rows, np.uint32).reshape(len(slots), -1),
            np.array(self.points, np.uint32),
        )

    def derived(self, head: Nonterminal, count: int, seed: int) -> list[Any]:
        """At most that many, each a `str` of characters or a tuple of words."""
        strings = generate(*self.tables, self.ranges[self.numbers[head]], self.plan.spacer, count, seed)
        return strings if self.words is None else [tuple(self.words[ord(word)] for word in s) for s in strings]

    def members(self, count: int, seed: int) -> list[Any]:
        """At most that many, as users hold them."""
        strings = self.derived(TEXT, count, seed)
        if self.grammar.symbols != "characters":
            strings = self.grammar._joined(strings)
        return list(filter(self.grammar.accepts, strings)) if self.plan.spacer else strings
