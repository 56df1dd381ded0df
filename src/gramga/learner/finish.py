"""Short, readable names and a steady order for a learned grammar."""

import re
from dataclasses import replace

from gramga.grammar.expressions import Alternatives, Repeat, items_of, substituted, walk
from gramga.grammar.syntax import Syntax
from gramga.rules import Body, CharClass, Nonterminal, default_name, namer

ENCLOSURES = {"()": "Parens", "[]": "Brackets", "{}": "Braces", "<>": "Angles", '""': "Quoted", "''": "Quoted"}
KEYWORD = re.compile(r"\W*([A-Za-z]{2,12})(?![A-Za-z])")
NUMERIC, DIGITS = CharClass.of("0123456789+-.eE"), CharClass.of("0123456789")


def place(body: Body) -> tuple[bool, bool, int, list[str]]:
    """Structure first, then lone terminals, then the empty string."""
    terminals = [symbol for symbol in body if isinstance(symbol, str)]
    return not body, len(body) == len(terminals) == 1, len(body), terminals


def wished_name(alternatives: Alternatives) -> str | None:
    """After the rule's brackets, its keyword or its shape, if one of those tells what it is."""
    leaves = [item for item in walk(alternatives) if isinstance(item, str | CharClass | Nonterminal)]
    if any(isinstance(leaf, CharClass) and leaf & DIGITS for leaf in leaves) and all(
        not isinstance(leaf, Nonterminal) and all(map(NUMERIC.__contains__, leaf)) for leaf in leaves
    ):
        return "Number"
    if len(alternatives) > 1 or not leaves:
        return None
    first, last = alternatives[0][0], alternatives[0][-1]
    if len(leaves) == 1 and isinstance(leaves[0], CharClass):
        return "Chars" if isinstance(first, Repeat) else "Char"
    if isinstance(first, str) and (keyword := KEYWORD.match(first)):
        return keyword[1].capitalize()
    if isinstance(first, str) and isinstance(last, str) and len(leaves) > 1:
        return ENCLOSURES.get(first[0] + last[-1])
    if isinstance(last, Repeat) and last.most is None and items_of(last.item)[1:] == alternatives[0][:-1] != ():
        return "List"
    return None


def named(syntax: Syntax) -> Syntax:
    """S, then the others in the order of first mention. Those that suggest no name get letters."""
    heads, fresh = syntax.reached([syntax.start], syntax.rules), namer([])
    wishes = {head: wish for head in heads[1:] if (wish := wished_name(syntax.rules[head]))}
    names = {head: default_name(n) for n, head in enumerate(head for head in heads if head not in wishes)}
    names |= {head: Nonterminal(fresh(wish)) for head, wish in wishes.items()}

    def renamed(alternatives: Alternatives) -> Alternatives:
        return tuple(tuple(substituted(item, names) for item in body) for body in alternatives)

    return replace(syntax, rules={names[head]: renamed(syntax.rules[head]) for head in heads})
