"""The examples as the search sees them: distinct, sorted by length, and with some statistics."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gramga._core.support.packing import Packer
from gramga.examples.corpus import Corpus
from gramga.grammar.sampling import mutants
from gramga.search import Indices

DERIVATION_WORK = 50_000_000  # an ambiguous parse takes the cube of its length
ODD_ABSENCE = 3  # a symbol is oddly absent from a context if chance would have put it there this often
LARGEST_CONTEXT_ALPHABET = 400


def short_and_spread(indices: Indices, count: int, rng: Generator) -> Indices:
    """`count` of these indices, in order: the first ones, and as many again from all the rest."""
    if len(indices) <= count:
        return indices
    first = count // 2
    rest = np.sort(rng.choice(len(indices) - first, count - first, replace=False))
    return np.concatenate([indices[:first], indices[first + rest]])


def odd_absences(corpus: Corpus, members: int) -> tuple[Indices, NDArray[np.uint8]]:
    """For each symbol and end of the members, its context of two symbols; for each context, what it lacks."""
    end, width = len(corpus.alphabet), len(corpus.alphabet) + 1
    offsets = corpus.offsets[1 : members + 1]
    following = np.insert(corpus.codes[: offsets[-1]], offsets, end).astype(np.int64)
    if width > LARGEST_CONTEXT_ALPHABET:
        return np.zeros(len(following), np.int64), np.zeros((1, width), np.uint8)
    last = np.roll(following, 1)
    pairs, contexts = np.unique(np.where(last == end, end, np.roll(last, 1)) * width + last, return_inverse=True)
    after_one = np.bincount(last * width + following, minlength=width**2).reshape(width, width)
    after_two = np.bincount(contexts * width + following, minlength=len(pairs) * width).reshape(-1, width)

    def absent(counts: Any, background: Any) -> Any:
        expected = counts.sum(1, keepdims=True) * background / background.sum(-1, keepdims=True)
        return (counts == 0) & (expected >= ODD_ABSENCE)

    unseen = absent(after_one, after_one.sum(0))[pairs % width] | absent(after_two, after_one[pairs % width])
    return contexts, unseen.view(np.uint8)


class Problem:
    """The corpus holds members, then non-members, then mutants of members, each part shortest first.

    A mutant is a soft non-member: most are not in the language, but some are.
    """

    def __init__(self, corpus: Corpus, members: int, labelled: int, repeats: NDArray[np.float64]) -> None:
        self.corpus, self.repeats = corpus, repeats
        self.members, self.non_members = np.arange(members), np.arange(members, labelled)
        self.mutants = np.arange(labelled, len(corpus))
        self.labelled, self.lengths = labelled, corpus.lengths
        self.by_length = np.argsort(self.lengths, kind="stable")
        self.contexts, self.unseen = odd_absences(corpus, members)
        # The members whose derivations the objective reads.
        self.derived = self.members[np.cumsum(self.lengths[self.members] ** 3) <= DERIVATION_WORK]

    @classmethod
    def of(
        cls,
        members: Sequence[tuple[str, ...]],
        repeats: Sequence[float],
        non_members: Sequence[tuple[str, ...]],
        alphabet: tuple[str, ...],
        most_mutants: int,
        rng: Generator,
    ) -> Self:
        """The strings must be distinct."""
        order = sorted(rng.permutation(len(members)).tolist(), key=lambda index: len(members[index]))
        parents = [members[index] for index in rng.integers(len(members), size=2 * most_mutants).tolist()]
        known = {*members, *non_members}
        soft = [string for string in dict.fromkeys(mutants(parents, alphabet, rng)) if string not in known]
        packer = Packer("characters")
        packer.add(alphabet)  # this fixes the numbers of the symbols
        packer.finish()
        packer.extend([members[index] for index in order])
        packer.extend(sorted(non_members, key=len))
        packer.extend(sorted(soft[:most_mutants], key=len))
        labelled = len(members) + len(non_members)
        return cls(Corpus(*packer.finish()), len(members), labelled, np.array(repeats, np.float64)[order])
