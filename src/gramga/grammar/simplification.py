"""Rewrites that shrink a grammar and keep its language, the empty string included."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from gramga.grammar.facts import cycles, reachable, shortest_derivations
from gramga.rules import Body, Nonterminal, Rule, Symbol, bodies_by_head


def trim(rules: Sequence[Rule]) -> list[Rule]:
    """Without useless or repeated rules. The empty language becomes `S -> S`."""
    start = rules[0].head
    productive = shortest_derivations(rules)
    if start not in productive:
        return [Rule(start, (start,))]
    bodies = bodies_by_head(
        rule
        for rule in dict.fromkeys(rules)
        if rule.body != (rule.head,) and all(s in productive for s in rule.body if isinstance(s, Nonterminal))
    )
    used = set(reachable(start, bodies))
    heads = dict.fromkeys(head for head, _ in rules if head in used)
    return [Rule(head, body) for head in heads for body in bodies[head]]


def merge(rules: Sequence[Rule], groups: Sequence[Sequence[Nonterminal]]) -> list[Rule]:
    """Each group becomes whichever of its members comes first."""
    place = {head: index for index, head in enumerate(bodies_by_head(rules))}
    leaders = [min(group, key=place.__getitem__) for group in groups]
    names: dict[Any, Nonterminal] = {
        nonterminal: leader for group, leader in zip(groups, leaders, strict=True) for nonterminal in group
    }
    if not names:
        return list(rules)
    return trim([Rule(names.get(head, head), tuple(names.get(s, s) for s in body)) for head, body in rules])


def without_unit_cycles(rules: Sequence[Rule]) -> list[Rule]:
    units = defaultdict(list)
    for head, body in rules:
        if len(body) == 1 and isinstance(body[0], Nonterminal):
            units[head].append(body[0])
    return merge(rules, cycles(units))


def without_twins(rules: Sequence[Rule]) -> list[Rule]:
    """Merge nonterminals whose rules are the same, but for their own names."""
    groups = defaultdict(list)
    for head, bodies in bodies_by_head(rules).items():
        groups[frozenset(tuple(None if s == head else s for s in body) for body in bodies)].append(head)
    return merge(rules, [group for group in groups.values() if len(group) > 1])


def expand(body: Body, definitions: Mapping[Nonterminal, Body]) -> Body:
    done: list[Symbol] = []
    pending = list(reversed(body))
    while pending:
        symbol = pending.pop()
        if isinstance(symbol, Nonterminal) and symbol in definitions:
            pending += reversed(definitions[symbol])
        else:
            done.append(symbol)
    return tuple(done)


def inline(rules: Sequence[Rule]) -> list[Rule]:
    """Remove the nonterminals that cost more than they save. The rules must be trim."""
    bodies = bodies_by_head(rules)
    uses = Counter(symbol for _, body in rules for symbol in body)
    start, *others = bodies
    lone = {nonterminal: bodies[nonterminal][0] for nonterminal in others if len(bodies[nonterminal]) == 1}
    definitions: dict[Nonterminal, Body] = {}
    for nonterminal in shortest_derivations(rules):  # a body's names come first, so each is expanded once
        if nonterminal in lone and len(lone[nonterminal]) < 2:
            definitions[nonterminal] = expand(lone[nonterminal], definitions)
    if not definitions:  # short bodies go first, because they change the counts of uses
        definitions = {nonterminal: body for nonterminal, body in lone.items() if uses[nonterminal] == 1}
    if definitions:
        return trim([Rule(head, expand(body, definitions)) for head, body in rules if head not in definitions])
    links = defaultdict(list)  # A -> B where that is B's only use, or the start's only rule
    for head, body in rules:
        unit = body[0] if len(body) == 1 else start
        if isinstance(unit, Nonterminal) and unit != start and (uses[unit] == 1 or len(bodies[head]) == 1):
            links[head].append(unit)
            links[unit].append(head)
    return merge(rules, cycles(links))


def simplify(rules: Sequence[Rule]) -> list[Rule]:
    rules = trim(rules)
    if rules[0].body == (rules[0].head,):
        return rules
    while (smaller := inline(without_twins(without_unit_cycles(rules)))) != rules:
        rules = smaller
    return smaller
