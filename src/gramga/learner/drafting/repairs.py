"""The ways to make the draft accept a lesson, likeliest first: one more edge, or one more production."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count, groupby, pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.draft import Draft, Edge, Stretch, numbers_of
from gramga.learner.drafting.habits import Habits
from gramga.learner.drafting.places import Place, Places
from gramga.learner.drafting.roles import Roles
from gramga.learner.drafting.settings import SETTINGS

LONGEST_CHARTED = 400
KIN = 4  # productions that are tried in the place of a phrase
FOLDED = -1  # as a filler: the production that a stretch becomes

Part = tuple[int, int, int]  # its start and end in the lesson, and the production that derives it


class Repair(NamedTuple):
    """The place gains the lesson from the first cut to the last. `fillers` are the productions between the cuts."""

    place: int | Stretch
    cuts: tuple[int, ...]
    fillers: tuple[int, ...]

    @classmethod
    def flat(cls, place: int | Stretch, lesson: str, start: int, end: int) -> "Repair":
        return cls(place, tuple(range(start, end + 1)), tuple(map(ord, lesson[start:end])))

    def is_flat(self) -> bool:
        return 1 < len(self.fillers) == self.cuts[-1] - self.cuts[0]

    def gist(self) -> object:
        """Equal for two that would add the same edge, or a production of the same parts."""
        return self if len(self.fillers) == 1 else self.cuts

    def apply(self, draft: Draft, lesson: str, fields: Sequence[int]) -> list[Edge]:
        """Return the new edges: the slot's first, and that of a fold last.

        Parts that lie in one field become a production of their own.
        """
        edges: list[Edge] = []
        slot, folded = draft.fold(self.place) if isinstance(self.place, Stretch) else (self.place, FOLDED)

        def joined(parts: Sequence[Part]) -> Part:
            if len(parts) == 1:
                return parts[0]
            starts, ends, fillers = zip(*parts, strict=True)
            production = draft.add(lesson, [starts[0], *ends])
            edges.extend(zip(draft.productions[production].slots, fillers, strict=True))
            return starts[0], ends[-1], production

        fillers = [folded if filler == FOLDED else filler for filler in self.fillers]
        parts = list(zip(self.cuts, self.cuts[1:], fillers, strict=False))
        if len(parts) > 1:
            parts = [
                joined(list(run)) for _, run in groupby(parts, lambda part: (fields[part[0]], fields[part[1] - 1]))
            ]
        edges.insert(0, (slot, joined(parts)[2]))
        edges += [(slot, folded)] * (folded != FOLDED)
        draft.set(edges, True)
        return edges


def fewest_parts(is_part: NDArray[np.bool_], start: int) -> dict[int, tuple[int, ...]]:
    """For each end, the fewest cuts from the start, with at least one between the two."""
    best: dict[int, tuple[int, ...]] = {start + 1: (start, start + 1)}
    inner = {}
    for end, column in enumerate(is_part[:, start + 2 :].T.tolist(), start + 2):
        inner[end] = (*min((best[at] for at in range(start + 1, end) if column[at]), key=len), end)
        best[end] = (start, end) if column[start] else inner[end]
    return inner


class Repairs:
    """They come from the lesson's charts: what each place is wanted for, and what each production derives."""

    def __init__(self, draft: Draft, roles: Roles, lesson: str, habits: Habits, ask: Callable[[str], bool]) -> None:
        self.draft, self.roles, self.lesson, self.habits, self.ask = draft, roles, lesson, habits, ask
        places, tokens, size = Places(draft, lesson, habits), numbers_of(lesson), len(lesson)
        self.places: dict[int | Stretch, Place] = dict([*places.slots(), *places.stretches()])
        lengths, levels = np.arange(size + 1) - np.arange(size + 1)[:, None], habits.levels(lesson)
        self.levels, self.balanced = levels.tolist(), levels[:, None] == levels
        simple = np.zeros((draft.empty + 1, size + 1, size + 1), np.bool_)
        simple[tokens, np.arange(size), np.arange(1, size + 1)] = True
        simple[draft.empty] = lengths == 0
        phrases = places.inside[len(draft.slots) :] & draft.live()[1][draft.empty + 1 :, None, None]
        self.derives = np.concatenate([simple, phrases])  # [production, i, j]
        popular = np.argsort(-draft.table.sum(0), kind="stable")
        self.fillers = popular[self.derives[popular].argmax(0)]
        self.fillers[np.arange(size), np.arange(1, size + 1)] = tokens
        self.is_part = self.derives.any(0) & (lengths > 1) & self.balanced | (lengths == 1)
        self.fewest: dict[int, dict[int, tuple[int, ...]]] = {}  # [start][end] the cuts

    def is_alike_inside(self, production: int, start: int, end: int) -> bool:
        """Whether its last brackets take the same as where the production was first seen.

        `f(x)` is no call in `function f(x)`, and members can show that before the draft knows what a call takes.
        """
        lesson, levels, slots = self.lesson, self.levels, self.draft.productions[production].slots
        closer = next(
            (at for at in range(end - 1, start, -1) if start <= levels[at] != levels[at + 1] == levels[end]), None
        )
        if closer is None or not slots:
            return True
        before, after, opener = self.draft.slots[slots[0]].before, self.draft.slots[slots[-1]].after, levels[closer]
        texts = (
            lesson[start : opener + 1] + text + lesson[closer:end] for text in self.habits.contents[lesson[opener]]
        )
        return all(self.ask(lesson[:start] + text + lesson[end:]) == self.ask(before + text + after) for text in texts)

    def is_phrase(self, start: int, end: int) -> bool:
        """Whether others of its sort can stand there, so that it is no accident that a production derives it."""
        table, filler = self.draft.table, self.fillers[start, end]
        kinship = table[table[:, filler]].sum(0)
        kinship[[filler, self.draft.empty]] = 0
        kin = [self.draft.productions[p].example for p in np.argsort(-kinship, kind="stable")[:KIN] if kinship[p]]
        has_kin = not kin or any(self.ask(self.lesson[:start] + other + self.lesson[end:]) for other in kin)
        if not has_kin or not self.is_alike_inside(filler, start, end):
            self.is_part[start, end], self.fewest = False, {}
        return bool(self.is_part[start, end])

    def recurs(self, cuts: Sequence[int], start: int, end: int) -> bool:
        """Whether the whole can stand in the place of this part."""
        return self.ask(self.lesson[:start] + self.lesson[cuts[0] : cuts[-1]] + self.lesson[end:])

    def cut(self, place: int | Stretch, start: int, end: int) -> Repair:
        """Into as few parts as may be, but at least two."""
        if isinstance(place, Stretch) and place.last > place.first:
            own = self.places[place].own
            cuts = fewest_parts((self.is_part | own & self.balanced)[: end + 1, : end + 1], start)[end]
            return Repair(place, cuts, tuple(FOLDED if own[s] else int(self.fillers[s]) for s in pairwise(cuts)))
        if start not in self.fewest:
            self.fewest[start] = fewest_parts(self.is_part, start)
        cuts = self.fewest[start][end]
        return Repair(place, cuts, tuple(int(self.fillers[span]) for span in pairwise(cuts)))

    def price(self, repair: Repair, asking: bool) -> float:
        """Its parts, mostly. One that recurs is cheap: it makes a list, or an operator.

        Without `asking`, each part that the place derives already is taken to recur, so the price may yet rise.
        """
        name, cuts, fillers = repair
        place = self.places[name]
        own = [span for span in pairwise(cuts) if place.own[span]]
        recurring = sum(not asking or self.recurs(cuts, *span) for span in own[:2])
        price = len(fillers) + SETTINGS.recurring_part * recurring
        price += SETTINGS.unbalanced * (not self.balanced[cuts[0], cuts[-1]])
        if isinstance(name, Stretch):
            return price + (SETTINGS.fold if name.last > name.first else SETTINGS.insertion)
        if len(fillers) > 1 and place.is_outer and not own and self.balanced[cuts[0], cuts[1]]:
            price += SETTINGS.stray * (not self.roles.signs >= {ord(self.lesson[at]) for at in (cuts[0], cuts[-1] - 1)})
        if len(fillers) > 1 or fillers[0] > self.draft.empty:
            price += SETTINGS.sign_slot * (not self.roles.hosts[name])
        return price + SETTINGS.breadth * math.log2(max(1, place.choices))

    def candidates(self, banned: NDArray[np.bool_]) -> Iterator[Repair]:
        """Several slots are folded only for what the draft knows, or to make them recur."""
        for name, place in self.places.items():
            for start, end in np.argwhere(place.wanted).tolist():
                fillers = self.derives[:, start, end] & (isinstance(name, Stretch) or ~banned[name])
                yield from (Repair(name, (start, end), (filler,)) for filler in np.flatnonzero(fillers).tolist())
                if end < start + 2:
                    continue
                if isinstance(name, int) or name.first == name.last:
                    yield from dict.fromkeys([self.cut(name, start, end), Repair.flat(name, self.lesson, start, end)])
                elif place.own[start:end, : end + 1].any() and FOLDED in (repair := self.cut(name, start, end)).fillers:
                    yield repair

    def ranked(self, banned: NDArray[np.bool_]) -> Iterator[Repair]:
        """No repair is just a `banned` edge. Questions are asked only about one that would come next."""
        ties = count()

        def entry(repair: Repair, asking: bool) -> tuple[float, int, int, bool, Repair]:
            return self.price(repair, asking), repair.cuts[-1] - repair.cuts[0], next(ties), asking, repair

        queue = [entry(repair, False) for repair in self.candidates(banned)]
        heapq.heapify(queue)
        while queue:
            *_, is_priced, repair = heapq.heappop(queue)
            parts = zip(pairwise(repair.cuts), repair.fillers, strict=True)
            phrases = [(a, b) for (a, b), filler in parts if b > a + 1 and filler != FOLDED and len(repair.cuts) > 2]
            is_stale = not all(self.is_part[span] for span in phrases)
            if not is_stale and not is_priced:
                heapq.heappush(queue, entry(repair, True))
            elif is_stale or not all(starmap(self.is_phrase, phrases)):
                heapq.heappush(queue, entry(self.cut(repair.place, repair.cuts[0], repair.cuts[-1]), False))
            elif len(repair.fillers) > 1 or self.is_alike_inside(repair.fillers[0], *repair.cuts):
                yield repair
