"""Parser rules that ANTLR takes: no loop over what can be empty, and left recursion only where it is direct."""

from collections.abc import Iterator

from gramga.grammar.compaction import readable
from gramga.grammar.expressions import Group, Item, Items, Repeat, alternatives_of
from gramga.grammar.facts import cycles, nullables
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.rewriting import without_left_recursion
from gramga.grammar.simplification import trim, without_unit_cycles
from gramga.grammar.syntax import Syntax
from gramga.notations.antlr.patterns import is_nullable
from gramga.rules import Nonterminal

READABLE_SIZE = 2000  # nobody reads a larger grammar, and compacting it would take longer than all the rest


def corners(body: Items, nullable: set[Item]) -> Iterator[Nonterminal]:
    for item in body:
        if isinstance(item, Nonterminal):
            yield item
        elif isinstance(item, Group | Repeat):
            for inner in alternatives_of(item.item if isinstance(item, Repeat) else item):
                yield from corners(inner, nullable)
        if not is_nullable(item, nullable):
            break


def can_descend(syntax: Syntax) -> bool:
    nullable: set[Item] = {*nullables(lowered(syntax, whole))}
    for item in syntax.vocabulary:
        if isinstance(item, Repeat) and item.most is None and is_nullable(item.item, nullable):
            return False

    def is_operator(head: Nonterminal, body: Items) -> bool:
        return body[:1] == (head,) and head not in nullable and not all(is_nullable(i, nullable) for i in body[1:])

    firsts = {
        head: [first for body in bodies if not is_operator(head, body) for first in corners(body, nullable)]
        for head, bodies in syntax.rules.items()
    }
    return not cycles(firsts)


def attempts(syntax: Syntax) -> Iterator[Syntax]:
    """Each is further from what was written, and the last always serves."""
    yield syntax
    if syntax.size <= READABLE_SIZE:
        yield readable(syntax)
    plain = Syntax.of(without_left_recursion(without_unit_cycles(trim(lowered(syntax)))), "words")
    if plain.size <= READABLE_SIZE:
        yield readable(plain)
    yield plain


def for_descent(syntax: Syntax) -> Syntax:
    """The same language, for a grammar whose words stand for tokens."""
    return next(filter(can_descend, attempts(syntax)))
