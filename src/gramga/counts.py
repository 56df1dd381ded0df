"""What a fitness function is made from, counted for many grammars at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.batch import dispatch
from gramga._core.grammar.sampler import sample_each
from gramga._core.grammar.sources import Source
from gramga._support.threads import map_on_threads, split
from gramga.examples.corpus import Corpus
from gramga.oracle import Oracle
from gramga.parsing.recognition import Job, jobs

Scores = NDArray[np.float64]

GENERATED_STRINGS, GENERATED_LENGTH = 100, 30
GENERATING_GRAMMARS = 1024  # at a time, which bounds the memory for their strings


class Counts(NamedTuple):
    """Each array has an entry for each grammar."""

    accepted_positive: Scores
    accepted_negative: Scores
    prefix_sum: Scores  # over the positives
    rules: Scores  # that take part in deriving a member
    generated: Scores  # the share of its own strings that the teacher accepts; 1 with no teacher
    positives: float
    negatives: float
    positive_length: float  # symbols in all the positives

    @property
    def errors(self) -> Scores:
        return self.positives - self.accepted_positive + self.accepted_negative

    @property
    def solved(self) -> NDArray[np.bool_]:
        """No example is misjudged, and the teacher, if asked, accepted all that was generated."""
        solved: NDArray[np.bool_] = (self.errors == 0) & (self.generated == 1)
        return solved


def count_verdicts(source: Source, corpus: Corpus, labels: NDArray[np.bool_], workers: int) -> NDArray[np.int64]:
    """[grammar] accepted positives, accepted negatives, and the sum of the positives' prefix lengths."""

    def run(job: Job) -> NDArray[np.int64]:
        part = np.zeros((job.last - job.first, 3), np.int64)
        dispatch.run(source, job.first, job.last, corpus, job.chosen, labels=labels.view(np.uint8), counts=part)
        return part

    shares = jobs(source.count, corpus, workers)
    parts = map_on_threads(run, shares, workers)
    if len(parts) == 1:
        return parts[0]
    totals = np.zeros((source.count, 3), np.int64)
    for job, part in zip(shares, parts, strict=True):
        totals[job.first : job.last] += part
    return totals


def generated_shares(
    source: Source, alphabet: Sequence[str], chosen: NDArray[np.int64], oracle: Oracle, seed: int, workers: int
) -> Scores:
    """The share of each chosen grammar's own strings that are members; 0 if it generates none."""

    def run(part: NDArray[np.int64]) -> Scores:
        codes, offsets, owners = sample_each(source, part, GENERATED_STRINGS, GENERATED_LENGTH, seed % 2**64)
        answers = oracle.ask_corpus(Corpus(tuple(alphabet), codes, offsets))
        return np.bincount(owners, answers, len(part)) / GENERATED_STRINGS

    workers = 1 if callable(oracle.teacher) else workers  # the oracle has its own, for a command
    parts = [
        chosen[start : min(start + GENERATING_GRAMMARS, last)]
        for first, last in split(len(chosen), workers)
        for start in range(first, last, GENERATING_GRAMMARS)
    ]
    return np.concatenate([np.empty(0), *map_on_threads(run, parts, workers)])
