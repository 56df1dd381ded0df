"""Lark's dynamic lexer, to be folded into rules: where the parser wants a terminal, `re.match` says if it is there."""

from collections.abc import Sequence

from gramga.grammar.automata import Dfa
from gramga.grammar.guards import BROKEN, FREE, Guards, Node
from gramga.grammar.lexer import Lexer
from gramga.grammar.syntax import Syntax
from gramga.notations.regex.matching import DEAD, Matches


class DynamicLexer(Lexer):
    """Each token has its own start in `dfa`, and none competes with another."""

    def __init__(self, syntax: Syntax, matches: Matches) -> None:
        self.matches = matches
        super().__init__(syntax)

    def automaton(self) -> Dfa:
        moves = [{letter: state for letter, state in enumerate(row) if state != DEAD} for row in self.matches.moves]
        return Dfa(self.matches.alphabet, moves, [], set())


class MatchGuards(Guards):
    """`numbers[token]` is that of its pattern. A guard also knows the context that the last character left."""

    def __init__(self, lexer: DynamicLexer, numbers: Sequence[int]) -> None:
        self.matches, self.numbers = lexer.matches, numbers
        super().__init__(lexer, (self.matches.leaves, self.matches.rows))

    def start(self, guard: int, token: int) -> int:
        context = max((self.matches.contexts[row] for row in self.sets[guard]), default=0)
        return self.matches.starts[context][self.numbers[token]]

    def onward(self, node: Node, token: int) -> list[tuple[Node, list[int]]]:
        return list(self.edges((node[0] or self.start(node[1], token), node[1])).items())

    def left(self, node: Node, token: int) -> int:
        return self.guard(self.sets[node[1]] | {self.watchers[node[0]]}) if node[0] else BROKEN

    def effects(self, guard: int) -> int:
        guards, touched = self.row(guard), 0
        for token in range(len(self.numbers)):
            start = self.start(guard, token)
            if start != self.start(FREE, token) or any(guards[letter] != FREE for letter in self.dfa.moves[start]):
                touched |= 1 << token
        return touched
