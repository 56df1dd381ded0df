"""What members look like from close up: which tokens follow which, and which are brackets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, islice, permutations

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.draft import numbers_of
from gramga.learner.tokens.kinds import Kinds

USUAL_BRACKETS = ("()", "[]", "{}")
NESTING = 0.9  # of the members that have one of those; in the rest it may be quoted or escaped
CHANCES = 4  # questions that may show two tokens to be neighbours


def enclosers(string: str, closers: dict[str, str]) -> list[int] | None:
    """For each place between tokens, where the innermost bracket around it opens; None if they do not nest."""
    opened, found, closing = [-1], [-1], set(closers.values())
    for at, token in enumerate(string):
        if token in closers:
            opened.append(at)
        elif token in closing and (len(opened) < 2 or closers[string[opened.pop()]] != token):
            return None
        found.append(opened[-1])
    return found if len(opened) == 1 else None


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
    for token, _ in Counter("".join(members)).most_common():
        alike.setdefault(tuple(count[token] for count in counts), []).append(token)
    for profile, tokens in alike.items():
        holders = list(compress(members, profile))
        pairs = permutations(tokens[:8], 2) if len(set(profile)) > 1 else ()  # equally often in all: a fixed part
        for opener, closer in sorted(pairs, key=lambda pair: holders[0].find(pair[0]) - holders[0].find(pair[1])):
            consider(opener, closer, holders, 1)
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
        # [token, next token] whether a member has them; whether any accepted string that was shrunk does; and the
        # questions that are left for those that only stand beside the same others
        self.follows = np.zeros((tokens + 1, tokens + 1), np.bool_)
        for member in members:
            self.follows[self.pairs(member)] = True
        self.possible, seen = self.follows.copy(), self.follows.astype(np.float32)
        self.chances = CHANCES * (seen @ seen.T @ seen > 0)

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
