"""Tokens that nest. Each is one character of a string."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

MOST_OPENERS = 4  # of one closer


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


def summands(total: NDArray[np.int64], parts: dict[str, NDArray[np.int64]], most: int) -> Iterator[str]:
    """Sets of at most so many tokens whose counts add up to the total, as `function`, `if` and `do` to `end`."""
    if not total.any():
        yield ""
        return
    rest, first = {token: part for token, part in parts.items() if (part <= total).all()}, np.flatnonzero(total)[0]
    for token in [token for token, part in rest.items() if part[first]][: 8 * bool(most)]:
        yield from (token + others for others in summands(total - rest.pop(token), rest, most - 1))
