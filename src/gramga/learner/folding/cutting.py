"""Bags are pooled and cut, from the loosest level to the tightest. What lies between the cuts fills new bags."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gramga.learner.folding.automata import State, Step, automaton_of
from gramga.learner.folding.bags import FIRST, LAST, Alphabet, Bag, Pool, Rows
from gramga.learner.folding.forest import Forest
from gramga.learner.folding.levels import Level
from gramga.learner.folding.likeness import Tally, leaders
from gramga.learner.folding.pooling import pooled

Edge = tuple[State, Step]


class Folding(NamedTuple):
    pools: list[Pool]  # each before those of its slots
    insides: dict[int, Bag]  # of each pair of brackets, by its place
    places: dict[Edge, list[int]]  # of the tokens that each edge reads


def pieces(row: str, level: Level, alphabet: Alphabet) -> Iterator[tuple[int, int, Step]]:
    """Where the phrase before each symbol of the level starts and ends. The last phrase has no symbol."""
    ends = [at for at, symbol in enumerate(row) if alphabet.levels[symbol] == level]
    for before, end in zip([-1, *ends], [*ends, len(row)], strict=True):
        yield before + 1, end, Step(before + 1 < end, row[end : end + 1])


def profile_of(rows: Rows, alphabet: Alphabet) -> list[Tally]:
    """What they start with, what they end with, and how loose they are."""
    profile: list[Tally] = [Counter(), Counter(), Counter()]
    for row in filter(None, rows):
        for tally, key in zip(profile, (row[0], row[-1], alphabet.level_of(row)), strict=True):
            tally[key] += rows[row]
    return profile


def is_list(pool: Pool, state: State, step: Step, alphabet: Alphabet) -> bool:
    """The step leads to a state that repeats it, and the items before and after it can start alike."""
    if not step.has_phrase or (target := state.targets[step]).targets.get(step) is not target:
        return False
    firsts = {row[0] for (own, _), bag in pool.slots.items() if own in (state, target) for row in bag.rows}
    lefts = pool.slots[state, step.symbol].lefts | {step.symbol}
    return all(alphabet.may_follow(left, first) for left in lefts for first in firsts)


def join_slots(pool: Pool, alphabet: Alphabet) -> None:
    """Those of one state are one unless they clearly differ, and so are those of a list's first and later items."""
    families = {state: state for state in pool.states}
    for state in pool.states:
        for step, target in state.targets.items():
            if families.get(target) is target is not state and is_list(pool, state, step, alphabet):
                families[target] = families[state]
    profiles: dict[State, dict[tuple[State, str], list[Tally]]] = defaultdict(dict)
    for key, bag in pool.slots.items():
        profiles[families[key[0]]][key] = profile_of(bag.rows, alphabet)
    for family in profiles.values():
        for key, leader in leaders(family, alphabet.settings.slots).items():
            if key != leader:
                pool.slots[leader].take(pool.slots[key])
                pool.slots[key] = pool.slots[leader]


def cut(pool: Pool, alphabet: Alphabet) -> None:
    """Learn the order of the pool's loosest symbols, and fill its slots."""
    cuts = {row: list(pieces(row, pool.level, alphabet)) for row in pool.rows}
    skeletons: Counter[tuple[tuple[str, Step], ...]] = Counter()
    for row, own in cuts.items():
        skeletons[tuple((row[start:end][:1], step) for start, end, step in own)] += pool.rows[row]
    pool.states = automaton_of(skeletons, alphabet.settings.states)
    for row, own in cuts.items():
        state, lefts = pool.states[0], pool.contexts[FIRST]
        for start, end, step in own:
            rights: set[Hashable] = {step.symbol} if step.symbol else pool.contexts[LAST]
            if step.has_phrase:
                if (bag := pool.slots.get((state, step.symbol))) is None:
                    bag = pool.slots[state, step.symbol] = Bag(pool, Level(min(pool.level - 1, Level.CONDITION)))
                bag.rows[row[start:end]] += pool.rows[row]
                bag.lefts |= lefts
                bag.rights |= rights
            state, lefts = state.targets[step], rights
    join_slots(pool, alphabet)


def pools_of(bags: Sequence[Bag], alphabet: Alphabet) -> list[Pool]:
    pending: dict[Bag, tuple[Level, Rows]] = {}
    found = []

    def offer(bag: Bag, rows: Rows) -> None:
        if rows := {row: count for row, count in rows.items() if row}:
            pending[bag] = max(map(alphabet.level_of, rows)), rows

    for bag in bags:
        offer(bag, bag.rows)
    while pending:
        level = max(own for own, _ in pending.values())
        parts = [
            Pool(level).add(bag, rows, alphabet)
            for bag, (own, rows) in pending.items()
            if own == level or level <= bag.ceiling
        ]
        pools, left = pooled(parts, alphabet)
        for pool in pools:
            for bag, rows in pool.parts:
                bag.pools |= dict.fromkeys(rows, pool)
                del pending[bag]
            cut(pool, alphabet)
            for slot in dict.fromkeys(pool.slots.values()):
                offer(slot, slot.rows)
        for bag, rows in left:
            bag.ceiling = Level.TERM
            offer(bag, rows)
        found += pools
    return found


def folded(forest: Forest, alphabet: Alphabet, sorts: Mapping[int, Hashable]) -> Folding:
    """Brackets of one sort share a bag."""
    bags: dict[Hashable, Bag] = {}
    for at, row in forest.strings():
        if sorts[at] not in bags:
            context = (forest.tokens[at].kind,)
            bags[sorts[at]] = Bag(forest.text[at], Level.CONDITION, Counter(), {context}, {context})
        bags[sorts[at]].rows[row] += 1
    folding = Folding(pools_of(list(bags.values()), alphabet), {at: bags[sorts[at]] for at in sorts}, defaultdict(list))
    pending = [(folding.insides[at], inside) for at, inside in forest.insides.items() if inside]
    for bag, places in pending:
        pool = bag.pools[row := forest.string(places)]
        state = pool.states[0]
        for start, end, step in pieces(row, pool.level, alphabet):
            if step.has_phrase:
                pending.append((pool.slots[state, step.symbol], places[start:end]))
            folding.places[state, step] += places[end : end + 1]
            state = state.targets[step]
    return folding


def sorts_of(contents: Mapping[Edge, Counter[str]], alphabet: Alphabet) -> dict[Edge, Edge]:
    """The leader of each edge that reads one kind of bracket. Plain contents, such as names alone, stay apart."""
    groups: dict[bool, dict[Edge, list[Tally]]] = defaultdict(dict)
    for edge, rows in contents.items():
        held = Counter("".join(rows.elements()))
        groups[len(held) < alphabet.settings.few][edge] = [*profile_of(rows, alphabet), held]
    return {edge: to for group in groups.values() for edge, to in leaders(group, alphabet.settings.brackets).items()}


def fold(forest: Forest, alphabet: Alphabet) -> Folding:
    """At first all brackets of a symbol hold the same. Then those that hold something else elsewhere are parted."""
    tokens = forest.tokens
    symbols = {at: tokens[at].kind if tokens[at].kind.isalpha() else forest.text[at] for at in forest.insides}
    folding = folded(forest, alphabet, symbols)
    for _ in range(alphabet.settings.partings):
        edges = {at: edge for edge, places in folding.places.items() for at in places if at in symbols}
        contents: dict[str, dict[Edge, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for at, edge in edges.items():
            contents[symbols[at]][edge][forest.string(forest.insides[at])] += 1
        sorts = {edge: sort for own in contents.values() for edge, sort in sorts_of(own, alphabet).items()}
        folding = folded(forest, alphabet, {at: sorts[edges[at]] if at in edges else "" for at in symbols})
    return folding
