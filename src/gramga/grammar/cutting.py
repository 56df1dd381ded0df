"""Classes cut down to single symbols, for the searches, which know only those."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple, Self

from gramga.grammar import Grammar
from gramga.grammar.classes import least, partition, with_choices, writable
from gramga.grammar.simplification import simplify
from gramga.rules import CharClass, Rule, Symbols, Terminal, bodies_by_head, terminals_of

FEWEST_KEPT = 2  # of a class's characters; with one, it could not be told from a literal


def unseen(terminals: Iterable[Terminal], alphabet: Symbols) -> list[str]:
    """One symbol of each terminal that has any beyond the alphabet."""
    known, characters = set(alphabet), CharClass.of(symbol for symbol in alphabet if len(symbol) == 1)
    rests = (t if isinstance(t, str) else writable(t) - characters for t in dict.fromkeys(terminals) if t not in known)
    return [least(rest) for rest in rests if rest]


class Cut(NamedTuple):
    """A grammar's plain rules, with each class as a choice among the characters that matter."""

    rules: Sequence[Rule]
    witnesses: dict[CharClass, set[str]]  # for each disjoint piece of the classes, the characters that stand for it

    @classmethod
    def of(cls, grammar: Grammar, alphabet: Symbols, room: int) -> Self:
        """Those of the alphabet are kept, or if that takes more than `room` rules, the first few of each piece."""
        if not grammar.has_classes:
            return cls(grammar.rules if grammar._syntax.is_plain else simplify(grammar.rules), {})
        rules = simplify(grammar.rules)
        classes = {t: pieces for t, pieces in partition(terminals_of(rules)).items() if isinstance(t, CharClass)}
        wide = {piece for pieces in classes.values() for piece in pieces if isinstance(piece, CharClass)}
        seen, most = {piece: [symbol for symbol in alphabet if symbol in piece] for piece in wide}, len(alphabet)

        def kept(piece: Terminal) -> list[str]:
            if isinstance(piece, str):
                return [piece]
            symbols = list(dict.fromkeys([*seen[piece], *islice(writable(piece), FEWEST_KEPT)]))
            return symbols[: max(min(len(seen[piece]), most), FEWEST_KEPT)]

        while True:
            choices = {t: [symbol for piece in pieces for symbol in kept(piece)] for t, pieces in classes.items()}
            if sum(map(len, choices.values())) <= room or most <= FEWEST_KEPT:
                witnesses = {piece: {*kept(piece)[: len(seen[piece]) or None]} for piece in sorted(wide, key=least)}
                return cls(simplify(with_choices(rules, choices)), witnesses)
            most //= 2

    def restored(self, rules: Sequence[Rule]) -> list[Rule]:
        """A nonterminal that has a rule for each witness of a piece gets the whole piece back."""
        whole = list(rules)
        for head, bodies in bodies_by_head(rules).items():
            lone = {body[0] for body in bodies if len(body) == 1}
            whole += [Rule(head, (piece,)) for piece, witnesses in self.witnesses.items() if witnesses <= lone]
        return whole
