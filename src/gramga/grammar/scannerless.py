"""A grammar with a lexer as one without, of exactly the same language.

This is the product of the rules with the lexer's guards (Bar-Hillel, Perles and Shamir, 1961), found as Earley's
algorithm would, so that only what can occur is built. Guards that act alike on what may come next count as one,
so a grammar whose tokens cannot run together keeps its shape.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from typing import NamedTuple

from gramga.errors import LimitError
from gramga.grammar.classes import narrowed
from gramga.grammar.expressions import Alternatives, Items
from gramga.grammar.facts import lookaheads
from gramga.grammar.guards import FREE, Guards, Node, short_sighted
from gramga.grammar.lexer import Lexer
from gramga.grammar.lowering import lowered
from gramga.grammar.simplification import trim
from gramga.grammar.syntax import Syntax
from gramga.rules import NAME, CharClass, Nonterminal, Rule, Symbol, Terminal, namer

# No user's name is like these. A gap is any skipped text, and the nonterminal `k` is a gap and then token k.
TEXT, GAP, TEXT_END = Nonterminal(" text"), Nonterminal(" gap"), "end"
QUICK_STEPS = 1_000_000

Goal = tuple[Symbol, int]  # with the guard that it starts under


class Dot(NamedTuple):
    """A place in a rule, with the guards at the rule's start and here."""

    rule: int
    at: int
    first: int
    guard: int


def with_gaps(lexer: Lexer) -> list[Rule]:
    spaced = {str(token): Nonterminal(str(token)) for token in range(len(lexer.tokens))}
    return [
        Rule(TEXT, (lexer.rules[0].head, GAP, TEXT_END)),
        *(Rule(head, tuple(spaced[s] if isinstance(s, str) else s for s in body)) for head, body in lexer.rules),
        *(Rule(head, (GAP, token)) for token, head in spaced.items()),
        Rule(GAP, ()),
        *(Rule(GAP, (GAP, str(token))) for token in sorted(lexer.skipped)),
    ]


class Product:
    """`ways[dot][earlier]` has the guards that the symbol between those two dots can leave."""

    def __init__(self, lexer: Lexer, guards: Guards) -> None:
        self.guards, self.rules, self.end_bit = guards, with_gaps(lexer), 1 << len(lexer.tokens)
        bits: dict[Symbol, int] = {str(token): 1 << token for token in range(len(lexer.tokens))}
        self.ahead = lookaheads(self.rules, bits | {TEXT_END: self.end_bit})
        self.by_head, self.wanted = defaultdict[Symbol, list[int]](list), defaultdict[Symbol, int](int, bits)
        self.wanted[TEXT_END] = self.end_bit
        for number, (head, _) in enumerate(self.rules):
            self.by_head[head].append(number)
            self.wanted[head] |= self.ahead[number][0]
        self.ways: dict[Dot, dict[Dot, set[int]]] = {}
        self.finished: dict[Goal, dict[int, list[Dot]]] = {}  # by the guard that it leaves
        self.waiting: dict[Goal, list[Dot]] = defaultdict(list)
        self.pending: list[Dot] = []
        self.callers: dict[tuple[int, int], list[Goal]] = defaultdict(list)  # by a rule and its first guard
        self.complete: dict[tuple[int, int], list[Dot]] = defaultdict(list)
        self.start = TEXT, guards.opening
        self.predict(self.start)
        while self.pending:
            self.visit(self.pending.pop())

    def simplest(self, guard: int, bits: int) -> int:
        return self.guards.simplest(guard, bits & ~self.end_bit, bits >= self.end_bit)

    def goal(self, dot: Dot) -> Goal:
        symbol = self.rules[dot.rule].body[dot.at]
        return symbol, self.simplest(dot.guard, self.wanted[symbol])

    def predict(self, goal: Goal) -> None:
        symbol, guard = goal
        self.finished[goal] = {}
        if symbol == TEXT_END:
            self.finished[goal] = {FREE: []} if self.guards.may_end(guard) else {}
        elif isinstance(symbol, str):
            self.finished[goal] = {left: [] for left in self.guards.ends(guard, int(symbol))}
        for rule in self.by_head.get(symbol, ()):
            first = self.simplest(guard, self.ahead[rule][0])
            self.callers[rule, first].append(goal)
            self.reach(rule, 0, first, first)
            for dot in self.complete[rule, first]:
                self.finish(goal, dot)

    def reach(self, rule: int, at: int, first: int, guard: int) -> dict[Dot, set[int]]:
        self.guards.spend(1)
        dot = Dot(rule, at, first, self.simplest(guard, self.ahead[rule][at]) if at else first)
        if dot not in self.ways:
            self.ways[dot] = {}
            self.pending.append(dot)
        return self.ways[dot]

    def advance(self, dot: Dot, left: int) -> None:
        self.reach(dot.rule, dot.at + 1, dot.first, left).setdefault(dot, set()).add(left)

    def visit(self, dot: Dot) -> None:
        if dot.at < len(self.rules[dot.rule].body):
            if (goal := self.goal(dot)) not in self.finished:
                self.predict(goal)
            self.waiting[goal].append(dot)
            for left in self.finished[goal]:
                self.advance(dot, left)
            return
        self.complete[dot.rule, dot.first].append(dot)
        for goal in self.callers[dot.rule, dot.first]:
            self.finish(goal, dot)

    def finish(self, goal: Goal, dot: Dot) -> None:
        ends = self.finished[goal].setdefault(dot.guard, [])
        ends.append(dot)
        for waiter in self.waiting[goal] if len(ends) == 1 else ():
            self.advance(waiter, dot.guard)


class Writer:
    """Names the parts of a product that its start leads to, and writes their rules."""

    def __init__(self, lexer: Lexer, product: Product) -> None:
        self.lexer, self.product, self.guards, self.syntax = lexer, product, product.guards, lexer.syntax
        self.whole_tokens = [*self.syntax.fragments, *(token.name for token in self.syntax.tokens if token.name)]
        self.fresh = namer(head.name for head in self.whole_tokens)
        self.gaps: set[Nonterminal] = set()
        self.names: dict[Hashable, Nonterminal] = {}
        self.unwritten: list[tuple[Nonterminal, Callable[[], Iterator[Items]]]] = []
        for name in ("before", "standing_for", "terminal"):
            setattr(self, name, cache(getattr(self, name)))

    def named(self, wish: str, bodies: Callable[..., Iterator[Items]], *key: Hashable) -> tuple[Nonterminal]:
        if key not in self.names:
            self.names[key] = Nonterminal(self.fresh(wish))
            self.unwritten.append((self.names[key], partial(bodies, *key)))
        return (self.names[key],)

    def wish(self, head: Nonterminal) -> str:
        return head.name if NAME.fullmatch(head.name) else {TEXT: "Text", GAP: "Gap"}.get(head, "Part")

    def before(self, dot: Dot) -> Items:
        """What stands for the rule up to the dot."""
        parts = []
        while len(ways := self.product.ways[dot]) == 1:
            ((dot, lefts),) = ways.items()
            parts.append(self.after(dot, lefts))
        if ways:
            parts.append(self.named(f"{self.wish(self.product.rules[dot.rule].head)}_", self.ways_to, dot))
        return tuple(item for part in reversed(parts) for item in part)

    def ways_to(self, dot: Dot) -> Iterator[Items]:
        for earlier, lefts in self.product.ways[dot].items():
            yield self.before(earlier) + self.after(earlier, lefts)
        yield from [()] * (not dot.at)

    def after(self, dot: Dot, guards: set[int]) -> Items:
        """What stands for the symbol after the dot, where it must leave one of those guards."""
        self.guards.spend(1)
        return self.standing_for(*self.product.goal(dot), frozenset(guards))

    def standing_for(self, symbol: Symbol, guard: int, lefts: frozenset[int]) -> Items:
        if not isinstance(symbol, Nonterminal):
            return () if symbol == TEXT_END else self.token(int(str(symbol)), guard, lefts)
        if symbol.name.isdigit() and len(bodies := set(self.instances((symbol, guard), lefts))) == 1:
            return bodies.pop()
        name = self.named(self.wish(symbol), self.instances, (symbol, guard), lefts)
        self.gaps.update(name if symbol == GAP else ())
        return name

    def instances(self, goal: Goal, lefts: frozenset[int]) -> Iterator[Items]:
        for dot in sorted(dot for left in lefts for dot in self.product.finished[goal][left]):
            yield from self.ways_to(dot)

    def token(self, number: int, guard: int, lefts: frozenset[int]) -> Items:
        """As it was written, where neither the guards nor other tokens take anything from it."""
        token, guards = self.lexer.tokens[number], self.guards
        if guards.alters(guard, number) or lefts != guards.ends(guard, number) or number in self.lexer.dfa.altered:
            if number < len(self.lexer.literals) and isinstance(self.lexer.literals[number], str):
                return token.alternatives[0]
            return self.rest((0, guard), number, lefts)
        if token.name:
            return (token.name,)
        return self.named("Skip", iter, token.alternatives) if number in self.lexer.skipped else token.alternatives[0]

    def rest(self, node: Node, number: int, lefts: frozenset[int]) -> Items:
        self.guards.spend(1)
        name, possible = self.lexer.tokens[number].name, lefts & self.guards.lefts(node, number)
        return self.named(f"{name.name}_" if name else "Part", self.ways_on, node, number, possible)

    def ways_on(self, node: Node, number: int, lefts: frozenset[int]) -> Iterator[Items]:
        for target, letters in self.guards.paths(node, number):
            if not lefts.isdisjoint(self.guards.lefts(target, number)):
                if letters[0] < self.guards.end:
                    yield self.terminal(letters), *self.rest(target, number, lefts)
                yield from [()] * (letters[-1] == self.guards.end)
        if self.guards.left(node, number) in lefts:
            yield ()

    def terminal(self, letters: tuple[int, ...]) -> Terminal:
        return narrowed(CharClass.of(self.lexer.dfa.alphabet[letter] for letter in letters if letter < self.guards.end))

    def written(self) -> dict[Nonterminal, Alternatives]:
        self.named("Text", self.instances, self.product.start, frozenset(self.product.finished[self.product.start]))
        rules = {head: tuple(dict.fromkeys(bodies())) or ((head,),) for head, bodies in self.unwritten}
        return rules | {head: self.syntax.definitions[head] for head in self.whole_tokens}


class Scannerless(NamedTuple):
    syntax: Syntax  # some of its rules may derive nothing
    gaps: set[Nonterminal]  # those that stand for skipped text

    def plain_rules(self) -> tuple[Rule, ...]:
        return tuple(trim(lowered(self.syntax)))


def scannerless(lexer: Lexer, guards: Guards | None = None) -> Scannerless:
    writer = Writer(lexer, Product(lexer, guards or Guards(lexer)))
    written = writer.written()
    rules = {head: written[head] for head in lexer.syntax.reached([next(iter(written))], written)}
    return Scannerless(Syntax(rules, lexer.syntax.symbols), writer.gaps)


def quickly_scannerless(lexer: Lexer) -> tuple[Scannerless, bool]:
    """The whole language if that is quick, and else the members that `short_sighted` allows. True for the whole."""
    try:
        return scannerless(lexer, Guards(lexer, most_steps=QUICK_STEPS)), True
    except LimitError:
        return scannerless(lexer, Guards(lexer, short_sighted(lexer.dfa))), False
