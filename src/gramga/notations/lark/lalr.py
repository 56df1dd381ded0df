"""Whether plain rules are LALR(1), by DeRemer and Pennello's relations (1982)."""

from collections import defaultdict
from collections.abc import Sequence

from gramga.grammar.facts import corner, nullables, spread
from gramga.rules import Nonterminal, Rule, Symbol, bodies_by_head, terminals_of

TOP, TEXT_END = Nonterminal(" top"), ""
MOST_STATES = 3000

Transition = tuple[int, Symbol]


def lr0_moves(rules: Sequence[Rule]) -> list[dict[Symbol, int]] | None:
    """[state][symbol] the next state; None if there are too many."""
    bodies = bodies_by_head(rules)
    kernels = [frozenset({(rules[0], 0)})]
    numbers, moves = {kernels[0]: 0}, []
    for kernel in kernels:
        items, moved = list(kernel), defaultdict[Symbol, set[tuple[Rule, int]]](set)
        for rule, at in items:
            for symbol in rule.body[at : at + 1]:
                if isinstance(symbol, Nonterminal) and symbol not in moved:
                    items += [(Rule(symbol, body), 0) for body in bodies[symbol]]
                moved[symbol].add((rule, at + 1))
        for target in map(frozenset, moved.values()):
            if numbers.setdefault(target, len(kernels)) == len(kernels):
                kernels.append(target)
        if len(kernels) > MOST_STATES:
            return None
        moves.append({symbol: numbers[frozenset(target)] for symbol, target in moved.items()})
    return moves


def is_lalr(rules: Sequence[Rule]) -> bool:
    """False, too, if the parser would be huge."""
    rules = [Rule(TOP, (rules[0].head, TEXT_END)), *rules]
    if (moves := lr0_moves(rules)) is None:
        return False
    bits: dict[Symbol, int] = {terminal: 1 << number for number, terminal in enumerate(terminals_of(rules))}
    bodies, nullable = bodies_by_head(rules), nullables(rules)
    taken = [sum(bits.get(symbol, 0) for symbol in row) for row in moves]  # [state] the terminals that have an action
    follow = defaultdict[Transition, int](int)
    reads, includes = defaultdict[Transition, list[Transition]](list), defaultdict[Transition, list[Transition]](list)
    lookbacks = defaultdict[tuple[int, Rule], list[Transition]](list)
    for state, row in enumerate(moves):
        for head in (symbol for symbol in row if isinstance(symbol, Nonterminal)):
            follow[state, head] = taken[row[head]]
            for symbol in nullable.intersection(moves[row[head]]):
                reads[row[head], symbol].append((state, head))
            for body in bodies[head]:
                path = [state]
                for part in body:
                    path.append(moves[path[-1]][part])
                includes[state, head] += zip(path[-2::-1], corner(body[::-1], nullable), strict=False)
                lookbacks[path[-1], Rule(head, body)].append((state, head))
    spread(spread(follow, reads), includes)
    for (state, _), transitions in lookbacks.items():
        before = taken[state]
        for transition in transitions:
            if before & follow[transition]:
                return False
            taken[state] |= follow[transition]
    return True
