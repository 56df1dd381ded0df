"""Random derivations of the draft, to put to the teacher; and the core of one that it refuses."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gramga.learner.drafting.draft import ROOT, Draft, Edge, edges_of

FORCED = 8  # slots with no choice, at most, for each one with a choice


@dataclass(slots=True)
class Node:
    """With no production, the slot holds what it held when it was first seen."""

    slot: int
    production: int = -1
    children: tuple["Node", ...] = ()

    def below(self) -> Iterator["Node"]:
        """Itself and all under it that have a production, parents first."""
        pending = [self]
        while pending:
            node = pending.pop()
            if node.production >= 0:
                yield node
                pending += node.children

    def edges(self) -> list[Edge]:
        return [(node.slot, node.production) for node in self.below()]


def string_of(draft: Draft, top: Node) -> str:
    """The node in the context in which its slot was first seen."""
    slots, productions = draft.slots, draft.productions
    parts, pending = [slots[top.slot].before], [top]
    while pending:
        node = pending.pop()
        if node.children:
            pending += node.children[::-1]
        else:
            parts.append(slots[node.slot].filler if node.production < 0 else productions[node.production].example)
    return "".join(parts) + slots[top.slot].after


class Grower:
    """Draws derivations of the draft as it stood when this was made, or of just some of its `edges`."""

    def __init__(self, draft: Draft, rng: random.Random, groups: Sequence[int], edges: Iterable[Edge] | None) -> None:
        self.draft, self.rng, self.groups = draft, rng, groups
        slots, productions = draft.live()
        self.table = draft.table & slots[:, None] & productions
        if edges is not None:
            chosen = np.zeros_like(self.table)
            chosen[tuple(np.array(list(edges)).T)] = True
            self.table &= chosen
        self.choices: dict[int, list[list[int]]] = {}

    def edges(self) -> list[Edge]:
        return edges_of(self.table)

    def has(self, edge: Edge) -> bool:
        return bool(self.table[edge])

    def choices_of(self, slot: int) -> list[list[int]]:
        """Tokens of one group count as one choice, as a class would."""
        if slot not in self.choices:
            options: dict[int, list[int]] = {}
            for number in np.flatnonzero(self.table[slot]).tolist():
                options.setdefault(self.groups[number] if number < self.draft.empty else ~number, []).append(number)
            self.choices[slot] = list(options.values())
        return self.choices[slot]

    def fill(self, node: Node, production: int) -> tuple[Node, ...]:
        node.production, node.children = production, tuple(map(Node, self.draft.productions[production].slots))
        return node.children

    def grow(self, leaves: list[Node], size: int) -> None:
        """At random leaves, until that many real choices have been made."""
        draw = self.rng.random
        for _ in range(FORCED * size):
            if not leaves or not size:
                break
            at = int(draw() * len(leaves))
            leaves[at], leaves[-1] = leaves[-1], leaves[at]
            if choices := self.choices_of((node := leaves.pop()).slot):
                group = choices[int(draw() * len(choices))]
                leaves += self.fill(node, group[int(draw() * len(group))])
                size -= len(choices) > 1 or len(group) > 1

    def whole(self, size: int) -> Node:
        self.grow([top := Node(ROOT)], size + 1)
        return top

    def around(self, edge: Edge, levels: int, size: int, inside: bool = True) -> Node:
        """A derivation that uses the edge, with up to that many random productions above it."""
        top = Node(edge[0])
        leaves = list(self.fill(top, edge[1])) * inside
        for _ in range(levels):
            owner = self.draft.slots[top.slot].owner
            if top.slot == ROOT or not (homes := np.flatnonzero(self.table[:, owner]).tolist()):
                break
            parent = Node(self.rng.choice(homes))
            leaves += [child for child in self.fill(parent, owner) if child.slot != top.slot]
            parent.children = tuple(top if child.slot == top.slot else child for child in parent.children)
            top = parent
        self.grow(leaves, size)
        return top


def core_of(draft: Draft, top: Node, is_wrong: Callable[[str], bool]) -> Node:
    """The least of the derivation that is still wrong."""
    while deeper := next(
        (child for child in top.children if child.children and is_wrong(string_of(draft, child))), None
    ):
        top = deeper
    for node in top.below():
        if node is not top:
            kept = node.production, node.children
            node.production, node.children = -1, ()
            if not is_wrong(string_of(draft, top)):
                node.production, node.children = kept
    for node in reversed(list(top.below())):
        if is_wrong(string_of(draft, node)):
            return node
    return top
