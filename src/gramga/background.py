"""Weighted grammars that accept every string, and so can say how like a class any one is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramga._support import limits
from gramga.grammar import Grammar
from gramga.grammar.expressions import Tallied, Weight, repeat
from gramga.grammar.syntax import Syntax
from gramga.parsing.weighing import Scales
from gramga.rules import CharClass, Nonterminal

SYMBOLS = 64  # the rarer ones count as one
SMOOTHING = 20  # the weight, within each context, of the symbols' overall shares
LONGEST_PROFILE, LEAST_PROFILED = 40, 5  # a length has weights for each place if this many strings have it
START = Nonterminal("S")


class Background:
    """Two views of a class's strings, whose surprises are averaged: by the symbol before, and by place."""

    def __init__(self, strings: Sequence[Sequence[str]], everything: Iterable[Sequence[str]]) -> None:
        frequent = Counter(symbol for string in everything for symbol in string).most_common(SYMBOLS)
        self.letters = {symbol: chr(number) for number, (symbol, _) in enumerate(frequent, 1)}
        texts, alphabet = list(map(self.spelled, strings)), ["\0", *self.letters.values()]
        counts = Counter("".join(texts))
        self.shares = {letter: (counts[letter] + 0.5) / (counts.total() + len(alphabet) / 2) for letter in alphabet}
        self.grammars = Grammar(self.chain(texts)), Grammar(self.profile(texts))

    def spelled(self, string: Sequence[str]) -> str:
        return "".join([self.letters.get(symbol, "\0") for symbol in string])

    def smoothed(self, counts: Counter[str]) -> tuple[tuple[str, float], ...]:
        return tuple((letter, counts[letter] + SMOOTHING * share) for letter, share in self.shares.items())

    def chain(self, texts: list[str]) -> Syntax:
        """A Markov chain: a nonterminal for each symbol that may have come last."""
        heads = {"": START} | {letter: Nonterminal(f"After{ord(letter)}") for letter in self.shares}
        after = defaultdict[str, Counter[str]](Counter)
        for text in texts:
            for last, letter in pairwise(["", *text, ""]):
                after[last][letter] += 1
        ending = SMOOTHING * len(texts) / (1 + sum(map(len, texts)))
        rules: dict[Nonterminal, Any] = {}
        for last, head in heads.items():
            onward = ((letter, heads[letter], Weight(weight)) for letter, weight in self.smoothed(after[last]))
            rules[head] = (*onward, (Weight(after[last][""] + ending),))
        return Syntax(rules)

    def profile(self, texts: list[str]) -> Syntax:
        """An alternative for each usual length, and one for any other."""

        def place(letters: Iterable[str]) -> Any:
            return Tallied(CharClass.of(self.shares), self.smoothed(Counter(letters)))

        lengths = Counter(min(len(text), limits.SAMPLE_LENGTH) for text in texts)
        usual = [n for n, count in lengths.items() if n <= LONGEST_PROFILE and count >= LEAST_PROFILED]
        bodies: list[Any] = [
            (*map(place, zip(*(text for text in texts if len(text) == n), strict=True)), Weight(lengths.pop(n)))
            for n in usual
        ]
        others: Any = repeat(place("".join(texts)), 0, None)
        others = Tallied(others, tuple(lengths.items())) if lengths else others
        bodies.append((others, Weight(lengths.total() + 1)))
        return Syntax({START: tuple(bodies)})

    def surprises(self, strings: Iterable[Sequence[str]]) -> NDArray[np.float64]:
        texts = list(map(self.spelled, strings))
        bits: NDArray[np.float64] = np.mean([g._once(Scales).surprises(texts).total for g in self.grammars], axis=0)
        return bits
