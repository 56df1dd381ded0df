"""From the draft's table to rules that a person would write."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gramga.grammar.classes import set_bits
from gramga.grammar.compaction import readable
from gramga.grammar.expressions import (
    Items,
    choice,
    repeat,
    sequence,
)
from gramga.grammar.syntax import Syntax
from gramga.learner.drafting.draft import Draft
from gramga.learner.naming import named
from gramga.learner.sharing import with_shared_parts
from gramga.learner.tokens.kinds import Kinds
from gramga.learner.tokens.spelled import SpelledTokens
from gramga.rules import Nonterminal, SymbolKind

LONE_CHARACTER = 0.3  # it will be part of a class


def separator_in(body: Items, head: Nonterminal) -> Items | None:
    """What stands between two copies of the head, if that is all the body is."""
    if body in ((repeat(head, 1, 2),), (repeat(head, 2, 2),)):
        return ()
    return body[1:-1] if len(body) > 1 and body[0] == head == body[-1] else None


def with_lists(syntax: Syntax) -> Syntax:
    """`A -> A ',' A | x` as `x (',' x)*`, which has the same language and is not ambiguous."""
    rules, fresh = dict(syntax.rules), syntax.namer()
    for head, alternatives in syntax.parser_rules.items():
        separators = {body: found for body in alternatives if (found := separator_in(body, head)) is not None}
        if separators and len(separators) < len(alternatives):
            element, separator = Nonterminal(fresh(head.name)), choice(map(sequence, separators.values()))
            rules[element] = tuple(body for body in alternatives if body not in separators)
            rules[head] = ((element, repeat(sequence([separator, element]), 0, None)),)
    return replace(syntax, rules=rules)


def without_needless_keywords(table: NDArray[np.bool_], draft: Draft, kinds: Kinds) -> None:
    """Where any letters may stand, a keyword of a spelled format is just one of their strings."""
    if isinstance(tokens := kinds.tokens, SpelledTokens):
        for token, word in enumerate(tokens.patterns):
            if isinstance(word, str) and word[1:] and word.isalpha() and (letters := tokens.spelt_out(word, False)):
                for slot in np.flatnonzero(table[:, token] & table[:, ord(letters[0])]).tolist():
                    _, before, _, after = draft.slots[slot]
                    table[slot, token] = not draft.accepts(before + kinds.tied(letters) + after)


def syntax_of(draft: Draft, kinds: Kinds, symbols: SymbolKind) -> Syntax:
    slots, live = draft.live()
    table = draft.table & live & slots[:, None]
    table[:, : draft.empty] = table[:, list(map(ord, kinds.leaders))]
    without_needless_keywords(table, draft, kinds)
    leaves, fragments, tokens = kinds.tokens.declared(kinds.leaders, list(np.any(table[:, : draft.empty], axis=0)))
    table[:, : draft.empty] &= [leaves.index(leaf) == token for token, leaf in enumerate(leaves)]
    bits = {slot: sum(1 << p for p in np.flatnonzero(table[slot]).tolist()) for slot in np.flatnonzero(slots).tolist()}
    rows = list(dict.fromkeys(bits.values()))
    heads = {slot: Nonterminal(f"_{rows.index(row)}") for slot, row in bits.items()}
    bodies: list[Items] = [(leaf,) for leaf in leaves]
    bodies += [tuple(heads.get(slot, "") for slot in each.slots) for each in draft.productions[draft.empty :]]
    sizes = [LONE_CHARACTER if not tokens and len(body) == 1 else 1 + len(body) for body in bodies]
    rows = with_shared_parts(rows, sizes)
    shared = [Nonterminal(f"_{number}") for number in range(len(rows))]
    bodies += zip(shared)
    rules = {
        head: tuple(bodies[bit] for bit in set_bits(row)) or ((head,),) for head, row in zip(shared, rows, strict=True)
    }
    given = kinds.tokens.given.tokens
    return named(readable(with_lists(readable(Syntax(rules | fragments, symbols, tokens), given)), given), given)
