"""What the longest match demands of the text after a token: that it cannot make the token any longer.

A *guard* is a number for one such demand. It is a set of the lexer's states, none of which may reach a token's end.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from gramga._support import limits
from gramga.errors import LimitError
from gramga.grammar.automata import NO_TOKEN, Dfa
from gramga.grammar.classes import set_bits
from gramga.grammar.facts import spread
from gramga.grammar.lexer import Lexer

FREE, BROKEN = 0, -1
CACHED = ("guard", "row", "edges", "onward", "lefts", "relieved", "paths", "sign", "alters", "effects", "simplest")

Node = tuple[int, int]  # inside a token: the lexer's state, and the guard that earlier tokens left
Watchers = tuple[dict[int, int], list[list[int]]]


def minimised(table: ArrayLike, colours: Sequence[int]) -> tuple[list[int], list[list[int]]]:
    """Merge the states that no text tells apart by colour (Moore, 1956): each one's new number, and the new table.

    `table[state][letter]` is the next state. Colours, like the new numbers, count up from 0 as they first appear.
    """
    moves, kinds, count, steps = np.asarray(table), np.array(colours, np.int32), -1, 0
    while count != (count := kinds.max()):
        numbers: dict[bytes, int] = {}
        signs = np.column_stack([kinds, kinds[moves]])
        kinds = np.array([numbers.setdefault(sign.tobytes(), len(numbers)) for sign in signs], np.int32)
        limits.check_limit("the steps to minimise an automaton", steps := steps + len(moves), limits.LEXER_STEPS)
    return kinds.tolist(), kinds[moves[np.unique(kinds, return_index=True)[1]]].tolist()


def minimal_watchers(dfa: Dfa) -> Watchers:
    """The lexer as it watches for a longer match, minimised: a row for some states, and the rows.

    Row 0 watches for nothing, row 1 is a longer match, and row 2 allows only the end of the text.
    """
    states = [state for state, token in enumerate(dfa.accepts) if token != NO_TOKEN]
    rows = {state: row for row, state in enumerate(states, 3)}
    cells = [(2, letter, 1) for letter in range(len(dfa.alphabet))]
    for state in states:
        for letter, target in dfa.moves[state].items():
            if target not in rows:
                rows[target] = len(rows) + 3
                states.append(target)
            cells.append((rows[state], letter, rows[target] if dfa.accepts[target] == NO_TOKEN else 1))
    table = np.zeros((len(rows) + 3, len(dfa.alphabet) + 1), np.int32)
    table[1] = 1
    filled = np.array(cells, np.int32).reshape(-1, 3)
    table[filled[:, 0], filled[:, 1]] = filled[:, 2]
    kinds, merged = minimised(table, [0, 1, 2] + [0] * len(rows))
    return {state: kinds[row] for state, row in rows.items()}, merged


def short_sighted(dfa: Dfa) -> Watchers:
    """Stricter watchers, which never multiply: the very next character must rule out any longer match."""
    watchers, rows = minimal_watchers(dfa)
    return watchers, [[min(target, 1) for target in row] for row in rows]


def breadth(edges: list[tuple[Node, list[int]]]) -> int:
    return sum([len(letters) for _, letters in edges])


class Guards:
    """The lexer's automaton, run beside a guard. Everything is worked out on first use."""

    def __init__(self, lexer: Lexer, watching: Watchers | None = None, most_steps: int | None = None) -> None:
        self.dfa, self.prospects, self.end = lexer.dfa, lexer.prospects, len(lexer.dfa.alphabet)
        self.watchers, self.rows = watching or minimal_watchers(self.dfa)
        self.sets: list[frozenset[int]] = []
        self.leaders: dict[Hashable, int] = {}
        self.signs: dict[Hashable, int] = {}
        self.outlooks = defaultdict[int, dict[Node, int]](dict)
        self.steps, self.most_steps = 0, most_steps or limits.LEXER_STEPS
        for name in CACHED:
            setattr(self, name, cache(getattr(self, name)))
        self.guard(frozenset())
        self.ended = self.guard(frozenset({2}))  # what `$` leaves
        self.opening = len(self.sets) if self.dfa.opening else FREE  # it demands nothing, and lets `^` match
        self.sets.append(frozenset())

    def spend(self, steps: int) -> None:
        self.steps += 10 * steps  # each takes about as long as ten of the lexer's
        if self.steps > self.most_steps:
            raise LimitError(f"turning the lexer into plain rules takes over {self.most_steps:,} steps")

    def guard(self, rows: frozenset[int]) -> int:
        if 1 in rows:
            return BROKEN
        if 0 in rows:
            return self.guard(rows - {0})
        self.sets.append(rows)
        return len(self.sets) - 1

    def row(self, guard: int) -> list[int]:
        """[letter] what the guard becomes."""
        rows = [self.rows[row] for row in self.sets[guard]] or [self.rows[0]]
        self.spend(len(rows[0]) // 4)
        return [self.guard(frozenset(column)) for column in zip(*rows, strict=True)]

    def edges(self, node: Node) -> dict[Node, list[int]]:
        """The nodes that come next, each with the letters that lead there. Only `$` leads by the last letter."""
        found, guards = defaultdict(list), self.row(node[1])
        moves = self.dfa.moves[self.dfa.opening if node == (0, self.opening) else node[0]]
        self.spend(len(moves) // 8)
        for letter, target in moves.items() if node[1] != self.ended else ():
            if guards[letter] != BROKEN:
                found[target, guards[letter] if letter < self.end else self.ended].append(letter)
        return found

    def onward(self, node: Node, token: int) -> list[tuple[Node, list[int]]]:
        return [edge for edge in self.edges(node).items() if self.prospects[edge[0][0]] >> token & 1]

    def left(self, node: Node, token: int) -> int:
        """The guard that the token leaves if it ends here, or BROKEN if it cannot."""
        state, guard = node
        if self.dfa.accepts[state] != token:
            return BROKEN
        return guard if guard == self.ended else self.guard(self.sets[guard] | {self.watchers[state]})

    def outlook(self, start: Node, token: int) -> int:
        """A bit for each guard that the token can leave from here, above one for whether this node's guard matters."""
        known = self.outlooks[token]
        if start not in known:
            nodes, marks, sources = [start], defaultdict[Node, int](int), {start: list[Node]()}
            for node in nodes:
                left, edges, free = self.left(node, token), self.onward(node, token), (node[0], FREE)
                matters = left != self.left(free, token) or breadth(edges) != breadth(self.onward(free, token))
                marks[node] = (0 if left == BROKEN else 2 << left) | matters
                self.spend(len(edges) + 1)
                for target, _ in edges:
                    if target in known:
                        marks[node] |= known[target]
                    else:
                        nodes += [target] * (target not in sources)
                        sources.setdefault(target, []).append(node)
            known.update(spread(marks, sources))
        return known[start]

    def lefts(self, node: Node, token: int) -> frozenset[int]:
        """The guards that the token can leave from here."""
        return frozenset(set_bits(self.outlook(node, token) >> 1))

    def ends(self, guard: int, token: int) -> frozenset[int]:
        return self.lefts((0, guard), token)

    def relieved(self, node: Node, token: int) -> Node:
        """Without the watchers that are sure to give up before the token ends."""
        rows = [row for row in self.sets[node[1]] if self.outlook((node[0], self.guard(frozenset({row}))), token) & 1]
        return node[0], self.guard(frozenset(rows))

    def paths(self, node: Node, token: int) -> list[tuple[Node, tuple[int, ...]]]:
        """The edges on which the token can still end."""
        found, edges = defaultdict[Node, list[int]](list), self.onward(node, token)
        self.spend(len(edges) // 2 + 1)
        for target, letters in edges:
            if self.outlook(target := self.relieved(target, token), token) > 1:
                found[target] += letters
        return sorted([(target, tuple(sorted(letters))) for target, letters in found.items()], key=itemgetter(1))

    def sign(self, guard: int, token: int) -> int:
        """Equal for two guards only if the token can do just the same under both."""
        return self.signs.setdefault(tuple(self.paths((0, guard), token)), len(self.signs))

    def alters(self, guard: int, token: int) -> bool:
        return bool(self.effects(guard) >> token & 1) and self.sign(guard, token) != self.sign(FREE, token)

    def effects(self, guard: int) -> int:
        """A bit for each token that the guard may make a difference to."""
        guards, touched, usual = self.row(guard), 0, self.dfa.moves[0].items()
        for letter, target in usual:
            touched |= self.prospects[target] if guards[letter] != FREE else 0
        for _, target in usual ^ self.dfa.moves[self.dfa.opening].items() if guard == self.opening else ():
            touched |= self.prospects[target]
        return touched

    def may_end(self, guard: int) -> bool:
        return self.row(guard)[self.end] != BROKEN

    def simplest(self, guard: int, tokens: int, at_end: bool) -> int:
        """One guard for all that act alike on these tokens, and if `at_end`, on the end of the text."""
        touched = self.effects(guard) & tokens
        self.spend(touched.bit_count() // 2)
        signs = tuple([(token, self.sign(guard, token)) for token in set_bits(touched) if self.alters(guard, token)])
        blocks_end = at_end and not self.may_end(guard)
        return self.leaders.setdefault((tokens, at_end, signs, blocks_end), guard) if signs or blocks_end else FREE
