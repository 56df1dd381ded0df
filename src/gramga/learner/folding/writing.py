"""A folding as a grammar."""

from collections import defaultdict

from gramga.grammar import Grammar
from gramga.grammar.compaction import readable
from gramga.grammar.expressions import EMPTY, Item, alternatives_of, choice, group, substituted
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import repeated
from gramga.learner.folding.bags import Bag, Pool
from gramga.learner.folding.cutting import Folding
from gramga.learner.folding.elimination import END, rules_of
from gramga.learner.folding.glossary import within
from gramga.learner.folding.spelling import Speller
from gramga.learner.naming import named
from gramga.rules import Nonterminal, SymbolKind

TIDYINGS = 3  # each may show more rules to be equal


def without_twins(syntax: Syntax, kept: set[Nonterminal]) -> Syntax:
    """Rules that are equal, once their nonterminals are, as one. It keeps a kept name."""
    rules = {head: group(bodies) for head, bodies in syntax.rules.items()}
    order = sorted(rules, key=lambda head: (head != syntax.start, head not in kept))
    leaders = dict.fromkeys(rules, syntax.start)
    while True:
        firsts: dict[object, Nonterminal] = {}
        bodies = {head: alternatives_of(substituted(rules[head], leaders)) for head in order}
        refined = {head: firsts.setdefault(frozenset(own), head) for head, own in bodies.items()}
        if refined == leaders:
            return Syntax({head: tuple(dict.fromkeys(bodies[head])) for head in firsts.values()}, syntax.symbols)
        leaders = refined


class Writer:
    """Until the end, a nonterminal's name is a hint at its last one, a dash, and a number."""

    def __init__(self, folding: Folding, speller: Speller) -> None:
        self.folding, self.speller = folding, speller
        self.rules: dict[Nonterminal, Item] = {}
        self.heads: dict[Item, Nonterminal] = {}
        self.pools: dict[Pool, Nonterminal] = {}
        self.insides = {
            bag: Nonterminal(f"Inside-{k}") for k, bag in enumerate(dict.fromkeys(folding.insides.values()))
        }
        for pool in reversed(folding.pools):
            self.pools[pool] = self.automaton(pool)
        self.rules |= {head: self.item_of(bag) for bag, head in self.insides.items()}

    def ruled(self, hint: str, item: Item) -> Nonterminal:
        head = self.heads.setdefault(item, Nonterminal(f"{hint}-{len(self.heads)}"))
        self.rules[head] = item
        return head

    def item_of(self, bag: Bag) -> Item:
        heads = dict.fromkeys(self.pools[pool] for pool in bag.pools.values())
        return repeated(choice(heads), int("" not in bag.rows), 1) if heads else EMPTY

    def label(self, places: list[int]) -> Item:
        if places[0] not in self.folding.insides:
            return self.speller.label(places)
        inside = choice(dict.fromkeys(self.insides[self.folding.insides[at]] for at in places))
        return self.ruled("Group", self.speller.label(places, inside))

    def automaton(self, pool: Pool) -> Nonterminal:
        """The steps of a state that have the same phrase share a state after it."""
        numbers: dict[object, int] = {state: number for number, state in enumerate(pool.states)}
        arcs: dict[int, list[tuple[Item, int]]] = defaultdict(list)
        for state in pool.states:
            for step, target in state.targets.items():
                source = numbers[state]
                if step.has_phrase:
                    phrase = self.item_of(pool.slots[state, step.symbol])
                    arcs[source].append((phrase, source := numbers.setdefault((state, phrase), len(numbers))))
                label = self.label(self.folding.places[state, step]) if step.symbol else EMPTY
                arcs[source].append((label, numbers.get(target, END)))
        hint, own = pool.level.name.capitalize(), len(self.pools)
        rules = rules_of(
            arcs, lambda state: Nonterminal(f"{'Rest' if state else hint}-{own}-{state}"), self.speller.settings.copying
        )
        self.rules |= rules
        start = Nonterminal(f"{hint}-{own}-0")
        return start if len(rules) > 1 else self.ruled(hint, rules[start])

    def grammar(self, symbols: SymbolKind) -> Grammar:
        start, glossary = self.insides[self.folding.insides[0]], self.speller.glossary.rules
        rules = {start: EMPTY} | self.rules | glossary
        syntax, kept = (
            Syntax({head: alternatives_of(within(item, symbols)) for head, item in rules.items()}, symbols),
            set(glossary),
        )
        for _ in range(TIDYINGS):
            syntax = readable(without_twins(syntax, kept), kept)
        return Grammar(
            named(syntax, kept, lambda head: head.name.partition("-")[0] if isinstance(head, Nonterminal) else None)
        )
