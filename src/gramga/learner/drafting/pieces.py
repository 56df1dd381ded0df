"""From a long member that the draft rejects to a short one that it rejects too: a *lesson*."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.habits import Habits

WINDOW = 400  # of a longer string, only this many places are tried as the ends of a cut at one time
TRIED = 300  # shortenings of one string
SHORT = 5  # tokens; such a lesson is worth no question about new neighbours


def novel(members: Iterable[str]) -> Iterator[str]:
    """Those that have three tokens in a row as no earlier one does."""
    seen: set[str] = set()
    for member in members:
        count = len(seen)
        seen.update(member[max(end - 3, 0) : end] for end in range(len(member) + 3))
        if len(seen) > count:
            yield member


def shortenings(string: str, habits: Habits, follows: NDArray[np.bool_], focus: int) -> Iterator[str]:
    """With a balanced stretch dropped, alone, or replaced by the commonest word, if that leaves only neighbours
    that `follows` allows. The shortest come first."""
    tokens, levels, size = habits.padded(string), habits.levels(string), len(string)
    places = np.arange(size + 1)
    if size > WINDOW:  # those near the trouble, and a spread of the outermost others
        depths = np.cumsum(np.sign(np.diff(levels, prepend=-1)))
        distances = np.abs(places - focus)
        spread = np.lexsort((places * 2654435761 % size, depths))[: WINDOW // 2]
        places = np.union1d(np.argsort(distances, kind="stable")[: WINDOW // 2], [0, size, *spread])
    last, following = tokens[places][:, None], tokens[places + 1]
    lengths = places - places[:, None]
    balanced = (levels[places][:, None] == levels[places]) & (lengths > 0)
    dropped = follows[last, following]
    alone = follows[habits.edge, following][:, None] & follows[last.T, habits.edge]
    replaced = follows[last, ord(habits.word)] & follows[ord(habits.word), following]
    gains = np.array([dropped * lengths, alone * (size - lengths), replaced * (lengths - 1)]) * balanced
    found = np.argwhere(gains)[np.argsort(-gains[gains != 0], kind="stable")]
    if len(found) > TRIED:  # the boldest, the most timid, and ever fewer of those between
        ranks = np.geomspace(1, len(found), TRIED // 2).astype(np.int64)
        found = found[np.union1d(ranks - 1, len(found) - ranks)]
    for way, start, end in found.tolist():
        start, end = places[start], places[end]
        yield string[start:end] if way == 1 else string[:start] + habits.word * (way == 2) + string[end:]


def shrunk(member: str, habits: Habits, stuck_at: Callable[[str], int], is_lesson: Callable[[str], bool]) -> str:
    """Known neighbours are tried first. Likely ones come next, each pair until it has failed a few times."""

    def is_bold_lesson(string: str) -> bool:
        pairs = habits.pairs(string)
        if habits.possible[pairs].all() or not habits.chances[pairs].all():
            return False
        if found := is_lesson(string):
            habits.possible[pairs] = True
        habits.chances[pairs] -= ~habits.possible[pairs]
        return found

    while True:
        focus = stuck_at(member) if len(member) > WINDOW else 0  # only a window needs one
        known = filter(is_lesson, shortenings(member, habits, habits.possible, focus))
        likely = filter(is_bold_lesson, shortenings(member, habits, habits.chances > 0, focus))
        if (shorter := next(chain(known, likely if len(member) > SHORT else ()), None)) is None:
            return member
        member = shorter
