"""Facts about a list of rules. None of these recurses, so any depth of grammar is safe."""

import heapq
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from gramga.rules import Body, Nonterminal, Rule, Symbol

K = TypeVar("K")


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
        nonterminals = [symbol for symbol in body if isinstance(symbol, Nonterminal)]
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
                if isinstance(symbol, Nonterminal) and symbol not in seen:
                    seen.add(symbol)
                    order.append(symbol)
    return order


def cycles(edges: Mapping[Nonterminal, Sequence[Nonterminal]]) -> list[list[Nonterminal]]:
    """The strongly connected components that hold a cycle."""
    return [found for found in components(edges) if len(found) > 1 or found[0] in edges.get(found[0], ())]


def components(edges: Mapping[K, Sequence[K]]) -> Iterator[list[K]]:
    """The strongly connected ones, each after those that it leads to, by the path-based method (Gabow, 2000)."""
    depth: dict[K, int] = {}  # a place on `path`, or -1 once the component is known
    path: list[K] = []
    roots: list[int] = []
    calls = [(-1, iter(edges))]
    while calls:
        place, successors = calls[-1]
        for node in successors:
            if node not in depth:
                depth[node] = len(path)
                roots.append(len(path))
                calls.append((len(path), iter(edges.get(node, ()))))
                path.append(node)
                break
            while depth[node] >= 0 and depth[node] < roots[-1]:
                roots.pop()
        else:
            calls.pop()
            if roots and roots[-1] == place:
                component = path[roots.pop() :]
                del path[place:]
                depth.update(dict.fromkeys(component, -1))
                yield component


def spread(marks: dict[K, int], heirs: Mapping[K, Iterable[K]]) -> dict[K, int]:
    """Give each node's bits to its heirs, and to theirs. `marks` must have a default of 0."""
    pending = dict.fromkeys(marks)
    while pending:
        node, _ = pending.popitem()
        for heir in heirs.get(node, ()):
            if marks[node] & ~marks[heir]:
                marks[heir] |= marks[node]
                pending[heir] = None
    return marks


def lookaheads(rules: Sequence[Rule], bits: Mapping[Symbol, int]) -> list[list[int]]:
    """For each rule and each place in it, its end too, the `bits` of the terminals that may come next."""
    nullable = nullables(rules)
    starters, enders = defaultdict[Symbol, list[Symbol]](list), defaultdict[Symbol, list[Symbol]](list)
    for head, body in rules:
        for symbol in corner(body, nullable):
            starters[symbol].append(head)
        enders[head] += corner(body[::-1], nullable)
    first = spread(defaultdict[Symbol, int](int, bits), starters)

    def ahead(body: Body, last: int) -> list[int]:
        found = [last]
        for symbol in reversed(body):
            found.append(first[symbol] | (found[-1] if symbol in nullable else 0))
        return found[::-1]

    follow = defaultdict[Symbol, int](int)
    for _, body in rules:
        for symbol, marks in zip(body, ahead(body, 0)[1:], strict=True):
            follow[symbol] |= marks
    spread(follow, enders)
    return [ahead(body, follow[head]) for head, body in rules]


def corner(body: Body, nullable: Container[Symbol]) -> Iterator[Symbol]:
    """The symbols that can start the body: up to the first that is not nullable."""
    for symbol in body:
        yield symbol
        if symbol not in nullable:
            break
