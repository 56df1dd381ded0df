"""`Grammar`: a thin face over its syntax, the recogniser, the analyses and the notations."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self, TypeVar

from gramga._core.grammar.sources import Packed
from gramga._core.stream.reader import Recognizable
from gramga.errors import InputError, InputTypeError
from gramga.examples.corpus import Input
from gramga.grammar.classes import disjoint
from gramga.grammar.lowering import lowered
from gramga.grammar.syntax import Syntax
from gramga.grammar.weights import unweighted
from gramga.rules import Rule, SymbolKind, encode, join, joined

if TYPE_CHECKING:
    from gramga.examples import Examples
    from gramga.extraction import Extraction
    from gramga.grammar.lexer import Lexer
    from gramga.parsing.trees import Tree

T = TypeVar("T")


class Grammar(Recognizable):
    """An immutable context-free grammar. The head of the first rule is the start symbol.

    `accepts` and `prefix_length` are compiled methods of the base class. The analyses load on first use.
    """

    __slots__ = ("_lexer", "_made", "_syntax", "_written")

    def __init__(self, rules: Iterable[Rule] | Syntax, symbols: SymbolKind | None = None) -> None:
        if hasattr(self, "_syntax"):
            raise InputError("a Grammar cannot be changed")
        self._written = rules if isinstance(rules, Syntax) else Syntax.of(rules, symbols)
        self._syntax = syntax = unweighted(self._written)  # all that the language depends on
        self._made: dict[object, Any] = {}
        self._lexer: Lexer | None = None
        syntax.check()
        if syntax.tokens:
            from gramga.grammar import lexer

            self._lexer = lexer.Lexer(syntax)
        code, nonterminals, terminals = encode(self._coded_rules())
        scanner = self._lexer.scanner(terminals) if self._lexer else None
        super().__init__(code, len(nonterminals), terminals, syntax.symbols, scanner)

    def _coded_rules(self) -> Any:
        if self._syntax.is_plain:
            return [(head, body) for head, bodies in self._syntax.rules.items() for body in bodies]
        return self._lexer.rules if self._lexer else disjoint(lowered(self._syntax))

    @property
    def _has_weights(self) -> bool:
        return self._written is not self._syntax

    def _once(self, make: Callable[["Grammar"], T]) -> T:
        """`make(self)`, which is kept for later calls."""
        if make not in self._made:
            self._made[make] = make(self)
        made: T = self._made[make]
        return made

    @classmethod
    def from_text(cls, text: str, symbols: SymbolKind | None = None, *, source: str = "grammar") -> Self:
        """Read `S -> 'a' S 'b' |`, one head a line. `source` names the text in errors."""
        import gramga.notations.text

        if not isinstance(text, str):
            raise InputTypeError(f"a grammar's text must be a str, not {type(text).__name__}")
        return cls(gramga.notations.text.read(text, source, symbols))

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Plain rules of exactly the same language."""
        return self._once(plain_rules)

    @property
    def _scannerless(self) -> "Grammar":
        """The same language with no lexer, for whatever goes a character at a time."""
        return self._once(from_plain_rules) if self._lexer else self

    @property
    def terminals(self) -> tuple[Any, ...]:
        """Each is a `str` or a `CharClass`. No two share a symbol, so classes are cut where they overlap."""
        return Packed.terminals.__get__(self._scannerless)  # type: ignore[no-any-return]

    @property
    def size(self) -> int:
        """The number of symbols in all rules as they are written, heads and repeats included."""
        return self._syntax.size

    def parse(self, string: Input) -> "Tree":
        """One parse tree. A non-member raises `ParseError`, which says where the parse stops."""
        from gramga.parsing.parser import Parser

        return self._once(Parser).parse(string)

    def extract(
        self, samples: "Iterable[Input] | Examples", *, fields: Iterable[str] | None = None, nested: bool = False
    ) -> "Extraction":
        """A dict for each member, with the text of each field, or of the rules and tokens that `fields` names.

        Rows are flat, and all have the same keys, unless they are `nested` as the rules are.
        """
        from gramga.extraction import Extraction, extractor

        return Extraction(extractor(self, fields, nested), samples)

    def weighted(self, samples: "Iterable[Input] | Examples", *, invert: bool = False) -> Self:
        """The same grammar, weighted by how often the samples take each choice, or to `invert` that, how seldom.

        Non-members are skipped, with a warning.
        """
        from gramga.parsing.fitting import weighted

        return type(self)(weighted(self, samples, invert))

    def surprise(self, string: Input) -> float:
        """The bits of the choices in the string's tree, under the weights. Infinity for a non-member."""
        from gramga.parsing.weighing import Scales

        return float(self._once(Scales).surprises([string]).total[0])

    def sample(
        self,
        count: int | None,
        *,
        seed: int | None = None,
        min_length: int = 0,
        max_length: int | None = None,
        unique: bool = False,
        cover: bool = False,
    ) -> list[Any]:
        """Random members, by the weights if there are any. Without weights, a range of lengths is drawn evenly.

        To `cover`, the first use every alternative, and then every pair of nested ones; a `count` of None gives just
        those. If there are fewer `unique` members than `count`, it gives them all, with a warning.
        """
        from gramga.fuzzing import sample

        return sample(self, count, seed, (min_length, max_length), unique, cover)

    def mutate(
        self, seeds: "Iterable[Input] | Examples", count: int, *, seed: int | None = None, unique: bool = False
    ) -> list[Any]:
        """Members made from the seeds by regrowing, splicing, repeating and dropping subtrees.

        Seeds that are no members are skipped, with a warning.
        """
        from gramga.fuzzing import mutate

        return mutate(self, seeds, count, seed, unique)

    def near_misses(
        self,
        count: int,
        *,
        seed: int | None = None,
        min_length: int = 0,
        max_length: int | None = None,
        unique: bool = False,
        like: "Iterable[Input] | Examples | None" = None,
    ) -> list[Any]:
        """Non-members that are one edit away from a random member, or from a mutant of the seeds that are `like` it."""
        from gramga.fuzzing import near_misses

        return near_misses(self, count, seed, (min_length, max_length), unique, like)

    def shortest(self, count: int, *, min_length: int = 0, max_length: int | None = None) -> list[Any]:
        """The first `count` members, or all if there are fewer: by length, then alphabetically."""
        from gramga.grammar.enumeration import shortest

        return self._joined(shortest(self.rules, count, min_length, max_length))

    def compare(self, other: "Grammar", *, max_length: int = 10) -> Any:
        """The shortest string that only one of the two accepts, or None if none is that short."""
        from gramga.grammar.comparison import first_difference

        if not isinstance(other, Grammar):
            raise InputTypeError(f"expected a Grammar, not {type(other).__name__}")
        if (self.symbols == "bytes") != (other.symbols == "bytes"):
            raise InputError(f"a grammar of {self.symbols} cannot be compared with one of {other.symbols}")
        found = first_difference(self.rules, other.rules, max_length)
        symbols = "words" if other.symbols == "words" else self.symbols
        return found if found is None or not can_join(found, symbols) else join(found, symbols)

    def simplify(self) -> Self:
        """A grammar of the same language that is no larger. Plain rules stay plain."""
        from gramga.grammar.compaction import compact
        from gramga.grammar.simplification import simplify

        if self._syntax.is_plain:
            return type(self)(simplify(self.rules), self.symbols)
        return type(self)(compact(self._syntax))

    def export(self, to: str) -> str:
        """The grammar in another notation, such as "lark", "gbnf", "antlr", "regex" or "svg"."""
        from gramga.notations import export

        return export(self._syntax, to)

    def _joined(self, strings: Iterable[Any]) -> list[Any]:
        if self.symbols == "words" and not can_join(self._syntax.literals, self.symbols):
            return list(map(tuple, strings))
        return joined(strings, self.symbols)

    def _repr_svg_(self) -> str:
        return self.export("svg")

    def __str__(self) -> str:
        from gramga.notations.text import write

        return write(self._written)

    def __repr__(self) -> str:
        return f"Grammar.from_text({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grammar):
            return NotImplemented
        return self._written == other._written and list(self._syntax.rules) == list(other._syntax.rules)

    def __hash__(self) -> int:
        return hash((self.code, tuple(self._syntax.literals)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_text, (str(self),)


def can_join(words: Iterable[str], symbols: SymbolKind) -> bool:
    """A word with white space in it would read back as other words, so such strings stay tuples."""
    return symbols != "words" or all(word.split() == [word] for word in words)


def plain_rules(grammar: Grammar) -> tuple[Rule, ...]:
    return grammar._lexer.scannerless.plain_rules() if grammar._lexer else tuple(lowered(grammar._syntax))


def from_plain_rules(grammar: Grammar) -> Grammar:
    return Grammar(grammar.rules, grammar.symbols)
