"""Inputs for fuzzers: random members, covers, mutants of real strings, and near misses."""

import math
import random
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from gramga._support import limits
from gramga._support.seeds import choose_seed
from gramga.errors import GramgaWarning, InputError, whole_number
from gramga.examples import Examples
from gramga.examples.corpus import Input
from gramga.fuzzing.covering import Cover
from gramga.fuzzing.generation import Generator
from gramga.fuzzing.mutation import Mutator
from gramga.fuzzing.plan import Plan
from gramga.grammar import Grammar
from gramga.grammar.sampling import Sampler, edit_alphabet, mutants
from gramga.grammar.weights import PRINTABLE
from gramga.parsing.deriving import readable
from gramga.parsing.samples import members_among

Lengths = tuple[int, int | None]
Draw = Callable[[int], list[Any]]  # gives at most that many
Seeds = Iterable[Input] | Examples

FIRST_BATCH, LARGEST_BATCH = 16, 1 << 20
PATIENCE = 2000  # draws; and a source is given up once under one in this many is of use


def gathered(draw: Draw, count: int, unique: bool, found: Iterable[Any] = ()) -> list[Any]:
    """`found`, and then draws: `count` in all, or fewer if the source runs dry."""
    strings = list(dict.fromkeys(found) if unique else found)
    seen, drawn, gained, asked = set(strings if unique else ()), 0, 0, 0
    while len(strings) < count and drawn < PATIENCE * (1 + gained):
        if drawn >= PATIENCE:
            drawn = gained = 0
        # A first batch that is small keeps a barren source from costing much.
        batch = min(max(count - len(strings), FIRST_BATCH, drawn), LARGEST_BATCH if asked else FIRST_BATCH * 16)
        new = draw(batch)
        if unique:
            seen.update(new := [string for string in dict.fromkeys(new) if string not in seen])
        drawn, gained, asked = drawn + batch, gained + len(new), asked + batch
        if len(new) > len(strings):  # copying the longer list would touch each of its strings
            new[:0], strings = strings, new
        else:
            strings += new
    del strings[count:]
    return strings


def checked(count: object, lengths: Lengths = (0, None)) -> int:
    least = whole_number("min_length", lengths[0])
    if lengths[1] is not None:
        whole_number("max_length", lengths[1], least)
    limits.check_limit("the length of a sample", lengths[1] or least, limits.SAMPLE_LENGTH)
    limits.check_limit("the number of samples", count := whole_number("count", count), limits.EXAMPLES)
    return count


def within(grammar: Grammar, strings: Iterable[Any], lengths: Lengths) -> list[Any]:
    least, most = lengths
    if lengths == (0, None):
        return strings if isinstance(strings, list) else list(strings)
    return [s for s in strings if least <= (n := len(readable(grammar, s))) and (most is None or n <= most)]


def fall_short(found: list[Any], count: int, cause: str) -> list[Any]:
    if len(found) < count:
        warnings.warn(f"{count:,} strings were asked for, but {cause.format(f'{len(found):,}')}", GramgaWarning, 4)
    return found


def members(
    grammar: Grammar, count: int, rng: random.Random, lengths: Lengths, unique: bool, found: list[Any]
) -> list[Any]:
    """By derivations where they serve; then by lengths, which is exact; and last in order, which misses none."""

    def derived(batch: int) -> list[Any]:
        return within(grammar, grammar._once(Generator).members(batch, rng.getrandbits(64)), lengths)

    def measured(batch: int) -> list[Any]:
        return grammar._joined(grammar._once(Sampler).members(batch, rng.getrandbits(64), *lengths))

    mean = grammar._once(Generator).mean_length if grammar._has_weights or lengths == (0, None) else math.inf
    if mean <= 2 * limits.SAMPLE_LENGTH:
        size = count * min(mean, math.inf if lengths[1] is None else lengths[1])
        limits.check_limit("the number of symbols to sample", int(size), limits.CORPUS_SYMBOLS)
        found = gathered(derived, count, unique, found)
    if len(found) < count:
        found = gathered(measured, count, unique, found)
    if len(found) < count:
        found = list(dict.fromkeys(found + grammar.shortest(count, min_length=lengths[0], max_length=lengths[1])))
    return found[:count] if len(found) > count else found


def sample(
    grammar: Grammar, count: int | None, seed: int | None, lengths: Lengths, unique: bool, cover: bool
) -> list[Any]:
    rng, wanted, first = random.Random(choose_seed(seed)), checked(0 if cover and count is None else count, lengths), []
    if lengths != (0, None) and not (unique or cover or grammar._has_weights):
        return grammar._joined(grammar._once(Sampler).members(wanted, seed, *lengths))
    if cover:
        if lengths != (0, None):
            raise InputError("a cover takes whatever lengths its rules need, so it cannot be given a range")
        first = list(dict.fromkeys(Cover(grammar._once(Plan), rng).strings()))
        if count is None:
            return first or members(grammar, 1, rng, lengths, unique, [])
        if count < len(first):
            warnings.warn(
                f"the whole cover has {len(first):,} strings, and these are its first {count:,}", GramgaWarning, 3
            )
    cause = "the language has only {}" + " of those lengths" * (lengths != (0, None))
    return fall_short(members(grammar, wanted, rng, lengths, unique, first), wanted, cause)


def mutator(grammar: Grammar, seeds: list[Any], rng: random.Random) -> Draw:
    mutant = Mutator(grammar, seeds, rng).mutant
    return lambda count: [string for _ in range(count) if (string := mutant()) is not None]


def mutate(grammar: Grammar, seeds: Seeds, count: int, seed: int | None, unique: bool) -> list[Any]:
    count, rng = checked(count), random.Random(choose_seed(seed))
    draw = mutator(grammar, members_among(grammar, seeds, "seeds"), rng)
    return fall_short(gathered(draw, count, unique), count, "the seeds gave only {} mutants")


def near_misses(
    grammar: Grammar, count: int, seed: int | None, lengths: Lengths, unique: bool, like: Seeds | None
) -> list[Any]:
    count, rng = checked(count, lengths), random.Random(choose_seed(seed))
    seeds = None if like is None else members_among(grammar, like, "seeds")
    near = mutator(grammar, seeds, rng) if seeds else lambda n: members(grammar, n, rng, lengths, False, [])
    alphabet = grammar._once(edit_alphabet)
    if grammar.has_classes:  # a parser may give a meaning to a character that the grammar does not tell from others
        alphabet = (*alphabet, *PRINTABLE)
    edits = np.random.default_rng(rng.getrandbits(64))

    def draw(batch: int) -> list[Any]:
        strings = [readable(grammar, string) for string in near(batch) or seeds or ()]
        edited = grammar._joined(mutants(strings, alphabet, edits)) if alphabet else []
        return within(grammar, [string for string in edited if not grammar.accepts(string)], lengths)

    if not (found := gathered(draw, count, unique)) and count:
        raise InputError("found no non-member near the members; the grammar may accept every string")
    if not unique:
        found += rng.choices(found, k=count - len(found))
    return fall_short(found, count, "only {} near misses were found")
