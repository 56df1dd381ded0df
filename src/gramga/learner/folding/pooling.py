"""Which bags are one nonterminal. They must be varied and alike, and a rare feature stays where it was seen."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from gramga.learner.folding.bags import BARE, ENDS, FIRST, LAST, Alphabet, Bag, End, Feature, Pool, Rows
from gramga.learner.folding.levels import Level
from gramga.learner.folding.likeness import Tally, coverage


def barred_ends(one: Pool, other: Pool, end: End, alphabet: Alphabet) -> Iterator[Feature]:
    """The symbols that the other has at that end, and that the one or its contexts would surely have shown."""
    settings, size = alphabet.settings, other.rows.total()
    bar = settings.pair_absence if one.rows.total() > size else settings.absence

    def is_barred(symbol: str, context: Hashable) -> bool:
        if ((context, symbol) if end == FIRST else (symbol, context)) in alphabet.pairs:
            return False
        evidence = other.ends[end][symbol] * math.log1p(alphabet.counts[context] / size)
        return evidence > settings.pair_absence or (end, context) in alphabet.narrow

    for symbol in other.ends[end].keys() - one.ends[end].keys():
        evidence = other.ends[end][symbol] * math.log1p(one.rows.total() / size)
        if evidence > bar or any(is_barred(symbol, context) for context in one.contexts[end]):
            yield end, symbol


def barred(one: Pool, other: Pool, alphabet: Alphabet) -> set[Feature]:
    """The features of the other that the one would surely have shown, if it could have them."""
    settings, is_clause = alphabet.settings, one.level >= Level.CLAUSE
    weight = math.log1p(one.rows.total() / other.rows.total())

    def is_barred(feature: Feature) -> bool:
        if isinstance(feature, tuple) and not feature[0]:  # the keyword that starts a clause
            lead = feature[1]
            if lead in other.ends[FIRST] and not all(alphabet.may_follow(left, lead) for left in one.contexts[FIRST]):
                return True
        bar = settings.clause_absence if is_clause or feature == BARE else settings.absence
        return other.held[feature] * weight > bar

    ends = (feature for end in ENDS for feature in barred_ends(one, other, end, alphabet))
    return {*filter(is_barred, other.held.keys() - one.held.keys()), *ends}


def likeness(one: Pool, other: Pool) -> float:
    tallies: list[tuple[Tally, Tally]] = [(one.held, other.held), *((one.ends[end], other.ends[end]) for end in ENDS)]
    return min(min(coverage(a, b), coverage(b, a)) for a, b in tallies)


def clustered(parts: Iterable[Pool], alphabet: Alphabet) -> dict[Pool, set[Feature]]:
    """Pools, with the features that some of their bags cannot have. The most varied parts go first.

    A part with no symbol of the level may only join.
    """
    settings = alphabet.settings
    pools: dict[Pool, set[Feature]] = {}
    for part in sorted(parts, key=lambda part: (-len(part.rows), -part.rows.total())):
        alike = {
            pool: share + math.log(len(pool.rows)) / 10
            for pool in (pools if len(part.rows) >= settings.few else ())
            if (share := likeness(pool, part)) > settings.likeness
        }
        for pool in sorted(alike, key=alike.__getitem__, reverse=True):
            if barred(part, pool, alphabet) <= pools[pool] and BARE not in (brought := barred(pool, part, alphabet)):
                pool.add(*part.parts[0], alphabet)
                pools[pool] |= brought
                break
        else:
            if set(part.held) != {BARE}:
                pools[part] = set()
    return pools


def confined(pool: Pool, alphabet: Alphabet) -> set[Feature]:
    """The features that come from only one of several origins. An operand may stand anywhere."""
    origins: dict[Feature, set[Hashable]] = defaultdict(set)
    for bag, rows in pool.parts:
        for feature in set().union(*(alphabet.features(row, pool.level) for row in rows)):
            origins[feature].add(bag.origin)
    if len({bag.origin for bag, _ in pool.parts}) <= (1 if pool.level >= Level.CLAUSE else 2):
        return set()
    return {feature for feature, own in origins.items() if len(own) == 1} - {BARE, *alphabet.operands}


def pooled(parts: Iterable[Pool], alphabet: Alphabet) -> tuple[list[Pool], list[tuple[Bag, Rows]]]:
    """The pools, and the rows that stay with their own bags."""
    pools: list[Pool] = []
    left: list[tuple[Bag, Rows]] = []
    for pool, private in clustered(parts, alphabet).items():
        private |= confined(pool, alphabet)
        shared = {
            row
            for row in pool.rows
            if private.isdisjoint({*alphabet.features(row, pool.level), (FIRST, row[0]), (LAST, row[-1])})
        } or set(pool.rows)
        pools.append(core := Pool(pool.level))
        for bag, rows in pool.parts:
            if common := {row: count for row, count in rows.items() if row in shared}:
                core.add(bag, common, alphabet)
            if own := {row: count for row, count in rows.items() if row not in shared}:
                left.append((bag, own))
    return pools, left
