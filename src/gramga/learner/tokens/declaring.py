"""Learned tokens as a grammar declares them: joined where they are of one kind, and named after what they hold."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gramga.grammar.expressions import (
    Alternatives,
    Item,
    Items,
    Repeat,
    alternatives_of,
    choice,
    items_of,
    sequence,
    walk,
)
from gramga.grammar.syntax import Token
from gramga.learner.tokens.patterns import plain_spelling
from gramga.rules import CharClass, Nonterminal, namer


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


def declare(
    patterns: Sequence[Item],
    order: Sequence[int],
    leaders: Sequence[str],
    used: Sequence[bool],
    skips: Sequence[Item],
    barred: Callable[[dict[int, Item]], Iterable[Items]],
) -> Declared:
    """`order` is that of priority. `barred` gives, from the leaves, the texts that no token may start."""
    fresh, leaves = namer([]), dict(enumerate(patterns))
    kinds: dict[tuple[str, str], list[int]] = {}
    for token in (token for token in order if not isinstance(patterns[token], str)):
        kinds.setdefault((leaders[token], wish_of(patterns[token])), []).append(token)
    bodies = Counter(item for pattern in patterns for item in items_of(pattern) if isinstance(item, Repeat))
    shared = {body: Nonterminal(fresh("Inside")) for body, count in bodies.items() if count > 1 and body.depth > 2}
    tokens = []
    for (_, wish), kind in kinds.items():
        name = Nonterminal(fresh(wish))
        written = (
            sequence(shared.get(i, i) if isinstance(i, Repeat) else i for i in items_of(patterns[t])) for t in kind
        )
        tokens.append(Token(name, alternatives_of(choice(written))))
        leaves.update(dict.fromkeys(kind, name))
    unused = [
        pattern for pattern, is_used in zip(patterns, used, strict=True) if isinstance(pattern, str) and not is_used
    ]
    space, *comments = (Token(None, alternatives_of(skip)) for skip in skips)
    reserved, misspaced = (
        [Token(Nonterminal(fresh(name)), texts)] if texts else []
        for name, texts in (("RESERVED", tuple(zip(unused))), ("MISSPACED", tuple(barred(leaves))))
    )
    ordered = (*comments, *reserved, *tokens, *misspaced, space)
    return Declared(list(leaves.values()), {name: ((body,),) for body, name in shared.items()}, ordered)
