"""Extensions that Lankhorst proposes in section 5.3: other ways to weigh and choose the examples."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gramga.counts import Counts, Scores
from gramga.errors import number_between
from gramga.examples import Examples
from gramga.genetic.encodings import Chromosomes
from gramga.genetic.fitness import PopulationJudge
from gramga.genetic.operators import Indices
from gramga.genetic.strategy import Cohort, Method, Run

CONTENDERS = 5
WITNESSES = 256  # individuals whose verdicts show how hard an example is


def judge_on(run: Run, examples: Examples) -> PopulationJudge:
    """The run's fitness function on other examples."""
    return PopulationJudge(run.encoding, examples, run.judge.function, run.teacher, run.judge.seed, run.judge.workers)


def difficulty(judge: PopulationJudge, population: Chromosomes) -> Scores:
    """For each example, the share of the individuals that misjudge it."""
    wrong = judge.recognize(population[:WITNESSES]).accepted != judge.examples.labels
    shares: Scores = wrong.mean(0)
    return shares


@dataclass
class Vega(Method):
    """Schaffer's vector-evaluated GA: a third of the parents is chosen for each of F2's three terms."""

    def mates(self, run: Run) -> Indices:
        counts = run.judge.counts(run.cohort.table)
        objectives = counts.accepted_positive, counts.prefix_sum, -counts.accepted_negative
        groups = [run.selection(scores, (run.size + k) // 3, run.rng) for k, scores in enumerate(objectives)]
        return run.rng.permutation(np.concatenate(groups))


@dataclass
class EducationalValue(Method):
    """For selection, an example weighs in proportion to the number of individuals that misjudge it."""

    def mates(self, run: Run) -> Indices:
        labels, lengths = run.judge.examples.labels, run.judge.corpus.lengths
        accepted, prefix = run.judge.recognize(run.cohort.chromosomes)
        weights = 1 + np.count_nonzero(accepted != labels, 0)  # one more, so that a solved example still counts
        positive, negative = weights * labels, weights * ~labels
        plain = run.judge.counts(run.cohort.table)
        sums = accepted @ positive, accepted @ negative, prefix @ positive
        counts = Counts(*sums, plain.rules, plain.generated, positive.sum(), negative.sum(), lengths @ positive)
        return run.selection(run.judge.score(counts), run.size, run.rng)


@dataclass
class DynamicSubsets(Method):
    """Gathercole and Ross's selection: each generation meets only some examples, the hard and the disused."""

    share: float = 0.3
    subset: Any = None
    hardness: Any = None  # [example] the share that misjudged it when it was last in the subset
    age: Any = None  # [example] generations since then

    def subset_judge(self, run: Run) -> PopulationJudge:
        return run.judge if self.subset is None else judge_on(run, run.judge.examples.take(self.subset))

    def assess(self, run: Run, chromosomes: Chromosomes) -> Cohort:
        return Cohort.judged(chromosomes, self.subset_judge(run))

    def next_cohort(self, run: Run, parents: Cohort, children: Chromosomes) -> Cohort:
        labels, share = run.judge.examples.labels, number_between("share", self.share, 0.001, 1)
        if self.subset is None:
            self.subset, self.hardness, self.age = (
                np.arange(len(labels)),
                np.zeros(len(labels)),
                np.zeros(len(labels)),
            )
        self.hardness[self.subset] = difficulty(self.subset_judge(run), run.cohort.chromosomes)
        self.age += 1
        self.age[self.subset] = 0
        keys = run.rng.exponential(size=len(labels)) / (0.01 + self.hardness + (self.age * share / 2) ** 3.5)
        order = np.argsort(keys, kind="stable")
        sides = [order[labels[order] == label] for label in (True, False)]
        self.subset = np.concatenate([side[: int(np.ceil(share * len(side)))] for side in sides])
        return super().next_cohort(run, parents, children)

    def contenders(self, run: Run) -> Cohort:
        leaders = np.append(0, np.argsort(-run.cohort.scores, kind="stable")[:CONTENDERS])
        return Cohort.judged(run.cohort.chromosomes.take(leaders, 0), run.judge)
