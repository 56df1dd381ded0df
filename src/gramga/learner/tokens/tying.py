"""Finds each token's leader: one that may stand where it does, and the other way round."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, zip_longest

from gramga.learner.tokens.lexed import LexedTokens
from gramga.learner.tokens.spelled import SpelledTokens

CONTEXTS = 16  # of each of two tokens, in which the other must be accepted
FEW_CONTEXTS, CROWD = 2, 3  # the same for a token that no member has, or whose group has so many with the leader

Context = tuple[str, str]


def contexts_in(readings: Sequence[str]) -> dict[str, dict[Context, Context]]:
    """For each token and each pair of neighbours that it has, the first member's text around it."""
    found: dict[str, dict[Context, Context]] = defaultdict(dict)
    for reading in readings:
        for at, token in enumerate(reading):
            if (neighbours := (reading[at - 1 : at], reading[at + 1 : at + 2])) not in found[token]:
                found[token][neighbours] = reading[:at], reading[at + 1 :]
    return found


class Tying:
    """It fills in `leaders`. A token of the user's has no leader and no follower."""

    def __init__(
        self,
        tokens: LexedTokens | SpelledTokens,
        readings: Sequence[str],
        leaders: list[str],
        ask: Callable[[str], bool],
        rng: random.Random,
    ) -> None:
        self.leaders, self.ask, self.groups, self.alone = leaders, ask, tokens.groups, len(tokens.given.tokens)
        self.words = set(map(chr, tokens.words))
        self.contexts, self.counts = contexts_in(readings), Counter("".join(readings))
        self.chosen = {
            t: rng.sample([*self.contexts[t].values()], min(len(self.contexts[t]), CONTEXTS)) for t in leaders
        }
        self.lefts = {token: {left for left, _ in found} for token, found in self.contexts.items()}
        self.heads: list[str] = []  # the leaders that occur
        self.telling: dict[str, dict[Context, None]] = defaultdict(dict)  # of a leader, where another token failed
        self.parted: set[tuple[str, str]] = set()

    def may_follow(self, token: str, leader: str) -> bool:
        if (token, leader) in self.parted or min(ord(token), ord(leader)) < self.alone:
            return False
        if self.groups[ord(token)] == self.groups[ord(leader)] or self.lefts[token] & self.lefts[leader]:
            return True
        if self.counts[token] or token in self.words:
            return not self.counts[token]
        kind = {other for other in self.counts if self.leaders[ord(other)] == leader}
        return len(kind) > 1 and not kind <= self.words  # a sign that no member has may join a choice of signs

    def is_alike(self, token: str, leader: str, both_ways: bool = True) -> bool:
        """Or, but for `both_ways`, only whether the token may stand where the leader does."""
        crowd = sum(
            k == leader and group == self.groups[ord(token)] for k, group in zip(self.leaders, self.groups, strict=True)
        )
        count = FEW_CONTEXTS if both_ways and (not self.counts[token] or crowd > CROWD) else CONTEXTS
        forth = [(token, context) for context in (*self.telling[leader], *self.chosen[leader][:count])]
        back = [(leader, context) for context in self.chosen[token][: count * both_ways]]
        for stand_in, context in filter(None, chain.from_iterable(zip_longest(forth, back))):
            if not self.ask(stand_in.join(context)):
                self.telling[leader if stand_in == token else token][context] = None
                return False
        return True

    def place(self, token: str) -> None:
        contexts = self.contexts
        nearest = sorted(self.heads, key=lambda k: -len(contexts[token].keys() & contexts[k].keys()) / len(contexts[k]))
        leader = next((k for k in nearest if self.may_follow(token, k) and self.is_alike(token, k)), token)
        self.leaders[ord(token)] = leader
        self.heads += [token] * (leader == token and self.counts[token] > 0)

    def promote(self, token: str) -> None:
        """To a leader that may stand in more places: a hexadecimal letter may be seen only where any letter may be."""
        for rival in (head for head in self.heads if self.may_follow(token, head)):
            if not self.is_alike(self.leaders[ord(token)], rival, False) and self.is_alike(token, rival):
                self.leaders[ord(token)] = rival

    def place_all(self) -> Iterator[None]:
        tokens = sorted(self.leaders, key=lambda token: -self.counts[token])
        yield from map(self.place, tokens)
        yield from map(self.promote, [token for token in tokens if self.leaders[ord(token)] != token])

    def part(self, token: str, leader: str) -> None:
        self.parted.add((token, leader))
        self.place(token)
