"""What several sets of alternatives have in common, as a set of its own."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

from gramga.grammar.classes import set_bits

USE, RULE = 2, 3  # the size of an alternative that is one nonterminal, and what one more rule costs the reader
CANDIDATES = 30


def with_shared_parts(rows: list[int], sizes: Sequence[float]) -> list[int]:
    """Sets as bits. What several have in common becomes a set of its own, whose bit is `len(sizes)` plus its place."""

    @cache
    def saving(bits: int) -> float:
        return sum(sizes[bit] if bit < len(sizes) else USE for bit in set_bits(bits)) - USE

    def gain(common: int) -> float:
        return (sum(row & common == common for row in rows) - 1) * saving(common) - RULE * (common not in rows)

    while True:
        pairs = Counter(common for a, b in combinations(rows, 2) if (common := a & b))
        count = len(rows)
        likeliest = heapq.nlargest(CANDIDATES, pairs, key=lambda common: saving(common) * pairs[common] ** 0.5)
        taken = 0
        for common in sorted(likeliest, key=gain, reverse=True):
            if not common & taken and saving(common) > 0 and gain(common) > 0:
                rows = rows if common in rows else [*rows, common]
                place, taken = rows.index(common), taken | common
                bit = 1 << len(sizes) + place
                rows = [
                    row ^ common | bit if row & common == common and k != place else row for k, row in enumerate(rows)
                ]
        if not taken and len(rows) == count:
            return rows
