"""Parser rules without EOF, which ANTLR matches any number of times once the tokens have run out."""

from collections.abc import Callable, Mapping

from gramga._support import limits
from gramga.grammar.expressions import EMPTY, Group, Item, Items, Repeat, choice, nonterminals_in, repeat, sequence
from gramga.notations.antlr.bodies import EOF
from gramga.notations.antlr.patterns import expanded, is_nullable, nullable_with, substituted, users_of
from gramga.rules import Nonterminal


class Endings:
    """A rule that can reach EOF has two forms. As it is written, EOF matches nothing; at the end, it is left out."""

    def __init__(self, rules: Mapping[Nonterminal, Item], start: Nonterminal, fresh: Callable[[str], str]) -> None:
        self.ending = users_of([EOF], {head: nonterminals_in([(item,)]) for head, item in rules.items()})
        self.vanishing, self.size = nullable_with(expanded(rules), EOF), 0
        self.names = {head: Nonterminal(fresh(f"{head.name}_at_end")) for head in rules if head in self.ending}
        self.rules = dict(rules) | {name: self.at_end(rules[head]) for head, name in self.names.items()}
        if start in self.names:  # the start keeps its name
            swapped: dict[Item, Nonterminal] = {start: Nonterminal(fresh(f"{start.name}_")), self.names[start]: start}
            self.rules = {
                swapped.get(head, head): substituted(item, lambda leaf: swapped.get(leaf, leaf))
                for head, item in self.rules.items()
            }

    def can_end(self, item: Item) -> bool:
        return not self.ending.isdisjoint(nonterminals_in([(item,)]))

    def at_end(self, item: Item) -> Item:
        if not self.can_end(item):
            return item
        if isinstance(item, Nonterminal):
            return self.names.get(item, EMPTY)
        if isinstance(item, Group):
            return choice([option for body in item.alternatives for option in self.options(body)])
        assert isinstance(item, Repeat)
        last = self.at_end(item.item)
        some = last if item.most == 1 else sequence([repeat(item.item, 0, None), last])
        return some if item.least else repeat(some, 0, 1)

    def options(self, body: Items) -> list[Item]:
        """One for each item in which the tokens may run out."""
        while body[-1:] == (EOF,):
            body = body[:-1]
        found: list[Item] = []
        for at in reversed(range(len(body))):
            if not found or self.can_end(body[at]):
                self.size += at
                limits.check_limit("the size of the grammar without EOF", self.size, limits.GRAMMAR_SIZE)
                found.append(sequence([*body[:at], self.at_end(body[at])]))
            if not is_nullable(body[at], self.vanishing):
                break
        return found or [EMPTY]
