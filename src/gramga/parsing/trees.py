"""Parse trees. No method recurses, so a tree may be of any depth."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gramga._core.stream.derivation import derive
from gramga._core.stream.reader import Reader, Recognizable
from gramga.errors import ParseError
from gramga.examples.corpus import Corpus, Input, is_numbers
from gramga.grammar.facts import shortest_derivations
from gramga.rules import Nonterminal, Rule, SymbolKind, bodies_by_head

SHOWN_OPTIONS = 12
DEEPEST_INDENT = 60

Step = tuple[str, int] | str  # a label with its number of children, or a terminal


class Tree:
    """A nonterminal's name, and children that are trees or terminals."""

    __slots__ = ("children", "label")

    def __init__(self, label: str, children: list["Tree | str"]) -> None:
        self.label, self.children = label, children

    def walk(self) -> Iterator[tuple[int, "Tree | str"]]:
        """Every node with its depth, parents first and from left to right."""
        pending: list[tuple[int, Tree | str]] = [(0, self)]
        while pending:
            depth, node = pending.pop()
            yield depth, node
            if isinstance(node, Tree):
                pending += [(depth + 1, child) for child in reversed(node.children)]

    def leaves(self) -> list[str]:
        return [node for _, node in self.walk() if isinstance(node, str)]

    def pretty(self) -> str:
        """One node a line. Past a depth of 60, a number stands for further indentation."""
        return "\n".join(
            "  " * min(depth, DEEPEST_INDENT)
            + (f"[{depth}] " if depth > DEEPEST_INDENT else "")
            + (node.label if isinstance(node, Tree) else repr(node))
            for depth, node in self.walk()
        )

    def _steps(self) -> list[Step]:
        return [node if isinstance(node, str) else (node.label, len(node.children)) for _, node in self.walk()]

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


def from_steps(steps: Sequence[Step]) -> "Tree | str":
    done: list[Tree | str] = []
    for step in reversed(steps):
        done.append(step if isinstance(step, str) else Tree(step[0], [done.pop() for _ in range(step[1])]))
    return done[0]


def describe_options(expected: Iterable[str], may_end: bool) -> str:
    options = [repr(symbol) for symbol in sorted(expected)]
    if len(options) > SHOWN_OPTIONS:
        options[SHOWN_OPTIONS:] = [f"{len(options) - SHOWN_OPTIONS} more"]
    *others, last = options + ["the end"] * may_end or ["nothing"]
    return f"{', '.join(others)} or {last}" if others else last


def refusal(grammar: Recognizable, corpus: Corpus, terminals: Input) -> ParseError:
    position = grammar.prefix_length(terminals)
    reader = Reader(grammar, False)
    reader.feed(terminals[:position])
    found = repr(corpus.alphabet[corpus.codes[position]]) if position < len(terminals) else "the end"
    options = describe_options(reader.expected(), reader.complete)
    error = ParseError(f"at symbol {position + 1}: expected {options}, found {found}")
    error.position, error.expected = position, reader.expected()
    return error


def parse(grammar: Recognizable, rules: Sequence[Rule], symbols: SymbolKind, string: Any) -> Tree:
    corpus = Corpus.from_numbers([string], grammar.terminals) if is_numbers(string) else Corpus.pack([string], symbols)
    numbers = {terminal: number for number, terminal in enumerate(grammar.terminals)}
    terminals = np.array([numbers.get(s, len(numbers)) for s in corpus.alphabet], np.int32)[corpus.codes]
    if not grammar.accepts(terminals):
        raise refusal(grammar, corpus, terminals)
    empty: dict[Nonterminal | str, Tree] = {}
    for name, (length, body) in shortest_derivations(rules).items():
        if not length:
            empty[name] = Tree(name.name, [empty[symbol] for symbol in body])
    names = list(bodies_by_head(rules))
    tree = derive(grammar, terminals, Tree, [name.name for name in names], [empty.get(name) for name in names])
    assert tree is not None, "the recogniser accepted the string"
    return tree
