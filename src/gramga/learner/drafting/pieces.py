"""From a long member that the draft rejects to a short one that it rejects too: a *lesson*."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import compress, permutations

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.draft import numbers_of

WINDOW = 400  # of a longer string, only this many places are tried as the ends of a cut at one time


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


def bracket_pairs(members: Sequence[str]) -> dict[str, str]:
    """Tokens that nest in every member, with more than a fixed text between them. The commonest go first."""
    counts = [Counter(member) for member in members]
    totals: Counter[str] = Counter("".join(members))
    alike: dict[tuple[int, ...], list[str]] = {}
    for token, _ in totals.most_common():
        alike.setdefault(tuple(count[token] for count in counts), []).append(token)
    closers: dict[str, str] = {}
    for profile, tokens in alike.items():
        holders = list(compress(members, profile))
        if len(set(profile)) == 1:  # equally often in all: a fixed part of the format
            continue
        widest = sorted(permutations(tokens[:8], 2), key=lambda p: holders[0].find(p[0]) - holders[0].find(p[1]))
        for opener, closer in widest:
            if not {opener, closer} & {*closers, *closers.values()}:
                trial = closers | {opener: closer}
                closers = trial if all(enclosers(member, trial) for member in holders) else closers
    return closers


class Habits:
    """What members look like from close up: which tokens follow which, and which are brackets."""

    def __init__(self, members: Sequence[str], tokens: int, words: Container[int]) -> None:
        common = [token for token, _ in Counter("".join(members)).most_common()] or ["\0"]
        self.word = next((token for token in common if ord(token) in words), common[0])
        self.edge = tokens  # stands before and after a string
        self.follows = np.zeros((tokens + 1, tokens + 1), np.bool_)
        self.counts = np.bincount(numbers_of("".join(members)), minlength=tokens)
        self.closers = bracket_pairs(members)
        for member in map(self.padded, members):
            self.follows[member[:-1], member[1:]] = True

    def padded(self, string: str) -> NDArray[np.int32]:
        return numbers_of(f"{chr(self.edge)}{string}{chr(self.edge)}")

    def share(self, old: int, new: int) -> None:
        """The new token was counted as the old one."""
        self.follows[new] |= self.follows[old]
        self.follows[:, new] |= self.follows[:, old]
        self.counts[new] = self.counts[old]

    def levels(self, string: str) -> NDArray[np.int64]:
        """A stretch is balanced if both its ends have the same number here."""
        return np.array(enclosers(string, self.closers) or [0] * (len(string) + 1))


def shortenings(string: str, habits: Habits, focus: int) -> Iterator[str]:
    """With a balanced stretch dropped, alone, or replaced by the commonest word, if that leaves only known
    neighbours. The shortest come first."""
    tokens, levels, size = habits.padded(string), habits.levels(string), len(string)
    places = np.arange(size + 1)
    if size > WINDOW:  # those near the trouble, and a spread of the outermost others
        depths = np.cumsum(np.sign(np.diff(levels, prepend=-1)))
        distances = np.abs(places - focus)
        spread = np.lexsort((places * 2654435761 % size, depths))[: WINDOW // 2]
        places = np.union1d(np.argsort(distances, kind="stable")[: WINDOW // 2], [0, size, *spread])
    last, following, follows = tokens[places][:, None], tokens[places + 1], habits.follows
    lengths = places - places[:, None]
    balanced = (levels[places][:, None] == levels[places]) & (lengths > 0)
    dropped = follows[last, following]
    alone = follows[habits.edge, following][:, None] & follows[last.T, habits.edge]
    replaced = follows[last, ord(habits.word)] & follows[ord(habits.word), following]
    gains = np.array([dropped * lengths, alone * (size - lengths), replaced * (lengths - 1)]) * balanced
    found = np.argwhere(gains)
    for way, start, end in found[np.argsort(-gains[gains != 0], kind="stable")].tolist():
        start, end = places[start], places[end]
        yield string[start:end] if way == 1 else string[:start] + habits.word * (way == 2) + string[end:]


def shrunk(member: str, habits: Habits, stuck_at: Callable[[str], int], is_lesson: Callable[[str], bool]) -> str:
    while (shorter := next(filter(is_lesson, shortenings(member, habits, stuck_at(member))), None)) is not None:
        member = shorter
    return member
