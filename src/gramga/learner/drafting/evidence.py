"""The draft with what is known for and against its edges, and the choice of the edge to blame for a wrong string."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from gramga.learner.drafting.draft import Draft, Edge, Roles
from gramga.learner.drafting.settings import Settings

WITNESSES = 6  # members that show whether an edge is needed
TRUST = 10  # an edge starts with this many trials to its credit


class Evidence:
    def __init__(self, draft: Draft, settings: Settings, is_wrong: Callable[[str], bool]) -> None:
        self.draft, self.settings, self.is_wrong = draft, settings, is_wrong
        self.tried, self.banned = draft.table.copy(), draft.table.copy()  # [slot, production]
        self.ages: dict[Edge, int] = {}
        self.trials: Counter[Edge] = Counter()  # accepted strings that had the edge
        self.charges: Counter[Edge] = Counter()  # refused ones in which it was a suspect
        self.users: dict[Edge, dict[str, None]] = defaultdict(dict)  # members whose derivations had it
        self.refused: dict[str, None] = {}  # non-members that the draft must reject
        self.shaken: dict[str, None] = {}  # members that have lost an edge, and may now be rejected

    def admit(self, edges: Iterable[Edge]) -> None:
        rows, columns = np.subtract(self.draft.table.shape, self.tried.shape)
        self.tried, self.banned = (np.pad(table, ((0, rows), (0, columns))) for table in (self.tried, self.banned))
        for edge in edges:
            self.ages[edge], self.tried[edge] = len(self.ages), True

    def note_uses(self, members: Sequence[str]) -> None:
        for member, edges in zip(members, self.draft.compiled.derivations(members), strict=True):
            for edge in edges:
                self.users[edge][member] = None

    def accepts_refused(self) -> bool:
        """The latest to show a fault is tried first."""
        culprit = next(filter(self.draft.accepts, reversed(self.refused)), None)
        if culprit is not None:
            self.refused[culprit] = self.refused.pop(culprit)
        return culprit is not None

    def loss(self, edge: Edge) -> float:
        """About how many members would be lost with the edge."""
        if not (users := self.users.get(edge)):
            return 0
        self.draft.set([edge], False)
        witnesses = sorted(users, key=len)[:WITNESSES]
        lost = sum(not self.draft.accepts(member) for member in witnesses)
        self.draft.set([edge], True)
        return len(users) * lost / len(witnesses)

    def guiltiest(self, edges: list[Edge], ranks: dict[Edge, int], roles: Roles) -> Edge:
        """The one that members need least. Among equals: an exposed one, the most often charged, the latest."""
        self.charges.update(edges)
        edges.sort(
            key=lambda edge: (
                not roles.inverted[edge],
                not roles.exposed[edge],
                -self.charges[edge] / (self.trials[edge] + TRUST),
                -ranks.get(edge, self.ages[edge]),
            )
        )
        losses: dict[Edge, float] = {}
        for edge in edges:
            least = self.settings.closed_edge * (not roles.exposed[edge])
            if not losses or least < min(losses.values()):
                losses[edge] = least + (self.loss(edge) if len(edges) > 1 else 0)
        return min(losses, key=losses.__getitem__)

    def accomplices(self, guilty: Edge, string: str) -> list[Edge]:
        """The slot's other tokens, unused so far, that are as wrong in the place of the guilty one."""
        (slot, token), draft = guilty, self.draft
        if token >= draft.empty or string.count(chr(token)) != 1:
            return []
        others = [k for k in np.flatnonzero(draft.table[slot, : draft.empty]).tolist() if not self.users.get((slot, k))]
        return [(slot, k) for k in others if k != token and self.is_wrong(string.replace(chr(token), chr(k)))]

    def exclude(self, strings: Iterable[str], suspects: Sequence[Edge], roles: Roles) -> None:
        """Drop edges until the draft rejects the strings: `suspects`, if those take part."""
        draft, ranks = self.draft, {edge: rank for rank, edge in enumerate(suspects)}
        for string in strings:
            while draft.accepts(string):
                (used,) = draft.compiled.derivations([string])
                edges = [edge for edge in used if edge in ranks] or list(used)
                guilty = self.guiltiest(
                    [edge for edge in edges if draft.table[edge[0]].sum() > 1] or edges, ranks, roles
                )
                dropped = [guilty, *self.accomplices(guilty, string)]
                draft.set(dropped, False)
                self.banned[tuple(zip(*dropped, strict=True))] = True
                self.shaken.update(self.users.pop(guilty, {}))
                self.refused[string] = None

    def prune(self, members: Sequence[str]) -> None:
        """Drop each production that no member needs, the longest first."""
        draft = self.draft
        self.users.clear()
        self.note_uses(list(filter(draft.accepts, members)))
        numbers = range(draft.empty + 1, len(draft.productions))
        for number in sorted(numbers, key=lambda number: -len(draft.productions[number].slots)):
            if edges := [(slot, number) for slot in np.flatnonzero(draft.table[:, number]).tolist()]:
                users = sorted({member: None for edge in edges for member in self.users.get(edge, ())}, key=len)
                draft.set(edges, False)
                if all(map(draft.accepts, users)):
                    self.note_uses(users)
                else:
                    draft.set(edges, True)
