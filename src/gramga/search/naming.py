"""Short, readable names and a steady order for a learned grammar."""

import string
from collections.abc import Sequence

from gramga.analysis.facts import reachable
from gramga.analysis.rewriting import namer
from gramga.rules import Body, Nonterminal, Rule, bodies_by_head, default_name

CLASS_NAMES = {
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
    """S, then letters in the order of first mention. Well-known classes have their names, and come last."""
    bodies = {head: sorted(group, key=place) for head, group in bodies_by_head(rules).items()}
    start, *others = reachable(rules[0].head, bodies)
    members = {head: frozenset(body[0] if len(body) == 1 else None for body in bodies[head]) for head in others}
    classes = [head for head in others if members[head] in CLASS_NAMES]
    plain = [start, *(head for head in others if head not in classes)]
    fresh = namer([])
    names = {head: default_name(number) for number, head in enumerate(plain)}
    names |= {head: Nonterminal(fresh(CLASS_NAMES[members[head]])) for head in classes}  # type: ignore[index]
    return [
        Rule(name, tuple(symbol if isinstance(symbol, str) else names[symbol] for symbol in body))
        for head, name in names.items()
        for body in bodies[head]
    ]
