"""Rewrites of one expression that keep its language and make it shorter."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from gramga.grammar.expressions import (
    EMPTY,
    Group,
    Item,
    Items,
    Repeat,
    alternatives_of,
    choice,
    depth_over,
    group,
    items_of,
    nonterminals_in,
    repeat,
    sequence,
    size_of,
)
from gramga.rules import CharClass, Nonterminal

WORDS_AND_SIGNS = re.compile(r"\w+|.", re.DOTALL)
SMALLEST_CLASS, SHORTEST_RUN = 3, 3
READABLE_DEPTH = 4


def bounds_of(item: Item) -> tuple[Item, int, int | None]:
    return (item.item, item.least, item.most) if isinstance(item, Repeat) else (item, 1, 1)


def repeated(item: Item, least: int, most: int | None) -> Item:
    """Without a repeat of a repeat, where one will do."""
    inner, fewest, greatest = bounds_of(item)
    if item == EMPTY or 0 in (most, greatest):
        return EMPTY
    if fewest < 2 and {most, greatest} & {1, None}:
        item, least, most = inner, least * fewest, most and greatest and most * greatest
    return item if least == most == 1 else repeat(item, least, most)


def common_length(bodies: Iterable[Sequence[Item]]) -> int:
    columns = list(zip(*bodies, strict=False))
    return next((at for at, column in enumerate(columns) if len(set(column)) > 1), len(columns))


class Tidier:
    """Rewrites of one expression. Where literals are `spelled`, they are held as whole words and single signs."""

    def __init__(self, spelled: bool) -> None:
        self.spelled = spelled

    def size(self, item: Item) -> int:
        return size_of(alternatives_of(item), self.spelled)

    def tidy(self, item: Item, inlined: Mapping[Nonterminal, Item]) -> Item:
        if isinstance(item, Repeat):
            return repeated(self.tidy(item.item, inlined), item.least, item.most)
        if isinstance(item, Group):
            return self.either([self.series([self.tidy(part, inlined) for part in body]) for body in item.alternatives])
        return inlined.get(item, item) if isinstance(item, Nonterminal) else item

    def series(self, parts: Iterable[Item]) -> Item:
        done: list[Item] = []
        for item in with_runs(respelled(items_of(sequence(parts)), WORDS_AND_SIGNS.findall if self.spelled else None)):
            done.append(item)
            while absorb(done):
                pass
        return sequence(done)

    def either(self, options: Iterable[Item]) -> Item:
        bodies = list(dict.fromkeys(alternatives_of(choice(options))))
        if len(bodies) == 1:
            return group(bodies)
        lone = [
            body[0]
            for body in bodies
            if len(body) == 1 and (type(body[0]) is CharClass or (isinstance(body[0], str) and len(body[0]) == 1))
        ]
        if self.spelled and len(lone) >= (2 if CharClass in map(type, lone) else SMALLEST_CLASS):
            merged = set(lone)
            bodies = [body for body in bodies if len(body) != 1 or body[0] not in merged] + [(CharClass.of(lone),)]
        filled = self.factored(self.factored(with_counts_joined([body for body in bodies if body]), 0), -1)
        return repeated(group(filled), 0, 1) if () in bodies else group(filled)

    def factored(self, bodies: list[Items], side: int) -> list[Items]:
        """Alternatives that share their first item, or their last, as one, where that is clearly shorter."""
        kin: dict[Item, list[Items]] = {}
        for body in bodies:
            kin.setdefault(body[side], []).append(body)
        done: list[Items] = []
        for alike in kin.values():
            if len(alike) > 1 and depth_over(item for body in alike for item in body) < READABLE_DEPTH:
                front = common_length(alike)
                back = common_length(body[front:][::-1] for body in alike)
                middles = [body[front : len(body) - back] for body in alike]
                middle = repeated(choice(sequence(m) for m in middles if m), int(all(middles)), 1)
                if all(len(m) < 2 for m in middles) or sum(map(bool, middles)) == 1:
                    middle = self.tidy(middle, {})
                    one = self.series([*alike[0][:front], middle, *alike[0][len(alike[0]) - back :]])
                    alike = list(alternatives_of(one)) if self.size(one) <= self.size(group(alike)) else alike
            done += alike
        return done

    def without_recursion(self, head: Nonterminal, item: Item) -> Item:
        """By Arden's lemma: `A -> A x | y` is `y x*`. A rule that recurs at both ends reads better as it is."""
        if head not in nonterminals_in([(item,)]):
            return item
        lefts, rights = peeled(item, head, 1), peeled(item, head, -1)
        if bool(lefts[0]) == bool(rights[0]):
            return item
        (loops, others), step = (lefts, 1) if lefts[0] else (rights, -1)
        loop, rest = (self.tidy(group(bodies), {}) for bodies in (loops, others))
        solved = self.series([rest, repeated(loop, 0, None)][::step])
        return solved if self.size(solved) <= self.size(item) else item


def peeled(item: Item, head: Nonterminal, step: int) -> tuple[list[Items], list[Items]]:
    """The item's alternatives that start with the head (or end, if `step` is -1), without it; and the others."""
    inner, least, most = bounds_of(item)
    if (least, most) == (0, 1):
        loops, others = peeled(inner, head, step)
        return loops, [*others, ()]
    if not isinstance(item, Group):
        return ([()], []) if item == head else ([], [(item,)])
    loops, others = [], []
    for body in item.alternatives:
        edge, *rest = body[::step] or [EMPTY]
        found = peeled(edge, head, step) if body else ([], [])
        loops += [(*part[::step], *rest)[::step] for part in found[0]]
        others += [(*part[::step], *rest)[::step] for part in found[1]] if found[0] else [body]
    return loops, others


def respelled(items: Items, cut: Callable[[str], list[str]] | None) -> list[Item]:
    """With each run of literals joined, and cut afresh."""
    runs = groupby(items, lambda item: cut is not None and isinstance(item, str))
    return [item for is_text, run in runs for item in (cut("".join(map(str, run))) if is_text and cut else run)]


def with_runs(items: list[Item]) -> Iterable[Item]:
    for item, run in groupby(items):
        count = len(list(run))
        counted = count >= (2 if isinstance(item, CharClass) else SHORTEST_RUN) and not isinstance(item, str | Repeat)
        yield from [repeat(item, count, count)] if counted else [item] * count


def with_counts_joined(bodies: list[Items]) -> list[Items]:
    """`x | x{2} | x{3,}` as `x+`."""
    counts: dict[Item, list[tuple[int, float]]] = {}
    for body in bodies:
        item, least, most = bounds_of(group([body]))
        counts.setdefault(item, []).append((least, most or math.inf))
    joined = []
    for item, spans in counts.items():
        merged = [min(spans)]
        for low, high in sorted(spans):
            if low <= merged[-1][1] + 1:
                merged[-1] = merged[-1][0], max(high, merged[-1][1])
            else:
                merged.append((low, high))
        joined += [items_of(repeated(item, low, None if high == math.inf else int(high))) for low, high in merged]
    return joined


def absorb(items: list[Item]) -> bool:
    """Join the last items if they are copies of one thing, as in `x x*`, and turn `(x y)* x` into `x (y x)*`."""
    if len(items) < 2:
        return False
    last, least, most = bounds_of(items[-1])
    earlier, fewest, greatest = bounds_of(items[-2])
    width = len(items_of(last))
    if earlier == last and Repeat in (type(items[-1]), type(items[-2])):
        items[-2:] = [repeated(last, least + fewest, most and greatest and most + greatest)]
    elif isinstance(items[-1], Repeat) and tuple(items[-1 - width : -1]) == items_of(last):
        items[-1 - width :] = [repeated(last, least + 1, most and most + 1)]
    elif isinstance(items[-2], Repeat) and items_of(earlier)[0] == items[-1]:
        moved = items.pop()
        items[-1:] = [moved, repeated(sequence([*items_of(earlier)[1:], moved]), fewest, greatest)]
    else:
        return False
    return True


def finished(item: Item, spelled: bool) -> Item:
    """With whole literals."""
    if isinstance(item, Repeat):
        return replace(item, item=finished(item.item, spelled))
    if not isinstance(item, Group):
        return item
    parts = (tuple(finished(part, spelled) for part in body) for body in item.alternatives)
    return group(respelled(body, (lambda text: [text]) if spelled else None) for body in parts)
