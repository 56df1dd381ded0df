"""Random members of given lengths, and edits of them."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gramga._core.grammar import sampler
from gramga._core.grammar.sources import Packed
from gramga._support import limits
from gramga._support.seeds import choose_seed, stream_seed
from gramga.errors import InputError, whole_number
from gramga.grammar.classes import ANY, BYTES, least, writable
from gramga.grammar.facts import shortest_derivations
from gramga.grammar.simplification import expand
from gramga.grammar.weights import PRINTABLE, RARE, SMALL_CLASS
from gramga.rules import CharClass, Nonterminal, Rule, Symbols, encode

if TYPE_CHECKING:
    from numpy.random import Generator

    from gramga.grammar import Grammar

DEFAULT_RANGE = 30


def evenly(characters: CharClass, count: int, rng: "Generator") -> Any:
    lows, highs = np.array(characters.ranges).T
    ends = np.cumsum(highs + 1 - lows)
    places = rng.integers(ends[-1], size=count)
    return (highs + 1 - ends)[np.searchsorted(ends, places, "right")] + places


def characters_of(characters: CharClass, rng: "Generator") -> Iterator[str]:
    """Without end. Most of Unicode is unassigned, so a large class mostly gives its printable ASCII."""
    characters, usual, count = writable(characters), characters & PRINTABLE, 16
    while count := min(2 * count, 4096):
        points = evenly(characters, count, rng)
        if usual and len(characters) > SMALL_CLASS:
            points = np.where(rng.random(count) < RARE, points, evenly(usual, count, rng))
        yield from map(chr, points.tolist())


def packed(rules: Sequence[Rule]) -> Packed:
    """Classes stay whole, so that none gains by overlapping another."""
    code, nonterminals, terminals = encode(rules)
    return Packed(code, len(nonterminals), terminals)


def without_needless_gaps(rules: Sequence[Rule], gaps: set[Nonterminal]) -> list[Rule]:
    """Skipped text is as short as it may be, and is spaces where those will do."""
    bodies = {head: shortest.body for head, shortest in shortest_derivations(rules).items()}

    @cache
    def least_gap(head: Nonterminal) -> Rule:
        return Rule(head, tuple(" " if type(s) is CharClass and " " in s else s for s in expand((head,), bodies)))

    return list(dict.fromkeys(least_gap(rule.head) if rule.head in gaps else rule for rule in rules))


def edit_alphabet(grammar: "Grammar") -> Symbols:
    """A symbol for each terminal, and where there are classes, one that none of them holds."""
    terminals = tuple(grammar._lexer.dfa.alphabet) if grammar._lexer else grammar.terminals
    if grammar.has_classes:
        others = (BYTES if grammar.symbols == "bytes" else ANY) - CharClass.of(terminals)
        terminals += (others & PRINTABLE or others,) if others else ()
    return tuple(map(least, terminals))


def mutants(
    strings: Sequence[tuple[str, ...]], alphabet: Sequence[str], rng: "np.random.Generator"
) -> Iterator[tuple[str, ...]]:
    """Each string with one symbol inserted, deleted, replaced, or swapped with the next."""
    for string, (where, which, how) in zip(strings, rng.random((len(strings), 3)).tolist(), strict=True):
        edit = int(4 * how) if string else 0
        at, symbol = int(where * (len(string) + (edit == 0))), alphabet[int(which * len(alphabet))]
        piece, width = (((symbol,), 0), ((), 1), ((symbol,), 1), (string[at : at + 2][::-1], 2))[edit]
        yield (*string[:at], *piece, *string[at + width :])


class Sampler:
    """Unless it `is_exact`, its `rules` lack some members, and it asks an exact one where they have none to give."""

    def __init__(self, grammar: "Grammar", exact: bool = False) -> None:
        self.grammar, self.is_exact, self.tight = grammar, True, None
        if lexer := grammar._lexer:
            from gramga.grammar.scannerless import quickly_scannerless

            folded, self.is_exact = (lexer.scannerless, True) if exact else quickly_scannerless(lexer)
            self.rules = folded.plain_rules()
            self.tight = packed(without_needless_gaps(self.rules, folded.gaps))
        else:
            self.rules = grammar.rules
        self.whole = grammar if grammar._syntax.is_plain else packed(self.rules)

    @cached_property
    def exact(self) -> "Sampler":
        return Sampler(self.grammar, exact=True)

    @cached_property
    def least_length(self) -> int:
        if shortest := shortest_derivations(self.rules).get(self.rules[0].head):
            return shortest.length
        if self.is_exact:
            raise InputError("the grammar's language is empty, so there is nothing to sample")
        return self.exact.least_length

    @cached_property
    def alphabet(self) -> Symbols:
        return edit_alphabet(self.grammar)

    def draw(self, count: int, shortest: int, longest: int, seed: int) -> list[Symbols] | None:
        """None if no member's length is in the range. Needless gaps are RARE."""
        if not self.whole.has_classes and not self.tight:
            return sampler.sample(self.whole, count, shortest, longest, seed)
        rng = np.random.default_rng(seed)
        tight = self.tight and sampler.sample(self.tight, rng.binomial(count, 1 - RARE), shortest, longest, seed)
        found = sampler.sample(self.whole, count - len(tight or ()), shortest, longest, stream_seed(rng))
        if found is None:
            return None
        found += tight or ()
        sources = cache(lambda characters: characters_of(characters, rng))
        return [tuple([s if type(s) is str else next(sources(s)) for s in found[k]]) for k in rng.permutation(count)]

    def members(self, count: int, seed: int | None, min_length: int, max_length: int | None) -> list[Symbols]:
        count, min_length = whole_number("count", count), whole_number("min_length", min_length)
        if max_length is None:
            max_length = max(min_length, self.least_length) + DEFAULT_RANGE
        max_length = whole_number("max_length", max_length, min_length)
        limits.check_limit("the length of a sample", max_length, limits.SAMPLE_LENGTH)
        limits.check_limit("the number of samples", count, limits.EXAMPLES)
        limits.check_limit("the number of symbols to sample", count * max_length, limits.CORPUS_SYMBOLS)
        found = self.draw(count, min_length, max_length, choose_seed(seed) % 2**64)
        if found is None and not self.is_exact:
            return self.exact.members(count, seed, min_length, max_length)
        if found is None:
            raise InputError(f"the grammar has no member of {min_length} to {max_length} symbols")
        return found
