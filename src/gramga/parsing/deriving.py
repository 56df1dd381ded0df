"""Sets the parsers of `_core/trees` up for a grammar's choices."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Packed
from gramga._core.grammar.terminals import TerminalMap
from gramga._core.stream.reader import as_characters
from gramga._core.trees.chart import LAST_BIT, Chart
from gramga._core.trees.deriver import Deriver
from gramga._core.trees.program import Program
from gramga._core.trees.threads import Threads
from gramga.examples.corpus import Corpus, is_numbers
from gramga.grammar import Grammar
from gramga.grammar.choices import Choices
from gramga.grammar.classes import least, partition
from gramga.grammar.facts import components, corner, cycles, lookaheads, nullables, reachable, spread
from gramga.rules import CharClass, Nonterminal, Rule, Symbol, Terminal, bodies_by_head, encode, terminals_of

Nodes = NDArray[Any]  # of `deriver.NODE`. A node's mark is the number of its rule among the choices' rules
Matches = dict[Any, dict[int, float]]  # [terminal][letter] its chance
COST_OF_A_BIT = 1 << 16  # costs are whole numbers, so that equal ones tie exactly


@dataclass(frozen=True)
class Held:
    """The terminal of a class or a token: a set of letters."""

    head: Nonterminal


def choices_of(grammar: Grammar) -> Choices:
    return Choices(grammar._written)


def readable(grammar: Grammar, string: Any) -> Any:
    """As a `Deriver` takes it: a `str` of characters, or else a tuple of words."""
    kind = grammar.symbols
    if kind != "words" and type(text := as_characters(string, kind)) is str:
        return text
    if is_numbers(string):
        symbols = Corpus.from_numbers([string], tuple(map(least, grammar.terminals)))[0]
    else:
        symbols = Corpus.pack([string], kind)[0]
    return symbols if kind == "words" or not {1}.issuperset(map(len, symbols)) else "".join(symbols)


def chance_in(parts: Sequence[tuple[CharClass, float]], character: str) -> float:
    return next((chance for part, chance in parts if character in part), 0)


def by_characters(choices: Choices) -> tuple[list[Terminal], Matches]:
    """The letters, and what each terminal holds."""
    parts = {head: found.parts for head, found in choices.classes.items()}
    literals = [terminal for terminal in terminals_of(choices.rules) if isinstance(terminal, str)]
    pieces = partition([*literals, *(part for listed in parts.values() for part, _ in listed)])
    numbers = {piece: n for n, piece in enumerate(dict.fromkeys(p for group in pieces.values() for p in group))}
    matches: Matches = {literal: {numbers[literal]: 1} for literal in literals}
    for head, listed in parts.items():
        matches[Held(head)] = {numbers[piece]: chance for part, chance in listed for piece in pieces[part]}
    return list(numbers), matches


def by_tokens(choices: Choices, grammar: Grammar) -> tuple[int, Matches]:
    """The number of letters, and what the terminal of each leaf holds."""
    assert grammar._lexer is not None
    tokens = Packed.terminals.__get__(grammar)  # type: ignore[attr-defined, unused-ignore]
    numbers: dict[Any, int] = {grammar._lexer.symbol(int(token)): number for number, token in enumerate(tokens)}
    alone = {
        least(s): number for s, number in numbers.items() if type(s) is CharClass or (type(s) is str and not s[1:])
    }
    matches: Matches = {}
    for head, symbol in choices.leaves.items():
        if head in choices.classes:
            chances = ((number, chance_in(choices.classes[head].parts, one)) for one, number in alone.items())
            matches[Held(head)] = {number: chance for number, chance in chances if chance}
        else:
            matches[Held(head)] = {numbers[symbol]: 1} if symbol in numbers else {}
    return len(tokens), matches


def ranks_of(rules: Sequence[Rule], firsts: Sequence[int], numbers: Mapping[Any, int]) -> NDArray[np.int32]:
    """[dot, then nonterminal] an order in which an item comes after those that lead to it without reading."""
    nullable, size = nullables(rules), firsts[-1] - 1
    edges: dict[int, list[int]] = defaultdict(list)
    for first, (head, body) in zip(firsts, rules, strict=False):
        edges[first + len(body)].append(size + numbers[head])
        for dot, symbol in enumerate(body, first):
            edges[dot] += [dot + 1] * (symbol in nullable)
        for dot, symbol in enumerate(corner(body, nullable), first):
            if symbol in numbers:
                edges[size + numbers[symbol]].append(dot + 1)
    order = [node for component in components(edges) for node in reversed(component)]
    ranks = np.zeros(size + len(numbers), np.int32)
    ranks[order] = np.arange(len(order), 0, -1)
    return ranks


class Derivations:
    """Gives a node for each use of a rule of the `marked` heads.

    With a lexer it reads tokens, unless it is `spelled`: then it reads the characters of one token, or of a gap.
    """

    def __init__(
        self, grammar: Grammar, choices: Choices, marked: Container[Nonterminal], spelled: bool = False
    ) -> None:
        self.has_costs, self.scanner = grammar._has_weights, None if spelled else grammar._scanner
        self.starts = [*choices.leaves, *choices.gaps.values(), *choices.texts] if spelled else [choices.start]
        ends = choices.leaves if self.scanner else choices.classes
        self.rules = [Rule(head, (Held(head),) if head in ends else body) for head, body in choices.rules]  # type: ignore[arg-type]
        self.alphabet: TerminalMap | None = None
        if self.scanner:
            letters, self.matches = by_tokens(choices, grammar)
        else:
            alphabet, self.matches = by_characters(choices)
            letters, self.alphabet = len(alphabet), TerminalMap(alphabet)
        code, nonterminals, terminals = encode(self.rules)
        self.numbers = {head: number for number, head in enumerate(nonterminals)}
        self.firsts = list(accumulate((len(body) + 2 for _, body in self.rules), initial=1))
        marks, costs = np.full((2, self.firsts[-1]), -1, np.int32)
        marks[self.firsts[:-1]] = [number if head in marked else -1 for number, (head, _) in enumerate(self.rules)]
        costs[self.firsts[:-1]] = self.costs(choices.chances)
        held = [sorted(self.matches.get(terminal, {}).items()) for terminal in terminals]
        self.program = Program(
            Packed(code, len(nonterminals), terminals),
            letters + 1,
            marks,
            costs,
            self.shows(marked),
            np.array(list(accumulate(map(len, held), initial=0)), np.int32),
            np.array([letter for pairs in held for letter, _ in pairs], np.int32),
            self.costs([chance for pairs in held for _, chance in pairs]),
        )
        self.spares: list[Deriver] = []

    def costs(self, chances: Sequence[float]) -> NDArray[np.int32]:
        unit = COST_OF_A_BIT * self.has_costs
        return np.array([round(-unit * math.log2(chance)) if unit else 0 for chance in chances], np.int32)

    def shows(self, marked: Container[Nonterminal]) -> NDArray[np.int32]:
        """[nonterminal] whether it is marked, or can end in one that is."""
        callers = defaultdict[Symbol, list[Symbol]](list)
        for head, body in self.rules:
            callers[body[-1] if body else ""].append(head)
        found = spread(defaultdict[Symbol, int](int, {head: 1 for head in self.numbers if head in marked}), callers)
        return np.array([found[head] for head in self.numbers], np.int32)

    @cached_property
    def is_left_recursive(self) -> bool:
        nullable, top = nullables(self.rules), Nonterminal("")
        bodies = bodies_by_head([Rule(top, tuple(self.starts)), *self.rules])
        firsts = {head: [s for body in bodies[head] for s in corner(body, nullable)] for head in reachable(top, bodies)}
        return bool(cycles(firsts))  # type: ignore[arg-type]

    def chart(self) -> Chart:
        bits = {terminal: sum({1 << letter % LAST_BIT for letter in held}) for terminal, held in self.matches.items()}
        whole = [Rule(Nonterminal(""), (start, "")) for start in self.starts]
        masks = lookaheads([*self.rules, *whole], bits | {"": 1 << LAST_BIT})[: len(self.rules)]
        ahead = b"".join(mask.to_bytes(32, "little") for listed in masks for mask in (0, *listed))
        ranks = ranks_of(self.rules, self.firsts, self.numbers)
        return Chart(self.program, ranks, np.frombuffer(ahead, np.uint8).reshape(-1, 32))

    @contextmanager
    def deriver(self) -> Iterator[Deriver]:
        """One for this thread alone. It is kept for what it has cached, unless an error may have left that unsound."""
        try:
            deriver = self.spares.pop()
        except IndexError:
            threads = None if self.is_left_recursive else Threads(self.program, self.has_costs)
            deriver = Deriver(threads, self.chart, self.alphabet, self.scanner)
        yield deriver
        self.spares.append(deriver)

    def nodes(self, strings: list[Any], starts: Sequence[Nonterminal] = ()) -> tuple[Nodes, NDArray[np.int64]]:
        """Those of all the strings, and how many each has: -1 for a non-member."""
        with self.deriver() as deriver:
            return deriver.derive_all(strings, [self.numbers[start] for start in starts] or [0] * len(strings))
