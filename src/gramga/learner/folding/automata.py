"""A finite automaton from rows of steps, by merging the states of their prefix tree (Lang and others, 1998).

Only states that follow the same symbol are merged, so no two symbols become neighbours that never were.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gramga.learner.folding.likeness import surprise
from gramga.learner.folding.settings import Test


class Step(NamedTuple):
    has_phrase: bool  # of tighter symbols, before the symbol
    symbol: str  # empty at the end of a row


@dataclass(eq=False, slots=True)
class State:
    counts: Counter[Step] = field(default_factory=Counter)
    leads: Counter[str] = field(default_factory=Counter)  # the symbols that its phrases start with
    targets: dict[Step, "State"] = field(default_factory=dict)

    def take(self, other: "State") -> None:
        self.counts.update(other.counts)
        self.leads.update(other.leads)


Rows = Mapping[tuple[tuple[str, Step], ...], int]  # each step after the first symbol of its phrase, if it has one


def prefix_tree(rows: Rows) -> State:
    start = State()
    for row, count in rows.items():
        state = start
        for lead, step in row:
            state.counts[step] += count
            state.leads[lead] += count
            state = state.targets.get(step) or state.targets.setdefault(step, State())
    return start


def gain_of(red: State, blue: State, test: Test) -> float:
    """Of reading the blue subtree from the red state: a bit for each step that they share, less the surprise."""
    tried: dict[State, State] = defaultdict(State)
    pending = [(red, blue)]
    while pending:
        kept, folded = pending.pop()
        tried[kept].take(folded)
        for step, target in folded.targets.items():
            if step.symbol and step in kept.targets:
                pending.append((kept.targets[step], target))
    gain = test.tolerance
    for state, other in tried.items():
        cost = surprise(state.counts, other.counts, test.patience)
        if max(cost, surprise(state.leads, other.leads, test.patience)) > test.tolerance:
            return -math.inf
        gain += math.log(2) * len(other.counts.keys() & state.counts.keys()) - cost
    return gain


def fold(red: State, blue: State) -> None:
    pending = [(red, blue)]
    while pending:
        kept, folded = pending.pop()
        kept.take(folded)
        for step, target in folded.targets.items():
            if (own := kept.targets.setdefault(step, target)) is not target:
                pending.append((own, target))


def ends_a_list(earlier: State, last: State, blue: State) -> bool:
    """A step was optional twice running, so it repeats at will, and the longest list was just the longest so far."""
    is_less = blue.counts.keys() < last.counts.keys() and blue.leads.keys() <= last.leads.keys()
    return is_less and not earlier.counts.keys().isdisjoint(blue.counts)


def automaton_of(rows: Rows, test: Test) -> list[State]:
    """Its states, of which the start is the first. The commonest step to a new state is settled first."""
    start = prefix_tree(rows)
    reds = {start: (start, "")}  # with the state and the symbol that first led to each
    while blues := [(red, step) for red in reds for step, to in red.targets.items() if step.symbol and to not in reds]:
        source, step = max(blues, key=lambda edge: edge[0].counts[edge[1]])
        blue, (earlier, entry) = source.targets[step], reds[source]
        gains = {blue: 0.0}
        for red in (red for red, (_, symbol) in reds.items() if symbol == step.symbol):
            source.targets[step] = red
            gains[red] = gain_of(red, blue, test)
        if entry == step.symbol and ends_a_list(earlier, source, blue):
            gains[source] = max(gains[source], test.tolerance)
        source.targets[step] = best = max(gains, key=gains.__getitem__)
        if best is blue:
            reds[blue] = source, step.symbol
        else:
            fold(best, blue)
    return list(reds)
