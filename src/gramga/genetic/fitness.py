"""`evaluate` and the fitness functions. Equation numbers are those of Lankhorst (1996), chapter 5."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gramga._core.genetic.decoding import Decoder
from gramga._core.genetic.population import Population, Register
from gramga._core.grammar.canonical import useful_rules
from gramga._core.grammar.sources import GrammarList, Source
from gramga._support.seeds import choose_seed
from gramga._support.threads import map_on_threads, split
from gramga.counts import Counts, Scores, count_verdicts, generated_shares
from gramga.errors import InputError, InputTypeError, choose, whole_number
from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.grammar.cutting import unseen
from gramga.oracle import oracle_for
from gramga.parsing.recognition import Recognition, grammar_list, recognize_corpus
from gramga.teachers import Teacher

Fitness = str | Callable[[Counts], Scores]

REMEMBERED_GRAMMARS = 1 << 18
SMALLEST_SHARE = 512  # grammars that are worth starting a thread for


def share(part: Scores, whole: float) -> Scores:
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


def f3(counts: Counts) -> Scores:
    """(5.9): F2 times the share of the grammar's own strings that the teacher accepts."""
    return f2(counts) * counts.generated


def choubey(counts: Counts) -> Scores:
    """Choubey and Kharat's (1): right verdicts over wrong verdicts and rules, which count as at least 1."""
    right = counts.positives + counts.negatives - counts.errors
    return 100 * right / np.maximum(counts.errors + counts.rules, 1)


FITNESS = {"f1": f1, "f2": f2, "f3": f3, "choubey": choubey}


class Decodes(Protocol):
    """The part of an encoding that scoring needs."""

    @property
    def terminals(self) -> tuple[str, ...]: ...
    @property
    def decoder(self) -> Decoder: ...
    def as_bytes(self, population: Any) -> NDArray[np.uint8]: ...


class Judge:
    """A fitness function on some examples. A table has a row for each grammar: the arrays of `Counts`."""

    def __init__(
        self, examples: Examples, fitness: Fitness, teacher: Teacher | None, seed: int | None, workers: int
    ) -> None:
        if not isinstance(examples, Examples):
            raise InputTypeError(f"expected Examples, not {type(examples).__name__}")
        self.function = fitness if callable(fitness) else choose("fitness", fitness, FITNESS)
        if self.function is f3 and teacher is None:
            raise InputError('fitness "f3" needs a teacher: a Grammar, or a function of one string')
        generates = teacher is not None and self.function not in (f1, f2, choubey)
        self.oracle = oracle_for(teacher, examples, workers) if teacher is not None and generates else None
        self.examples, self.seed, self.workers = (examples, choose_seed(seed), whole_number("workers", workers, 1))
        positives = np.count_nonzero(examples.labels)
        self.totals = positives, len(examples) - positives, examples.corpus.lengths[examples.labels].sum()

    def corpus_with(self, terminals: Iterable[str]) -> Corpus:
        """The examples, over an alphabet that also has these terminals."""
        corpus = self.examples.corpus
        return Corpus(tuple(dict.fromkeys((*corpus.alphabet, *terminals))), corpus.codes, corpus.offsets)

    def measure(self, source: Source, corpus: Corpus, workers: int) -> Scores:
        """A table, without the counts of rules."""
        table = np.ones((source.count, 5))
        table[:, :3] = count_verdicts(source, corpus, self.examples.labels, workers)
        if self.oracle:
            chosen = np.flatnonzero(f2(self.counts(table)) if self.function is f3 else table[:, 4])
            table[chosen, 4] = generated_shares(source, corpus.alphabet, chosen, self.oracle, self.seed, workers)
        return table

    def counts(self, table: Scores) -> Counts:
        positives, negatives, prefixes, rules, generated = table.T
        return Counts(positives, negatives, prefixes, rules, generated, *map(float, self.totals))

    def score(self, counts: Counts) -> Scores:
        scores = np.ascontiguousarray(self.function(counts), np.float64)
        if scores.shape != counts.rules.shape or np.isnan(scores).any():
            raise InputError("a fitness function must return one number for each grammar, and no NaN")
        return scores

    def count_grammars(self, grammars: list[Grammar]) -> Counts:
        terminals = (terminal for grammar in (grammars if self.oracle else ()) for terminal in grammar.terminals)
        corpus = self.corpus_with(unseen(terminals, self.examples.alphabet))
        source = GrammarList(grammars, corpus.alphabet)
        table = self.measure(source, corpus, self.workers)
        if self.function not in (f1, f2, f3):
            table[:, 3] = useful_rules(source)
        return self.counts(table)


class PopulationJudge(Judge):
    """Judges chromosomes. It parses equal grammars once, also from call to call. For one thread at a time."""

    def __init__(self, encoding: Decodes, *settings: Any) -> None:
        super().__init__(*settings)
        if not hasattr(encoding, "decoder"):
            raise InputTypeError(f"expected an encoding, not {type(encoding).__name__}")
        if missing := set(self.examples.alphabet) - set(encoding.terminals):
            raise InputError(f"the examples have symbols that the encoding lacks: {sorted(missing)!r:.200}")
        self.encoding, self.corpus = encoding, self.corpus_with(encoding.terminals)
        numbers = {symbol: number for number, symbol in enumerate(self.corpus.alphabet)}
        self.symbols = encoding.decoder.symbol_table([numbers[terminal] for terminal in encoding.terminals])
        self.register, self.known = Register(), np.empty((0, 5))

    def source(self, rows: NDArray[np.uint8]) -> Population:
        return Population(self.encoding.decoder, rows, self.symbols)

    def workers_for(self, grammars: int) -> int:
        return self.workers if grammars * (1 + len(self.corpus) // 256) >= SMALLEST_SHARE else 1

    def table(self, population: Any) -> Scores:
        rows = self.encoding.as_bytes(population)
        source, summaries = self.source(rows), np.empty((len(rows), 3), np.uint64)
        parts = split(len(rows), self.workers, 8 * SMALLEST_SHARE)
        map_on_threads(lambda part: source.summarise(*part, summaries), parts, self.workers)
        # The register stays out until its new entries are known, so that an interruption loses only speed.
        register, self.register = self.register, Register()
        before = register.count
        numbers, new = register.enter(summaries)
        if register.count > len(self.known):
            known, self.known = self.known, np.empty((register.count + before, 5))
            self.known[:before] = known[:before]
        if len(new):
            fresh = self.measure(self.source(rows.take(new, 0)), self.corpus, self.workers_for(len(new)))
            fresh[:, 3] = summaries[new, 2]
            self.known[before : register.count] = fresh
        table = self.known.take(numbers, 0)
        if register.count <= REMEMBERED_GRAMMARS:
            self.register = register
        else:
            self.known = np.empty((0, 5))
        return table

    def recognize(self, population: Any) -> Recognition:
        """Every chromosome's verdict on every example."""
        source = self.source(self.encoding.as_bytes(population))
        return recognize_corpus(source, self.corpus, self.workers_for(source.count))


def evaluate(
    grammars: Grammar | Iterable[Grammar] | NDArray[np.integer],
    examples: Examples,
    *,
    fitness: Fitness = "f2",
    encoding: Decodes | None = None,
    teacher: Teacher | None = None,
    seed: int | None = None,
    workers: int = 1,
) -> Scores:
    """The fitness of each grammar, or with `encoding`, of each row of a population.

    `fitness` is "f1", "f2", "f3", "choubey", or a function from `Counts` to an array of scores.
    """
    if encoding is not None:
        judge = PopulationJudge(encoding, examples, fitness, teacher, seed, workers)
        return judge.score(judge.counts(judge.table(grammars)))
    if isinstance(grammars, np.ndarray) and grammars.dtype.kind != "O":
        raise InputError("an array of chromosomes needs its encoding=")
    plain = Judge(examples, fitness, teacher, seed, workers)
    return plain.score(plain.count_grammars(grammar_list(grammars)))
