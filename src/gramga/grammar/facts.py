"""Facts about a list of rules. None of these recurses, so any depth of grammar is safe."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gramga.rules import Body, Nonterminal, Rule


class Shortest(NamedTuple):
    length: int
    body: Body


def shortest_derivations(rules: Sequence[Rule]) -> dict[Nonterminal, Shortest]:
    """For each productive nonterminal, its least length and a body that has it (Knuth, 1977).

    A body's nonterminals come before its head.
    """
    uses = defaultdict(list)
    lengths, unsettled = [], []
    for index, (_, body) in enumerate(rules):
        nonterminals = [symbol for symbol in body if not isinstance(symbol, str)]
        lengths.append(len(body) - len(nonterminals))
        unsettled.append(len(nonterminals))
        for nonterminal in nonterminals:
            uses[nonterminal].append(index)
    ready = sorted((lengths[index], index) for index, count in enumerate(unsettled) if not count)
    found: dict[Nonterminal, Shortest] = {}
    while ready:
        length, index = heapq.heappop(ready)
        head, body = rules[index]
        if head not in found:
            found[head] = Shortest(length, body)
            for user in uses[head]:
                lengths[user] += length
                unsettled[user] -= 1
                if not unsettled[user]:
                    heapq.heappush(ready, (lengths[user], user))
    return found


def nullables(rules: Sequence[Rule]) -> set[Nonterminal]:
    return {nonterminal for nonterminal, shortest in shortest_derivations(rules).items() if not shortest.length}


def reachable(start: Nonterminal, bodies: Mapping[Nonterminal, Iterable[Body]]) -> list[Nonterminal]:
    """In the order of first mention, breadth first."""
    order, seen = [start], {start}
    for nonterminal in order:
        for body in bodies[nonterminal]:
            for symbol in body:
                if not isinstance(symbol, str) and symbol not in seen:
                    seen.add(symbol)
                    order.append(symbol)
    return order


def cycles(edges: Mapping[Nonterminal, Sequence[Nonterminal]]) -> list[list[Nonterminal]]:
    """The strongly connected components that hold a cycle, by the path-based method (Gabow, 2000)."""
    depth: dict[Nonterminal, int] = {}  # a place on `path`, or -1 once the component is known
    path: list[Nonterminal] = []
    roots: list[int] = []
    found = []
    calls = [(-1, iter(edges))]
    while calls:
        place, successors = calls[-1]
        for nonterminal in successors:
            if nonterminal not in depth:
                depth[nonterminal] = len(path)
                roots.append(len(path))
                calls.append((len(path), iter(edges.get(nonterminal, ()))))
                path.append(nonterminal)
                break
            while depth[nonterminal] >= 0 and depth[nonterminal] < roots[-1]:
                roots.pop()
        else:
            calls.pop()
            if roots and roots[-1] == place:
                component = path[roots.pop() :]
                del path[place:]
                depth.update(dict.fromkeys(component, -1))
                if len(component) > 1 or component[0] in edges.get(component[0], ()):
                    found.append(component)
    return found
