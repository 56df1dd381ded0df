"""From a string to its tree, in the user's own rules and tokens, or to the reason why it has none."""

from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np

from gramga._core.stream.reader import Reader, as_characters
from gramga.errors import ParseError
from gramga.examples.corpus import Corpus, Input, is_numbers
from gramga.grammar import Grammar
from gramga.grammar.classes import least, set_bits, union
from gramga.grammar.lexer import Lexer
from gramga.notations.classes import write_class
from gramga.parsing.deriving import Derivations, choices_of, readable
from gramga.parsing.recognition import recognize_all, verdicts
from gramga.parsing.trees import Forest, Labels, Tree
from gramga.rules import CharClass, Nonterminal

SHOWN_OPTIONS, SHOWN_TOKEN = 12, 40


def one_of(options: Iterable[str], may_end: bool) -> str:
    listed = list(options)
    if len(listed) > SHOWN_OPTIONS:
        listed[SHOWN_OPTIONS:] = [f"{len(listed) - SHOWN_OPTIONS} more"]
    *others, last = listed + ["the end"] * may_end or ["nothing"]
    return f"{', '.join(others)} or {last}" if others else last


def parse_error(position: int, expected: Set[str], options: str, found: object) -> ParseError:
    shown = f"{found!r:.{SHOWN_TOKEN}}" if found else "the end"
    error = ParseError(f"at symbol {position + 1}: expected {options}, found {shown}")
    error.position, error.expected, error.options = position, expected, options
    return error


class Parser:
    """What a grammar needs for trees, beside its recogniser."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.syntax, self.lexer = grammar, grammar._syntax, grammar._lexer
        self.of_bytes = grammar.symbols == "bytes"

    @cached_property
    def derivations(self) -> Derivations:
        choices = self.grammar._once(choices_of)
        return Derivations(self.grammar, choices, {*self.syntax.rules, *choices.leaves})

    @cached_property
    def labels(self) -> Labels:
        choices = self.grammar._once(choices_of)
        names = [head.name if head in self.syntax.definitions else None for head, _ in choices.rules]
        return Labels(names, [head in choices.leaves for head, _ in choices.rules], bool(self.lexer))

    def leaf(self, text: str) -> Any:
        return text.encode("latin-1") if self.of_bytes else text

    def corpus(self, string: Any) -> Corpus:
        if is_numbers(string):
            return Corpus.from_numbers([string], tuple(map(least, self.grammar.terminals)))
        return Corpus.pack([string], self.syntax.symbols)

    def text(self, string: Input) -> str:
        """For the lexer, which reads up to the first symbol that is no character."""
        if isinstance(text := as_characters(string, self.syntax.symbols), str):
            return text
        symbols = self.corpus(string)[0]
        return "".join(symbols[: next((at for at, symbol in enumerate(symbols) if len(symbol) != 1), None)])

    def parse(self, string: Input) -> Tree:
        if not isinstance(string, Sequence | np.ndarray) and isinstance(string, Iterable):
            string = self.corpus(string)[0]  # it can be read only once
        nodes, (count,) = self.derivations.nodes([text := readable(self.grammar, string)])
        if count < 0:
            raise self.refusal(string)
        return Forest(nodes, self.labels, self.leaf(text)).tree(0)

    def stops(self, corpus: Corpus) -> list[int]:
        """[string] the position of its refusal, or the length of a member."""
        if not self.lexer:
            return list(recognize_all([self.grammar], corpus).prefix[0].tolist())
        stops: list[int] = corpus.lengths.tolist()
        for k in np.flatnonzero(~verdicts(self.grammar, corpus)).tolist():
            stops[k] = self.refusal(corpus[k]).position
        return stops

    def refusal(self, string: Input) -> ParseError:
        """Why a non-member is none."""
        if self.lexer:
            return self.token_refusal(self.lexer, self.text(string))
        symbols = self.corpus(string)[0]
        reader = self.reader_after(symbols[: (position := self.grammar.prefix_length(symbols))])
        expected = union(reader.expected())
        options = [write_class(expected, self.of_bytes)] if isinstance(expected, CharClass) else self.quoted(expected)
        found = self.leaf(symbols[position]) if position < len(symbols) else None
        return parse_error(position, expected, one_of(options, reader.complete), found)

    def quoted(self, literals: Iterable[str]) -> list[str]:
        return list(map(ascii if self.of_bytes else repr, sorted(literals)))

    def reader_after(self, symbols: Input) -> Reader:
        reader = Reader(self.grammar, "words")
        reader.feed(symbols)
        return reader

    def token_refusal(self, lexer: Lexer, text: str) -> ParseError:
        """It points at a token that cannot come next, or at the character where a token breaks off."""
        assert self.grammar._scanner is not None
        numbers, spans, position = self.grammar._scanner.tokens(text)
        read = self.reader_after(numbers).position
        reader = self.reader_after(numbers[:read])
        wanted, begun = sum(1 << int(token) for token in reader.expected()), False
        if read < len(numbers):
            position, end = spans[read].tolist()
        else:
            length, tokens = lexer.unfinished(text, position, wanted)
            position, end, begun = position + length, position + length + 1, length > 0
            wanted = tokens if begun else wanted
        symbols = [lexer.symbol(token) for token in set_bits(wanted) if token not in lexer.skipped]
        literals = [symbol for symbol in symbols if isinstance(symbol, str)]
        names = [symbol.name for symbol in symbols if isinstance(symbol, Nonterminal)]
        names += [write_class(symbol, self.of_bytes) for symbol in symbols if isinstance(symbol, CharClass)]
        listed = [*self.quoted(literals), *names] or ["the skipped text"] * begun
        options = one_of(listed, reader.complete and not begun)
        expected, found = frozenset([*literals, *names]), self.leaf(text[position:end])
        return parse_error(position, expected, "the rest of " * begun + options, found)
