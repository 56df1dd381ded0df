"""Tokens that may stand for each other, such as most operators or the months. The draft sees one of each kind."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from gramga.learner.tokens.bisection import first_fault
from gramga.learner.tokens.lexed import LexedTokens
from gramga.learner.tokens.spelled import SpelledTokens
from gramga.learner.tokens.tying import Tying

BATCH = 8  # questions; the same for any number of workers, so that the answers are


def shortest_first(strings: Iterable[str]) -> list[str]:
    return sorted(set(strings), key=lambda string: (len(string), string))


class Kinds:
    """`leaders[token]` stands for the token. Strings here are of tokens, each the character of its number."""

    def __init__(
        self, tokens: LexedTokens | SpelledTokens, ask_texts: Callable[[list[str]], list[bool]], rng: random.Random
    ) -> None:
        self.tokens, self.ask_texts, self.rng = tokens, ask_texts, rng
        self.readings = shortest_first(tokens.readings.values())
        self.leaders = list(map(chr, range(len(tokens.patterns))))
        self.answers: dict[str, bool] = {}
        self.likely: list[str] = []  # readings of texts that the teacher has accepted, as they were spelt then
        self.kinds: dict[str, list[str]] = {}

    def ask(self, string: str) -> bool:
        return self.answers[string] if string in self.answers else self.ask_all([string])[0]

    def ask_all(self, strings: Sequence[str]) -> list[bool]:
        new = [string for string in strings if string not in self.answers]
        self.answers |= zip(new, self.ask_texts(list(map(self.tokens.spell, new))), strict=True)
        return [self.answers[string] for string in strings]

    def answered(self, strings: Iterable[str]) -> Iterator[tuple[str, bool]]:
        """They are asked about a few at a time."""
        rest = iter(strings)
        while batch := list(islice(rest, BATCH)):
            yield from zip(batch, self.ask_all(batch), strict=True)

    def is_member(self, tokens: list[str]) -> bool:
        return self.ask("".join(tokens))

    def note_refusals(self, texts: Iterable[str]) -> None:
        """Ask about the tokens of these non-members, so that `refusals` has those whose fault is in the tokens."""
        for string in filter(None, map(self.tokens.read, texts)):
            self.ask(string)

    def refusals(self) -> list[str]:
        return [string for string, answer in self.answers.items() if not answer]

    def tie(self) -> Iterator[None]:
        """Place each token, the commonest first. Then part those that a member shows to differ."""
        tying = Tying(self.tokens, self.readings, self.leaders, self.ask, self.rng)
        yield from tying.place_all()
        for reading in self.readings:
            while (tied := self.tied(reading)) != reading and not self.ask(tied):
                at = first_fault(reading, tied, self.is_member)
                tying.part(reading[at], tied[at])
            yield

    def tied(self, varied: str) -> str:
        return varied.translate(self.leaders)

    def members(self) -> list[str]:
        return shortest_first(map(self.tied, self.readings))

    def words(self) -> list[int]:
        return sorted({ord(self.leaders[token]) for token in self.tokens.words})

    def followers(self) -> dict[str, list[str]]:
        """For each leader, the tokens of its kind."""
        if not self.kinds:
            self.kinds = defaultdict(list)
            for token, leader in enumerate(self.leaders):
                self.kinds[leader].append(chr(token))
        return self.kinds

    def varied(self, string: str) -> str:
        """A token that leads no kind stays. A lesson may hold one, once an earlier draft has been brought back."""
        followers = self.followers()
        return "".join([self.rng.choice(followers[leader] or [leader]) for leader in string])

    def untie(self, accepted: str, refused: str) -> tuple[str, str]:
        """One is a variant of the other, so some tokens leave their kind. Return its leader, and theirs."""
        at = first_fault(accepted, refused, self.is_member)
        leader, context = self.leaders[ord(accepted[at])], (refused[:at], accepted[at + 1 :])
        leaving = [t for t in self.followers()[leader] if self.ask(t.join(context)) != self.ask(leader.join(context))]
        for token in leaving:
            self.leaders[ord(token)] = leaving[0]
        self.kinds = {}
        return leader, leaving[0]
