"""A Hypothesis strategy for the members of a grammar."""

from functools import cache
from typing import TYPE_CHECKING, Any

from gramga.errors import import_extra
from gramga.fuzzing.plan import TEXT, Plan
from gramga.fuzzing.tempering import Tempering
from gramga.grammar import Grammar
from gramga.grammar.classes import least, writable
from gramga.grammar.simplification import expand
from gramga.grammar.weights import PRINTABLE
from gramga.parsing.recognition import grammar_list
from gramga.rules import Body, CharClass, Nonterminal

if not TYPE_CHECKING:
    import_extra("hypothesis", "hypothesis")

from hypothesis import strategies as st

DEEPEST, LONGEST = 25, 1000  # past these, the rest is as short as it can be; Hypothesis has limits of its own
SLOTS = 32  # among which a choice's chances are shared out
SIMPLEST = CharClass([(0x30, 0x39), (0x41, 0x5A), (0x61, 0x7A)])


def characters(whole: CharClass) -> st.SearchStrategy[str]:
    """They shrink towards digits and letters."""
    whole = writable(whole)
    parts = (whole & SIMPLEST, (whole & PRINTABLE) - SIMPLEST, whole - PRINTABLE)
    return st.one_of([st.one_of([st.integers(*pair) for pair in part.ranges]).map(chr) for part in parts if part])


def from_grammar(grammar: Grammar) -> st.SearchStrategy[Any]:
    """Members, by the grammar's weights if it has any. They shrink towards short ones, a subtree at a time."""
    (grammar,) = grammar_list([grammar])
    plan = grammar._once(Plan)
    options = Tempering(plan).options
    shortest = {head: found.body if found.length else () for head, found in plan.shortest.items()}

    @cache
    def bodies(head: Nonterminal) -> st.SearchStrategy[Body]:
        listed = sorted(
            options[head], key=lambda option: (option[0] != plan.shortest[head].body, plan.length(option[0]))
        )
        slots = [body for body, chance in listed for _ in range(max(round(chance * SLOTS), 1))]
        return st.sampled_from(slots) if len(listed) > 1 else st.just(slots[0])

    classes = cache(characters)

    @cache
    def subtree(head: Nonterminal, depth: int) -> st.SearchStrategy[list[str]]:
        """One strategy for each, so that the shrinker can drop a subtree, or put a descendant in its place."""
        return derivation(head, depth)

    @st.composite
    def derivation(draw: st.DrawFn, head: Nonterminal, depth: int) -> list[str]:
        symbols: list[str] = []
        pending = list(reversed(draw(bodies(head))))
        while pending:
            symbol = pending.pop()
            if isinstance(symbol, str):
                symbols.append(symbol)
            elif isinstance(symbol, CharClass):
                symbols.append(draw(classes(symbol)) if len(symbols) < LONGEST else least(symbol))
            elif depth == DEEPEST or len(symbols) >= LONGEST:
                pending += reversed(expand((symbol,), shortest))
            elif len(options[symbol]) == 1 or symbol in plan.choices.links:
                pending += reversed(draw(bodies(symbol)))
            else:
                symbols += draw(subtree(symbol, depth + 1))
        return symbols

    return subtree(TEXT, 0).map(plan.member).filter(lambda member: member is not None)
