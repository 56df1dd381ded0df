"""Parse trees. No method recurses, so a tree may be of any depth."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

DEEPEST_INDENT = 60

Leaf = Any  # a `str`, or in a grammar of bytes, `bytes`
Step = tuple[str, int] | Leaf  # a label with its number of children, or a terminal


class Labels(NamedTuple):
    names: list[str | None]  # [mark] of the rule or token; None for a literal
    is_leaf: list[bool]  # [mark] a literal or a token
    lexed: bool  # if so, text between nodes was skipped; if not, each symbol of it is a leaf


class Forest(NamedTuple):
    """The array of nodes that a parse gives, from which the objects are made when they are asked for."""

    nodes: NDArray[Any]
    labels: Labels
    text: Any

    def tree(self, index: int, mark: int | None = None) -> "Tree":
        tree = Tree.__new__(Tree)
        tree.label = self.labels.names[self.nodes.item(index)[0] if mark is None else mark]  # type: ignore[assignment]
        tree._children, tree._forest, tree._index = None, self, index
        return tree

    def symbols(self, start: int, end: int) -> Sequence[Leaf]:
        text = self.text[start:end]
        return [text[at : at + 1] for at in range(len(text))] if isinstance(text, bytes) else text

    def children(self, index: int) -> list["Tree | Leaf"]:
        nodes, (names, is_leaf, lexed), text = self
        mark, at, last, size, _ = nodes.item(index)
        if is_leaf[mark]:
            return [text[at:last]]
        children: list[Tree | Leaf] = []
        child = index + 1
        while child < index + size:
            mark, start, end, step, _ = nodes.item(child)
            if not lexed and at < start:
                children += self.symbols(at, start)
            children.append(self.tree(child, mark) if names[mark] else text[start:end])
            child, at = child + step, end
        return children if lexed else [*children, *self.symbols(at, last)]


class Tree:
    """The name of a rule or token, and children that are trees or text."""

    __slots__ = ("_children", "_forest", "_index", "label")
    _index: int

    def __init__(self, label: str, children: list["Tree | Leaf"]) -> None:
        self.label = label
        self._children: list[Tree | Leaf] | None = children
        self._forest: Forest | None = None

    @property
    def children(self) -> list["Tree | Leaf"]:
        if self._children is None:
            assert self._forest is not None
            self._children = self._forest.children(self._index)
        return self._children

    @children.setter
    def children(self, children: list["Tree | Leaf"]) -> None:
        self._children = children

    @property
    def span(self) -> tuple[int, int] | None:
        """Where it starts and ends in the parsed string, in symbols. None for a tree that `parse` did not make."""
        return self._forest and self._forest.nodes.item(self._index)[1:3]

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
