"""Patterns with which Lark cuts text just as a grammar's lexer does."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from gramga.errors import LimitError
from gramga.grammar.automata import NO_TOKEN
from gramga.grammar.expressions import END, Item, alternatives_of, group, sequence, substituted, walk
from gramga.grammar.guards import minimised
from gramga.grammar.lexer import Lexer
from gramga.notations.lark.agreement import NOWHERE, Agreement
from gramga.notations.regex.equations import Solver, expression_of
from gramga.notations.regex.matching import NEVER, Backtracker, Matches, numbered
from gramga.notations.regex.reading import is_lazy
from gramga.notations.regex.trees import tree_of
from gramga.notations.regex.writing import unambiguous, write_pattern
from gramga.rules import Nonterminal


class Pattern(NamedTuple):
    body: str
    ahead: str = ""  # a negative look-ahead, against any longer match
    literal: str | None = None  # what the body matches, if that is one string


def either(patterns: list[str]) -> str:
    return patterns[0] if len(patterns) == 1 else f"(?:{'|'.join(patterns)})"


class TokenPatterns(Agreement):
    """For each token, a pattern that matches just where the lexer finds it. A token that never wins has none.

    No two can match at one place, so neither Lark's priorities nor what its parser expects makes any difference.
    """

    def __init__(self, lexer: Lexer) -> None:
        super().__init__(lexer)
        self.ends = defaultdict[int, set[int]](set)  # [token] the watchers that it can leave
        for state, token in enumerate(self.dfa.accepts):
            self.ends[token].update([self.watchers[state]] if token != NO_TOKEN else [])
        self.extensions: dict[int, Item | None] = {}
        self.patterns: dict[int, Pattern] = {}
        for number, written in enumerate(lexer.tokens):
            if self.ends[number]:
                try:
                    self.patterns[number] = self.pattern(number, self.expanded(group(written.alternatives)))
                except LimitError as error:
                    raise written.error(f"is too intricate for lark: {error}", LimitError) from None

    def expanded(self, item: Item) -> Item:
        used = (part for part in walk([(item,)]) if isinstance(part, Nonterminal))
        return substituted(item, {name: self.expanded(group(self.lexer.syntax.definitions[name])) for name in used})

    def ahead(self, watchers: set[int]) -> str:
        for watcher in watchers - set(self.extensions):
            self.extensions[watcher] = expression_of([*self.dfa.alphabet, END], self.rows, watcher, {NEVER}, stop=True)
        longer = list(filter(None, map(self.extensions.get, sorted(watchers))))
        options = alternatives_of(Solver().either(longer)) if longer else ()
        return f"(?!{'|'.join(write_pattern(sequence(body)) for body in options)})" if options else ""

    def pattern(self, token: int, item: Item) -> Pattern:
        """As it was written if that will do, perhaps barred from longer matches and from tokens that win a tie."""
        if isinstance(item, str):
            return Pattern(write_pattern(item), self.ahead(self.ends[token]), item)
        with suppress(LimitError):
            body = write_pattern(item) if is_lazy(item) or END in walk([(item,)]) else unambiguous(item)
            for ahead in dict.fromkeys(["", self.ahead(self.ends[token])]):
                matches = Matches(Backtracker([tree_of(body + ahead)], self.dfa.alphabet))
                rivals = self.rivals(matches, 0, token, matches.letters_in(self.dfa))
                if rivals is not None and rivals <= set(self.patterns):
                    return Pattern(self.barring(rivals) + body, ahead)
        return self.from_automaton(token)

    def barring(self, tokens: set[int]) -> str:
        bodies = defaultdict(list)
        for body, ahead, _ in map(self.patterns.__getitem__, sorted(tokens)):
            bodies[ahead].append(body)
        return f"(?!{'|'.join(either(alike) + ahead for ahead, alike in bodies.items())})" if tokens else ""

    def from_automaton(self, token: int) -> Pattern:
        """The texts that end the token, parted by what may not follow them."""
        alphabet, dead = [*self.dfa.alphabet, END], len(self.dfa.moves)
        table = [[moves.get(letter, dead) for letter in range(len(alphabet))] for moves in (*self.dfa.moves, {})]
        left = [self.watchers[state] if ended == token else NOWHERE for state, ended in enumerate(self.dfa.accepts)]
        states, moves = minimised(table, numbered([*left, NOWHERE]))
        parts = []
        for watcher in sorted(self.ends[token]):
            ends = {state for state, found in zip(states, left, strict=False) if found == watcher}
            if texts := expression_of(alphabet, moves, 0, ends):
                parts.append(Pattern(write_pattern(texts), self.ahead({watcher})))
        return parts[0] if len(parts) == 1 else Pattern(either([part.body + part.ahead for part in parts]))
