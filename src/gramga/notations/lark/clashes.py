"""Terminals that overlap in a grammar with no lexer. Earley tries them all, but LALR takes the widest at once."""

from collections import defaultdict
from collections.abc import Container, Mapping

from gramga.grammar.classes import partition, set_bits
from gramga.grammar.expressions import Item, Repeat, alternatives_of, choice, sequence, substituted, walk
from gramga.grammar.facts import lookaheads
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.syntax import Syntax
from gramga.rules import CharClass, Nonterminal, Symbol, Terminal, terminals_of


def first_of(terminal: Terminal) -> Terminal:
    return terminal if isinstance(terminal, CharClass) else terminal[0]


class Expected:
    """`after[terminal]` has a bit for each terminal that may follow it, and `after[None]` for each that may start."""

    def __init__(self, rules: Mapping[Nonterminal, Item]) -> None:
        plain = lowered(Syntax({head: alternatives_of(item) for head, item in rules.items()}), whole)
        self.terminals = terminals_of(plain)
        self.bits: dict[Symbol, int] = {terminal: 1 << number for number, terminal in enumerate(self.terminals)}
        self.after = defaultdict[Symbol | None, int](int)
        for (head, body), aheads in zip(plain, lookaheads(plain, self.bits), strict=True):
            self.after[None] |= aheads[0] if head == plain[0].head else 0
            for symbol, ahead in zip(body, aheads[1:], strict=True):
                self.after[symbol] |= 0 if isinstance(symbol, Nonterminal) else ahead

    def listed(self, bits: int) -> list[Terminal]:
        return [self.terminals[number] for number in set_bits(bits)]

    def prefixes(self) -> list[int]:
        """[terminal] the bits of the others that can match its start."""
        pieces = partition(map(first_of, self.terminals))
        holders = defaultdict[Terminal, int](int)
        for terminal in self.terminals:
            for piece in pieces[terminal] if isinstance(terminal, CharClass) else ():
                holders[piece] |= self.bits[terminal]
        lengths = {len(terminal) for terminal in self.terminals if isinstance(terminal, str)}
        found = []
        for terminal in self.terminals:
            starts = [terminal[:length] for length in lengths] if isinstance(terminal, str) else []
            bits = sum(self.bits.get(start, 0) for start in set(starts))
            for piece in pieces[first_of(terminal)]:
                bits |= holders[piece]
            found.append(bits & ~self.bits[terminal])
        return found

    def clashes(self, exempt: Container[Terminal] = ()) -> dict[Terminal, list[Terminal]]:
        """For each terminal, those of its prefixes that may be expected together with it."""
        prefixes, found = self.prefixes(), defaultdict[Terminal, int](int)
        for together in dict.fromkeys(self.after.values()):
            for number in set_bits(together):
                found[self.terminals[number]] |= prefixes[number] & together
        return {terminal: self.listed(bits) for terminal, bits in found.items() if bits and terminal not in exempt}


def keywords(rules: Mapping[Nonterminal, Item]) -> dict[str, CharClass]:
    """The literals that stand where a run of a class may, each with the characters that may follow it.

    Spelled out, such a literal would only move its clash from the lexer to the parser. It needs a look-ahead.
    """
    loops = (item.item for item in walk([tuple(rules.values())]) if isinstance(item, Repeat) and item.most is None)
    runs, expected = CharClass.of(item for item in loops if isinstance(item, CharClass)), Expected(rules)
    return {
        literal: CharClass.of(map(first_of, expected.listed(expected.after[literal])))
        for literal, others in expected.clashes().items()
        if isinstance(literal, str) and literal[1:2] in runs and CharClass in map(type, others)
    }


def without_clashes(rules: Mapping[Nonterminal, Item], exempt: Container[Terminal]) -> Mapping[Nonterminal, Item]:
    """Literals that clash are spelled out, and classes that clash are cut where they overlap."""
    while clashes := Expected(rules).clashes(exempt):
        found = [part for terminal, others in clashes.items() for part in (terminal, *others) if part not in exempt]
        parts: dict[Terminal, Item] = {t: sequence(t) for t in found if isinstance(t, str) and len(t) > 1}
        parts = parts or {terminal: choice(pieces) for terminal, pieces in partition(found).items()}
        rules = {head: substituted(item, parts) for head, item in rules.items()}
    return rules
