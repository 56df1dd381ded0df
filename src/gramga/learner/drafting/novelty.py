"""Random strings of a draft with tokens side by side that no accepted string has had: the likeliest to be wrong."""

import random
from collections.abc import Iterator
from itertools import islice

from gramga._core.grammar import sampler
from gramga.learner.drafting.draft import Draft
from gramga.learner.tokens.kinds import Kinds, shortest_first

DRAWN, LONGEST = 1500, 48  # strings, and the tokens that one may have beyond the shortest member's
EDGE = "\U0010ffff"  # stands before and after a string


def runs_of(string: str, width: int) -> set[tuple[str, ...]]:
    string = EDGE + string + EDGE
    return set(zip(*(string[at:] for at in range(width)), strict=False))


class Novelty:
    def __init__(self, draft: Draft, kinds: Kinds, rng: random.Random) -> None:
        self.draft, self.kinds, self.rng = draft, kinds, rng
        self.confirmed: set[tuple[str, ...]] = set()  # pairs and triples of leaders
        self.noted = 0  # answers

    def catch_up(self) -> None:
        answers = self.kinds.answers
        for string in islice(reversed(answers), len(answers) - self.noted):
            if answers[string]:
                self.confirmed |= runs_of(tied := self.kinds.tied(string), 2) | runs_of(tied, 3)
        self.noted = len(answers)

    def strings(self) -> Iterator[str]:
        """Those with a new pair, and then those with a new triple. Answers count as they come in."""
        longest = len(self.kinds.readings[0]) + LONGEST
        drawn = sampler.sample(self.draft.compiled.recognizer, DRAWN, 0, longest, self.rng.getrandbits(63))
        strings = shortest_first(map("".join, drawn or ()))
        for width in (2, 3):
            for string in strings:
                self.catch_up()
                if not runs_of(string, width) <= self.confirmed and self.draft.accepts(string):
                    yield string
