"""Finds the tokens that a grammar takes a string for, once its tokens are spelt out and no lexer reads first."""

import re

import numpy as np

from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.learner.tokens.lexicon import Lexicon
from gramga.parsing.recognition import recognize
from gramga.parsing.trees import Tree
from gramga.rules import Symbols

TOKEN_NAME = re.compile(r"(?:Token|Run)(\d+)")  # as `Lexicon.rules` names them
MOST_MISREADINGS = 64  # at a time


def tokens_of(tree: Tree) -> Symbols:
    tokens, pending = [], [tree]
    while pending:
        node = pending.pop()
        if name := TOKEN_NAME.fullmatch(node.label):
            tokens.append(name[1])
        else:
            pending += [child for child in reversed(node.children) if isinstance(child, Tree)]
    return tuple(tokens)


def misreadings(code: bytes, lexicon: Lexicon, non_members: Examples) -> list[Symbols]:
    """For non-members that the grammar rejects as the lexicon reads them, the tokens as which it accepts them."""
    if not len(non_members):
        return []
    spelt = Grammar(lexicon.rules(code, every_token=True), non_members.symbols)
    accepted = non_members.corpus.take(np.flatnonzero(recognize(spelt, non_members).accepted[0])).unpack()
    grammar = lexicon.token_grammar(code)
    misread = sorted((string for string in accepted if not grammar.accepts(lexicon.read(string))), key=len)
    return [tokens_of(spelt.parse(string)) for string in misread[:MOST_MISREADINGS]]
