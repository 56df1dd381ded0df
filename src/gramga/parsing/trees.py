"""Parse trees. No method recurses, so a tree may be of any depth."""

from collections.abc import Iterator, Sequence
from typing import Any

DEEPEST_INDENT = 60

Leaf = Any  # a `str`, or in a grammar of bytes, `bytes`
Step = tuple[str, int] | Leaf  # a label with its number of children, or a terminal


class Tree:
    """The name of a rule or token, and children that are trees or text."""

    __slots__ = ("children", "label")

    def __init__(self, label: str, children: list["Tree | Leaf"]) -> None:
        self.label, self.children = label, children

    def walk(self) -> Iterator[tuple[int, "Tree | Leaf"]]:
        """Every node with its depth, parents first and from left to right."""
        pending: list[tuple[int, Tree | Leaf]] = [(0, self)]
        while pending:
            depth, node = pending.pop()
            yield depth, node
            if isinstance(node, Tree):
                pending += [(depth + 1, child) for child in reversed(node.children)]

    def leaves(self) -> list[Any]:
        return [node for _, node in self.walk() if not isinstance(node, Tree)]

    def pretty(self) -> str:
        """One node a line. Past a depth of 60, a number stands for further indentation."""
        return "\n".join(
            "  " * min(depth, DEEPEST_INDENT)
            + (f"[{depth}] " if depth > DEEPEST_INDENT else "")
            + (node.label if isinstance(node, Tree) else repr(node))
            for depth, node in self.walk()
        )

    def _steps(self) -> list[Step]:
        return [(node.label, len(node.children)) if isinstance(node, Tree) else node for _, node in self.walk()]

    def __repr__(self) -> str:
        parts, opened = [], 0
        for depth, node in self.walk():
            parts.append(")" * (opened - depth) + (f" ({node.label}" if isinstance(node, Tree) else f" {node!r}"))
            opened = depth + isinstance(node, Tree)
        return "".join(parts)[1:] + ")" * opened

    def __eq__(self, other: object) -> bool:
        return self._steps() == other._steps() if isinstance(other, Tree) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return from_steps, (self._steps(),)


def from_steps(steps: Sequence[Step]) -> "Tree | Leaf":
    done: list[Tree | Leaf] = []
    for step in reversed(steps):
        done.append(Tree(step[0], [done.pop() for _ in range(step[1])]) if isinstance(step, tuple) else step)
    return done[0]
