"""Rules that a top-down parser can follow: with no left recursion, and no loop that can go round without reading."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from gramga.errors import LimitError
from gramga.grammar.compaction import readable
from gramga.grammar.expressions import (
    EMPTY,
    Group,
    Item,
    Repeat,
    alternatives_of,
    choice,
    group,
    items_of,
    nonterminals_in,
    repeat,
    sequence,
)
from gramga.grammar.facts import cycles, nullables
from gramga.grammar.lexer import Lexer
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.rewriting import spaced, without_left_recursion
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import peeled
from gramga.notations.writing import is_left_plain, trim_rules
from gramga.rules import Nonterminal

Definitions = dict[Nonterminal, Item]

MOST_MUTUAL = 4  # rules that are left-recursive through each other; substitution can grow exponentially in them


def with_parts(item: Group | Repeat, change: Callable[[Item], Item]) -> Item:
    """With each of the items just inside it changed."""
    if isinstance(item, Repeat):
        inner = change(item.item)
        return item if inner is item.item else repeat(inner, item.least, item.most)
    bodies = tuple([tuple(map(change, body)) for body in item.alternatives])
    return item if bodies == item.alternatives else choice(map(sequence, bodies))


def mapped(item: Item, change: Callable[[Item], Item]) -> Item:
    """With each group and repeat changed, from the inside out."""

    def visit(part: Item) -> Item:
        return change(with_parts(part, visit)) if type(part) is Group or type(part) is Repeat else part

    return visit(item)


def is_nullable(item: Item, nullable: Container[Nonterminal]) -> bool:
    if isinstance(item, Repeat):
        return not item.least or is_nullable(item.item, nullable)
    if not isinstance(item, Group):
        return item in nullable
    for body in item.alternatives:
        for part in body:
            if not is_nullable(part, nullable):
                break
        else:
            return True
    return False


def corners(items: Iterable[Item], nullable: Container[Nonterminal]) -> Iterator[Item]:
    """The leaves that can come first."""
    for item in items:
        if isinstance(item, Group):
            for body in item.alternatives:
                yield from corners(body, nullable)
        else:
            yield from corners([item.item], nullable) if isinstance(item, Repeat) else [item]
        if not is_nullable(item, nullable):
            break


class Descent(NamedTuple):
    """The first rule is the start symbol's."""

    rules: Definitions
    nullable: set[Nonterminal]

    @classmethod
    def of(cls, syntax: Syntax) -> "Descent":
        rules = {head: group(bodies) for head, bodies in syntax.rules.items()}
        return cls(rules, nullables(lowered(syntax, whole)) & rules.keys())

    def syntax(self) -> Syntax:
        return Syntax({head: alternatives_of(item) for head, item in self.rules.items()})

    def left_corners(self, heads: Iterable[Nonterminal]) -> Mapping[Nonterminal, list[Nonterminal]]:
        found = ((head, corners([self.rules[head]], self.nullable)) for head in heads)
        return {head: [leaf for leaf in leaves if isinstance(leaf, Nonterminal)] for head, leaves in found}

    def solve(self, heads: list[Nonterminal], fresh: Callable[[str], str]) -> None:
        """Turn left recursion that is in plain sight into loops, by substitution and Arden's lemma.

        `A -> A x A | p A | y` is `B (x B)*` with `B -> p* y`, which is no longer ambiguous.
        """
        for number, head in enumerate(heads):
            for earlier in heads[:number]:
                tails, others = peeled(self.rules[head], earlier, 1)
                if tails:
                    self.rules[head] = choice([sequence([self.rules[earlier], group(tails)]), *map(sequence, others)])
            tails, others = peeled(self.rules[head], head, 1)
            if not tails:
                continue
            base, loop = group(others), group(tails)
            prefixes, atoms = peeled(base, head, -1)
            if prefixes and len(heads) == 1:
                base = sequence([repeat(group(prefixes), 0, None), group(atoms)])
            infixes, postfixes = peeled(loop, head, -1)
            if infixes:
                if isinstance(base, Group | Repeat):
                    operand = Nonterminal(fresh(f"{head.name}_operand"))
                    self.nullable.update([operand] * is_nullable(base, self.nullable))
                    self.rules[operand], base = base, operand
                loop = choice([sequence([group(infixes), base]), *map(sequence, postfixes)])
            self.rules[head] = sequence([base, repeat(loop, 0, None)])

    def turns(self, item: Item) -> list[Item]:
        """Parts that cannot be empty, and that loop to the same as the item (Brüggemann-Klein, 1993)."""
        found, parts = [], [item]
        seen = set(parts)
        for part in parts:
            inner: Iterable[Item] = ()
            if not is_nullable(part, self.nullable):
                found.append(part)
            elif isinstance(part, Nonterminal | Repeat):
                inner = [part.item if isinstance(part, Repeat) else self.rules[part]]
            else:
                bodies = alternatives_of(part)
                inner = map(sequence, bodies) if len(bodies) > 1 else items_of(part)
            parts += [new for new in dict.fromkeys(inner) if new not in seen]
            seen.update(parts[len(seen) :])
        return found

    def mend_loops(self, fresh: Callable[[str], str]) -> None:
        """A loop over what can be empty gives way to a rule of its own, since its turns may hold that loop again."""
        heads, names = list(self.rules), dict[Item, Nonterminal]()

        def mended(item: Item) -> Item:
            if not isinstance(item, Repeat) or item.most is not None or not is_nullable(item.item, self.nullable):
                return item
            if item.item not in names:
                names[item.item] = name = Nonterminal(fresh(f"{head.name}_loop"))
                turns = self.turns(item.item)
                self.rules[name] = repeat(choice(turns), 0, None) if turns else EMPTY
                self.nullable.add(name)
                heads.append(name)
            return names[item.item]

        for head in heads:
            self.rules[head] = mapped(self.rules[head], mended)

    def mend(self, fresh: Callable[[str], str]) -> bool:
        """Say whether that worked: left recursion may hide behind a nullable part, or run through many rules."""
        count, groups = len(self.rules), cycles(self.left_corners(self.rules))
        if any(len(members) > MOST_MUTUAL for members in groups):
            return False
        for members in groups:
            self.solve(members[::-1], fresh)
        self.mend_loops(fresh)
        return not cycles(self.left_corners(chain(*groups, list(self.rules)[count:])))


def of_characters(syntax: Syntax, to: str) -> tuple[Syntax, set[Nonterminal]]:
    """With no words and no lexer; and the names worth keeping: the writer's own, and those for skipped text."""
    names = set(() if syntax.is_plain else syntax.definitions)
    if syntax.tokens:
        lexer = Lexer(syntax)
        syntax, gaps = lexer.scannerless
        outer = (body for head, bodies in syntax.rules.items() if head not in gaps for body in bodies)
        names.update(gaps.intersection(nonterminals_in(outer)) if lexer.skipped else ())
    rules = trim_rules(syntax, to)  # which also refuses the empty language
    if syntax.symbols == "words":
        return Syntax.of(spaced(rules), "characters"), names
    return syntax if names else Syntax.of(rules, "characters"), names


def for_descent(syntax: Syntax, to: str) -> Descent:
    """The same texts, for the notation named `to`. Words are parted by exactly one space.

    A written grammar keeps its names. A plain one is put in the compact forms, unless it is too large to be read.
    """
    untidy = is_left_plain(syntax)
    syntax, kept = of_characters(syntax, to)

    def tidied(rules: Syntax) -> Syntax:
        return rules if untidy else readable(rules, kept)

    syntax = tidied(syntax)
    descent = Descent.of(syntax)
    before = dict(descent.rules)
    with suppress(LimitError):  # rules that nest almost to the limit take the other way
        if descent.mend(syntax.namer()):
            return descent if untidy or descent.rules == before else Descent.of(tidied(descent.syntax()))
    return Descent.of(tidied(Syntax.of(without_left_recursion(trim_rules(syntax, to)), "characters")))
