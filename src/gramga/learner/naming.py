"""Names for learned rules, after what they hold."""

from collections.abc import Callable, Collection, Container, Iterable
from functools import cache

from gramga.grammar.expressions import (
    Alternatives,
    Group,
    Item,
    Items,
    Repeat,
    alternatives_of,
    group,
    items_of,
    substituted,
    walk,
)
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import bounds_of
from gramga.learner.tokens.patterns import DIGIT, HEX
from gramga.rules import CharClass, Nonterminal, default_name

BRACKETS = {"()": "Parens", "[]": "Brackets", "{}": "Braces", "<>": "Tag", '""': "String", "''": "String"}
SUFFIXES: dict[tuple[Item, Item], str] = {("(", ")"): "Call", ("[", "]"): "Index"}
SEPARATORS, BINDERS = ("", ",", ";"), (":", "=", ":=")
SHORT_NAME = 12

Wisher = Callable[[Item], str | None]


def word_in(item: Item) -> str | None:
    text = item.strip(" :/=<") if isinstance(item, str) else ""
    return text.capitalize() if len(text) > 1 and text.isascii() and text.isalpha() else None


def name_of_leaves(alternatives: Alternatives) -> str | None:
    """Of a rule that uses no other, and holds no phrase."""
    leaves = [item for item in walk(alternatives) if not isinstance(item, Group | Repeat)]
    if not leaves or Nonterminal in map(type, leaves):
        return None
    if all(len(body) == 1 and isinstance(body[0], str) for body in alternatives):
        words = list(filter(None, map(word_in, leaves)))
        if len(words) == len(leaves) or all(str(leaf)[0].isalpha() for leaf in leaves):
            return "Or".join(words) if len(words) == len(leaves) < 3 else "Keyword"
        if not any(str(leaf)[0].isalnum() for leaf in leaves) or words:
            return "Operator" if len(leaves) > 2 else "Sign"
    characters = CharClass.of(
        part for leaf in leaves for part in ([leaf] if isinstance(leaf, CharClass) else str(leaf))
    )
    is_one = all(len(body) == 1 and isinstance(body[0], CharClass) for body in alternatives)
    if not characters - DIGIT:
        return "Digit" if is_one else "Number"
    if not characters - HEX and characters & DIGIT:
        return "Hex"
    return "Character" if is_one else "Word" if all(isinstance(leaf, CharClass) for leaf in leaves) else None


def name_of_list(body: Items, wish: Wisher) -> str | None:
    """Of `x+`, `x*` or `x (joint x)*`."""
    if not isinstance(last := body[-1], Repeat) or last.most is not None:
        return None
    *joint, element = items_of(last.item)
    if body[:-1] != ((element,) if joint else ()):
        return None
    signs = [item for item in walk([tuple(joint)]) if not isinstance(item, Group | Repeat)]
    if any(not isinstance(sign, str) or sign.strip() not in SEPARATORS for sign in signs):
        return "Path" if set(signs) <= {".", "/"} else "Expression"
    own = wish(element) or ""
    return f"{own if len(own) < SHORT_NAME and 'List' not in own else ''}List"


def name_of_body(body: Items, wish: Wisher) -> str | None:
    first, last = body[0], body[-1]
    if found := name_of_list(body, wish):
        return found
    if isinstance(first, str) and isinstance(last, str) and len(body) > 1 and first[0] + last[-1] in BRACKETS:
        return BRACKETS[first[0] + last[-1]]
    if word := word_in(first):
        return word
    if len(body) > 2 and isinstance(body[-2], str) and body[-2].strip(" \"'") in BINDERS and not isinstance(last, str):
        return "Pair"
    if len(body) == 3 and isinstance(body[1], Nonterminal) and wish(body[1]) in ("Operator", "Sign"):
        return "Operation"
    return SUFFIXES.get((body[1], last)) if len(body) > 2 else None


def leading_words(bodies: Iterable[Items]) -> set[str]:
    """The keywords that can start a phrase of more than themselves."""
    found = set()
    for first, *_ in (body for body in bodies if len(body) > 1):
        inner = bounds_of(first)[0]
        found |= {word_in(body[0]) for body in alternatives_of(inner) if body}
    return set(filter(None, found))


def name_of(alternatives: Alternatives, tokens: Container[Nonterminal], wish: Wisher) -> str | None:
    """A name must suit every alternative, since a letter is better than a name that misleads."""
    bodies = [body for body in alternatives if body]
    if found := name_of_leaves(alternatives):
        return found
    if len(own := {name_of_body(body, wish) for body in bodies}) == 1 and None not in own:
        return own.pop()
    if atoms := sum(len(body) == 1 and body[0] in tokens for body in bodies):
        return "Value" if atoms > 1 else "Term"
    if len(leading_words(bodies)) > 1:
        return "Statement"
    return "Expression" if own & {"Operation", "Expression"} else None


def named(syntax: Syntax, kept: Collection[Nonterminal], hint: Wisher = lambda _: None) -> Syntax:
    """S, then the rules in the order of their first mention. One that is a lone literal is written out.

    A rule whose shape suggests no name takes the hint for it, or else a letter.
    """
    literals = {
        head: bodies[0][0] for head, bodies in syntax.parser_rules.items() if is_literal(bodies) and head not in kept
    }
    literals.pop(syntax.start, None)
    rules = {head: alternatives_of(substituted(group(bodies), literals)) for head, bodies in syntax.rules.items()}
    tokens, fresh = {token.name for token in syntax.tokens if token.name}, syntax.namer()
    order, begun = syntax.reached([syntax.start], rules), set()

    @cache
    def wish(item: Item) -> str | None:
        if not isinstance(item, Nonterminal) or item == syntax.start or item in begun:
            return None
        begun.add(item)
        if item in tokens or item in kept:
            return item.name.capitalize()
        return name_of(rules[item], tokens.union(kept), wish) or hint(item)

    letters = map(default_name, range(len(order)))
    names = {head: head if head in kept else Nonterminal(fresh(wish(head) or next(letters).name)) for head in order}
    renamed = {names[head]: alternatives_of(substituted(group(rules[head]), names)) for head in order}
    return Syntax(
        renamed | {head: rules[head] for head in syntax.fragments if head in rules}, syntax.symbols, syntax.tokens
    )


def is_literal(alternatives: Alternatives) -> bool:
    return len(alternatives) == 1 and len(alternatives[0]) == 1 and isinstance(alternatives[0][0], str)
