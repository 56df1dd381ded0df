"""Random members, and non-members that are close to them."""

from collections.abc import Iterator, Sequence

import numpy as np

from gramga._core.grammar import sampler
from gramga._core.stream.reader import Recognizable
from gramga._support import limits
from gramga._support.seeds import choose_seed, stream_seed
from gramga.errors import InputError, whole_number
from gramga.grammar.facts import shortest_derivations
from gramga.rules import Rule, terminals_of

DEFAULT_RANGE = 30
BARREN_TRIES = 20_000  # mutants in a row that were all members, after which there seem to be no near misses


def members(
    grammar: Recognizable, rules: Sequence[Rule], count: int, seed: int | None, min_length: int, max_length: int | None
) -> list[tuple[str, ...]]:
    count, min_length = whole_number("count", count), whole_number("min_length", min_length)
    if max_length is None:
        shortest = shortest_derivations(rules).get(rules[0].head)
        if shortest is None:
            raise InputError("the grammar's language is empty, so there is nothing to sample")
        max_length = max(min_length, shortest.length) + DEFAULT_RANGE
    max_length = whole_number("max_length", max_length, min_length)
    limits.check_limit("the length of a sample", max_length, limits.SAMPLE_LENGTH)
    limits.check_limit("the number of samples", count, limits.EXAMPLES)
    limits.check_limit("the number of symbols to sample", count * max_length, limits.CORPUS_SYMBOLS)
    found = sampler.sample(grammar, count, min_length, max_length, choose_seed(seed) % 2**64)
    if found is None:
        raise InputError(f"the grammar has no member of {min_length} to {max_length} symbols")
    return found


def mutants(
    strings: Sequence[tuple[str, ...]], alphabet: Sequence[str], rng: "np.random.Generator"
) -> Iterator[tuple[str, ...]]:
    """Each string with one symbol inserted, deleted, replaced, or swapped with the next."""
    for string, (where, which, how) in zip(strings, rng.random((len(strings), 3)).tolist(), strict=True):
        edit = int(4 * how) if string else 0
        at, symbol = int(where * (len(string) + (edit == 0))), alphabet[int(which * len(alphabet))]
        piece, width = (((symbol,), 0), ((), 1), ((symbol,), 1), (string[at : at + 2][::-1], 2))[edit]
        yield (*string[:at], *piece, *string[at + width :])


def near_misses(
    grammar: Recognizable, rules: Sequence[Rule], count: int, seed: int | None, min_length: int, max_length: int | None
) -> list[tuple[str, ...]]:
    rng = np.random.default_rng(choose_seed(seed))
    alphabet = terminals_of(rules)
    found: list[tuple[str, ...]] = []
    barren = 0
    while len(found) < whole_number("count", count):
        if barren > BARREN_TRIES or not alphabet:
            raise InputError("found no non-member near the members; the grammar may accept every string")
        batch = max(count - len(found), barren, 16)
        originals = members(grammar, rules, batch, stream_seed(rng), min_length, max_length)
        misses = [
            string
            for string in mutants(originals, alphabet, rng)
            if min_length <= len(string) <= (len(string) if max_length is None else max_length)
            and not grammar.accepts(string)
        ]
        found += misses
        barren = 0 if misses else barren + batch
    return found[:count]
