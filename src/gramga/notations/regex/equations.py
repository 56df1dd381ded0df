"""Expressions for linear equations and automata, by Arden's lemma and the elimination of unknowns."""

import heapq
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import Any

from gramga._support import limits
from gramga.grammar.classes import narrowed
from gramga.grammar.expressions import EMPTY, END, Item, choice
from gramga.grammar.tidying import Tidier, finished, repeated
from gramga.rules import CharClass

Terms = dict[Any, Item]  # a choice: for each unknown, what stands before it, and for None, what stands alone
LARGEST, MOST_WORK = 100_000, 1_000_000


class Solver(Tidier):
    """It refuses to go on once its expressions blow up."""

    def __init__(self) -> None:
        super().__init__(spelled=True)
        self.work = 0

    def weighed(self, items: Iterable[Item]) -> list[Item]:
        kept, size = [], 0
        for item in items:
            kept.append(item)
            limits.check_limit("the size of the pattern", size := size + self.size(item), LARGEST)
        self.work += size
        limits.check_limit("the work to make the pattern", self.work, MOST_WORK)
        return kept

    def series(self, parts: Iterable[Item]) -> Item:
        return super().series(self.weighed(parts))

    def either(self, options: Iterable[Item]) -> Item:
        return super().either(self.weighed(options))

    def solved(self, equations: Mapping[Any, Terms], goal: Hashable, step: int = 1) -> Item | None:
        """The goal's value, or None if it has none. If `step` is -1, unknowns stand first in their terms."""
        terms = {unknown: dict(each) for unknown, each in equations.items()}
        users = defaultdict[Any, dict[Any, int]](dict)  # with the sizes of their terms
        for unknown, each in terms.items():
            for used, item in each.items():
                users[used][unknown] = self.size(item)

        def cost(unknown: Hashable) -> tuple[int, int]:
            """The growth of the equations without it (Delgado and Morais, 2004), then the size of its terms."""
            ins = [size for user, size in users[unknown].items() if user != unknown]
            outs = [users[used][unknown] for used in terms[unknown] if used != unknown]
            loop = users[unknown].get(unknown, 0) * (len(ins) * len(outs) - 1)
            return sum(ins) * (len(outs) - 1) + sum(outs) * (len(ins) - 1) + loop, sum(ins) + sum(outs)

        def unlooped(unknown: Hashable) -> Terms:
            own = terms.pop(unknown)
            for used in own:
                del users[used][unknown]
            loop = repeated(own.pop(unknown, EMPTY), 0, None)
            return own if loop == EMPTY else {used: self.series([loop, item][::step]) for used, item in own.items()}

        queue = sorted((cost(unknown), -order, unknown) for order, unknown in enumerate(terms) if unknown != goal)
        while queue:
            known, order, unknown = heapq.heappop(queue)
            if (now := cost(unknown)) > known:
                heapq.heappush(queue, (now, order, unknown))
                continue
            own = unlooped(unknown)
            for user in users.pop(unknown):
                lead = terms[user].pop(unknown)
                for used, item in own.items():
                    way = self.series([lead, item][::step])
                    terms[user][used] = way = self.either([terms[user][used], way]) if used in terms[user] else way
                    users[used][user] = self.size(way)
        return unlooped(goal).get(None)


def any_of(letters: list[Any]) -> Item:
    characters = CharClass.of(letter for letter in letters if letter != END)
    return choice([narrowed(characters)] * bool(characters) + [END] * (END in letters))


def expression_of(
    alphabet: Sequence[Any], moves: Sequence[Sequence[int]], start: int, ends: Container[int], stop: bool = False
) -> Item | None:
    """The texts that lead from `start` to one of the `ends`, or if `stop`, to the first of them; None if none do."""
    equations: dict[int, Terms] = {}
    order = [start]
    for state in order:
        if state not in equations:
            letters = defaultdict(list)
            for letter, target in zip(alphabet, () if stop and state in ends else moves[state], strict=False):
                letters[target].append(letter)
            equations[state] = {target: any_of(group) for target, group in letters.items()}
            equations[state] |= {None: EMPTY} if state in ends else {}
            order += letters
    found = Solver().solved(equations, start)
    return found and finished(found, spelled=True)
