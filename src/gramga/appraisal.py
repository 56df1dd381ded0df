"""Strings that show what a grammar is like: for a person to read, or for a teacher to judge."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramga.errors import InputError
from gramga.grammar import Grammar
from gramga.rules import Symbols

LONGEST = 120  # symbols, unless the grammar has no string that short


def typical(
    grammar: Grammar, lengths: NDArray[np.int64], count: int, seed: int, longest: int = LONGEST
) -> list[Symbols]:
    """At most that many distinct strings, about as long as the members whose `lengths` are given."""
    from gramga.grammar.sampling import Sampler

    sampler, longest = grammar._once(Sampler), min(int(np.percentile(lengths, 75, method="higher")), longest)
    for bounds in ((min(int(lengths.min()), longest // 2), longest), (0, None)):
        with suppress(InputError):  # it has none of those lengths, or none at all
            return list(dict.fromkeys(sampler.members(count, seed, *bounds)))
    return []


def resembling(grammar: Grammar, members: list[Any], count: int, seed: int) -> list[Any]:
    """At most that many distinct strings, drawn with weights from the members."""
    with suppress(InputError):  # there are none, or they are too long to sample
        return list(dict.fromkeys(grammar.weighted(members).sample(4 * count, seed=seed)))[:count]
    return []
