"""Rules as a person would write them: with classes, whole literals and `? * +`, and few nonterminals."""

from collections import Counter
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace

from gramga.errors import LimitError
from gramga.grammar.expressions import (
    EMPTY,
    Alternatives,
    Group,
    Item,
    Repeat,
    alternatives_of,
    depth_over,
    group,
    nonterminals_in,
    walk,
)
from gramga.grammar.facts import shortest_derivations
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.syntax import Syntax, Token
from gramga.grammar.tidying import READABLE_DEPTH, Tidier, bounds_of, finished
from gramga.rules import CharClass, Nonterminal

# What still reads well inside another rule: the size of a sequence and of a choice, and the ranges of a class.
INLINE_SEQUENCE, INLINE_CHOICE, INLINE_RANGES = 40, 10, 4


def pruned(item: Item, productive: Container[Nonterminal]) -> Item | None:
    """Without the parts that derive nothing; None if that is all of it."""
    if isinstance(item, Repeat):
        inner = pruned(item.item, productive)
        return replace(item, item=inner) if inner else None if item.least else EMPTY
    if isinstance(item, Group):
        bodies = [[pruned(part, productive) for part in body] for body in item.alternatives]
        kept = [tuple(filter(None, body)) for body in bodies if None not in body]
        return group(kept) if kept else None
    return None if isinstance(item, Nonterminal) and item not in productive else item


def useful(syntax: Syntax) -> dict[Nonterminal, Item]:
    """The rules that take part in deriving a member, nearest the start first."""
    rules = lowered(syntax, whole)
    tokens = [(token.name, ()) for token in syntax.tokens if token.name]
    productive = shortest_derivations([*rules, *tokens])  # type: ignore[list-item]
    kept = {head: item for head, bodies in syntax.parser_rules.items() if (item := pruned(group(bodies), productive))}
    return reached(syntax, kept) or {syntax.start: syntax.start}


def reached(syntax: Syntax, rules: Mapping[Nonterminal, Item]) -> dict[Nonterminal, Item]:
    return {head: rules[head] for head in syntax.reached([syntax.start], {h: ((i,),) for h, i in rules.items()})}


def is_worth_inlining(item: Item, uses: int, size: int) -> bool:
    inner = bounds_of(item)[0]
    if not isinstance(inner, Group | Repeat):
        short = len(inner.ranges) <= INLINE_RANGES if isinstance(inner, CharClass) else size <= 3
        return short or uses == 1 or item == EMPTY
    fits = size <= (INLINE_SEQUENCE if len(alternatives_of(inner)) == 1 else INLINE_CHOICE)
    return item == EMPTY or (uses == 1 and fits and depth_over([item]) <= READABLE_DEPTH)


def tidied(
    syntax: Syntax, rules: dict[Nonterminal, Item], tidier: Tidier, kept: Container[Nonterminal]
) -> dict[Nonterminal, Item]:
    """One round. A rule is mostly met before those that use it."""
    uses = Counter(nonterminals_in([tuple(rules.values())]))
    inlined: dict[Nonterminal, Item] = {}
    done = {}
    for head, item in reversed(rules.items()):
        done[head] = item = tidier.without_recursion(head, tidier.tidy(item, inlined))
        if head != syntax.start and head not in kept and head not in nonterminals_in([(item,)]):
            inlined |= {head: item} if is_worth_inlining(item, uses[head], tidier.size(item)) else {}
    start = done[syntax.start]
    if isinstance(start, Nonterminal) and start in done and start != syntax.start and start not in kept:
        renamed: dict[Nonterminal, Item] = {start: syntax.start}
        done = {head: tidier.tidy(item, renamed) for head, item in (done | {syntax.start: done[start]}).items()}
    return reached(syntax, done)


def as_rule(item: Item) -> Alternatives:
    """`A -> x y |` reads better than `A -> (x y)?`."""
    inner, least, most = bounds_of(item)
    return (*inner.alternatives, ()) if (least, most) == (0, 1) and isinstance(inner, Group) else alternatives_of(item)


def with_rules(syntax: Syntax, rules: Mapping[Nonterminal, Alternatives]) -> Syntax:
    """The lexer stays as it was: tokens keep the rules that they draw on, and lost literals stay reserved."""
    ordered = {head: rules[head] for head in syntax.rules if head in rules}
    changed = replace(syntax, rules=ordered | {h: syntax.rules[h] for h in syntax.fragments if h in syntax.rules})
    if not syntax.tokens:
        return changed
    before, after = (
        [item for bodies in each.parser_rules.values() for item in walk(bodies) if isinstance(item, str | CharClass)]
        for each in (syntax, changed)
    )
    kept = set(after)
    lost = tuple((literal,) for literal in dict.fromkeys(before) if literal not in kept)
    reserved = [Token(Nonterminal(syntax.namer()("RESERVED")), lost)] if lost else []
    return replace(changed, tokens=(*reserved, *syntax.tokens))


def readable(syntax: Syntax, kept: Container[Nonterminal] = ()) -> Syntax:
    """The same language in the compact forms. A short class is written out at each use, so it may be larger.

    The `kept` nonterminals are never written out.
    """
    tidier, rules, seen = Tidier(syntax.symbols != "words" and not syntax.tokens), useful(syntax), []
    with suppress(LimitError):  # rules that nest almost to the limit stay as they are
        while rules not in seen:
            seen.append(rules)
            rules = tidied(syntax, rules, tidier, kept)
    return with_rules(syntax, {head: as_rule(finished(item, tidier.spelled)) for head, item in rules.items()})


def compact(syntax: Syntax) -> Syntax:
    """The same language, and no larger."""
    trim = with_rules(syntax, {head: alternatives_of(item) for head, item in useful(syntax).items()})
    return min(readable(syntax), trim, syntax, key=lambda each: each.size)
