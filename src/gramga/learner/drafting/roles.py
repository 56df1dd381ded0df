"""What a draft's slots and tokens are for: content or signs, and which operators bind more tightly."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.draft import ROOT, Draft


class Roles:
    """As things stand. `words` are the tokens that carry content."""

    def __init__(self, draft: Draft, words: list[int], counts: NDArray[np.int64]) -> None:
        self.draft, self.counts, table = draft, counts, draft.table
        worded = np.any(table[:, words], axis=1)
        worded[ROOT] = True
        self.signs = set(np.flatnonzero(~table[worded, : draft.empty].any(0)).tolist()) - set(words)
        # [slot] whether it is for a phrase, and not just for a sign
        self.hosts = np.array(table[:, draft.empty :].any(1) | worded)

    @cached_property
    def exposed(self) -> NDArray[np.bool_]:
        """[slot, production] whether a phrase of each meets the other, so that the text could group otherwise.

        `not x` in the first slot of `_ + x` is so. Such an edge may pass a question and yet be no part of the format.
        """
        phrases = self.draft.productions[self.draft.empty + 1 :]
        ends = np.array([(slots[0], slots[-1]) for slots, _ in phrases], np.int64).reshape(-1, 2)
        found = np.zeros(self.draft.table.shape, np.bool_)
        for side in (0, 1):
            found[ends[:, side], self.draft.empty + 1 :] |= self.hosts[ends[:, 1 - side]]
        return found

    @cached_property
    def tightness(self) -> NDArray[np.float64]:
        """[production] how often its rarest sign occurs in the members; 0 if it has none."""
        found = np.full(len(self.draft.productions), np.inf)
        for number in np.flatnonzero(~self.hosts).tolist():
            owner, _, sign, _ = self.draft.slots[number]
            found[owner] = min([found[owner], *(self.counts[ord(token)] for token in sign)])
        found[np.isinf(found)] = 0
        return found

    @cached_property
    def inverted(self) -> NDArray[np.bool_]:
        """The exposed edges that put an operator inside one that occurs more, and so probably binds more tightly."""
        outer = self.tightness[[slot.owner for slot in self.draft.slots]]
        found: NDArray[np.bool_] = self.exposed & (self.tightness < outer[:, None])
        return found
