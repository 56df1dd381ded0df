"""The one place where learned rules become the `Grammar` that the user gets."""

from collections.abc import Sequence

from gramga.grammar import Grammar
from gramga.grammar.simplification import simplify
from gramga.learner.finish import named
from gramga.rules import Nonterminal, Rule, SymbolKind, Symbols

TOP = Nonterminal("")  # no rule can have this name already


def printed(rules: Sequence[Rule], symbols: SymbolKind, members: Sequence[Symbols] = ()) -> Grammar:
    """A grammar of the rules' language and those members, which are written in as they are."""
    tops = [*(Rule(TOP, (first.head,)) for first in rules[:1]), *(Rule(TOP, member) for member in members)]
    return Grammar(named(simplify([*tops, *rules])), symbols)
