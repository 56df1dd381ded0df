"""The grammar under construction: productions made of slots, and a table of which production may fill which slot.

A string of tokens is a `str`, in which token k is the character of that number.
"""

import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.batch import dispatch
from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.grammar.sources import GrammarList
from gramga._core.learner import tables
from gramga._core.stream.derivation import rule_uses
from gramga._core.stream.reader import Recognizable
from gramga.examples.corpus import Corpus

Edge = tuple[int, int]  # a slot, and a production that may fill it

ROOT = 0  # the slot of a whole string
MIDDLING, SLOW_SYMBOL = range(32, 1024), 3e-4  # lengths, and seconds


class Slot(NamedTuple):
    """`before + filler + after` is the member in which it was first seen."""

    owner: int
    before: str
    filler: str
    after: str


class Production(NamedTuple):
    slots: tuple[int, ...]
    example: str


class Stretch(NamedTuple):
    """The slots of a production from place `first` up to `last`. There may be none."""

    production: int
    first: int
    last: int


class Saved(NamedTuple):
    slots: list[Slot]
    productions: list[Production]
    table: NDArray[np.bool_]
    parts: NDArray[np.int32]


def numbers_of(string: str) -> NDArray[np.int32]:
    return np.frombuffer(string.encode("utf-32-le", "surrogatepass"), np.int32)


def edges_of(table: NDArray[np.bool_]) -> list[Edge]:
    return [divmod(cell, table.shape[1]) for cell in np.flatnonzero(table).tolist()]


def padded(table: NDArray[np.bool_], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    larger = np.zeros(shape, np.bool_)
    larger[: table.shape[0], : table.shape[1]] = table
    return larger


class Draft:
    """Production k is token k alone, for each token. Then comes `empty`, and then those that have slots."""

    def __init__(self, tokens: int) -> None:
        self.empty, self.alphabet = tokens, tuple(map(chr, range(tokens)))
        self.slots = [Slot(-1, "", "", "")]
        self.productions = [Production((), example) for example in (*self.alphabet, "")]
        self.table = np.zeros((1, tokens + 1), np.bool_)  # [slot, production]
        self.parts = np.empty(0, np.int32)  # each production with slots: ~its number, its slots, END_OF_RULE
        self.is_tangled = False  # so ambiguous that the recogniser of one string has been slow on it

    def changed(self) -> None:
        vars(self).pop("compiled", None)

    def set(self, edges: Iterable[Edge], allowed: bool) -> None:
        for edge in edges:
            self.table[edge] = allowed
        self.changed()

    def add(self, member: str, cuts: Sequence[int]) -> int:
        """A production for the member from the first cut to the last, with a slot between each two. No edge yet."""
        number, first = len(self.productions), len(self.slots)
        self.slots += [Slot(number, member[:a], member[a:b], member[b:]) for a, b in pairwise(cuts)]
        self.productions.append(Production(tuple(range(first, len(self.slots))), member[cuts[0] : cuts[-1]]))
        self.grown()
        return number

    def fold(self, stretch: Stretch) -> Edge:
        """Put one new slot in the place of the stretch, with the stretch as its filler. The language stays."""
        owner, first, last = stretch
        slots, example = self.productions[owner]
        fillers, inner = [self.slots[slot].filler for slot in slots], slots[first:last]
        before = self.slots[slots[0]].before + "".join(fillers[:first])
        filler, after = "".join(fillers[first:last]), "".join(fillers[last:]) + self.slots[slots[-1]].after
        edge = len(self.slots), len(self.productions) if inner else self.empty
        self.slots.append(Slot(owner, before, filler, after))
        self.productions[owner] = Production((*slots[:first], edge[0], *slots[last:]), example)
        self.productions += [Production(inner, filler)] if inner else []
        for slot in inner:
            self.slots[slot] = self.slots[slot]._replace(owner=edge[1])
        self.grown()
        self.table[edge] = True
        return edge

    def grown(self) -> None:
        self.table = padded(self.table, (len(self.slots), len(self.productions)))
        phrases = enumerate(self.productions[self.empty + 1 :], self.empty + 1)
        self.parts = np.array([part for k, (slots, _) in phrases for part in (~k, *slots, END_OF_RULE)], np.int32)
        self.changed()

    def shown(self, edge: Edge) -> str:
        """The production's example where the slot was first seen."""
        slot = self.slots[edge[0]]
        return slot.before + self.productions[edge[1]].example + slot.after

    def saved(self) -> Saved:
        return Saved(self.slots.copy(), self.productions.copy(), self.table.copy(), self.parts)

    def restore(self, saved: Saved) -> None:
        self.slots, self.productions, self.table, self.parts = saved
        self.changed()

    def live(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The slots and the productions that take part in deriving a member."""
        return tables.live(self.table, self.parts, self.empty)

    def clear_unreached(self) -> None:
        """What is out of use would slow every parse."""
        slots, productions = self.live()
        if productions.any():
            self.table &= slots[:, None] & productions
            self.changed()

    @cached_property
    def compiled(self) -> "Compiled":
        return Compiled(self)

    def accepts(self, string: str) -> bool:
        """The two recognisers agree, so the clock may choose between them."""
        compiled = self.compiled
        if len(string) not in MIDDLING:
            return compiled.recognizer.accepts(string)
        if self.is_tangled:
            return compiled.block_accepts(string)
        began = time.perf_counter()
        found = compiled.recognizer.accepts(string)
        self.is_tangled = time.perf_counter() - began > SLOW_SYMBOL * len(string)
        return found


class Compiled:
    """The draft as plain rules. Slots with equal rows share a nonterminal, unless each must have its `own`."""

    def __init__(self, draft: Draft, own: bool = False) -> None:
        code, self.slot_at, self.filler_at, rows = tables.plain_code(draft.table, draft.parts, draft.empty, own)
        self.draft, self.offset = draft, rows - draft.empty - 1  # from a production with slots to its nonterminal
        self.recognizer = Recognizable(
            code.tobytes(), self.offset + len(draft.productions), draft.alphabet, "characters"
        )

    @cached_property
    def source(self) -> GrammarList:
        return GrammarList([self.recognizer], self.draft.alphabet)

    def block_accepts(self, string: str) -> bool:
        corpus = Corpus(self.draft.alphabet, numbers_of(string), np.array([0, len(string)]))
        accepted = np.empty((1, 1), np.uint8)
        dispatch.run(self.source, 0, 1, corpus, np.zeros(1, np.int64), accepted=accepted, in_blocks=True)
        return bool(accepted[0, 0])

    @cached_property
    def empty_edges(self) -> dict[int, list[Edge]]:
        """For each slot that can be empty, the edges of one way."""
        draft = self.draft
        ways: dict[int, list[Edge]] = {}
        ready, waiting = [draft.empty], set(range(draft.empty + 1, len(draft.productions)))
        while ready:
            for production in ready:
                inner = [edge for slot in draft.productions[production].slots for edge in ways[slot]]
                for slot in np.flatnonzero(draft.table[:, production]).tolist():
                    ways.setdefault(slot, [(slot, production), *inner])
            ready = [p for p in sorted(waiting) if all(slot in ways for slot in draft.productions[p].slots)]
            waiting.difference_update(ready)
        return ways

    def derivations(self, members: Sequence[str]) -> list[set[Edge]]:
        """The edges of one derivation of each."""
        offsets = np.cumsum([0, *map(len, members)])
        corpus = Corpus(self.draft.alphabet, numbers_of("".join(members)), offsets)
        slot_at, filler_at = self.slot_at.data, self.filler_at.data
        steps, _ = rule_uses(self.recognizer, corpus, np.arange(len(members)))
        found: list[set[Edge]] = [set() for _ in members]
        size = len(self.filler_at)
        for member, site, rule in steps.tolist():
            if (slot := slot_at[site]) >= 0:
                found[member].update([(slot, filler_at[rule])] if rule < size else self.empty_edges[slot])
            elif rule >= size:
                slots = self.draft.productions[rule - size - self.offset].slots
                found[member].update(edge for slot in slots for edge in self.empty_edges[slot])
        return found
