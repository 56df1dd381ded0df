"""Evolution of a draft towards a smaller one. A change stays if it loses no member and lets in no wrong string."""

import random
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.draft import Edge, edges_of, padded
from gramga.learner.drafting.fitting import Fitter
from gramga.learner.drafting.hunting import string_of
from gramga.learner.drafting.inquiry import LEVELS, SMALL_TREE, Steps
from gramga.learner.drafting.rows import live_rows, matrix_of, nested, size_of
from gramga.learner.drafting.settings import SETTINGS
from gramga.learner.tokens.kinds import shortest_first

Row = NDArray[np.bool_]  # [production] whether a slot takes it

NEIGHBOURS = 3  # rows that a row tries to become
WITNESSES, TRIALS, MOST_TRIALS = 4, 3, 40  # random strings for an edge that goes, for one that comes, and in all
WORTH_A_SWEEP = 0.9  # of the size before the last one


def spread(edges: Sequence[Edge], each: int, rng: random.Random) -> Iterator[Edge]:
    return islice(cycle(rng.sample(edges, len(edges))), min(each * (len(edges) + 2), MOST_TRIALS))


class Mender:
    """`size`, `grower` and `former` are of the draft before the change that is on trial."""

    def __init__(self, fitter: Fitter) -> None:
        self.fitter, self.inquiry, self.draft, self.evidence = fitter, fitter.inquiry, fitter.draft, fitter.evidence
        self.failed: set[tuple[object, ...]] = set()  # changes of rows
        self.visits: Counter[int] = Counter()  # to each production
        self.keep()

    def keep(self) -> None:
        self.size, self.grower, self.former = size_of(self.draft), self.inquiry.grower(), self.draft.compiled.recognizer

    def is_right(self, string: str) -> bool:
        return self.former.accepts(string) or self.inquiry.ask(string)

    def witnesses(self, edges: Sequence[Edge]) -> Iterator[str]:
        """Strings that show what the edges are for: their examples, random ones, and members."""
        rng, draft, grower = self.inquiry.rng, self.draft, self.grower
        yield from sorted(map(draft.shown, edges), key=len)
        for edge in spread(edges, WITNESSES, rng):
            yield string_of(draft, grower.around(edge, rng.randint(0, 1), rng.randint(1, 4)))
        yield from sorted({member: None for edge in edges for member in self.evidence.users.get(edge, ())}, key=len)

    def is_lost(self, string: str) -> bool:
        return not self.draft.accepts(string) and self.former.accepts(string) and self.inquiry.ask(string)

    def lost(self, witnesses: Iterable[str]) -> str | None:
        return next(filter(self.is_lost, witnesses), None)

    def is_sound(self, edges: Sequence[Edge]) -> bool:
        """Whether the new edges hold. The teacher is asked only about strings that the draft did not have."""
        if not edges:
            return True
        if not all(map(self.former.accepts, self.evidence.accepted_refusals())):
            return False
        grower, rng = self.inquiry.grower(), self.inquiry.rng
        for edge in spread(edges, TRIALS, rng):
            tree = grower.around(edge, rng.randint(0, LEVELS), SMALL_TREE)
            if not self.former.accepts(string_of(self.draft, tree)) and not self.inquiry.passes(tree, self.former):
                return False
        return True

    def set_rows(self, slots: list[int], row: Row) -> bool:
        draft, old = self.draft, self.draft.table[slots]
        if (change := (*slots, old.tobytes(), row.tobytes())) in self.failed:
            return False
        gained, dropped = (
            [(slots[k], production) for k, production in np.argwhere(cells).tolist()]
            for cells in (row & ~old, self.grower.table[slots] & ~row)
        )
        shown = list(map(draft.shown, gained))
        if any(self.inquiry.kinds.answers.get(string) is False for string in shown):
            return False
        saved = draft.saved()
        draft.table[slots] = row
        draft.changed()
        if size_of(draft) < self.size and all(map(self.is_right, shown)):
            if self.lost(self.witnesses(dropped)) is None and self.is_sound(gained):
                self.evidence.admit(gained)
                self.evidence.withdraw(dropped)
                self.keep()
                return True
            self.failed.add(change)
        draft.restore(saved)
        return False

    def merge_rows(self) -> Steps:
        """Give a row's slots the row of others, or give them what either has."""
        classes = live_rows(self.draft)
        for first, *_ in sorted(classes.values(), key=len):
            row = self.grower.table[first]
            if (slots := classes.get(row.tobytes())) is None:
                continue
            rows, others = matrix_of(list(classes)), list(classes.values())
            likeness = (rows & row).sum(1) / np.maximum((rows | row).sum(1), 1)
            nearest = np.lexsort(([-len(some) for some in others], -likeness))[1 : 1 + NEIGHBOURS]
            for k in nearest[likeness[nearest] > 0].tolist():
                union = row | rows[k]
                options = (slots + others[k], union), (slots, rows[k]), (others[k], row), (slots, union)
                if any(self.set_rows(*option) for option in options):
                    classes = live_rows(self.draft)
                    break
            yield

    def strip_rows(self) -> Steps:
        """Drop the choices that only add an ambiguity, as members have other ways."""
        classes = live_rows(self.draft)
        others = list(classes.values())
        for k, production in np.argwhere(nested(matrix_of(list(classes)))[1]).tolist():
            row = self.grower.table[others[k][0]].copy()
            if row[production] and row.sum() > 1:
                row[production] = False
                self.set_rows([slot for slot in others[k] if (self.grower.table[slot] ^ row).sum() == 1], row)
                yield

    def replace(self, production: int) -> None:
        """Take the production out, and learn again what it was for, now that the draft knows more."""
        draft, evidence, slots = self.draft, self.evidence, self.draft.productions[production].slots
        homes = [(slot, production) for slot in np.flatnonzero(self.grower.table[:, production]).tolist()]
        inner = [(slots[k], filler) for k, filler in np.argwhere(self.grower.table[list(slots)]).tolist()]
        witnesses = shortest_first(self.witnesses([*homes, *inner]))
        saved, known, room = draft.saved(), evidence.saved(), len(draft.slots) + len(slots)

        def gained() -> list[Edge]:
            return edges_of(draft.table & ~padded(saved.table, draft.table.shape))

        draft.set(homes, False)
        self.visits[production] += 1
        for _ in range(SETTINGS.refits if self.visits[production].bit_count() == 1 else 0):  # ever more seldom
            if (lost := self.lost(witnesses)) is None or not self.fitter.refit(lost, room - len(draft.slots)):
                break
            evidence.reconsider(gained())
            if self.lost(witnesses) is not None:
                deque(self.inquiry.widen(), 0)
            if size_of(draft) > self.size + 4 * SETTINGS.slack:
                break
        if self.lost(witnesses) is None and size_of(draft) < self.size + SETTINGS.slack and self.is_sound(gained()):
            evidence.withdraw(homes)
            self.keep()
        else:
            draft.restore(saved)
            evidence.restore(known)

    def sweep(self) -> Steps:
        yield from self.merge_rows()
        homes = self.grower.table.sum(0)
        for production in sorted(range(self.draft.empty + 1, len(homes)), key=homes.__getitem__):
            if self.grower.table[:, production].any():
                self.replace(production)
                yield
        yield from self.merge_rows()
        yield from self.strip_rows()
        self.draft.clear_unreached()

    def mend(self) -> Steps:
        self.draft.is_tangled = False
        self.failed.clear()
        self.keep()
        size = np.inf
        while self.size < WORTH_A_SWEEP * size:
            size = self.size
            yield from self.sweep()
