"""The ways to make the draft accept a lesson, likeliest first: one more edge, or one more production."""

import heapq
import math
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.learner.charts import inside_outside
from gramga.learner.drafting.draft import ROOT, Compiled, Draft, Edge, Roles, numbers_of
from gramga.learner.drafting.pieces import Habits
from gramga.learner.drafting.settings import Settings

LONGEST_CHARTED = 400
KIN = 4  # productions that are tried in the place of a phrase

Part = tuple[int, int, int]  # its start and end in the lesson, and the production that derives it


class Repair(NamedTuple):
    """The slot gains the stretch from the first cut to the last. `fillers` are the productions between the cuts."""

    slot: int
    cuts: tuple[int, ...]
    fillers: tuple[int, ...]

    @classmethod
    def flat(cls, slot: int, lesson: str, start: int, end: int) -> "Repair":
        return cls(slot, tuple(range(start, end + 1)), tuple(map(ord, lesson[start:end])))

    def apply(self, draft: Draft, lesson: str, fields: Sequence[int], signs: Container[int]) -> list[Edge]:
        """Return the new edges, the slot's first.

        Parts that lie in one field become a production of their own, and two signs get an empty slot between them.
        """
        edges: list[Edge] = []

        def joined(parts: Sequence[Part]) -> Part:
            if len(parts) == 1:
                return parts[0]
            cuts, fillers = [parts[0][0]], [-1]
            for start, end, filler in parts:
                if filler in signs and fillers[-1] in signs:
                    cuts.append(start)
                    fillers.append(draft.empty)
                cuts.append(end)
                fillers.append(filler)
            production = draft.add(lesson, cuts)
            edges.extend(zip(draft.productions[production].slots, fillers[1:], strict=True))
            return cuts[0], cuts[-1], production

        parts = list(zip(self.cuts, self.cuts[1:], self.fillers, strict=False))
        if len(parts) > 1:
            parts = [
                joined(list(run)) for _, run in groupby(parts, lambda part: (fields[part[0]], fields[part[1] - 1]))
            ]
        edges.insert(0, (self.slot, joined(parts)[2]))
        draft.set(edges, True)
        return edges


class Repairs:
    """They come from the lesson's charts: what each slot is wanted for, and what each production derives."""

    def __init__(
        self, draft: Draft, roles: Roles, lesson: str, habits: Habits, ask: Callable[[str], bool], settings: Settings
    ) -> None:
        self.draft, self.roles, self.lesson, self.ask, self.settings = draft, roles, lesson, ask, settings
        self.counts, tokens, size = habits.counts, numbers_of(lesson), len(lesson)
        inside, outside = inside_outside(Compiled(draft, own=True).recognizer, tokens)
        lengths, levels = np.arange(size + 1) - np.arange(size + 1)[:, None], habits.levels(lesson)
        self.balanced = levels[:, None] == levels
        self.wanted = outside[: len(draft.slots)] & (lengths >= 0)
        simple = np.zeros((draft.empty + 1, size + 1, size + 1), np.bool_)
        simple[tokens, np.arange(size), np.arange(1, size + 1)] = True
        simple[draft.empty] = lengths == 0
        phrases = inside[len(draft.slots) :] & draft.live()[1][draft.empty + 1 :, None, None]
        self.derives = np.concatenate([simple, phrases])  # [production, i, j]
        popular = np.argsort(-draft.table.sum(0), kind="stable")
        self.fillers = popular[self.derives[popular].argmax(0)]
        self.fillers[np.arange(size), np.arange(1, size + 1)] = tokens
        self.is_part = self.derives.any(0) & (lengths > 1) & self.balanced | (lengths == 1)

    def is_phrase(self, start: int, end: int) -> bool:
        """Whether others of its sort can stand there, so that it is no accident that a production derives it."""
        table, filler = self.draft.table, self.fillers[start, end]
        kinship = table[table[:, filler]].sum(0)
        kinship[[filler, self.draft.empty]] = 0
        kin = [self.draft.productions[p].example for p in np.argsort(-kinship, kind="stable")[:KIN] if kinship[p]]
        return not kin or any(self.ask(self.lesson[:start] + other + self.lesson[end:]) for other in kin)

    def fewest_parts(self, start: int, end: int) -> tuple[int, ...]:
        """The cuts, with at least one inside."""
        best: dict[int, tuple[int, ...]] = {start: (start,)}
        for cut in range(start + 1, end + 1):
            earlier = [at for at in np.flatnonzero(self.is_part[start:cut, cut]).tolist() if at or cut < end]
            best[cut] = (*min((best[start + at] for at in earlier), key=len), cut)
        return best[end]

    def cut(self, slot: int, cuts: tuple[int, ...]) -> Repair:
        return Repair(slot, cuts, tuple(int(self.fillers[span]) for span in pairwise(cuts)))

    def inversions(self, repair: Repair, at_ends: list[bool]) -> int:
        """How often it puts an operator inside one that occurs more, and so probably binds more tightly."""
        draft, roles, (slot, _, fillers) = self.draft, self.roles, repair
        if len(fillers) == 1:
            return int(roles.inverted[slot, fillers[0]])
        tightness = min((self.counts[filler] for filler in fillers if filler in roles.signs), default=0)
        count, outer = 0, roles.tightness[draft.slots[slot].owner]
        for side in (0, -1):
            count += at_ends[side] and fillers[-1 - side] not in roles.signs and tightness < outer
            if inner := draft.productions[fillers[side]].slots:
                count += roles.hosts[inner[-1 - side]] and roles.tightness[fillers[side]] < tightness
        return count

    def price(self, repair: Repair) -> float:
        """Its parts, mostly. One that the slot takes already is cheap: it makes a list, or an operator."""
        draft, settings, (slot, cuts, _) = self.draft, self.settings, repair
        own = sum(bool((self.derives[:, start, end] & draft.table[slot]).any()) for start, end in pairwise(cuts))
        siblings = draft.productions[draft.slots[slot].owner].slots
        at_ends = [slot != ROOT and slot == siblings[side] for side in (0, -1)]
        between_signs = len(cuts) > 2 and self.roles.signs >= {ord(self.lesson[at]) for at in (cuts[0], cuts[-1] - 1)}
        closed = len(cuts) == 2 or between_signs or not self.balanced[cuts[0], cuts[1]]
        return (
            len(repair.fillers)
            + settings.own_part * min(own, 2)
            + settings.stray * (any(at_ends) and not own and not closed)
            + settings.unbalanced * (not self.balanced[cuts[0], cuts[-1]])
            + settings.breadth * math.log2(1 + draft.table[slot].sum())
            + (settings.inversion and settings.inversion * self.inversions(repair, at_ends))
        )

    def ranked(self, banned: NDArray[np.bool_]) -> Iterator[Repair]:
        """No repair is just a `banned` edge."""
        draft, hosts, fewest_parts, found = self.draft, self.roles.hosts, cache(self.fewest_parts), []
        for slot, start, end in np.argwhere(self.wanted).tolist():
            for filler in np.flatnonzero(self.derives[:, start, end] & ~banned[slot]).tolist():
                if hosts[slot] or (filler <= draft.empty and not self.settings.fixed_signs):
                    found.append(Repair(slot, (start, end), (filler,)))
            if hosts[slot] and end > start + 1:
                found += dict.fromkeys(
                    [self.cut(slot, fewest_parts(start, end)), Repair.flat(slot, self.lesson, start, end)]
                )
        queue = [(self.price(repair), repair.cuts[-1] - repair.cuts[0], repair) for repair in found]
        heapq.heapify(queue)
        while queue:
            _, length, repair = heapq.heappop(queue)
            phrases = [span for span in pairwise(repair.cuts) if span[1] > span[0] + 1 and len(repair.cuts) > 2]
            if accident := next((s for s in phrases if not self.is_part[s] or not self.is_phrase(*s)), None):
                self.is_part[accident] = False
                repair = self.cut(repair.slot, self.fewest_parts(repair.cuts[0], repair.cuts[-1]))
                heapq.heappush(queue, (self.price(repair), length, repair))
            else:
                yield repair
