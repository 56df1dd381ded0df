"""Which of several changes to a member the teacher objects to."""

from bisect import bisect_left
from collections.abc import Callable, Sequence


def first_fault(before: Sequence[str], after: Sequence[str], is_member: Callable[[list[str]], bool]) -> int:
    """A place at which going from one to the other, left to right, makes a member a non-member."""
    places = [at for at, (old, new) in enumerate(zip(before, after, strict=True)) if old != new]
    return places[bisect_left(places[:-1], True, key=lambda at: not is_member([*after[: at + 1], *before[at + 1 :]]))]
