"""Labelled strings."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gramga.errors import InputError, InputTypeError
from gramga.examples.corpus import Bytes, Corpus, Sample, listed
from gramga.rules import SymbolKind, join, joined, symbol_kind


def implied_kind(strings: list[Sample]) -> SymbolKind | None:
    """Bytes objects imply their kind of symbols."""
    types = set(map(type, strings))
    if not any(issubclass(kind, Bytes) for kind in types):
        return None
    if any(issubclass(kind, str) for kind in types):
        raise InputTypeError('some examples are str and some bytes; decode those, or set symbols="bytes"')
    return "bytes"


class Examples:
    """Members and non-members of a language, in order and with repeats.

    A `str` is split into characters unless `symbols` is "words", or "bytes" for its UTF-8. Bytes objects are
    bytes. Any other sequence of `str` is its symbols.
    """

    corpus: Corpus  # every string, in the order given
    labels: NDArray[np.bool_]  # [string] True for a member
    symbols: SymbolKind
    as_text: bool  # the strings came as `str` or bytes, so a teacher is asked in that form
    source: str = ""  # the file that they came from
    skipped: tuple[str, ...] = ()  # the places in it that hold a string with no label, or a hidden file
    locate: Callable[[int], str] | None  # names the file and line of a string

    def __init__(
        self, positive: Iterable[Sample], negative: Iterable[Sample] = (), *, symbols: SymbolKind | None = None
    ) -> None:
        members = listed(positive, "the positive examples")
        strings = members + listed(negative, "the negative examples")
        symbols = implied_kind(strings) if symbols is None else symbols
        self.corpus = Corpus.pack(strings, symbol_kind(symbols))
        if symbols == "bytes" and (wide := [s for s in self.alphabet if len(s) > 1 or s > "\xff"]):
            raise InputError(f"the symbol {wide[0]!r:.60} is not one byte")
        self.labels = np.arange(len(strings)) < len(members)
        self.symbols = symbol_kind(symbols, self.corpus.alphabet)
        self.as_text = all(issubclass(kind, str | Bytes) for kind in set(map(type, strings)))
        self.locate = None

    @classmethod
    def from_corpus(
        cls, corpus: Corpus, labels: NDArray[np.bool_], symbols: SymbolKind, locate: Callable[[int], str] | None = None
    ) -> Self:
        self = cls.__new__(cls)
        self.corpus, self.labels, self.symbols = corpus, labels, symbols
        self.as_text, self.locate = True, locate
        return self

    @cached_property
    def positive(self) -> tuple[tuple[str, ...], ...]:
        return self.corpus.take(np.flatnonzero(self.labels)).unpack()

    @cached_property
    def negative(self) -> tuple[tuple[str, ...], ...]:
        return self.corpus.take(np.flatnonzero(~self.labels)).unpack()

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self.corpus.alphabet

    def text(self, index: int) -> Any:
        """One string as a `str`, or as `bytes`."""
        return join(self.corpus[index], self.symbols)

    def strings(self) -> list[Any]:
        """All of them, in order, in the form that a grammar reads most quickly."""
        unpacked = self.corpus.unpack()
        return list(unpacked) if self.symbols == "words" else joined(unpacked, self.symbols)

    def where(self, index: int) -> str:
        """Where one string came from, for a message."""
        if self.locate:
            return self.locate(index)
        return f"{'positive' if self.labels[index] else 'negative'}[{self._places[index]}]"

    @cached_property
    def _places(self) -> NDArray[np.intp]:
        return np.where(self.labels, np.cumsum(self.labels), np.cumsum(~self.labels)) - 1

    def take(self, indices: NDArray[np.intp]) -> Self:
        part = self.from_corpus(self.corpus.take(indices), self.labels[indices], self.symbols)
        part.as_text = self.as_text
        return part

    def __len__(self) -> int:
        return len(self.corpus)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Examples):
            return NotImplemented
        return (self.symbols, self.positive, self.negative) == (other.symbols, other.positive, other.negative)

    def __repr__(self) -> str:
        members = np.count_nonzero(self.labels)
        return f"<Examples: {members} positive, {len(self) - members} negative, of {self.symbols}>"
