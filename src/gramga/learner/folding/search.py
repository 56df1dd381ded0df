"""Learns from some of the members, measures that on others, and then takes in whatever the grammar rejects."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gramga.grammar import Grammar
from gramga.learner.folding.logs import log_grammar
from gramga.learner.folding.nesting import nested_grammar
from gramga.learner.folding.settings import CAREFUL, SETTINGS, Settings
from gramga.learner.folding.templates import log_of
from gramga.parsing.recognition import verdicts
from gramga.search import Indices, Sample

BATCH = 1_000_000  # symbols that are copied at a time


class Outcome(NamedTuple):
    grammar: Grammar
    recall: float | None
    learned_from: int  # members


class Folder:
    def __init__(self, sample: Sample, seed: int) -> None:
        self.examples, self.rng = sample.examples, np.random.default_rng(seed)
        self.members, self.non_members = sample.side(True), sample.side(False)
        self.evaluations = 0

    def texts(self, members: Indices) -> list[str]:
        return list(map("".join, self.examples.corpus.take(np.sort(members)).unpack()))

    def some_of(self, members: Indices, share: float = 1) -> Indices:
        """As many as can be learned from quickly, in random order. A very long one waits until it is the shortest."""
        lengths, order = self.examples.corpus.lengths, self.rng.permutation(members)
        order = order[lengths[order] <= max(SETTINGS.most_symbols / SETTINGS.few, lengths[members].min())]
        count = np.searchsorted(np.cumsum(lengths[order]), share * SETTINGS.most_symbols)
        chosen: Indices = order[: max(1, min(int(count), int(share * SETTINGS.most_members)))]
        return chosen

    def grammar_of(self, members: Indices, settings: Settings) -> Grammar | None:
        texts, symbols = self.texts(members), self.examples.symbols
        self.evaluations += 1
        if log := log_of(texts, settings):
            return log_grammar(log, symbols, settings)
        return nested_grammar(texts, symbols, settings)

    def misjudged(self, grammar: Grammar, some: Indices) -> Indices:
        corpus, labels = self.examples.corpus, self.examples.labels
        batches = np.array_split(some, 1 + corpus.lengths[some].sum() // BATCH)
        return np.concatenate([own[verdicts(grammar, corpus.take(own), 1) != labels[own]] for own in batches])

    def outcomes(self) -> Iterator[Outcome]:
        """Each is better than the last."""
        chosen, settings = self.some_of(self.members), SETTINGS
        held_out, rest = np.split(chosen, [int(len(chosen) * SETTINGS.held_out)])
        if not (grammar := self.grammar_of(rest, settings) or self.grammar_of(chosen, settings)):
            return
        yield Outcome(grammar, None, len(rest))
        accepted = len(self.misjudged(grammar, self.non_members))
        careful = self.grammar_of(rest, CAREFUL) if accepted else None
        if careful and 2 * len(self.misjudged(careful, self.non_members)) < accepted:
            grammar, settings = careful, CAREFUL
        recall = 1 - len(self.misjudged(grammar, held_out)) / len(held_out) if len(held_out) >= SETTINGS.few else None
        others = np.setdiff1d(self.members, chosen)
        for review in range(SETTINGS.reviews + 1):
            if review or len(held_out):
                grammar = self.grammar_of(chosen, settings) or grammar
            yield Outcome(grammar, recall, len(chosen))
            if review == SETTINGS.reviews or not len(others := self.misjudged(grammar, others)):
                return
            chosen = np.union1d(chosen, joining := self.some_of(others, 1 / 2))
            others = np.setdiff1d(self.members if len(joining) == len(others) else others, chosen)
