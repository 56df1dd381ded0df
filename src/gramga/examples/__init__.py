"""Labelled strings."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gramga.examples.corpus import Corpus, String, listed
from gramga.rules import SymbolKind, join, symbol_kind


class Examples:
    """Members and non-members of a language, in order and with repeats.

    A `str` is split into characters unless `symbols="words"`. Any other sequence of `str` is its symbols.
    """

    corpus: Corpus  # every string, in the order given
    labels: NDArray[np.bool_]  # [string] True for a member
    symbols: SymbolKind
    as_text: bool  # the strings came as `str`, so a teacher is asked in that form
    source: str = ""  # the file that they came from
    locate: Callable[[int], str] | None  # names the file and line of a string

    def __init__(
        self, positive: Iterable[String], negative: Iterable[String] = (), *, symbols: SymbolKind | None = None
    ) -> None:
        members = listed(positive, "the positive examples")
        strings = members + listed(negative, "the negative examples")
        self.corpus = Corpus.pack(strings, symbol_kind(symbols))
        self.labels = np.arange(len(strings)) < len(members)
        self.symbols = symbol_kind(symbols, self.corpus.alphabet)
        self.as_text = all(isinstance(string, str) for string in strings)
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

    def text(self, index: int) -> str:
        """One string as text."""
        return join(self.corpus[index], self.symbols)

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
