"""A Lark grammar with exactly the language of Lark's default parser, in the plainest form that has it."""

import string
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from gramga.errors import InputError, LimitError
from gramga.grammar.automata import NO_TOKEN, determinised
from gramga.grammar.classes import ANY
from gramga.grammar.compaction import readable
from gramga.grammar.expressions import (
    Alternatives,
    Item,
    alternatives_of,
    group,
    items_of,
    nonterminals_in,
    substituted,
)
from gramga.grammar.facts import lookaheads
from gramga.grammar.guards import FREE
from gramga.grammar.lexer import Lexer
from gramga.grammar.scannerless import scannerless
from gramga.grammar.syntax import Syntax, Token
from gramga.grammar.tidying import Tidier, finished
from gramga.notations.lark.agreement import NOWHERE, Agreement, in_step
from gramga.notations.lark.dynamic import DynamicLexer, MatchGuards
from gramga.notations.lark.modules import load
from gramga.notations.lark.rules import Rules
from gramga.notations.regex.equations import expression_of
from gramga.notations.regex.matching import NEVER, Backtracker, Matches
from gramga.notations.regex.reading import is_lazy
from gramga.notations.regex.trees import Look, tree_of, without_looks
from gramga.rules import Nonterminal, Symbol


class Reader:
    """A terminal's *form* is an expression of the texts that it can match, or if it is *inexact*, something near."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.numbers = rules, {name: number for number, name in enumerate(rules.terminals)}
        self.trees: dict[Nonterminal, Item] = {}
        for name, terminal in rules.terminals.items():
            with self.blaming(name):
                self.trees[name] = tree_of(terminal.pattern)
        self.matches = self.all_matches()
        self.forms: dict[Nonterminal, Item] = {}
        self.inexact: set[Nonterminal] = set()
        for name, terminal in rules.terminals.items():
            with self.blaming(name):
                self.forms[name] = terminal.literal or self.form_of(name)
        self.used = set(nonterminals_in(body for bodies in rules.bodies.values() for body in bodies))
        self.literals = {n: t.literal for n, t in rules.terminals.items() if t.literal and not t.named}
        self.syntax = Syntax(self.with_inlined(self.literals), "characters", tuple(self.tokens()), rules.places)

    @contextmanager
    def blaming(self, name: Nonterminal) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            terminal = self.rules.terminals[name]
            what = f"the terminal {name.name}" if terminal.named else f"/{terminal.pattern:.60}/"
            raise type(error)(f"{terminal.place}: in {what}, {error}") from None

    def all_matches(self) -> Matches:
        try:
            return Matches(Backtracker(list(self.trees.values())))
        except LimitError as error:
            for name, tree in self.trees.items():
                with self.blaming(name):
                    Matches(Backtracker([tree]))
            raise LimitError(f"{self.rules.module.source}: with all terminals together, {error}") from None

    def form_of(self, name: Nonterminal) -> Item:
        """As it was written, unless `re` makes something else of it.

        A look-ahead at the start is taken to stand for a tie that the terminal loses, as a name does to keywords.
        """
        matches, tree = self.matches, self.trees[name]
        start = matches.starts[0][self.numbers[name]]
        written = finished(Tidier(spelled=True).tidy(without_looks(tree) or ANY, {}), spelled=True)
        dfa = determinised([Token(None, ((written,),))], {})
        differ = dfa.altered or any(
            (matches.leaves[mine] != NEVER) != (state != NOWHERE and dfa.accepts[state] != NO_TOKEN)
            or (not mine and state != NOWHERE)
            for mine, state in in_step(matches, start, dfa, matches.letters_in(dfa))
        )
        if not differ:
            return written
        first = (items_of(tree) or [tree])[0]
        if not isinstance(first, Look) or first.behind or is_lazy(tree):
            ends = {state for state, guard in matches.leaves.items() if guard != NEVER}
            with suppress(LimitError):
                if derived := expression_of(matches.alphabet, matches.moves, start, ends):
                    return derived
        self.inexact.add(name)
        return written

    def with_inlined(self, items: Mapping[Nonterminal, Item]) -> dict[Nonterminal, Alternatives]:
        return {head: alternatives_of(substituted(group(bodies), items)) for head, bodies in self.rules.bodies.items()}

    def tokens(self) -> Iterator[Token]:
        """Those that may lose a tie come last."""
        self.terminals: list[Nonterminal] = []  # [one of these tokens] its terminal
        for name in sorted(self.forms, key=self.inexact.__contains__):
            as_token = name in self.used and name not in self.literals
            for label in [name] * as_token + [None] * (name in self.rules.ignored):
                self.terminals.append(name)
                yield Token(label, alternatives_of(self.forms[name]), self.rules.terminals[name].place)

    def terminals_of(self, lexer: Lexer) -> list[Nonterminal]:
        """[token] its terminal."""
        names: dict[Symbol, Nonterminal] = {literal: name for name, literal in self.literals.items()}
        return [names[literal] for literal in lexer.literals] + self.terminals

    def without_interplay(self, lexer: DynamicLexer, guards: MatchGuards) -> Syntax | None:
        """Terminals as rules, if nothing is ignored and no terminal can affect the next."""
        if self.rules.ignored or self.inexact:
            return None
        bits: dict[Symbol, int] = {str(token): 1 << token for token in range(len(lexer.tokens))}
        for (_, body), aheads in zip(lexer.rules, lookaheads(lexer.rules, bits), strict=True):
            for symbol, ahead in zip(body, aheads[1:], strict=True):
                lefts = guards.ends(FREE, int(symbol)) if isinstance(symbol, str) else ()
                if any(guards.simplest(left, ahead, True) != FREE for left in lefts):
                    return None
        named = {name: alternatives_of(self.forms[name]) for name, each in self.rules.terminals.items() if each.named}
        rules = self.with_inlined({name: form for name, form in self.forms.items() if name not in named})
        return Syntax(rules | named, "characters", (), self.rules.places)

    def with_lexer(self) -> Syntax | None:
        """Terminals as tokens, if the longest match finds each just where `re` does."""
        try:
            lexer = Lexer(self.syntax)
        except LimitError:
            return None
        agreement, letters = Agreement(lexer), self.matches.letters_in(lexer.dfa)
        numbers = enumerate(map(self.numbers.__getitem__, self.terminals_of(lexer)))
        agreed = all(agreement.rivals(self.matches, number, token, letters) == set() for token, number in numbers)
        return self.syntax if agreed else None

    def folded(self, lexer: DynamicLexer, guards: MatchGuards) -> Syntax:
        """Rules that say what may follow each terminal. A rule may need several forms, which are numbered."""
        lexer.dfa.altered.update(k for k, name in enumerate(self.terminals_of(lexer)) if name in self.inexact)
        try:
            syntax = scannerless(lexer, guards).syntax
        except LimitError as error:
            raise LimitError(f"{self.rules.module.source}: {error}") from None
        start, inner = self.syntax.start, Nonterminal(syntax.namer()("Start"))
        names = {syntax.start: start, start: inner}
        rules = {
            names.get(h, h): alternatives_of(substituted(group(b), {start: inner})) for h, b in syntax.rules.items()
        }
        named = [*self.rules.bodies, *(name for name, each in self.rules.terminals.items() if each.named)]
        stems = {head.name.rstrip(string.digits) for head in named}
        return readable(replace(syntax, rules=rules), {h for h in rules if h.name.rstrip(string.digits) in stems})

    def plainest(self) -> Syntax:
        lexer = DynamicLexer(self.syntax, self.matches)
        guards = MatchGuards(lexer, [self.numbers[name] for name in self.terminals_of(lexer)])
        return self.without_interplay(lexer, guards) or self.with_lexer() or self.folded(lexer, guards)


def read(text: str, source: str, start: str | None) -> Syntax:
    return Reader(Rules(load(text, source), "start" if start is None else start)).plainest()
