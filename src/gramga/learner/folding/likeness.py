"""Whether two tallies could come from one source. Only absence counts: frequency is no part of a grammar."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from gramga.learner.folding.settings import Test

K = TypeVar("K", bound=Hashable)
Tally = Counter[Any]
Profile = Sequence[Tally]  # of several features of one thing


def share_of(verdicts: Iterable[object]) -> float:
    found = list(map(bool, verdicts))
    return sum(found) / max(len(found), 1)


def coverage(keys: Iterable[Any], tally: Tally) -> float:
    return sum(tally[key] for key in keys) / max(tally.total(), 1)


def novelty(tally: Tally) -> float:
    """The chance that the next key is new: Good and Turing's estimate, with one unseen key taken for granted."""
    return (sum(count == 1 for count in tally.values()) + 1) / max(tally.total(), 1)


def surprise(one: Tally, other: Tally, patience: float) -> float:
    """In nats, that whatever only one side has fell on that side, as in Fisher's exact test.

    Real text comes in bursts, so past `patience` observations, more of them count for ever less.
    """
    a, b, shared = one.total(), other.total(), one.keys() & other.keys()
    if not (fewer := min(a, b)):
        return 0
    only_a, only_b = a - sum(one[key] for key in shared), b - sum(other[key] for key in shared)
    weight = patience * math.log1p(fewer / patience) / fewer
    return weight * (only_a * math.log1p(b / a) + only_b * math.log1p(a / b))


def unlikeness(one: Profile, other: Profile, patience: float) -> float:
    pairs = list(zip(one, other, strict=True))
    if any(a and b and a.keys().isdisjoint(b) for a, b in pairs):
        return math.inf
    return max(surprise(a, b, patience) for a, b in pairs)


def leaders(profiles: Mapping[K, Profile], test: Test) -> dict[K, K]:
    """The first key of each one's cluster. The commonest go first, and each joins a large one that it is like."""
    sums: dict[K, Profile] = {}
    found = {}
    for key, profile in sorted(profiles.items(), key=lambda pair: -pair[1][0].total()):
        costs = {
            leader: cost - test.popularity * math.log1p(total[0].total())
            for leader, total in sums.items()
            if (cost := unlikeness(total, profile, test.patience)) < test.tolerance
        }
        found[key] = leader = min(costs, key=costs.__getitem__, default=key)
        for tally, more in zip(sums.setdefault(leader, [Counter() for _ in profile]), profile, strict=True):
            tally.update(more)
    return found
