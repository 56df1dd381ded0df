"""Tokens that may stand for each other, such as most operators or the months. The draft sees one of each kind."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from gramga.learner.tokens.bisection import first_fault
from gramga.learner.tokens.lexed import LexedTokens
from gramga.learner.tokens.spelled import SpelledTokens

CONTEXTS, UNSEEN_CONTEXTS = 16, 3  # of each of two tokens, in which the other must be accepted

Context = tuple[str, str]


def shortest_first(strings: Iterable[str]) -> list[str]:
    return sorted(set(strings), key=lambda string: (len(string), string))


class Kinds:
    """`leaders[token]` stands for the token. Strings here are of tokens, each the character of its number."""

    def __init__(self, tokens: LexedTokens | SpelledTokens, ask: Callable[[str], bool], rng: random.Random) -> None:
        self.tokens, self.ask_text, self.rng = tokens, ask, rng
        self.readings = shortest_first(tokens.readings.values())
        self.leaders = list(map(chr, range(len(tokens.patterns))))
        self.answers: dict[str, bool] = {}
        self.kinds: dict[str, list[str]] = {}

    def ask(self, string: str) -> bool:
        if string not in self.answers:
            self.answers[string] = self.ask_text(self.tokens.spell(string))
        return self.answers[string]

    def is_member(self, tokens: list[str]) -> bool:
        return self.ask("".join(tokens))

    def note_refusals(self, texts: Iterable[str]) -> None:
        """Ask about the tokens of these non-members, so that `refusals` has those whose fault is in the tokens."""
        for string in filter(None, map(self.tokens.read, texts)):
            self.ask(string)

    def refusals(self) -> list[str]:
        return [string for string, answer in self.answers.items() if not answer]

    def contexts(self) -> dict[str, dict[Context, Context]]:
        """For each token and each pair of neighbours that it has, the shortest member's text around it."""
        found: dict[str, dict[Context, Context]] = defaultdict(dict)
        for reading in self.readings:
            for at, token in enumerate(reading):
                if (neighbours := (reading[at - 1 : at], reading[at + 1 : at + 2])) not in found[token]:
                    found[token][neighbours] = reading[:at], reading[at + 1 :]
        return found

    def tie(self) -> Iterator[None]:
        contexts, groups, counts = self.contexts(), self.tokens.groups, Counter("".join(self.readings))
        chosen = {t: self.rng.sample([*contexts[t].values()], min(len(contexts[t]), CONTEXTS)) for t in self.leaders}
        lefts = {token: {left for left, _ in found} for token, found in contexts.items()}
        leaders: list[str] = []
        telling: dict[str, dict[Context, None]] = defaultdict(dict)  # of a leader, where another token failed
        parted: set[tuple[str, str]] = set()

        def is_alike(token: str, leader: str, both_ways: bool = True) -> bool:
            if (
                (token, leader) in parted
                or min(ord(token), ord(leader)) < len(self.tokens.given.tokens)
                or not (groups[ord(token)] == groups[ord(leader)] or lefts[token] & lefts[leader] or not counts[token])
            ):
                return False
            swaps = [
                (k, a.join(context))
                for a, b in ((token, leader), (leader, token))[: 1 + both_ways]
                for k, context in enumerate(chosen[b][: CONTEXTS if counts[a] or not both_ways else UNSEEN_CONTEXTS])
            ]
            swaps = [(-1, token.join(context)) for context in telling[leader]] + sorted(swaps)
            if (fault := next((string for _, string in swaps if not self.ask(string)), None)) is not None:
                telling[leader] |= {context: None for context in chosen[leader] if token.join(context) == fault}
            return fault is None

        def place(token: str) -> None:
            nearest = sorted(
                leaders, key=lambda k: -len(contexts[token].keys() & contexts[k].keys()) / len(contexts[k])
            )
            leader = next((leader for leader in nearest if is_alike(token, leader)), token)
            self.leaders[ord(token)] = leader
            leaders.extend([token] * (leader == token and counts[token] > 0))

        for token in sorted(self.leaders, key=lambda token: -counts[token]):
            place(token)
            yield
        for token, leader in zip(map(chr, count()), self.leaders.copy(), strict=False):
            # A hexadecimal letter may have been seen only where any letter may stand.
            for rival in leaders if token != leader else ():
                if not is_alike(self.leaders[ord(token)], rival, False) and is_alike(token, rival):
                    self.leaders[ord(token)] = rival
            yield
        for reading in self.readings:
            while (tied := self.tied(reading)) != reading and not self.ask(tied):
                at = first_fault(reading, tied, self.is_member)
                parted.add((reading[at], tied[at]))
                place(reading[at])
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
        followers = self.followers()
        return "".join([self.rng.choice(followers[leader]) for leader in string])

    def untie(self, member: str, varied: str) -> tuple[str, str]:
        """The teacher refuses this variant of the member, so some tokens leave their kind. Return both leaders."""
        at = first_fault(member, varied, self.is_member)
        leaving = [t for t in self.followers()[member[at]] if not self.ask(varied[:at] + t + member[at + 1 :])]
        for token in leaving:
            self.leaders[ord(token)] = leaving[0]
        self.kinds = {}
        return member[at], leaving[0]
