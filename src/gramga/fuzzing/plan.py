"""A grammar's choices as every way of writing members takes them: all productive, and with gaps between tokens."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import Any

from gramga._core.grammar.generator import Spacer
from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar import Grammar
from gramga.grammar.choices import SKIP
from gramga.grammar.classes import least
from gramga.grammar.expressions import START
from gramga.grammar.facts import lookaheads, shortest_derivations
from gramga.grammar.lexer import Lexer
from gramga.grammar.weights import OTHERS
from gramga.parsing.deriving import Derivations, choices_of
from gramga.rules import Body, Nonterminal, Rule, Symbol

TEXT = Nonterminal("%text")
BORDER = ""  # as a terminal: a token is meant to end here
EMPTY_LANGUAGE = "the grammar's language is empty, so there is nothing to sample"

Options = dict[Nonterminal, list[tuple[Body, float]]]


def keeps_apart(lexer: Lexer) -> bool:
    """Whether tokens that are written one after another, as the rules allow, are always read back as they were."""
    dfa, bits = lexer.dfa, dict[Symbol, int]({str(token): 1 << token for token in range(len(lexer.tokens))})
    if dfa.altered:
        return False
    skipped = sum(1 << token for token in lexer.skipped)
    follow = defaultdict[int, int](lambda: skipped, dict.fromkeys(lexer.skipped, -1))
    for (_, body), ahead in zip(lexer.rules, lookaheads(lexer.rules, bits), strict=True):
        for symbol, mask in zip(body, ahead[1:], strict=True):
            if isinstance(symbol, str):
                follow[int(symbol)] |= mask
    return not any(
        letter in dfa.moves[0]
        and lexer.prospects[dfa.moves[0][letter]] & follow[token]
        and not (token in lexer.skipped and target == dfa.moves[0][letter])
        for token, moves in zip(dfa.accepts, dfa.moves, strict=True)
        for letter, target in moves.items()
        if token >= 0
    )


def separators(lexer: Lexer) -> str:
    """The characters that are skipped on their own, a space first."""
    dfa = lexer.dfa
    letters = [dfa.alphabet[letter] for letter, state in dfa.moves[0].items() if dfa.accepts[state] in lexer.skipped]
    usual = [character for character in " \n" if any(character in letter for letter in letters)]
    return "".join([*usual, *map(least, letters)])


class Plan:
    """If there is a `spacer`, a derivation from TEXT may yet be no member: its name may be a keyword, say."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.choices, lexer = grammar, grammar._once(choices_of), grammar._lexer
        self.spacer = None
        if lexer and grammar._scanner and not keeps_apart(lexer):
            self.spacer = Spacer(grammar._scanner, separators(lexer))
        choices, border = self.choices, (BORDER,) * bool(self.spacer)
        gaps = {token: (gap,) for token, gap in choices.gaps.items()}
        endings = {head: (*border, *gaps.get(token, ())) for head, token in choices.leaves.items() if lexer}
        endings[Nonterminal(f"%{SKIP.name}")] = border
        options = {TEXT: [((*gaps.get(START, ()), choices.start), 1.0)], **choices.options}
        options = {head: [(body + endings.get(head, ()), c) for body, c in listed] for head, listed in options.items()}
        self.check_texts()
        for head, (_, chances) in choices.texts.items():
            ((body, _),) = options[head]
            ending = endings.get(body[0], ()) if body else ()
            options[head] = [(body if text is OTHERS else (*text, *ending), chance) for text, chance in chances.items()]
        self.shortest = shortest_derivations([Rule(head, body) for head in options for body, _ in options[head]])
        if TEXT not in self.shortest:
            raise InputError(EMPTY_LANGUAGE)
        limits.check_limit("the length of a sample", choices.shortest[choices.start].length, limits.SAMPLE_LENGTH)
        self.options: Options = {
            head: [option for option in options[head] if self.is_usable(head, option[0])] for head in self.shortest
        }

    def check_texts(self) -> None:
        listed = [(h, text) for h, (_, chances) in self.choices.texts.items() for text in chances if text is not OTHERS]
        if listed:
            derivations = Derivations(self.grammar, self.choices, (), spelled=True)
            _, counts = derivations.nodes([text for _, text in listed], [head for head, _ in listed])
            for head, text in compress(listed, counts < 0):
                place = self.choices.syntax.place_of(self.choices.texts[head].site[0])
                raise InputError(f"{place}{text!r:.60} has a weight, but is no text of what it follows")

    def is_usable(self, head: Nonterminal, body: Body) -> bool:
        """Whether it derives a string, and one that is not far too long for a sample."""
        is_productive = all(symbol in self.shortest for symbol in body if type(symbol) is Nonterminal)
        return is_productive and self.length(body) <= max(2 * limits.SAMPLE_LENGTH, self.shortest[head].length)

    def length(self, body: Body) -> int:
        """The least, borders included."""
        return sum(self.shortest[symbol].length if type(symbol) is Nonterminal else 1 for symbol in body)

    def member(self, symbols: Iterable[str]) -> Any:
        """Those terminals as users hold a string, or None if the lexer would make it no member."""
        if not self.spacer:
            return self.grammar._joined([symbols])[0]
        pieces = [""]
        for symbol in symbols:
            pieces[-1:] = [pieces[-1] + symbol] if symbol else [pieces[-1], ""]
        (string,) = self.grammar._joined([[self.spacer.joined(pieces)]])
        return string if self.grammar.accepts(string) else None
