"""The draft with what is known for and against its edges, and the choice of the edge to blame for a wrong string."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.stream.reader import Recognizable
from gramga.learner.drafting.draft import Draft, Edge, padded
from gramga.learner.drafting.roles import Roles
from gramga.learner.drafting.settings import SETTINGS

WITNESSES = 6  # members that show whether an edge is needed
TRUST = 10  # an edge starts with this many trials to its credit


class Known(NamedTuple):
    tried: NDArray[np.bool_]
    banned: NDArray[np.bool_]
    passed: NDArray[np.bool_]
    users: dict[Edge, dict[str, None]]


class Evidence:
    def __init__(self, draft: Draft, is_wrong: Callable[[str], bool]) -> None:
        self.draft, self.is_wrong = draft, is_wrong
        # [slot, production] the guesses that were made, those that the teacher refused, and those not put to it
        self.tried, self.banned, self.passed = (draft.table.copy() for _ in range(3))
        self.ages: dict[Edge, int] = {}
        self.trials: Counter[Edge] = Counter()  # accepted strings that had the edge
        self.charges: Counter[Edge] = Counter()  # refused ones in which it was a suspect
        self.users: dict[Edge, dict[str, None]] = defaultdict(dict)  # members whose derivations had it
        self.refused: dict[str, None] = {}  # non-members that the draft must reject
        self.pending: dict[str, None] = {}  # others, that it still accepts
        self.costly: list[str] = []  # those that cost an edge which members used
        self.fickle: set[str] = set()  # tokens that are kept out of the draft for now
        self.shaken: dict[str, None] = {}  # members that have lost an edge, and may now be rejected

    def admit(self, edges: Iterable[Edge]) -> None:
        if (shape := self.draft.table.shape) != self.tried.shape:
            self.tried, self.banned, self.passed = (padded(t, shape) for t in (self.tried, self.banned, self.passed))
        for edge in edges:
            self.ages[edge], self.tried[edge] = len(self.ages), True

    def withdraw(self, edges: Iterable[Edge]) -> None:
        """They were not needed, so their members have other derivations."""
        members = {member: None for edge in edges for member in self.users.pop(edge, ())}
        self.note_uses(list(filter(self.draft.accepts, members)))

    def reconsider(self, edges: Iterable[Edge]) -> None:
        """Guesses of these slots and productions that were passed over, as the draft had their strings."""
        for slot, production in edges:
            self.tried[slot] &= ~self.passed[slot]
            self.tried[:, production] &= ~self.passed[:, production]

    def saved(self) -> Known:
        return Known(self.tried.copy(), self.banned.copy(), self.passed.copy(), self.users.copy())

    def restore(self, saved: Known) -> None:
        self.tried, self.banned, self.passed, self.users = saved
        slots, productions = self.tried.shape
        for counts in (self.trials, self.charges):
            for edge in [edge for edge in counts if edge[0] >= slots or edge[1] >= productions]:
                del counts[edge]

    def inherit(self, edge: Edge) -> None:
        """The edge was made by a fold, so it is used wherever its slot's owner is."""
        owner = self.draft.slots[edge[0]].owner
        for slot in np.flatnonzero(self.draft.table[:, owner]).tolist():
            self.users[edge].update(self.users.get((slot, owner), {}))

    def note_uses(self, members: Sequence[str]) -> None:
        for member, edges in zip(members, self.draft.compiled.derivations(members), strict=True):
            for edge in edges:
                self.users[edge][member] = None

    def accepted_refusals(self) -> Iterator[str]:
        """The latest to show a fault is tried first."""
        for string in filter(self.draft.accepts, [*reversed(self.refused)]):
            self.refused[string] = self.refused.pop(string)
            yield string

    def make_room(self, edges: Sequence[Edge], former: Recognizable, roles: Callable[[], Roles]) -> bool:
        """Drop a few guesses, if that lets edges that a member needs stand without a refused string."""
        room = SETTINGS.evictions
        for string in self.accepted_refusals():
            while self.draft.accepts(string) and not former.accepts(string):
                (used,) = self.draft.compiled.derivations([string])
                guesses = [
                    edge for edge in used if edge in self.ages and edge not in edges and not self.users.get(edge)
                ]
                if not guesses or (room := room - 1) < 0:
                    return False
                self.draft.set([self.guiltiest(guesses, {}, roles())], False)
        return True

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
        """The one that members need least, and that is most often a suspect. Among equals: exposed, and latest.

        What it is needed for can be learned again, so even one that all members use may go. A production that two
        places shared wrongly is thus split.
        """
        self.charges.update(edges)
        edges.sort(key=lambda edge: (not roles.inverted[edge], -ranks.get(edge, self.ages[edge])))

        def worth(edge: Edge, loss: float) -> float:
            need = math.log2(1 + loss + SETTINGS.usage * len(self.users.get(edge, ())))
            suspicion = SETTINGS.suspicion * (self.charges[edge] - 1) / (self.trials[edge] + TRUST)
            return need + SETTINGS.closed_edge * (not roles.exposed[edge]) - suspicion

        worths: dict[Edge, float] = {}
        for edge in sorted(edges, key=lambda edge: worth(edge, 0)):
            if not worths or worth(edge, 0) < min(worths.values()):
                worths[edge] = worth(edge, self.loss(edge) if len(edges) > 1 else 0)
        return min(worths, key=worths.__getitem__)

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
                self.passed[tuple(zip(*dropped, strict=True))] = False
                self.shaken.update(users := self.users.pop(guilty, {}))
                self.costly += [string] * bool(users)
                self.note_uses(list(islice(filter(draft.accepts, sorted(users, key=len)[: 4 * WITNESSES]), WITNESSES)))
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
