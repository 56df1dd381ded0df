"""`Grammar`: a thin face over the rules, the recogniser, the analyses and the formats."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from gramga._core import batch
from gramga._core.sources import GrammarList, Packed
from gramga.corpus import Corpus, String
from gramga.errors import InputError, InputTypeError
from gramga.formats.text import NAME, read_rules, write_rules
from gramga.rules import Nonterminal, Rule, SymbolKind, encode, symbol_kind


def grouped(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """The checked rules, each head's together, as the text form has them."""
    by_head: dict[Nonterminal, list[Rule]] = {}
    for head, body in rules:
        if not isinstance(head, Nonterminal) or not NAME.fullmatch(head.name):
            raise InputError(f"a head must be a Nonterminal with a name such as Expr or A2, not {head!r}")
        by_head.setdefault(head, []).append(Rule(head, tuple(body)))
    if not by_head:
        raise InputError("a grammar needs a rule; the empty language is S -> S")
    checked = tuple(rule for group in by_head.values() for rule in group)
    for head, body in checked:
        for symbol in body:
            if not (symbol in by_head if isinstance(symbol, Nonterminal) else isinstance(symbol, str) and symbol):
                raise InputError(f"{symbol!r}, in a rule of {head.name}, is no terminal and has no rule")
    return checked


class Grammar(Packed):
    """An immutable context-free grammar. The head of the first rule is the start symbol."""

    __slots__ = ("_rules", "_symbols")

    def __init__(self, rules: Iterable[Rule], symbols: SymbolKind | None = None) -> None:
        self._rules = grouped(rules)
        code, names, terminals = encode(self._rules)
        super().__init__(code, len(names), terminals)
        self._symbols = symbol_kind(symbols, terminals)
        if self._symbols == "characters" and symbol_kind(None, terminals) == "words":
            raise InputError(f"the terminal {max(terminals, key=len)!r} is not one character")

    @classmethod
    def from_text(cls, text: str, symbols: SymbolKind | None = None, *, source: str = "grammar") -> Self:
        """Read `S -> 'a' S 'b' |`, one head a line. `source` names the text in errors."""
        if not isinstance(text, str):
            raise InputTypeError(f"a grammar's text must be a str, not {type(text).__name__}")
        rules, stated = read_rules(text, source)
        return cls(rules, symbols or stated)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self._rules

    @property
    def symbols(self) -> SymbolKind:
        return self._symbols

    @property
    def size(self) -> int:
        """The number of symbols in all rules, heads included."""
        return sum(1 + len(body) for _, body in self._rules)

    def _recognize(self, string: String) -> tuple[bool, int]:
        corpus = Corpus.pack([string], self._symbols)
        accepted, prefix = np.empty((1, 1), np.uint8), np.empty((1, 1), np.int32)
        source = GrammarList([self], corpus.alphabet)
        batch.run(source, 0, 1, corpus, np.zeros(1, np.int64), accepted=accepted, prefix=prefix)
        return bool(accepted[0, 0]), int(prefix[0, 0])

    def accepts(self, string: String) -> bool:
        return self._recognize(string)[0]

    def prefix_length(self, string: String) -> int:
        """How many symbols a left-to-right parse reads before it is stuck (Lankhorst's 5.6)."""
        return self._recognize(string)[1]

    def __str__(self) -> str:
        return write_rules(self._rules, self._symbols)

    def __repr__(self) -> str:
        return f"Grammar.from_text({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grammar):
            return NotImplemented
        return (self._rules, self._symbols) == (other._rules, other._symbols)

    def __hash__(self) -> int:
        return hash((self.code, self.terminals))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_text, (str(self),)
