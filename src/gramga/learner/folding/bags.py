"""A *bag* holds the rows that stood in one slot. A *pool* holds rows of several bags, and becomes one rule."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from gramga.learner.folding.automata import State
from gramga.learner.folding.forest import Forest
from gramga.learner.folding.levels import Level
from gramga.learner.folding.likeness import Tally

Rows = Mapping[str, int]
Feature = str | tuple[str, str]
BARE = ""  # the feature of a row that has no symbol of the level
End = str
ENDS = FIRST, LAST = "first", "last"


class Alphabet:
    """The symbols' levels, and which are neighbours. The *context* at either end of a row is its bracket's kind."""

    def __init__(self, forest: Forest, levels: dict[str, Level]) -> None:
        self.levels, self.settings = levels, forest.settings
        self.operands = {symbol for symbol in levels if forest.example(symbol).is_operand}
        self.counts: Tally = Counter(forest.text)
        self.pairs: set[tuple[Hashable, Hashable]] = set()
        for at, string in forest.strings():
            self.counts[context := (forest.tokens[at].kind,)] += 1
            self.pairs.update(pairwise([context, *string, context]))
        # Frequent contexts that have had only a few symbols after them, or before them
        varieties = {end: Counter(pair[side] for pair in self.pairs) for side, end in enumerate(ENDS)}
        frequent = [context for context, count in self.counts.items() if count * self.settings.doubt >= 1]
        self.narrow = {(end, own) for end in varieties for own in frequent if varieties[end][own] <= self.settings.few}

    def may_follow(self, context: Hashable, symbol: str) -> bool:
        """It has, or the context is too rare to tell."""
        return (context, symbol) in self.pairs or self.counts[context] < self.settings.few

    def level_of(self, row: str) -> Level:
        return max(map(self.levels.__getitem__, row))

    def features(self, row: str, level: Level) -> set[Feature]:
        """Its symbols of the level. In a clause their order matters, so there they come in pairs."""
        own = [symbol for symbol in row if self.levels[symbol] == level]
        if not own:
            return {BARE}
        return set(pairwise(["", *own, ""])) if level >= Level.CLAUSE else set(own)


@dataclass(eq=False)
class Bag:
    origin: Hashable  # the pool or the bracket that has this slot
    ceiling: Level  # it may join a pool up to this level, even if all its rows are tighter
    rows: Counter[str] = field(default_factory=Counter)
    lefts: set[Hashable] = field(default_factory=set)  # its contexts
    rights: set[Hashable] = field(default_factory=set)
    pools: dict[str, "Pool"] = field(default_factory=dict)  # by row

    def take(self, other: "Bag") -> None:
        self.rows.update(other.rows)
        self.lefts |= other.lefts
        self.rights |= other.rights


@dataclass(eq=False)
class Pool:
    level: Level
    parts: list[tuple[Bag, Rows]] = field(default_factory=list)
    rows: Counter[str] = field(default_factory=Counter)
    held: Counter[Feature] = field(default_factory=Counter)
    ends: dict[End, Counter[str]] = field(default_factory=lambda: {end: Counter() for end in ENDS})
    contexts: dict[End, set[Hashable]] = field(default_factory=lambda: {end: set() for end in ENDS})
    states: list[State] = field(default_factory=list)  # once it has been cut
    slots: dict[tuple[State, str], Bag] = field(default_factory=dict)  # for the phrase before each step's symbol

    def add(self, bag: Bag, rows: Rows, alphabet: Alphabet) -> "Pool":
        self.parts.append((bag, rows))
        self.rows.update(rows)
        self.contexts[FIRST] |= bag.lefts
        self.contexts[LAST] |= bag.rights
        for row, count in rows.items():
            self.ends[FIRST][row[0]] += count
            self.ends[LAST][row[-1]] += count
            for feature in alphabet.features(row, self.level):
                self.held[feature] += count
        return self
