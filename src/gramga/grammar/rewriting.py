"""Rewrites that some consumers need. Each keeps the language."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from gramga._support import limits
from gramga.grammar.facts import corner, cycles, nullables, shortest_derivations
from gramga.grammar.simplification import simplify, trim, without_unit_cycles
from gramga.rules import Body, Nonterminal, Rule, Symbol, bodies_by_head, namer

MOST_OPTIONAL = 3  # a body with k nullable symbols has 2**k forms, so longer ones are cut up


def without_empty_rules(rules: Sequence[Rule]) -> list[Rule]:
    """Only the start symbol, which no body then holds, may keep an empty rule."""
    fresh = namer(head.name for head, _ in rules)
    nullable = nullables(rules)
    start = Nonterminal(fresh("Start"))
    result = [Rule(start, (rules[0].head,))] + ([Rule(start, ())] if rules[0].head in nullable else [])
    pending = list(reversed(rules))
    while pending:
        head, body = pending.pop()
        if sum(symbol in nullable for symbol in body) > MOST_OPTIONAL:
            parts = body[: len(body) // 2], body[len(body) // 2 :]
            halves = [Rule(Nonterminal(fresh("Part")), part) for part in parts]
            nullable.update(half.head for half in halves if nullable.issuperset(half.body))
            pending += [*halves, Rule(head, tuple(half.head for half in halves))]
            continue
        choices = [((symbol,), ()) if symbol in nullable else ((symbol,),) for symbol in body]
        forms = (tuple(symbol for part in parts for symbol in part) for parts in product(*choices))
        result += [Rule(head, form) for form in forms if form]
    return trim(result)


def spaced(rules: Sequence[Rule]) -> list[Rule]:
    """A grammar of the same words, with a space between each two."""

    def with_spaces(body: Body) -> Body:
        return tuple(part for symbol in body for part in (" ", symbol))[1:]

    return simplify([Rule(head, with_spaces(body)) for head, body in without_empty_rules(rules)])


def left_recursive_groups(rules: Sequence[Rule]) -> list[list[Nonterminal]]:
    nullable = nullables(rules)
    corners = defaultdict[Nonterminal, list[Nonterminal]](list)
    for head, body in rules:
        corners[head] += [symbol for symbol in corner(body, nullable) if isinstance(symbol, Nonterminal)]
    return cycles(corners)


def without_left_recursion(rules: Sequence[Rule]) -> list[Rule]:
    """The left-corner transform, on the left-recursive nonterminals alone (Moore, 2000)."""
    if not left_recursive_groups(rules) or rules[0].head not in shortest_derivations(rules):
        return list(rules)
    rules = without_unit_cycles(without_empty_rules(rules))
    fresh = namer(head.name for head, _ in rules)
    bodies = bodies_by_head(rules)
    result = dict(bodies)
    for group in left_recursive_groups(rules):
        size = len(group) * sum(len(body) + 2 for name in group for body in bodies[name])
        limits.check_limit("the size of the grammar without left recursion", size, limits.GRAMMAR_SIZE)
        for goal in group:
            # rest[X] is what is left of the goal once an X has been read at its start.
            rest: dict[Symbol, Nonterminal] = {name: Nonterminal(fresh(f"{goal.name}_rest")) for name in group}
            result |= {goal: []} | {name: [] for name in rest.values()}
            for head in group:
                for body in bodies[head]:
                    if body[0] in rest:
                        result[rest[body[0]]].append((*body[1:], rest[head]))
                    else:
                        result[goal].append((*body, rest[head]))
            result[rest[goal]].append(())
    return simplify([Rule(head, body) for head, group in result.items() for body in group])
