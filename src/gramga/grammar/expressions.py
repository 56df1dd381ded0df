"""What a rule may hold as people write it: literals, classes, nonterminals, groups and repeats.

Build them with the functions here. They bound the nesting, so code that walks an expression may recurse.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from gramga._support import limits
from gramga.errors import InputError
from gramga.rules import CharClass, Nonterminal


@dataclass(frozen=True, slots=True)
class Group:
    alternatives: "Alternatives"
    depth: int = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Repeat:
    item: "Item"
    least: int
    most: int | None
    lazy: bool  # in a token, it stops as soon as the token can end; elsewhere it means nothing
    depth: int = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Anchor:
    """The start or the end of the text, which only a token may hold."""

    sign: str


@dataclass(frozen=True, slots=True)
class Weight:
    """The last item of an alternative that has one. See `weights.py`."""

    value: float


@dataclass(frozen=True, slots=True)
class Tallied:
    """With weights for some of a class's characters, of a repeat's counts, or of a name's or a fixed repeat's texts."""

    item: CharClass | Repeat | Nonterminal
    tally: "Tally"

    @property
    def depth(self) -> int:
        return getattr(self.item, "depth", 0)


Tally = tuple[tuple[Any, float], ...]
Leaf = str | CharClass | Nonterminal | Anchor
Item = Leaf | Group | Repeat
Items = tuple[Item, ...]
Alternatives = tuple[Items, ...]

NESTED = Group, Repeat, Tallied
EMPTY = Group(((),), 1)
START, END = Anchor("^"), Anchor("$")


def depth_over(items: Iterable[Item]) -> int:
    depth = 1
    for item in items:
        if isinstance(item, NESTED) and item.depth >= depth:
            depth = item.depth + 1
            limits.check_limit("the depth of nested groups and repeats", depth, limits.NESTING)
    return depth


def group(alternatives: Iterable[Iterable[Item]]) -> Item:
    """Just as given, except that a group of one item is that item. There must be an alternative."""
    bodies = tuple(map(tuple, alternatives))
    if len(bodies) == 1 and len(bodies[0]) == 1:
        return bodies[0][0]
    return Group(bodies, depth_over(chain.from_iterable(bodies)))


def alternatives_of(item: Item) -> Alternatives:
    return item.alternatives if isinstance(item, Group) else ((item,),)


def items_of(item: Item) -> Items:
    """The item as a sequence."""
    return item.alternatives[0] if isinstance(item, Group) and len(item.alternatives) == 1 else (item,)


def sequence(items: Iterable[Item]) -> Item:
    """One after the other, without needless groups. The empty `str` stands for nothing."""
    parts: list[Item] = []
    for item in items:
        if isinstance(item, Group) and len(item.alternatives) == 1:
            parts += item.alternatives[0]
        elif item != "":
            parts.append(item)
    return parts[0] if len(parts) == 1 else Group((tuple(parts),), depth_over(parts))


def choice(items: Iterable[Item]) -> Item:
    """Any one of them, without needless groups. There must be one."""
    return group(body for item in items for body in alternatives_of(item or EMPTY))


def repeat(item: Item, least: int, most: int | None, lazy: bool = False) -> Item:
    """From `least` to `most` copies, or any more if `most` is None."""
    if most is not None and most < least:
        raise InputError(f"a repeat of {least} to {most} times has its bounds the wrong way round")
    limits.check_limit("the count of a repeat", most or least, limits.GRAMMAR_SIZE)
    return Repeat(item, least, most, lazy, depth_over([item]))


def substituted(item: Item, leaves: Mapping[Any, Item]) -> Item:
    """With those leaves replaced, and without needless groups."""
    if isinstance(item, Repeat):
        return repeat(substituted(item.item, leaves), item.least, item.most, item.lazy)
    if isinstance(item, Group):
        return choice(sequence(substituted(part, leaves) for part in body) for body in item.alternatives)
    return leaves.get(item, item)


def walk(alternatives: Iterable[Items]) -> Iterator[Item]:
    """Every item, however deep, from left to right."""
    for body in alternatives:
        for item in body:
            yield item
            if isinstance(item, Group):
                yield from walk(item.alternatives)
            elif isinstance(item, Repeat | Tallied):
                yield from walk([(item.item,)])


def nonterminals_in(alternatives: Iterable[Items]) -> list[Nonterminal]:
    return [item for item in walk(alternatives) if isinstance(item, Nonterminal)]


def size_of(alternatives: Iterable[Items], spelled: bool) -> int:
    """One for each alternative, symbol and repeat. A `spelled` literal counts its characters."""
    bodies = tuple(alternatives)
    size = len(bodies)
    for item in walk(bodies):
        if isinstance(item, Group):
            size += len(item.alternatives) if len(item.alternatives) > 1 else 0
        else:
            size += len(item) if spelled and isinstance(item, str) else 1
    return size
