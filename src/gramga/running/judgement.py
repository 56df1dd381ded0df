"""Judges a grammar as it is printed, on the examples and on the teacher's answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.learner.printing import memorised_in, printed
from gramga.parsing.recognition import verdicts
from gramga.results import TEACHER, Mistake
from gramga.rules import Symbols, join
from gramga.search import Indices, Sample

BATCH_WORK = 4_000_000  # the sum of the squares of a batch's lengths


class Verdicts:
    """Of some rival grammars on some strings. They come in batches, so that an early end keeps the most."""

    def __init__(self, examples: Examples, counted: Indices, rivals: int) -> None:
        self.examples, self.counted = examples, counted
        self.judged = np.zeros(len(examples), np.bool_)
        self.wrong = np.zeros((rivals, len(examples)), np.bool_)

    def batches(self) -> list[Indices]:
        """Of the strings that are left. Shortest first, since one long string can take longer than all the others."""
        lengths = self.examples.corpus.lengths
        order = np.flatnonzero(~self.judged)
        order = order[np.argsort(lengths[order], kind="stable")]
        work = np.cumsum((lengths[order] + 1.0) ** 2) // BATCH_WORK
        parts = np.split(order, np.flatnonzero(np.diff(work)) + 1)
        return [part for part in parts if len(part)]

    def judge(self, grammars: Sequence[Grammar], batch: Indices, workers: int) -> None:
        part = self.examples.take(batch)
        self.wrong[:, batch] = [verdicts(grammar, part.corpus, workers) != part.labels for grammar in grammars]
        self.judged[batch] = True

    def misjudged(self, rival: int) -> Indices:
        indices: Indices = self.counted[self.wrong[rival, self.counted]]
        return indices

    def mistakes(self, rival: int) -> tuple[Mistake, ...]:
        examples, wrong = self.examples, self.misjudged(rival)
        texts = (join(string, examples.symbols) for string in examples.corpus.take(wrong).unpack())
        return tuple(map(Mistake, texts, examples.labels[wrong].tolist(), map(examples.where, wrong.tolist())))


class Judgement:
    """Of the rivals, the one with the fewest errors wins; and of those, the first."""

    def __init__(self, rivals: Sequence[Grammar], sample: Sample, answers: dict[Symbols, bool]) -> None:
        self.rivals, self.sample, self.answers = list(rivals), sample, answers
        symbols, labels = sample.examples.symbols, np.array(list(answers.values()), np.bool_)
        asked = Examples.from_corpus(Corpus.pack(answers, symbols), labels, symbols, lambda _: TEACHER)
        self.on_examples = Verdicts(sample.examples, sample.distinct, len(rivals))
        self.on_answers = Verdicts(asked, np.arange(len(asked)), len(rivals))
        self.winner = 0
        self.listed: set[Symbols] = set()

    def carry_out(self, workers: int) -> None:
        """The examples come first, since a fast teacher's answers can outnumber them a thousand times."""
        try:
            for part in (self.on_examples, self.on_answers):
                for batch in part.batches():
                    part.judge(self.rivals, batch, workers)
        finally:
            self.winner = min(range(len(self.rivals)), key=self.rank)

    def rank(self, rival: int) -> int:
        return len(self.on_examples.misjudged(rival)) + len(self.on_answers.misjudged(rival))

    @property
    def grammar(self) -> Grammar:
        return self.rivals[self.winner]

    @property
    def errors(self) -> int:
        return int(self.on_examples.wrong[self.winner].sum())

    def meet(self, bound: int, at_any_price: bool) -> None:
        """Write rejected members in as rules until at most `bound` examples are misjudged.

        No rule can take a non-member out. If it accepts too many, the price is to list all the members instead.
        """
        examples, wrong = self.sample.examples, self.on_examples.misjudged(self.winner)
        missed = wrong[examples.labels[wrong]]
        if at_any_price and len(wrong) - len(missed) > bound:
            self.write_in(self.sample.side(True), alone=True)
        elif len(wrong) > bound and len(missed):
            missed = missed[np.argsort(examples.corpus.lengths[missed], kind="stable")]
            self.write_in(missed[: len(wrong) - bound], alone=False)

    def write_in(self, members: Indices, alone: bool) -> None:
        """The language gains just these strings, so the new verdicts need no parsing."""
        examples, winner = self.sample.examples, self.winner
        strings = examples.corpus.take(members).unpack()
        self.rivals[winner] = printed(() if alone else self.grammar.rules, examples.symbols, strings)
        self.listed = set(strings)
        for part, gained in (
            (self.on_examples, np.isin(self.sample.firsts, members)),
            (self.on_answers, np.array([string in self.listed for string in self.answers], np.bool_)),
        ):
            known = gained | alone
            part.wrong[winner, known] = (gained != part.examples.labels)[known]
            part.judged |= known

    def memorised(self) -> list[Symbols]:
        """The members that were written in, and those that the search gave a rule that derives nothing else."""
        if self.grammar._lexer:  # nothing was written into it, and its literals are tokens
            return []
        examples, members = self.sample.examples, self.sample.side(True)
        whole = {*self.listed, *memorised_in(self.grammar.rules)}
        alike = members[np.isin(examples.corpus.lengths[members], [len(body) for body in whole])]
        return [string for string in examples.corpus.take(alike).unpack() if string in whole]

    def findings(self) -> dict[str, Any]:
        """The fields of a `Result` that tell of its grammar."""
        examples, members = self.on_examples, self.sample.side(True)
        return {
            "grammar": self.grammar,
            "errors": self.errors,
            "mistakes": examples.mistakes(self.winner),
            "contradicted": self.on_answers.mistakes(self.winner),
            "memorised": tuple(join(string, self.sample.examples.symbols) for string in self.memorised()),
            "rejected_share": float(examples.wrong[self.winner, members].mean()),
            "unjudged": int((~examples.judged).sum() + (~self.on_answers.judged).sum()),
        }
