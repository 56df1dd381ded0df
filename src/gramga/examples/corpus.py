"""Strings packed into flat arrays, the form that the core reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from gramga._core.support import packing
from gramga.errors import InputTypeError
from gramga.rules import SymbolKind

T = TypeVar("T")
Bytes = bytes | bytearray | memoryview
String = Sequence[str]
Sample = String | Bytes
Input = Sample | NDArray[np.integer]  # numbers are indices into a grammar's `terminals`


def is_numbers(string: object, dimensions: int = 1) -> bool:
    return isinstance(string, np.ndarray) and string.ndim == dimensions and string.dtype.kind in "iu"


def listed(strings: Iterable[T], what: str) -> list[T]:
    """A collection of strings as a list. A bare `str` is refused: it would read as one-letter strings."""
    if isinstance(strings, str | Bytes) or not isinstance(strings, Iterable):
        raise InputTypeError(f"{what} must be a collection of strings, not {strings!r:.60}; put it in a list")
    if hasattr(strings, "columns"):  # iterating a data frame would give its column names
        raise InputTypeError(f"{what} must be one column, not a whole table")
    return strings.tolist() if isinstance(strings, np.ndarray) and strings.dtype.kind in "UO" else list(strings)


@dataclass(frozen=True, eq=False)
class Corpus:
    """String k is `codes[offsets[k]:offsets[k + 1]]`, and a code is an index into `alphabet`."""

    alphabet: tuple[str, ...]
    codes: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def pack(cls, strings: Iterable[Sample], symbols: SymbolKind) -> Self:
        """`symbols` says how a `str` is split, and only "bytes" takes bytes. Other sequences are their symbols."""
        packer = packing.Packer(symbols)
        packer.extend(strings)
        return cls(*packer.finish())

    @classmethod
    def from_numbers(cls, strings: Sequence[NDArray[np.integer]], alphabet: tuple[str, ...]) -> Self:
        """A number outside the alphabet becomes a symbol that no grammar has."""
        if isinstance(strings, np.ndarray):
            codes, lengths = strings.ravel(), np.full(len(strings), strings.shape[-1])
        else:
            codes, lengths = np.concatenate(strings), np.array([len(string) for string in strings])
        codes = np.where((codes >= 0) & (codes < len(alphabet)), codes, np.int32(len(alphabet)))
        return cls((*alphabet, ""), codes.astype(np.int32, copy=False), np.append(0, np.cumsum(lengths)))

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
