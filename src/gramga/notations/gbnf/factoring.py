"""Left factoring, for llama.cpp, which keeps a stack for each live alternative.

Where two alternatives read the same text and then both enter a part that nests, the stacks multiply at every level.
Only those are joined, by unfolding them until they start alike. Alternatives that soon part ways stay as written.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from gramga._support import limits
from gramga.errors import LimitError
from gramga.grammar.classes import partition
from gramga.grammar.expressions import (
    EMPTY,
    Group,
    Item,
    Items,
    Repeat,
    alternatives_of,
    choice,
    items_of,
    sequence,
    size_of,
)
from gramga.grammar.facts import shortest_derivations
from gramga.grammar.tidying import common_length, finished, repeated
from gramga.notations.descent import Descent, corners, is_nullable, mapped
from gramga.notations.gbnf.leads import leads
from gramga.rules import CharClass, Nonterminal, Rule

# Some languages have no factored grammar, so unfolding is bounded: in one group, and in all, by alternatives made.
MOST_IN_GROUP, MOST_IN_ALL = 1000, 200_000
GROWTH = 8  # how many times larger a group may become


def bottom_up(uses: Iterable[tuple[Nonterminal, Iterable[Nonterminal]]]) -> list[Nonterminal]:
    """Those that lead to no cycle, each after all that it uses."""
    return list(shortest_derivations([Rule(head, tuple(used)) for head, used in uses]))


class Factoring:
    """A nonterminal *nests* unless it is one of the `flat`, which lead to no recursion."""

    def __init__(self, descent: Descent, flat: Iterable[Nonterminal], fresh: Callable[[str], str]) -> None:
        self.rules, self.nullable, self.flat, self.fresh = descent.rules, descent.nullable, set(flat), fresh
        self.ranks = {head: rank for rank, head in enumerate(bottom_up(descent.left_corners(self.rules).items()))}
        self.firsts: dict[Nonterminal, int] = {}
        for head in self.ranks:
            self.firsts[head] = self.first([self.rules[head]])
        self.trailers: dict[Nonterminal, int] = {}  # one pass, so it can miss some; that costs only stacks
        for head in reversed(self.rules):
            self.trailers[head] = self.trailing(self.rules[head])
        self.unfolding, self.made, self.limit = True, 0, 0
        self.open: dict[frozenset[Items], int] = {}  # alternatives being joined, and the joins made before them
        self.names: dict[frozenset[Items], Nonterminal] = {}  # of those that have come round to themselves

    def first(self, items: Iterable[Item]) -> int:
        bits = 0
        for leaf in corners(items, self.nullable):
            bits |= self.firsts[leaf] if isinstance(leaf, Nonterminal) else leads(leaf)
        return bits

    def nests(self, items: Iterable[Item]) -> bool:
        for item in items:
            if isinstance(item, Nonterminal):
                found = item not in self.flat
            elif isinstance(item, Group):
                found = any(map(self.nests, item.alternatives))
            else:
                found = isinstance(item, Repeat) and self.nests([item.item])
            if found:
                return True
        return False

    def trailing(self, item: Item) -> int:
        """How a nesting part can start, at a place where the item could also end."""
        if isinstance(item, Nonterminal):
            return self.trailers.get(item, 0)
        if not isinstance(item, Group | Repeat) or not self.nests([item]):
            return 0
        varies = isinstance(item, Repeat) and item.least != item.most
        bits = self.first([item]) if varies or is_nullable(item, self.nullable) else 0
        for body in alternatives_of(item.item if isinstance(item, Repeat) else item):
            for part in reversed(body):
                bits |= self.trailing(part)
                if not is_nullable(part, self.nullable):
                    break
        return bits

    def clashes(self, body: Items, at: int) -> bool:
        bits = self.trailing(body[at]) if self.unfolding and at + 1 < len(body) else 0
        return bool(bits and bits & self.first(body[at + 1 :])) and self.nests(body[at + 1 :])

    def rivals(self, bodies: Iterable[Items]) -> list[list[Items]]:
        """In sets that may start with the same character, or if nothing is unfolded, that do with the same item."""
        sets: list[tuple[int, list[Items]]] = []
        alone, alike = [], dict[Item, list[Items]]()
        for body in dict.fromkeys(bodies):
            if not self.nests(body):
                alone.append([body])
            elif not self.unfolding:
                alike.setdefault(body[0], []).append(body)
            else:
                bits = self.first(body)
                met = [each for each in sets if each[0] & bits]
                sets = [each for each in sets if not each[0] & bits]
                for other, _ in met:
                    bits |= other
                sets.append((bits, [*(earlier for _, members in met for earlier in members), body]))
        return [*(members for _, members in sets), *alike.values(), *alone]

    def height(self, item: Item) -> tuple[int, bool, int]:
        """What may start with another is higher."""
        leaves = corners([item], self.nullable)
        rank = max((self.ranks.get(leaf, -1) for leaf in leaves if isinstance(leaf, Nonterminal)), default=-1)
        return rank, isinstance(item, Group | Repeat), len(item) if isinstance(item, str | CharClass) else 0

    def unfolded(self, bodies: list[Items]) -> list[Items]:
        """With one of their first items opened up."""
        heads = list(dict.fromkeys(body[0] for body in bodies))
        bits = [self.first([head]) for head in heads]
        met = [head for head, own in zip(heads, bits, strict=True) if sum(bool(own & other) for other in bits) > 1]
        head = max(met or [head for head in heads if is_nullable(head, self.nullable)] or heads, key=self.height)
        forms: Iterable[Items]
        if isinstance(head, Repeat):
            rest = repeated(head.item, max(head.least - 1, 0), head.most and head.most - 1)
            forms = [(*items_of(head.item), *items_of(rest)), *[()] * (not head.least)]
        elif isinstance(head, CharClass):
            leaves = (each for each in heads if isinstance(each, str | CharClass))
            terminals = [each[0] if isinstance(each, str) else each for each in leaves]
            forms = [(piece,) for piece in partition(terminals)[head]]
        elif isinstance(head, str):
            forms = [(head[0], *items_of(head[1:] or EMPTY))]
        else:
            forms = alternatives_of(self.rules[head] if isinstance(head, Nonterminal) else head)
        found = [new for body in bodies for new in ([form + body[1:] for form in forms] if body[0] == head else [body])]
        self.made += len(found)
        limits.check_limit("the alternatives made in factoring", self.made, self.limit)
        return found

    def joined(self, bodies: list[Items], joins: int) -> list[Items] | None:
        """Rivals as one. None if they share no nesting part, here or in the `joins` made on the way round a loop."""
        shared = common_length(bodies) if len(bodies) > 1 else len(bodies[0])
        shared = next((at for at in range(shared) for body in bodies if self.clashes(body, at)), shared)
        if len(bodies) == 1 and shared == len(bodies[0]):
            return None
        if (key := frozenset(bodies)) in self.open:
            if joins == self.open[key]:
                return None
            return [(self.names.setdefault(key, Nonterminal(self.fresh(f"{self.owner.name}_rest"))),)]
        self.open[key] = joins
        limits.check_limit("the depth of factoring", len(self.open), limits.NESTING)
        if shared:
            start, tails = bodies[0][:shared], [body[shared:] for body in bodies]
            gained = len(bodies) > 1 and self.nests(start)
            better = self.either(tails, joins + gained) or (tails if gained else None)
            found = better and [start + items_of(optional(better))]
        else:
            found = self.either(self.unfolded(bodies), joins)
        del self.open[key]
        if found and (name := self.names.pop(key, None)):
            self.rules[name] = finished(choice(map(sequence, found)), True)
            self.firsts[name] = self.first([item := choice(map(sequence, bodies))])
            self.nullable.update([name] * is_nullable(item, self.nullable))
            return [(name,)]
        return found

    def either(self, bodies: Sequence[Items], joins: int) -> list[Items] | None:
        sets = self.rivals(bodies) if len(bodies) > 1 else [list(bodies)]
        better = [self.joined(members, joins) for members in sets]
        return [body for new, old in zip(better, sets, strict=True) for body in new or old] if any(better) else None

    def factored(self, item: Item) -> Item:
        if not isinstance(item, Group):
            return item
        for self.unfolding in (True, False):
            self.open, self.names, self.limit = {}, {}, min(self.made + MOST_IN_GROUP, MOST_IN_ALL)
            with suppress(LimitError):
                if not (better := self.either(item.alternatives, 0)):
                    break
                if size_of(better, False) <= GROWTH * size_of(item.alternatives, False):
                    return finished(choice(map(sequence, better)), True)
        return item

    def factor(self) -> None:
        """In place. Some rules may be left unused."""
        for head in self.ranks:
            self.owner = head
            if head not in self.flat:
                with suppress(LimitError):
                    self.rules[head] = mapped(self.rules[head], self.factored)


def optional(bodies: list[Items]) -> Item:
    """The choice among them, with `?` for an empty one."""
    filled = [sequence(body) for body in bodies if body]
    return repeated(choice(filled), int(all(bodies)), 1) if filled else EMPTY
