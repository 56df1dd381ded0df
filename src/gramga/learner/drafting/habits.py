"""What members look like from close up: which tokens follow which, and which are brackets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, islice, permutations

import numpy as np
from numpy.typing import NDArray

from gramga.learner.brackets import MOST_OPENERS, enclosers, summands
from gramga.learner.drafting.draft import numbers_of
from gramga.learner.tokens.kinds import Kinds

USUAL_BRACKETS = ("()", "[]", "{}")
NESTING = 0.9  # of the members that have one of those; in the rest it may be quoted or escaped
CONTENTS, SHORT_CONTENT = 8, 7  # of each bracket, and their tokens
CHANCES = 4  # questions that may show two tokens to be neighbours


def bracket_pairs(members: Sequence[str], usual: Iterable[str]) -> dict[str, str]:
    """The usual pairs, if they mostly nest. Then any tokens that always do, but for a fixed text between them."""
    closers: dict[str, str] = {}

    def consider(opener: str, closer: str, holders: list[str], share: float) -> None:
        if holders and len({opener, closer} - {*closers, *closers.values()}) == 2:
            trial = closers | {opener: closer}
            faults = (member for member in holders if not enclosers(member, trial))
            if next(islice(faults, int((1 - share) * len(holders)), None), None) is None:
                closers[opener] = closer

    for pair in usual:
        consider(pair[0], pair[1], [member for member in members if set(pair) & set(member)], NESTING)
    counts = [Counter(member) for member in members]
    alike: dict[tuple[int, ...], list[str]] = {}
    profiles = {
        token: np.array([count[token] for count in counts]) for token, _ in Counter("".join(members)).most_common()
    }
    for token, profile in profiles.items():
        alike.setdefault(tuple(profile.tolist()), []).append(token)
    for shared, tokens in alike.items():
        holders = list(compress(members, shared))
        pairs = permutations(tokens[:8], 2) if len(set(shared)) > 1 else ()  # equally often in all: a fixed part
        for opener, closer in sorted(pairs, key=lambda pair: holders[0].find(pair[0]) - holders[0].find(pair[1])):
            consider(opener, closer, holders, 1)
    for closer in sorted(profiles.keys() - {*closers, *closers.values()}):
        free = {
            token: profile for token, profile in profiles.items() if token not in {closer, *closers, *closers.values()}
        }
        for openers in (
            summands(profiles[closer], free, MOST_OPENERS) if len(set(profiles[closer].tolist())) > 2 else ()
        ):
            if all(enclosers(member, closers | dict.fromkeys(openers, closer)) for member in members):
                closers |= dict.fromkeys(openers, closer)
                break
    return closers


class Habits:
    def __init__(self, kinds: Kinds) -> None:
        members, tokens, words = kinds.members(), len(kinds.leaders), kinds.words()
        common = [token for token, _ in Counter("".join(members)).most_common()] or ["\0"]
        self.word = next((token for token in common if ord(token) in words), common[0])
        self.edge = tokens  # stands before and after a string
        self.counts = np.bincount(numbers_of("".join(members)), minlength=tokens)
        usual = (kinds.tied(kinds.tokens.read(pair) or "") for pair in USUAL_BRACKETS)
        self.closers = bracket_pairs(members, (pair for pair in usual if len(pair) == 2))
        self.contents = self.contents_in(members)
        # [token, next token] whether a member has them; whether any accepted string that was shrunk does; and the
        # questions that are left for those that only stand beside the same others
        self.follows = np.zeros((tokens + 1, tokens + 1), np.bool_)
        for member in members:
            self.follows[self.pairs(member)] = True
        self.possible, seen = self.follows.copy(), self.follows.astype(np.float32)
        self.chances = CHANCES * (seen @ seen.T @ seen > 0)

    def contents_in(self, members: Iterable[str]) -> dict[str, list[str]]:
        """For each opener, the commonest of the short texts that stand between it and its closer."""
        counts: dict[str, Counter[str]] = {opener: Counter() for opener in self.closers}
        for member in members:
            for end, start in enumerate((enclosers(member, self.closers) or [-1])[:-1]):
                if end - SHORT_CONTENT <= start >= 0 and member[end] == self.closers[member[start]]:
                    counts[member[start]][member[start + 1 : end]] += 1
        return {opener: [text for text, _ in found.most_common(CONTENTS)] for opener, found in counts.items()}

    def padded(self, string: str) -> NDArray[np.int32]:
        return numbers_of(f"{chr(self.edge)}{string}{chr(self.edge)}")

    def pairs(self, string: str) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        tokens = self.padded(string)
        return tokens[:-1], tokens[1:]

    def is_natural(self, string: str) -> bool:
        return bool(self.follows[self.pairs(string)].all())

    def share(self, old: int, new: int) -> None:
        """The new token was counted as the old one."""
        for pairs in (self.follows, self.possible, self.chances):
            pairs[new] |= pairs[old]
            pairs[:, new] |= pairs[:, old]
        self.counts[new] = self.counts[old]

    def levels(self, string: str) -> NDArray[np.int64]:
        """A stretch is balanced if both its ends have the same number here."""
        return np.array(enclosers(string, self.closers) or [0] * (len(string) + 1))
