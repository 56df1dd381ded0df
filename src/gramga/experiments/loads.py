"""Inputs for timing the recognisers."""

import random
from collections.abc import Callable
from typing import NamedTuple

from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.grammar.facts import shortest_derivations
from gramga.parsing.recognition import recognize
from gramga.rules import Rule, Symbol, default_name


def search_examples(rng: random.Random, count: int = 200) -> Examples:
    """Distinct strings of mean length 12. The members have as many a as b, and the others are random."""
    found: dict[str, None] = {}
    while len(found) < count:
        half = max(1, round(rng.gauss(6, 2)))
        found["".join(rng.sample("ab" * half, 2 * half) if len(found) % 2 else rng.choices("ab", k=2 * half))] = None
    return Examples(list(found)[1::2], list(found)[::2])


def random_grammars(rng: random.Random, count: int) -> list[Grammar]:
    """A first generation: eight rules of up to three symbols, over four productive nonterminals."""
    names = [default_name(number) for number in range(4)]
    symbols: list[Symbol] = [*names, *"abab"]
    grammars: list[Grammar] = []
    while len(grammars) < count:
        heads = names + rng.choices(names, k=4)
        rules = [Rule(head, tuple(rng.choices(symbols, k=rng.randint(0, 3)))) for head in heads]
        if len(shortest_derivations(rules)) == len(names):
            grammars.append(Grammar(rules))
    return grammars


def evolved_grammars(rng: random.Random, count: int, examples: Examples) -> list[Grammar]:
    """A late generation: those that accept two or more of twenty examples, so that few parses end early."""
    grammars: list[Grammar] = []
    while len(grammars) < count:
        batch = random_grammars(rng, count)
        accepted = recognize(batch, examples.positive[:10] + examples.negative[:10]).accepted.sum(1)
        grammars += [grammar for grammar, some in zip(batch, accepted, strict=True) if some >= 2]
    return grammars[:count]


def json_text(length: int, rng: random.Random) -> str:
    """One character a token: s is a string, n a number and t a constant."""

    def value(depth: int) -> str:
        kind = rng.choice("snt[{" if depth else "snt")
        if kind in "snt":
            return kind
        items = ",".join(("s:" if kind == "{" else "") + value(depth - 1) for _ in range(rng.randint(0, 5)))
        return kind + items + ("]" if kind == "[" else "}")

    return f"[{joined(lambda: value(5), ',', length)}]"


def arithmetic_text(length: int, rng: random.Random) -> str:
    def term(depth: int) -> str:
        if not depth or rng.random() < 0.3:
            return "n"
        inner = term(depth - 1) + rng.choice("+-*") + term(depth - 1)
        return f"({inner})" if rng.random() < 0.5 else inner

    return joined(lambda: term(6), "+", length)


def joined(part: Callable[[], str], separator: str, length: int) -> str:
    parts = []
    while length > 0:
        parts.append(part())
        length -= len(parts[-1]) + 1
    return separator.join(parts)


def palindrome(length: int, rng: random.Random) -> str:
    half = "".join(rng.choices("ab", k=length // 2))
    return half + half[::-1]


class LongLoad(NamedTuple):
    grammar: str
    text: Callable[[int, random.Random], str]  # a member of about that length
    length: int


JSON = """
V -> 's' | 'n' | 't' | '{' '}' | '{' M '}' | '[' ']' | '[' L ']'
M -> 's' ':' V | M ',' 's' ':' V
L -> V | L ',' V
"""
ARITHMETIC = "E -> E '+' T | E '-' T | T\nT -> T '*' F | F\nF -> '(' E ')' | 'n'"
LONG_LOADS = {
    "json": LongLoad(JSON, json_text, 1_000_000),
    "arithmetic": LongLoad(ARITHMETIC, arithmetic_text, 1_000_000),
    "right-recursion": LongLoad("S -> 'a' S | 'a'", lambda length, _: "a" * length, 200_000),
    "palindrome": LongLoad("S -> 'a' S 'a' | 'b' S 'b' |", palindrome, 2000),
    "ambiguous-200": LongLoad("S -> S S | 'a'", lambda length, _: "a" * length, 200),
    "ambiguous-1000": LongLoad("S -> S S | 'a'", lambda length, _: "a" * length, 1000),
}
