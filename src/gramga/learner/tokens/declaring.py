"""Learned tokens as a grammar declares them: joined where they are of one kind, and named after what they hold."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from gramga.grammar.expressions import (
    Alternatives,
    Item,
    Items,
    Repeat,
    alternatives_of,
    choice,
    items_of,
    sequence,
    size_of,
    walk,
)
from gramga.grammar.syntax import Token
from gramga.grammar.tidying import Tidier, common_length
from gramga.learner.tokens.patterns import plain_spelling
from gramga.rules import CharClass, Nonterminal, namer

if TYPE_CHECKING:
    from gramga.learner.tokens.lexed import LexedTokens

MOST_JOINED = 16


class Declared(NamedTuple):
    leaves: list[Item]  # [token] what stands for it in a rule
    fragments: dict[Nonterminal, Alternatives]
    tokens: tuple[Token, ...]


def wish_of(pattern: Item) -> str:
    text = plain_spelling(pattern, random.Random(0))
    if text[-1] in "'\"`":
        return "STRING"
    if text.lstrip("+-.")[:1].isdigit():
        return "NUMBER"
    if any(isinstance(item, CharClass) and " " in item for item in walk([(pattern,)])):
        return "TEXT"
    return "NAME"


def merged(one: Items, other: Items) -> Items | None:
    """One alternative for both, if one only adds to the other, or if they differ in one item."""
    front = common_length([one, other])
    back = common_length([one[front:][::-1], other[front:][::-1]])
    middles = [body[front : len(body) - back] for body in (one, other)]
    if all(middles) and max(map(len, middles)) > 1:
        return None
    middle = Tidier(spelled=False).either(map(sequence, middles))
    return items_of(sequence([*one[:front], middle, *one[len(one) - back :]]))


def joined(bodies: list[Items]) -> Alternatives:
    """Alternatives that differ in one place as one, as in `'-'? [0-9]+`."""

    while options := [
        (size_of(pair, False) - size_of([both], False), both, pair)
        for pair in combinations(bodies[:MOST_JOINED], 2)
        if (both := merged(*pair)) and len(both) > 1
    ]:
        _, both, (one, other) = max(options, key=itemgetter(0))
        bodies = [both if body == one else body for body in bodies if body != other]
    return alternatives_of(choice(map(sequence, bodies)))


def declare(found: "LexedTokens", leaders: Sequence[str], used: Sequence[bool]) -> Declared:
    patterns, names, order = found.patterns, list(found.given.tokens), found.by_priority()
    fresh, leaves = namer(name.name for name in names), dict(enumerate(patterns)) | dict(enumerate(names))
    kinds: dict[tuple[str, str], list[int]] = {}
    for token in (token for token in order if token >= len(names) and not isinstance(patterns[token], str)):
        kinds.setdefault((leaders[token], wish_of(patterns[token])), []).append(token)
    bodies = Counter(
        item for pattern in patterns[len(names) :] for item in items_of(pattern) if isinstance(item, Repeat)
    )
    shared = {body: Nonterminal(fresh("Inside")) for body, count in bodies.items() if count > 1 and body.depth > 2}
    tokens = [Token(name, alternatives_of(pattern)) for name, pattern in zip(names, patterns, strict=False)]
    for (_, wish), kind in kinds.items():
        name = Nonterminal(fresh(wish))
        written = (
            sequence(shared.get(i, i) if isinstance(i, Repeat) else i for i in items_of(patterns[t])) for t in kind
        )
        tokens.append(Token(name, joined([items_of(item) for item in written])))
        leaves.update(dict.fromkeys(kind, name))
    unused = [
        leaf for leaf, is_used in zip(leaves.values(), used, strict=True) if isinstance(leaf, str) and not is_used
    ]
    space, *comments = (Token(None, alternatives_of(skip)) for skip in found.skips)
    reserved, misspaced = (
        [Token(Nonterminal(fresh(name)), texts)] if texts else []
        for name, texts in (
            ("RESERVED", tuple(zip([*unused, *found.reserved]))),
            ("MISSPACED", tuple(found.spacing.barred(leaves))),
        )
    )
    ordered = (*comments, *reserved, *tokens, *misspaced, space)
    return Declared(list(leaves.values()), {name: ((body,),) for body, name in shared.items()}, ordered)
