"""Few strings that use every alternative, and then every alternative at every place that names its rule.

These are the 1-paths and 2-paths of Havrikov and Zeller (2019). A repeat counts as a choice between its least and more.
"""

import random
from collections.abc import Iterator
from typing import Any

from gramga._core.support.runtime import raise_if_stopped
from gramga.fuzzing.plan import TEXT, Plan
from gramga.grammar.facts import reachable
from gramga.rules import Nonterminal, Symbol

GOALS = 24  # that one string sets out for
TRIES = 12  # for one goal on its own, where the lexer keeps reading its string otherwise

Option = tuple[Nonterminal, int]
Place = tuple[Option, int]
Goal = tuple[Place | None, Option]
Path = tuple[tuple[int, int], ...]  # the option to take, and the place in its body at which the rest goes on


class Cover:
    def __init__(self, plan: Plan, rng: random.Random) -> None:
        self.plan, self.rng, choices = plan, rng, plan.choices
        self.bodies = {head: [body for body, _ in options] for head, options in plan.options.items()}
        self.heads = reachable(TEXT, self.bodies)
        gaps = {body[0] for gap in choices.gaps.values() for body in self.bodies[gap]}  # their own counts are no goals
        self.choosing = {*choices.alternatives, *choices.links.values()} - gaps
        self.met: set[Goal] = set()
        self.goals: dict[Nonterminal, dict[Goal, Path]] = {}  # by the head at which each path starts
        self.spent: set[Nonterminal] = set()  # those that lead to no goal

    def single_goals(self, head: Nonterminal) -> dict[Goal, Path]:
        return {(None, (head, k)): ((k, -1),) for k in range(len(self.bodies[head])) if head in self.choosing}

    def paired_goals(self, head: Nonterminal) -> dict[Goal, Path]:
        is_later_link = self.plan.choices.links.get(head, head) != head
        return {
            (((head, k), at), (symbol, j)): ((k, at), (j, -1))
            for k, body in enumerate([] if is_later_link else self.bodies[head])
            for at, symbol in enumerate(body)
            if isinstance(symbol, Nonterminal) and symbol in self.plan.choices.alternatives
            for j in range(len(self.bodies[symbol]))
        }

    def nearest(self, start: Nonterminal, taken: dict[Goal, None]) -> tuple[Goal, Path] | None:
        """A goal that is not met, by a search in breadth."""
        ways: dict[Nonterminal, tuple[Nonterminal, int, int] | None] = {start: None}
        for head in (order := [start]):
            for goal, path in self.goals[head].items():
                if goal not in taken:
                    while way := ways[head]:
                        head, path = way[0], (way[1:], *path)
                    return goal, path
            for k, body in enumerate(self.bodies[head]):
                for at, symbol in enumerate(body):
                    if isinstance(symbol, Nonterminal) and symbol not in ways and symbol not in self.spent:
                        ways[symbol] = head, k, at
                        order.append(symbol)
        self.spent.update(order)
        return None

    def derive(self, room: int) -> tuple[list[str], dict[Goal, None]]:
        """A string's terminals, and the goals that it meets, the first that it set out for first."""
        symbols, taken, self.spent = [], dict[Goal, None](), set()
        pending: list[tuple[Symbol, Place | None, Path]] = [(TEXT, None, ())]
        while pending:
            symbol, place, path = pending.pop()
            if not isinstance(symbol, Nonterminal):
                symbols.append(symbol if isinstance(symbol, str) else self.character(place))
                continue
            if (
                not path
                and room
                and symbol not in self.spent
                and (found := self.here(symbol, place, taken) or self.nearest(symbol, taken))
            ):
                taken[found[0]], path, room = None, found[1], room - 1
            least, body = self.plan.shortest[symbol]
            k, onward = path[0] if path else (self.bodies[symbol].index(body), -1)
            taken[None, (symbol, k)] = taken[place, (symbol, k)] = None
            for at, part in reversed(list(enumerate(self.bodies[symbol][k] if path or least else ()))):
                pending.append((part, ((symbol, k), at), path[1:] if at == onward else ()))
        return symbols, taken

    def here(self, head: Nonterminal, place: Place | None, taken: dict[Goal, None]) -> tuple[Goal, Path] | None:
        goals = ((place, (head, k)) for k in range(len(self.bodies[head])))
        wanted = self.goals[place[0][0]] if place else {}
        return next(((goal, wanted[goal][1:]) for goal in goals if goal in wanted and goal not in taken), None)

    def character(self, place: Any) -> str:
        parts = self.plan.choices.classes[place[0][0]].parts
        ((part, _),) = self.rng.choices(parts, [len(part) * chance for part, chance in parts])
        ((low, high),) = self.rng.choices(part.ranges, [high + 1 - low for low, high in part.ranges])
        return chr(self.rng.randint(low, high))

    def strings(self) -> Iterator[Any]:
        for goals_of in (self.single_goals, self.paired_goals):
            self.goals = {h: {g: path for g, path in goals_of(h).items() if g not in self.met} for h in self.heads}
            failures = 0
            while any(self.goals.values()):
                raise_if_stopped()
                symbols, taken = self.derive(max(GOALS >> failures, 1))
                member = self.plan.member(symbols)
                failures = 0 if member is not None else failures + 1
                if member is not None:
                    yield member
                elif failures == TRIES:
                    taken, failures = {next(iter(taken)): None}, 0
                else:
                    continue
                self.met.update(taken)
                for place, option in taken:
                    self.goals[(place[0] if place else option)[0]].pop((place, option), None)
