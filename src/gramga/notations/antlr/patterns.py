"""The facts and rewrites that reading and writing share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.expressions import EMPTY, END, Group, Item, Repeat, choice, group, repeat, sequence
from gramga.grammar.facts import nullables, spread
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.syntax import Syntax
from gramga.rules import Nonterminal, Rule


def substituted(item: Item, change: Callable[[Item], Item]) -> Item:
    """With each leaf changed."""
    if isinstance(item, Repeat):
        return repeat(substituted(item.item, change), item.least, item.most, item.lazy)
    if isinstance(item, Group):
        return group([substituted(part, change) for part in body] for body in item.alternatives)
    return change(item)


def users_of(heads: Iterable[Nonterminal], uses: Mapping[Nonterminal, Iterable[Nonterminal]]) -> set[Nonterminal]:
    """Those heads, and all that lead to one."""
    users = defaultdict(list)
    for head, used in uses.items():
        for each in used:
            users[each].append(head)
    return {head for head, mark in spread(defaultdict(int, dict.fromkeys(heads, 1)), users).items() if mark}


def is_nullable(item: Item, nullable: set[Item]) -> bool:
    if isinstance(item, Repeat):
        return not item.least or is_nullable(item.item, nullable)
    if isinstance(item, Group):
        return any(all(is_nullable(part, nullable) for part in body) for body in item.alternatives)
    return item in nullable


def expanded(rules: Mapping[Nonterminal, Item]) -> list[Rule]:
    return lowered(Syntax({head: ((item,),) for head, item in rules.items()}), whole)


def nullable_with(rules: list[Rule], *leaves: Item) -> set[Item]:
    """Those leaves, and the nonterminals that can derive nothing else."""
    return {*leaves, *nullables([Rule(head, tuple(s for s in body if s not in leaves)) for head, body in rules])}


class Patterns:
    """Lexer rules, none of which is recursive."""

    def __init__(self, rules: Mapping[Nonterminal, Item]) -> None:
        self.rules, self.steps = rules, 0
        plain = expanded(rules) if rules else []
        self.nullable, self.vanishing = nullable_with(plain), nullable_with(plain, END)

    def nonempty(self, item: Item, depth: int = 0) -> Item | None:
        """Only the matches that hold a character; None if there is none."""
        self.steps += 1
        limits.check_limit("can be empty, and the depth of its rules", depth, limits.NESTING)
        limits.check_limit("can be empty, and the size of the rest", self.steps, limits.LEXER_STATES)
        if not is_nullable(item, self.vanishing):
            return item
        if isinstance(item, Nonterminal):
            return self.nonempty(self.rules[item], depth + 1)
        if isinstance(item, Repeat):
            if item.lazy:
                raise InputError("has a non-greedy loop in a part that can be empty")
            first = self.nonempty(item.item, depth + 1) if item.most != 0 else None
            if first is None or item.most == 1:
                return first
            if first == item.item:
                return replace(item, least=1)
            return sequence([first, repeat(item.item, 0, item.most and item.most - 1)])
        options = []
        for body in item.alternatives if isinstance(item, Group) else ():
            for at, part in enumerate(body):
                self.steps += len(body) - at
                if first := self.nonempty(part, depth + 1):
                    options.append(sequence([first, *body[at + 1 :]]))
                if not is_nullable(part, self.nullable):
                    break
        return choice(options) if options else None

    def without_empty_loops(self, item: Item) -> Item:
        if isinstance(item, Group):
            return group(map(self.without_empty_loops, body) for body in item.alternatives)
        if not isinstance(item, Repeat):
            return item
        inner = self.without_empty_loops(item.item)
        if item.most is not None or not is_nullable(inner, self.vanishing):
            return repeat(inner, item.least, item.most, item.lazy)
        if not is_nullable(inner, self.nullable):
            raise InputError("has a loop over the end of the text")
        filled = self.nonempty(inner)
        return repeat(self.without_empty_loops(filled), 0, None, item.lazy) if filled else EMPTY
