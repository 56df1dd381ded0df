"""The grammar under construction: productions made of slots, and a table of which production may fill which slot.

A string of tokens is a `str`, in which token k is the character of that number.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.stream.derivation import rule_uses
from gramga._core.stream.reader import Recognizable
from gramga.examples.corpus import Corpus

Edge = tuple[int, int]  # a slot, and a production that may fill it

ROOT = 0  # the slot of a whole string


class Slot(NamedTuple):
    """`before + filler + after` is the member in which it was first seen."""

    owner: int
    before: str
    filler: str
    after: str


class Production(NamedTuple):
    slots: range
    example: str


def numbers_of(string: str) -> NDArray[np.int32]:
    return np.frombuffer(string.encode("utf-32-le", "surrogatepass"), np.int32)


class Draft:
    """Production k is token k alone, for each token. Then comes `empty`, and then those that have slots."""

    def __init__(self, tokens: int) -> None:
        self.empty, self.alphabet = tokens, tuple(map(chr, range(tokens)))
        self.slots = [Slot(-1, "", "", "")]
        self.productions = [Production(range(0), example) for example in (*self.alphabet, "")]
        self.table = np.zeros((1, tokens + 1), np.bool_)  # [slot, production]
        self.parts = np.empty(0, np.int32)  # each production with slots: ~its number, its slots, END_OF_RULE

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
        slots = range(first, len(self.slots))
        self.productions.append(Production(slots, member[cuts[0] : cuts[-1]]))
        self.table = np.pad(self.table, ((0, len(slots)), (0, 1)))
        self.parts = np.concatenate([self.parts, [~number, *slots, END_OF_RULE]], dtype=np.int32)
        self.changed()
        return number

    def truncate(self, productions: int) -> None:
        """Take back the productions from that number on."""
        while len(self.productions) > productions:
            slots = self.productions.pop().slots
            del self.slots[slots.start :]
            self.parts = self.parts[: -len(slots) - 2]
        self.table = self.table[: len(self.slots), :productions].copy()
        self.changed()

    def live(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The slots and the productions that take part in deriving a member."""
        owners, simple = np.array([slot.owner for slot in self.slots]), np.arange(len(self.productions)) <= self.empty
        productive, count = simple, -1
        while count < (count := productive.sum()):
            unfilled = owners[1:][~self.table[1:, productive].any(1)]
            productive = np.bincount(unfilled, minlength=len(simple)) == 0
        slots, count = owners < 0, -1
        while count < (count := slots.sum()):
            reached = self.table[slots].any(0) & productive
            slots = reached[owners] | (owners < 0)
        return slots, reached

    @cached_property
    def compiled(self) -> "Compiled":
        return Compiled(self)

    def accepts(self, string: str) -> bool:
        return self.compiled.recognizer.accepts(string)


class Roles:
    """What the draft's slots and tokens are for, as things stand. `words` are the tokens that carry content."""

    def __init__(self, draft: Draft, words: list[int], counts: NDArray[np.int64]) -> None:
        self.draft, self.counts, table = draft, counts, draft.table
        worded = table[:, words].any(1)
        self.signs = set(np.flatnonzero(~table[worded, : draft.empty].any(0)).tolist()) - set(words)
        # [slot] whether it is for a phrase, and not just for a sign
        self.hosts = np.array(table[:, draft.empty :].any(1) | worded)
        self.hosts[ROOT] = True

    @cached_property
    def exposed(self) -> NDArray[np.bool_]:
        """[slot, production] whether a phrase of each meets the other, so that the text could group otherwise.

        `not x` in the first slot of `_ + x` is so. Such an edge may pass a question and yet be no part of the format.
        """
        phrases = self.draft.productions[self.draft.empty + 1 :]
        ends = np.array([(slots[0], slots[-1]) for slots, _ in phrases], np.int64).reshape(-1, 2)
        found = np.zeros(self.draft.table.shape, np.bool_)
        for side in (0, 1):
            found[ends[:, side], self.draft.empty + 1 :] |= self.hosts[ends[:, 1 - side]]
        return found

    @cached_property
    def tightness(self) -> NDArray[np.float64]:
        """[production] how often its rarest sign occurs in the members; 0 if it has none."""
        found = np.full(len(self.draft.productions), np.inf)
        for number in np.flatnonzero(~self.hosts).tolist():
            owner, _, sign, _ = self.draft.slots[number]
            found[owner] = min([found[owner], *(self.counts[ord(token)] for token in sign)])
        found[np.isinf(found)] = 0
        return found

    @cached_property
    def inverted(self) -> NDArray[np.bool_]:
        """The exposed edges that put an operator inside one that occurs more, and so probably binds more tightly."""
        outer = self.tightness[[slot.owner for slot in self.draft.slots]]
        found: NDArray[np.bool_] = self.exposed & (self.tightness < outer[:, None])
        return found


class Compiled:
    """The draft as plain rules. Slots with equal rows share a nonterminal, unless each must have its `own`."""

    def __init__(self, draft: Draft, own: bool = False) -> None:
        self.draft, table, empty = draft, draft.table, draft.empty
        numbers: dict[bytes, int] = {}
        packed = np.packbits(table, axis=1)
        keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        rows = np.arange(len(table)) if own else np.array([numbers.setdefault(row, len(numbers)) for row in keys])
        firsts = np.unique(rows, return_index=True)[1]
        self.offset = offset = len(firsts) - empty - 1  # from a production with slots to its nonterminal
        heads, fillers = np.nonzero(table[firsts])
        units = np.column_stack([heads, np.where(fillers < empty, ~fillers, fillers + offset), heads * 0 + END_OF_RULE])
        kept = np.ones(units.shape, np.bool_)
        kept[:, 1] = fillers != empty
        parts = draft.parts
        is_slot = (parts >= 0) & (parts != END_OF_RULE)
        bodies = np.where(is_slot, rows[parts * is_slot], np.where(parts < 0, ~parts + offset, parts))
        code = np.concatenate([bodies, units[kept]], dtype=np.int32)
        # [place in the code] the slot that stands there, and the production whose unit rule ends there
        self.slot_at = np.concatenate([np.where(is_slot, parts, -1), np.full(len(code) - len(parts), -1)])
        self.slot_at[:1] = ROOT
        self.filler_at = np.concatenate([np.zeros(len(parts), np.int64), np.repeat(fillers, kept.sum(1))])
        self.recognizer = Recognizable(code.tobytes(), offset + len(draft.productions), draft.alphabet, "characters")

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
        slot_at, filler_at = self.slot_at.tolist(), self.filler_at.tolist()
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
