"""From groups, repeats and long literals to plain rules, for the recognisers and the analyses."""

from collections.abc import Callable

from gramga._support import limits
from gramga.errors import LimitError
from gramga.grammar.expressions import Group, Item, Items, Repeat, alternatives_of
from gramga.grammar.syntax import Syntax
from gramga.rules import Body, Nonterminal, Rule, Symbol


class Lowering:
    """`rules` has the written heads first, then helpers, which are named after the rule that first needs them."""

    def __init__(self, syntax: Syntax, spell: Callable[[str], Body]) -> None:
        self.fresh, self.spell, self.size = syntax.namer(), spell, 0
        self.helpers: list[Rule] = []
        self.known: dict[Item, Body] = {}
        self.rules: list[Rule] = []
        for head, alternatives in syntax.parser_rules.items():
            self.owner = head
            try:
                self.rules += [Rule(head, self.body(items)) for items in alternatives]
            except LimitError as error:
                raise LimitError(f"{syntax.place_of(head)}{error}") from None
        self.rules += self.helpers

    def spend(self, symbols: int) -> None:
        self.size += symbols
        if self.size > limits.GRAMMAR_SIZE:
            limits.check_limit(f"with {self.owner.name} written out, the size", self.size, limits.GRAMMAR_SIZE)

    def body(self, items: Items) -> Body:
        symbols: list[Symbol] = []
        for item in items:
            if isinstance(item, Group | Repeat):
                if item not in self.known:
                    self.known[item] = self.group(item) if isinstance(item, Group) else self.repeat(item)
                part = self.known[item]
            else:
                part = self.spell(item) if isinstance(item, str) else (item,)  # type: ignore[assignment]
            self.spend(len(part))
            symbols += part
        return tuple(symbols)

    def helper(self, bodies: Callable[[Nonterminal], list[Body]]) -> Body:
        head = Nonterminal(self.fresh(f"{self.owner.name}_"))
        self.helpers += [Rule(head, body) for body in bodies(head)]
        return (head,)

    def group(self, item: Group) -> Body:
        bodies = list(map(self.body, item.alternatives))
        return bodies[0] if len(bodies) == 1 else self.helper(lambda _: bodies)

    def repeat(self, item: Repeat) -> Body:
        """Left recursion, since the recognisers keep to one origin along it."""
        bodies = list(map(self.body, alternatives_of(item.item)))
        if (item.least, item.most) == (0, 1):
            return self.helper(lambda _: [(), *bodies])
        if item.least < 2 and item.most is None:
            return self.helper(lambda head: [*(bodies if item.least else [()]), *((head, *body) for body in bodies)])
        one = bodies[0] if len(bodies) == len(bodies[0]) == 1 and item.most != 0 else self.helper(lambda _: bodies)
        if item.most is None:
            return one * (item.least - 1) + self.helper(lambda head: [one, (head, *one)])
        self.spend(4 * (item.most - item.least))
        rest: Body = ()
        for _ in range(item.most - item.least):
            rest = self.helper(lambda _, rest=rest: [(), one + rest])  # type: ignore[misc]
        return one * item.least + rest


def whole(literal: str) -> Body:
    return (literal,)


def lowered(syntax: Syntax, spell: Callable[[str], Body] | None = None) -> list[Rule]:
    """Plain rules, in which a token is a nonterminal with no rule. `spell` gives the symbols for a literal."""
    if syntax.is_plain:
        return [Rule(head, body) for head, bodies in syntax.rules.items() for body in bodies]  # type: ignore[arg-type]
    return Lowering(syntax, spell or (whole if syntax.symbols == "words" else tuple)).rules
