"""Whether a pattern matches in any text just where, and just as far as, a lexer finds some token."""

from gramga.grammar.automata import NO_TOKEN, Dfa
from gramga.grammar.guards import minimal_watchers
from gramga.grammar.lexer import Lexer
from gramga.notations.regex.matching import ALWAYS, DEAD, NEVER, Matches, explored

NOWHERE = -1  # the dead state of a lexer


def in_step(matches: Matches, start: int, dfa: Dfa, letters: list[int]) -> list[tuple[int, int]]:
    """The pairs of states that the same texts lead to, up to the first in which the pattern has failed."""

    def row(pair: tuple[int, int]) -> list[tuple[int, int]]:
        moves = dfa.moves[pair[1]] if pair[1] != NOWHERE else {}
        onward = zip(matches.moves[pair[0]], letters, strict=True) if pair[0] != DEAD else ()
        return [(state, moves.get(letter, NOWHERE)) for state, letter in onward]

    return list(explored([(start, 0)], row)[0])


class Agreement:
    """A lexer's token may end where its *watcher* allows: a guard against any longer match."""

    def __init__(self, lexer: Lexer) -> None:
        self.lexer, self.dfa = lexer, lexer.dfa
        self.watchers, self.rows = minimal_watchers(self.dfa)

    def token_at(self, state: int) -> int:
        return NO_TOKEN if state == NOWHERE else self.dfa.accepts[state]

    def ending(self, state: int, token: int) -> tuple[int, int]:
        """The watcher over more text if the token is to end in that state, and ALWAYS or NEVER if there is none."""
        last = self.token_at(
            NOWHERE if state == NOWHERE else self.dfa.moves[state].get(len(self.dfa.alphabet), NOWHERE)
        )
        watcher = self.watchers[state] if self.token_at(state) == token else NEVER
        return watcher, ALWAYS if token == (self.token_at(state) if last == NO_TOKEN else last) else NEVER

    def rivals(self, matches: Matches, number: int, token: int, letters: list[int]) -> set[int] | None:
        """The other tokens that the pattern with that number matches too; None if it differs in any other way.

        `letters` is `matches.letters_in(dfa)`.
        """

        def row(node: tuple[int, int, int]) -> list[tuple[int, int, int]]:
            guard, watcher, _ = node
            other = NEVER if watcher == NEVER else ALWAYS
            watchers = [self.rows[watcher][letter] if letter >= 0 else other for letter in letters]
            return [(g, w, self.rows[w][-1]) for g, w in zip(matches.rows[guard], watchers, strict=False)]

        if len(starts := {each[number] for each in matches.starts.values()}) > 1:
            return None
        pairs = in_step(matches, starts.pop(), self.dfa, letters)
        if any(mine == DEAD and self.lexer.prospects.get(state, 0) >> token & 1 for mine, state in pairs):
            return None
        found = {self.token_at(state) for mine, state in pairs if matches.leaves[mine] != NEVER} - {token, NO_TOKEN}
        ends = []
        for mine, state in pairs:
            taken = matches.leaves[mine] != NEVER and self.token_at(state) in found
            ends.append((matches.leaves[mine], *self.ending(state, self.token_at(state) if taken else token)))
            if taken and self.ending(state, token)[1] == ALWAYS:  # by `$`, the token wins after all
                return None
        return found if all(matches.rows[guard][-1] == at_end for guard, _, at_end in explored(ends, row)[0]) else None
