"""`evaluate` and the fitness functions. Equation numbers are those of Lankhorst (1996), chapter 5."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core import batch
from gramga._core.sources import GrammarList, Source
from gramga.errors import InputTypeError, choose
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.parallel import map_on_threads
from gramga.recognition import Job, grammar_list, jobs

Scores = NDArray[np.float64]


class Counts(NamedTuple):
    """What a fitness function is made from. The arrays have an entry for each grammar."""

    accepted_positive: NDArray[np.int64]
    accepted_negative: NDArray[np.int64]
    prefix_sum: NDArray[np.int64]  # over the positives
    positives: int
    negatives: int
    positive_length: int  # symbols in all the positives


def share(part: NDArray[np.int64], whole: int) -> Scores:
    """Nothing can be got wrong in an empty set, so its share is 1."""
    return part / whole if whole else np.ones(len(part))


def f1(counts: Counts) -> Scores:
    """(5.5): the share of positives accepted times the share of negatives rejected."""
    rejected = share(counts.negatives - counts.accepted_negative, counts.negatives)
    return share(counts.accepted_positive, counts.positives) * rejected


def f2(counts: Counts) -> Scores:
    """(5.8): like F1, with half of the credit for the part of the positives that was read."""
    rejected = share(counts.negatives - counts.accepted_negative, counts.negatives)
    read = share(counts.prefix_sum, counts.positive_length)
    return (share(counts.accepted_positive, counts.positives) + read) / 2 * rejected


FITNESS: dict[str, Callable[[Counts], Scores]] = {"f1": f1, "f2": f2}


def count(source: Source, examples: Examples, workers: int) -> Counts:
    corpus, labels = examples.corpus, examples.labels

    def run(job: Job) -> NDArray[np.int64]:
        part = np.zeros((job.last - job.first, 3), np.int64)
        batch.run(source, job.first, job.last, corpus, job.chosen, labels=labels.view(np.uint8), counts=part)
        return part

    shares = jobs(source.count, corpus, workers)
    totals = np.zeros((source.count, 3), np.int64)
    for job, part in zip(shares, map_on_threads(run, shares, workers), strict=True):
        totals[job.first : job.last] += part
    positives = int(np.count_nonzero(labels))
    length = int(corpus.lengths[labels].sum())
    return Counts(totals[:, 0], totals[:, 1], totals[:, 2], positives, len(labels) - positives, length)


def evaluate(
    grammars: Grammar | Iterable[Grammar], examples: Examples, *, fitness: str = "f2", workers: int = 1
) -> Scores:
    """The fitness of each grammar on the examples."""
    function = choose("fitness", fitness, FITNESS)
    if not isinstance(examples, Examples):
        raise InputTypeError(f"expected Examples, not {type(examples).__name__}")
    return function(count(GrammarList(grammar_list(grammars), examples.alphabet), examples, workers))
