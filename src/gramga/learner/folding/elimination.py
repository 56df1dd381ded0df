"""From an automaton to rules with `? * +`, by eliminating its states."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from gramga.grammar.classes import set_bits
from gramga.grammar.expressions import EMPTY, Item, depth_over, sequence
from gramga.grammar.tidying import READABLE_DEPTH, Tidier, repeated
from gramga.learner.sharing import with_shared_parts
from gramga.rules import Nonterminal

Arcs = Mapping[int, Sequence[tuple[Item, int]]]  # from each state, of which 0 is the start: labels and targets
END = -1
TIDIER = Tidier(spelled=True)


def minimised(arcs: Arcs) -> Arcs:
    """By Moore's refinement."""
    leaders = dict.fromkeys(arcs, 0)
    while True:
        rows = {
            state: list(dict.fromkeys((label, leaders.get(to, END)) for label, to in own))
            for state, own in arcs.items()
        }
        firsts: dict[object, int] = {}
        refined = {state: firsts.setdefault(frozenset(row), state) for state, row in rows.items()}
        if refined == leaders:
            return {state: rows[state] for state in firsts.values()}
        leaders = refined


def with_hubs(arcs: Arcs) -> dict[int, dict[int, Item]]:
    """A label for each pair of states. Arcs that several have go to a new one, which they reach for nothing."""
    distinct = list(dict.fromkeys(arc for own in arcs.values() for arc in own))
    bits, sizes = {arc: 1 << k for k, arc in enumerate(distinct)}, [4 + TIDIER.size(label) / 4 for label, _ in distinct]
    rows = with_shared_parts([sum(map(bits.__getitem__, own)) for own in arcs.values()], sizes)
    states = [*arcs, *range(max(arcs) + 1, max(arcs) + 1 + len(rows) - len(arcs))]
    distinct += [(EMPTY, state) for state in states]
    graph = {}
    for state, row in zip(states, rows, strict=True):
        labels = defaultdict(list)
        for label, target in (distinct[bit] for bit in set_bits(row)):
            labels[target].append(label)
        graph[state] = {target: TIDIER.either(options) for target, options in labels.items()}
    return graph


class Graph:
    def __init__(self, arcs: Arcs) -> None:
        self.exits = with_hubs(minimised(arcs))
        self.entries: dict[int, dict[int, None]] = defaultdict(dict)
        for state, own in self.exits.items():
            for target in own:
                self.entries[target][state] = None

    def copying(self, state: int) -> float:
        """The size that eliminating the state would add. Among equals, the simplest is cheapest."""
        ins = [self.exits[source][state] for source in self.entries[state] if source != state]
        outs = [label for target, label in self.exits[state].items() if target != state]
        loop = self.exits[state].get(state, EMPTY)
        if depth_over([*ins, *outs, loop]) > 2 * READABLE_DEPTH:
            return float("inf")
        size_in, size_out, size_loop = (sum(TIDIER.size(label) - 1 for label in each) for each in (ins, outs, [loop]))
        paths = len(ins) * len(outs)
        return size_in * (len(outs) - 1) + size_out * (len(ins) - 1) + size_loop * (paths - 0.99) + paths / 10

    def eliminate(self, state: int) -> set[int]:
        """Return its neighbours."""
        exits = self.exits.pop(state)
        loop = repeated(exits.pop(state, EMPTY), 0, None)
        sources = [source for source in self.entries.pop(state) if source != state]
        for target in exits:
            del self.entries[target][state]
        for source in sources:
            own, lead = self.exits[source], self.exits[source].pop(state)
            for target, label in exits.items():
                path = TIDIER.series([lead, loop, label])
                own[target] = TIDIER.either([own[target], path]) if target in own else path
                self.entries[target][source] = None
        return {*sources, *exits}


def rules_of(arcs: Arcs, head_of: Callable[[int], Nonterminal], copying: float) -> dict[Nonterminal, Item]:
    """A state stays as a rule if it is the start, or if writing it out would copy too much."""
    graph = Graph(arcs)
    costs = {state: graph.copying(state) for state in graph.exits if state}
    while costs and costs[state := min(costs, key=costs.__getitem__)] <= copying:
        del costs[state]
        costs |= {other: graph.copying(other) for other in graph.eliminate(state) & costs.keys()}
    rules = {}
    for state, exits in graph.exits.items():
        loop = repeated(exits.pop(state, EMPTY), 0, None)
        ends = (sequence([label, "" if target == END else head_of(target)]) for target, label in exits.items())
        rules[head_of(state)] = TIDIER.series([loop, TIDIER.either(ends)])
    return rules
