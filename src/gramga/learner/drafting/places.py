"""Where a lesson could join the draft: the slots that it wants, and the stretches that could become slots."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.learner.charts import inside_outside
from gramga.learner.drafting.draft import ROOT, Compiled, Draft, Stretch, numbers_of
from gramga.learner.drafting.habits import Habits

LONGEST_FOLDED, MOST_SLOTS = 48, 16  # of a lesson, and of a production, for folds to be tried

Spans = NDArray[np.bool_]  # [start, end] in the lesson


class Place(NamedTuple):
    wanted: Spans  # the draft derives the lesson around these
    own: Spans  # it derives these already
    is_outer: bool = False  # it is the first or last slot of its owner
    choices: int = 0


class Places:
    def __init__(self, draft: Draft, lesson: str, habits: Habits) -> None:
        self.draft, self.habits = draft, habits
        self.inside, self.outside = inside_outside(Compiled(draft, own=True).recognizer, numbers_of(lesson))
        self.outside &= np.tri(len(lesson) + 1, dtype=np.bool_).T

    def slots(self) -> Iterator[tuple[int, Place]]:
        draft = self.draft
        for slot in np.flatnonzero(self.outside[: len(draft.slots)].any((1, 2))).tolist():
            siblings = draft.productions[draft.slots[slot].owner].slots
            is_outer = slot != ROOT and slot in (siblings[0], siblings[-1])
            yield slot, Place(self.outside[slot], self.inside[slot], is_outer, int(draft.table[slot].sum()))

    def stretches(self) -> Iterator[tuple[Stretch, Place]]:
        draft, outside = self.draft, self.outside[len(self.draft.slots) :]
        for number in np.flatnonzero(outside.any((1, 2)) & (outside.shape[1] <= LONGEST_FOLDED)).tolist():
            if len(draft.productions[owner := draft.empty + 1 + number].slots) <= MOST_SLOTS:
                yield from self.stretches_of(owner, outside[number])

    def stretches_of(self, owner: int, wanted: Spans) -> Iterator[tuple[Stretch, Place]]:
        """Those that part no brackets, but for the whole production and its single slots."""
        slots, example = self.draft.productions[owner]
        insides, nothing = self.inside[list(slots)], np.eye(len(wanted), dtype=np.bool_)
        befores = np.array(list(accumulate(insides, np.matmul, initial=nothing)))
        afters = np.array(list(accumulate(insides[::-1], lambda rest, one: one @ rest, initial=nothing))[::-1])
        opened = befores.transpose(0, 2, 1).astype(np.float32) @ wanted
        found = (opened[:, None] @ afters.transpose(0, 2, 1).astype(np.float32) > 0) & np.tri(len(wanted), dtype=bool).T
        cuts = list(accumulate((len(self.draft.slots[slot].filler) for slot in slots), initial=0))
        levels = self.habits.levels(example)[cuts]
        for first, last in np.argwhere(found.any((2, 3)) & (levels[:, None] == levels)).tolist():
            if first == last or 1 < last - first < len(slots):
                own = list(accumulate(insides[first:last], np.matmul))[-1] if last > first else np.zeros_like(nothing)
                yield Stretch(owner, first, last), Place(found[first, last], own)
