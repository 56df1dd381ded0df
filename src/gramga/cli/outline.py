"""A parse tree in one screen: each line is a node with its text, and the outer ones are opened while there is room."""

from typing import Any

from gramga.parsing.trees import Tree

HEIGHT, WIDTH = 23, 80


def branches(node: Tree) -> list[Tree]:
    """Its subtrees, but for the empty ones."""
    return [child for child in node.children if isinstance(child, Tree) and child.span[0] < child.span[1]]  # type: ignore[index]


def through_chain(node: Tree) -> tuple[list[str], Tree]:
    """Nodes over the same text share a line."""
    labels = [node.label]
    while len(below := branches(node)) == 1 and below[0].span == node.span:
        labels.append((node := below[0]).label)
    return labels, node


def parts_of(node: Tree) -> list[Tree]:
    """A list that is written as recursion is laid flat. Characters, each a node, are left as their text."""
    parts: list[Tree] = []
    pending = branches(node)[::-1]
    while pending and len(parts) <= HEIGHT:
        part = pending.pop()
        at_an_end = part.span[0] == node.span[0] or part.span[1] == node.span[1]  # type: ignore[index]
        if part.label == node.label and at_an_end and sum(c.label == part.label for c in branches(node)) == 1:
            pending += branches(part)[::-1]
        else:
            parts.append(part)
    is_spelled = len(parts) > 1 and all(isinstance(child, Tree) for child in node.children)
    return [] if is_spelled and all(len(part.leaves()) == 1 == len(part.leaves()[0]) for part in parts) else parts


def outline(tree: Tree, string: Any) -> tuple[list[str], bool]:
    """The lines, and whether there was room for all."""
    opened: dict[int, list[Tree]] = {}
    order, is_whole = [tree], True
    for node in order:
        parts = parts_of(through_chain(node)[1])
        opened[id(node)] = parts[: HEIGHT - len(order)] if node is tree or len(order) + len(parts) <= HEIGHT else []
        is_whole &= len(opened[id(node)]) == len(parts)
        order += opened[id(node)]
    lines, pending = [], [(0, tree)]
    while pending:
        depth, node = pending.pop()
        labels, _ = through_chain(node)
        text = string[slice(*node.span)][:WIDTH]  # type: ignore[misc]
        names = " > ".join(labels if len(labels) < 5 else [labels[0], "...", *labels[-2:]])
        line = f"{'  ' * depth}{names} {' '.join(text) if isinstance(text, tuple) else text!r}"
        lines.append(line if len(line) <= WIDTH else f"{line[: WIDTH - 3]}...")
        pending += [(depth + 1, part) for part in reversed(opened[id(node)])]
    return lines, is_whole
