"""Short, readable names and a steady order for a learned grammar."""

import string
from collections.abc import Sequence

from gramga.grammar.facts import reachable
from gramga.rules import Body, Nonterminal, Rule, bodies_by_head, default_name, namer

CLASS_NAMES: dict[frozenset[object], str] = {
    frozenset(string.digits): "Digit",
    frozenset(string.digits[1:]): "NonZero",
    frozenset(string.ascii_lowercase): "Lower",
    frozenset(string.ascii_uppercase): "Upper",
    frozenset(string.ascii_letters): "Letter",
    frozenset(string.ascii_lowercase + string.digits): "LowerOrDigit",
    frozenset(string.ascii_letters + string.digits): "LetterOrDigit",
}


def place(body: Body) -> tuple[bool, bool, int, list[str]]:
    """Structure first, then lone terminals, then the empty string."""
    terminals = [symbol for symbol in body if isinstance(symbol, str)]
    return not body, len(body) == len(terminals) == 1, len(body), terminals


def named(rules: Sequence[Rule]) -> list[Rule]:
    """S, then letters in the order of first mention, then the well-known classes and their runs, by name."""
    bodies = {head: sorted(group, key=place) for head, group in bodies_by_head(rules).items()}
    start, *others = reachable(rules[0].head, bodies)
    members = {head: frozenset(body[0] if len(body) == 1 else None for body in bodies[head]) for head in others}
    wishes = {head: CLASS_NAMES[members[head]] for head in others if members[head] in CLASS_NAMES}
    for one, name in list(wishes.items()):
        runs = (head for head in others if {*bodies[head]} in ({(one,), (head, one)}, {(one,), (one, head)}))
        wishes |= dict.fromkeys(runs, f"{name}Run")
    fresh = namer([])
    names = {head: default_name(n) for n, head in enumerate([start, *(head for head in others if head not in wishes)])}
    names |= {head: Nonterminal(fresh(wishes[head])) for head in reversed(wishes)}
    return [
        Rule(name, tuple(names[symbol] if isinstance(symbol, Nonterminal) else symbol for symbol in body))
        for head, name in names.items()
        for body in bodies[head]
    ]
