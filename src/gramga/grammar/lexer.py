"""A grammar with `%` lines in its two levels: an automaton that cuts text into tokens, and plain rules over those."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from gramga._core.grammar.terminals import TerminalMap
from gramga._core.stream.scanner import SKIPPED, Scanner
from gramga.errors import LimitError
from gramga.grammar.automata import NO_TOKEN, Dfa, determinised
from gramga.grammar.classes import disjoint
from gramga.grammar.facts import spread
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.syntax import Syntax, Token
from gramga.rules import Nonterminal, Rule, Symbol, Terminal, terminals_of

if TYPE_CHECKING:
    from gramga.grammar.scannerless import Scannerless


class Lexer:
    """The longest match wins, then the earliest of `tokens`: the rules' literals, and then the `%` lines.

    A class in a rule is a choice among literals of one character. In `rules`, token k is the terminal `str(k)`.
    """

    def __init__(self, syntax: Syntax) -> None:
        self.syntax, rules = syntax, disjoint(lowered(syntax, whole))
        self.literals: list[Terminal] = terminals_of(rules)
        self.tokens = [*(Token(None, ((literal,),)) for literal in self.literals), *syntax.tokens]
        self.skipped = {k for k, token in enumerate(syntax.tokens, len(self.literals)) if token.name is None}
        names: list[Symbol | None] = [*self.literals, *(token.name for token in syntax.tokens)]
        terminals = {name: str(number) for number, name in enumerate(names)}
        self.rules = [Rule(head, tuple(terminals.get(symbol, symbol) for symbol in body)) for head, body in rules]
        self.dfa = self.automaton()

    def automaton(self) -> Dfa:
        return determinised(self.tokens, self.syntax.definitions)

    @cached_property
    def prospects(self) -> dict[int, int]:
        """[state of the automaton] a bit for each token that can end there or later."""
        sources = defaultdict(set)
        for state, moves in enumerate(self.dfa.moves):
            for target in moves.values():
                sources[target].add(state)
        ends = {state: 1 << token for state, token in enumerate(self.dfa.accepts) if token != NO_TOKEN}
        return spread(defaultdict(int, ends), sources)

    def symbol(self, token: int) -> Terminal | Nonterminal:
        """What the rules call a token that is not skipped."""
        return self.tokens[token].name or self.literals[token]

    def scanner(self, terminals: Sequence[str]) -> Scanner:
        """It numbers tokens by their places in `terminals`, and one that no rule uses as the next number."""
        numbers = {int(terminal): number for number, terminal in enumerate(terminals)}
        numbers |= dict.fromkeys(self.skipped, SKIPPED) | {NO_TOKEN: NO_TOKEN}
        ending = [numbers.get(token, len(terminals)) for token in self.dfa.accepts]
        return Scanner(self.dfa.alphabet, self.dfa.moves, ending, self.dfa.opening)

    def unfinished(self, text: str, start: int, wanted: int) -> tuple[int, int]:
        """How far the text from there can begin a wanted or a skipped token, and the bits of those that it can."""
        letters, state, at = TerminalMap(self.dfa.alphabet), 0 if start else self.dfa.opening, start
        wanted |= sum(1 << token for token in self.skipped)
        while at < len(text) and (letter := letters.number(text[at])) < len(self.dfa.alphabet):
            following = self.dfa.moves[state].get(letter)
            if following is None or not self.prospects[following] & wanted:
                break
            state, at = following, at + 1
        return at - start, self.prospects[state] & wanted

    @cached_property
    def scannerless(self) -> "Scannerless":
        from gramga.grammar.scannerless import scannerless

        try:
            return scannerless(self)
        except LimitError as error:
            raise LimitError(f"{error}; accepts, parse and sample do not need that, and still work") from None
