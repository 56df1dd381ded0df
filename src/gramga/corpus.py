"""Strings packed into flat arrays, the form that the core reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gramga._core import packing
from gramga.errors import InputTypeError
from gramga.rules import SymbolKind

String = Sequence[str]


def listed(strings: Iterable[String], what: str) -> list[String]:
    """A collection of strings as a list. A bare `str` is refused: it would read as one-letter strings."""
    if isinstance(strings, str | bytes) or not isinstance(strings, Iterable):
        raise InputTypeError(f"{what} must be a collection of strings, not {strings!r:.60}; put it in a list")
    return list(strings)


@dataclass(frozen=True, eq=False)
class Corpus:
    """String k is `codes[offsets[k]:offsets[k + 1]]`, and a code is an index into `alphabet`."""

    alphabet: tuple[str, ...]
    codes: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def pack(cls, strings: list[String], symbols: SymbolKind) -> Self:
        """`symbols` says how a `str` is split. Any other sequence is its symbols as given."""
        return cls(*packing.pack(strings, symbols == "words"))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> tuple[str, ...]:
        return packing.unpack(self.alphabet, self.codes, self.offsets[index : index + 2])[0]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.offsets[1:] - self.offsets[:-1]

    def unpack(self) -> tuple[tuple[str, ...], ...]:
        return packing.unpack(self.alphabet, self.codes, self.offsets)

    def take(self, indices: NDArray[np.intp]) -> Self:
        """Those strings, over the same alphabet."""
        lengths = self.lengths[indices]
        offsets = np.concatenate(([0], np.cumsum(lengths)))
        places = np.repeat(self.offsets[indices] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return type(self)(self.alphabet, self.codes[places], offsets)

    def first_occurrences(self) -> NDArray[np.int64]:
        """For each string, the index of the first one equal to it."""
        return packing.first_occurrences(self.codes, self.offsets)
