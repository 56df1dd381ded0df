"""`Grammar`: a thin face over the rules, the recogniser, the analyses and the formats."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from gramga._core.stream.reader import Recognizable
from gramga._support import limits
from gramga.errors import InputError, InputTypeError
from gramga.examples.corpus import Input, String
from gramga.rules import NAME, Nonterminal, Rule, SymbolKind, encode, join, symbol_kind

if TYPE_CHECKING:
    from gramga.parsing.trees import Tree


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


class Grammar(Recognizable):
    """An immutable context-free grammar. The head of the first rule is the start symbol.

    `accepts` and `prefix_length` are compiled methods of the base class. The analyses load on first use.
    """

    __slots__ = ("_rules", "_symbols")

    def __init__(self, rules: Iterable[Rule], symbols: SymbolKind | None = None) -> None:
        if hasattr(self, "_rules"):
            raise InputError("a Grammar cannot be changed")
        self._rules = grouped(rules)
        limits.check_limit("the size of the grammar", self.size, limits.GRAMMAR_SIZE)
        code, names, terminals = encode(self._rules)
        self._symbols = symbol_kind(symbols, terminals)
        super().__init__(code, len(names), terminals, self._symbols == "words")
        if self._symbols == "characters" and symbol_kind(None, terminals) == "words":
            raise InputError(f"the terminal {max(terminals, key=len)!r} is not one character")

    @classmethod
    def from_text(cls, text: str, symbols: SymbolKind | None = None, *, source: str = "grammar") -> Self:
        """Read `S -> 'a' S 'b' |`, one head a line. `source` names the text in errors."""
        from gramga.notations.text import read_rules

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

    def parse(self, string: Input) -> "Tree":
        """One parse tree. A non-member raises `ParseError`, which says where the parse stops."""
        from gramga.parsing.trees import parse

        return parse(self, self._rules, self._symbols, string)

    def sample(
        self, count: int, *, seed: int | None = None, min_length: int = 0, max_length: int | None = None
    ) -> list[str]:
        """Random members, spread evenly over the lengths that have any.

        `max_length` is by default 30 more than the least length in question.
        """
        from gramga.grammar.sampling import members

        return self._joined(members(self, self._rules, count, seed, min_length, max_length))

    def near_misses(
        self, count: int, *, seed: int | None = None, min_length: int = 0, max_length: int | None = None
    ) -> list[str]:
        """Non-members that are one edit away from a random member."""
        from gramga.grammar.sampling import near_misses

        return self._joined(near_misses(self, self._rules, count, seed, min_length, max_length))

    def shortest(self, count: int, *, min_length: int = 0, max_length: int | None = None) -> list[str]:
        """The first `count` members, or all if there are fewer: by length, then alphabetically."""
        from gramga.grammar.enumeration import shortest

        return shortest(self._rules, self._symbols, count, min_length, max_length)

    def compare(self, other: "Grammar", *, max_length: int = 10) -> str | None:
        """The shortest string that only one of the two accepts, or None if none is that short."""
        from gramga.grammar.comparison import first_difference

        if not isinstance(other, Grammar):
            raise InputTypeError(f"expected a Grammar, not {type(other).__name__}")
        found = first_difference(self._rules, other._rules, max_length)
        return None if found is None else join(found, max(self._symbols, other._symbols))

    def simplify(self) -> Self:
        """A grammar of the same language that is no larger."""
        from gramga.grammar.simplification import simplify

        return type(self)(simplify(self._rules), self._symbols)

    def export(self, to: str) -> str:
        """The grammar for another tool: "lark", "gbnf", "antlr", "nltk", "fuzzingbook" or "svg"."""
        from gramga.notations import export

        return export(self._rules, self._symbols, to)

    def _joined(self, strings: Iterable[String]) -> list[str]:
        return [join(string, self._symbols) for string in strings]

    def _repr_svg_(self) -> str:
        return self.export("svg")

    def __str__(self) -> str:
        from gramga.notations.text import write_rules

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
