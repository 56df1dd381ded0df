"""Which parts of a grammar are fields: those whose text varies, and is one value rather than several."""

from collections.abc import Iterable
from itertools import chain

from gramga.errors import choose
from gramga.grammar.expressions import Alternatives, Group, Item, Repeat, nonterminals_in, walk
from gramga.grammar.facts import components
from gramga.grammar.syntax import Syntax
from gramga.rules import CharClass, Nonterminal

JOINERS = set(".:-/")  # between the parts of a time, an address or a version

BLANKS = CharClass.of(" \t\r\n")


def is_blank(item: Item) -> bool:
    leaves = (leaf for leaf in walk([(item,)]) if not isinstance(leaf, Group | Repeat))
    return all(isinstance(leaf, str | CharClass) and all(one in BLANKS for one in leaf) for leaf in leaves)


class Fields:
    """`whole` are the rules and tokens that are taken as their text. If the user has `chosen` some, they are all."""

    def __init__(self, syntax: Syntax, chosen: Iterable[str] | None) -> None:
        self.syntax, self.is_chosen, definitions = syntax, chosen is not None, syntax.definitions
        self.varying: set[Nonterminal] = set()
        self.recursive: set[Nonterminal] = set()
        self.letters: set[Nonterminal] = set()  # rules such as Digit, which only spell others
        self.whole: set[Nonterminal] = set()
        self.bearing: set[Nonterminal] = set()  # the fields, and the rules that hold one
        names = {head.name: head for head in definitions}
        wanted = {choose("rule or token", name, names) for name in chosen or ()}
        uses = {head: nonterminals_in(bodies) for head, bodies in definitions.items()}
        for component in components(uses):
            head = component[0]
            if len(component) > 1 or head in uses[head]:
                self.recursive.update(component)
            if head in self.recursive or self.varies(definitions[head]):
                self.varying.update(component)
            if self.is_chosen:
                self.whole.update(wanted.intersection(component))
            elif len(component) == 1 and head in self.varying and head != syntax.start and self.is_one_value(head):
                self.whole.add(head)
            if any(member in self.whole or not self.bearing.isdisjoint(uses[member]) for member in component):
                self.bearing.update(component)
        self.bearing = self.bearing if self.is_chosen else self.varying

    def varies(self, alternatives: Alternatives) -> bool:
        """In more than the amount of white space."""
        if all(is_blank(item) for body in alternatives for item in body):
            return False
        return len(alternatives) > 1 or any(map(self.is_varying, chain(*alternatives)))

    def is_varying(self, item: Item) -> bool:
        if isinstance(item, Repeat):
            return not is_blank(item) and (item.least != item.most or self.is_varying(item.item))
        if isinstance(item, Group):
            return self.varies(item.alternatives)
        return len(item) > 1 and not is_blank(item) if isinstance(item, CharClass) else item in self.varying

    def is_list(self, head: Nonterminal) -> bool:
        """Whether it is a repeat that is written as recursion."""
        bodies = self.syntax.definitions[head]
        uses = [nonterminals_in([body]).count(head) for body in bodies]
        return any(uses) and all(not n or (n == 1 and head in (b[0], b[-1])) for n, b in zip(uses, bodies, strict=True))

    def parts(self, alternatives: Alternatives) -> set[Nonterminal]:
        return {used for used in nonterminals_in(alternatives) if used in self.varying and used not in self.letters}

    def is_one_value(self, head: Nonterminal) -> bool:
        if head not in self.syntax.rules:
            return True
        bodies, spelled = self.syntax.rules[head], not self.syntax.tokens and self.syntax.symbols != "words"
        parts, literals = self.parts(bodies) - {head}, [item for item in walk(bodies) if isinstance(item, str)]
        if not parts <= self.whole or (head in self.recursive and not (spelled and self.is_list(head))):
            return False
        if all(len(body) == 1 and self.is_letter(body[0]) for body in bodies) and spelled:
            self.letters.add(head)
        if self.is_union(bodies):
            return True
        if not parts:  # a template has words, and something that varies between them
            return not any(" " in literal for literal in literals) or not any(self.varies((body,)) for body in bodies)
        return spelled and len(parts) == 1 and JOINERS.issuperset("".join(literals))

    def is_union(self, alternatives: Alternatives) -> bool:
        """Whether each is just one literal or field."""
        return all(
            len(body) == 1 and (body[0] in self.whole or not self.parts((body,))) for body in filter(None, alternatives)
        )

    def is_letter(self, item: Item) -> bool:
        return isinstance(item, CharClass) or item in self.letters or (isinstance(item, str) and len(item) == 1)

    def is_nameless(self, item: Item) -> bool:
        """Whether it varies, but holds no field. It is then one itself, or part of one."""
        is_named = isinstance(item, Nonterminal)
        return not self.is_chosen and not is_named and self.is_varying(item) and not self.parts(((item,),))

    def is_bearing(self, item: Item) -> bool:
        return not self.bearing.isdisjoint(nonterminals_in([(item,)]))
