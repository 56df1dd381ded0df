"""Patterns with names, which the finished grammar keeps as rules."""

from gramga.grammar.classes import BYTES
from gramga.grammar.expressions import Item, substituted, walk
from gramga.rules import CharClass, Nonterminal, SymbolKind, namer


def within(item: Item, symbols: SymbolKind) -> Item:
    """With no character above the last byte, if the symbols are bytes."""
    classes = (leaf for leaf in walk([(item,)]) if isinstance(leaf, CharClass) and symbols == "bytes")
    return substituted(item, cut) if (cut := {leaf: leaf & BYTES for leaf in classes}) else item


class Glossary:
    def __init__(self) -> None:
        self.heads: dict[Item, Nonterminal] = {}
        self.fresh = namer(["S"])

    def named(self, name: str, pattern: Item) -> Item:
        """A pattern keeps its first name. A literal needs none."""
        if isinstance(pattern, str):
            return pattern
        if pattern not in self.heads:
            self.heads[pattern] = Nonterminal(self.fresh(name))
        return self.heads[pattern]

    @property
    def rules(self) -> dict[Nonterminal, Item]:
        return {head: pattern for pattern, head in self.heads.items()}
