"""Tokens for a grammar that has none. ANTLR always takes the longest match, so only some choices keep the language."""

from collections import defaultdict
from collections.abc import Set
from contextlib import suppress
from dataclasses import replace

from gramga.errors import LimitError
from gramga.grammar.automata import NO_TOKEN
from gramga.grammar.classes import set_bits
from gramga.grammar.expressions import Item, alternatives_of, group, nonterminals_in, sequence
from gramga.grammar.facts import cycles, lookaheads, nullables
from gramga.grammar.lexer import Lexer
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.syntax import Syntax, Token
from gramga.notations.antlr.patterns import substituted, users_of
from gramga.rules import Symbol

ROUNDS = 12


def misfits(lexer: Lexer) -> set[Item]:
    """The tokens that lose a tie, or that may run on from one token into the next."""
    bits: dict[Symbol, int] = {str(token): 1 << token for token in range(len(lexer.tokens))}
    follow = defaultdict[Symbol, int](int)
    for (_, body), ahead in zip(lexer.rules, lookaheads(lexer.rules, bits), strict=True):
        for symbol, marks in zip(body, ahead[1:], strict=True):
            follow[symbol] |= marks
    dfa, longer = lexer.dfa, 0
    starting = {letter: lexer.prospects[state] for letter, state in dfa.moves[0].items()}
    for token, moves in zip(dfa.accepts, dfa.moves, strict=True):
        for letter, state in moves.items() if token != NO_TOKEN else ():
            if starting.get(letter, 0) & follow[str(token)]:
                longer |= lexer.prospects[state]
    return set(map(lexer.symbol, {*dfa.altered, *set_bits(longer)}))


def cut(syntax: Syntax, kept: Set[Item]) -> Syntax:
    """With those rules as tokens, and every literal but those cut into characters."""

    def spelled(leaf: Item) -> Item:
        return sequence(leaf) if isinstance(leaf, str) and leaf not in kept else leaf

    heads = syntax.reached([syntax.start], {head: b for head, b in syntax.rules.items() if head not in kept})
    used = set(nonterminals_in(body for head in heads for body in syntax.rules[head]))
    tokens = {head: Token(head, bodies) for head, bodies in syntax.rules.items() if head in kept and head in used}
    rules = {head: bodies for head, bodies in syntax.rules.items() if head not in tokens}
    rules |= {head: alternatives_of(substituted(group(rules[head]), spelled)) for head in heads}
    return replace(syntax, rules=rules, tokens=tuple(tokens.values()))


def with_tokens(syntax: Syntax) -> Syntax:
    """Whole literals and the largest regular rules, wherever the lexer is sure to cut just where they end."""
    uses = {head: nonterminals_in(bodies) for head, bodies in syntax.rules.items()}
    unfit = users_of((head for cycle in cycles(uses) for head in cycle), uses) | nullables(lowered(syntax, whole))
    kept: set[Item] = {head for head in syntax.rules if head not in unfit and head != syntax.start}
    kept.update(literal for literal in syntax.literals if len(literal) > 1)
    with suppress(LimitError):
        for _ in range(ROUNDS):
            if not kept or not (unsafe := misfits(Lexer(cut(syntax, kept)))):
                return cut(syntax, kept)
            kept -= unsafe
    return cut(syntax, set())
