"""Groups the symbols that have the same neighbours, such as the words of one part of speech."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gramga.examples.corpus import Corpus
from gramga.learner.tokens.lexicon import Lexicon
from gramga.rules import Symbols

SMALLEST_ALPHABET = 12
WORTHWHILE = 0.7  # the most tokens, as a share of the symbols, for which a search on classes pays
CONTEXTS = 200  # rarer neighbours count as one
MOST_CLASSES = 200
PRIOR = 0.1  # Dirichlet, for each context
ROUNDS = 4


def cluster(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """A class for each row of context counts, commonest first: the one that explains it best, or a new one."""
    steps = np.arange(counts.sum() + 1)
    # Logarithms of rising factorials: the terms of a Dirichlet-multinomial likelihood.
    cell, whole = (np.append(0, np.cumsum(np.log(steps + a))) for a in (PRIOR, PRIOR * counts.shape[1]))
    pooled, sizes = np.zeros((MOST_CLASSES, counts.shape[1]), np.int64), np.zeros(MOST_CLASSES, np.int64)
    classes, used = np.empty(len(counts), np.int64), 0
    for symbol, row in enumerate(counts):
        seen, options = np.flatnonzero(row), slice(min(used + 1, MOST_CLASSES))
        before, total = pooled[options, seen], row.sum()
        fits = (cell[before + row[seen]] - cell[before]).sum(1) - whole[sizes[options] + total] + whole[sizes[options]]
        classes[symbol] = best = int(np.round(fits, 6).argmax())
        pooled[best] += row
        sizes[best] += total
        used = max(used, best + 1)
    return classes


def word_classes(members: Sequence[Symbols]) -> Lexicon | None:
    """None unless grouping shrinks the alphabet by much. The groups are a guess, good for a first draft."""
    corpus = Corpus.pack(members, "words")
    edge = len(corpus.alphabet)
    if edge < SMALLEST_ALPHABET:
        return None
    order = np.argsort(-np.bincount(corpus.codes), kind="stable")
    text = np.insert(np.argsort(order)[corpus.codes], corpus.offsets, edge)
    inner = np.flatnonzero(text < edge)
    classes = np.arange(edge)
    for _ in range(ROUNDS):
        contexts = np.append(np.minimum(classes, CONTEXTS) + 1, 0)[text]
        width = int(contexts.max()) + 1
        cells = text[inner] * 2 * width + np.array([contexts[inner - 1], contexts[inner + 1] + width])
        classes = cluster(np.bincount(cells.ravel(), minlength=edge * 2 * width).reshape(edge, -1))
    if not 1 < classes.max() + 1 <= WORTHWHILE * edge:
        return None
    groups = [[corpus.alphabet[symbol] for symbol in order[classes == k]] for k in range(classes.max() + 1)]
    return Lexicon.of(groups, ())
