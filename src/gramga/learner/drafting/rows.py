"""A draft as the grammar that it will be printed as: each distinct row of its table is a nonterminal."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.draft import Draft

RULE, TOKEN = 2, 0.5  # the size of a nonterminal's head, and of a token as an alternative


def live_rows(draft: Draft) -> dict[bytes, list[int]]:
    """The slots that have each row."""
    slots, live = draft.live()
    found: dict[bytes, list[int]] = {}
    for slot, row in zip(np.flatnonzero(slots).tolist(), draft.table[slots] & live, strict=True):
        found.setdefault(row.tobytes(), []).append(slot)
    return found


def nested(rows: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """[row, row] the largest rows that lie within each; and [row, production] what those leave over."""
    counts = rows.astype(np.float32)
    within = (counts @ counts.T == rows.sum(1)) & (rows.sum(1) > 1)
    np.fill_diagonal(within, False)
    inner = within.astype(np.float32)
    return within & (inner @ inner == 0), rows & (inner @ counts == 0)


def matrix_of(rows: Sequence[bytes]) -> NDArray[np.bool_]:
    return np.frombuffer(b"".join(rows), np.bool_).reshape(len(rows), -1)


def size_of(draft: Draft) -> float:
    """About that of the printed grammar, in which each row is a rule that names the rows within it.

    Of two that are otherwise equal, the one with fewer edges is a little smaller.
    """
    classes = live_rows(draft)
    rows = matrix_of(list(classes))
    named, spelt = nested(rows)
    symbols = sum(map(len, classes.values())) + named.sum() + spelt[:, draft.empty :].sum()
    return float(symbols + TOKEN * spelt[:, : draft.empty].sum() + RULE * (rows.sum(1) > 1).sum() + rows.mean() / 10)
