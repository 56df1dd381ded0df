"""The end of a run: a walk among grammars that fit as well as its leader, steered by the objective itself.

An island's own prices favour grammars that save a few symbols by tricks, and such tricks tend to admit rare
wrong strings. The objective favours the structure that produced the members, but is too slow to search with.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gramga._support.seeds import stream_seed
from gramga.learner.evolve.island import (
    CHAIN_WORK,
    TEMPERATURES,
    Island,
    PricedSet,
    Report,
    Style,
    renewed,
    start_run,
    workspace,
)
from gramga.learner.objective import Score, Tolerance, misjudged, score_of
from gramga.learner.problem import Problem

RATES = (0.0, 0.04, 0.1)  # of repair, grafting and tightening among the edits
SLACK = 6  # the objective sees an edit that the island's prices put at most this much higher
BATCH = 4  # edits that are drawn at a time
HEAT = 0.6
NOTABLE = 0.5  # a smaller gain does not prolong the run
STYLE = Style(
    0.04, 0.04, 0.02, shortness=0, miss=20, false_accept=20, mutant=0, insistence=0, reach=1, shares_prefixes=True
)
PREVIEW = 256  # about this many members decide whether an edit is worth a full score,
PREVIEW_ERROR = 1.5  # which it may be if it looks this much too costly
SCORE_WORK, SYMBOL_WORK = 40_000, 30  # for a score, and for each symbol that it reads


def start_polishing(problem: Problem, code: bytes, rng: Generator) -> Island:
    """More members make the objective's scores steeper, so the walk must be warmer."""
    heat = HEAT * math.sqrt(1 + len(problem.derived) / 512) * 2.5 ** rng.random()
    return replace(start_run(problem, STYLE, [code], rng), heat=heat)


class Scorer:
    """The objective, with a memory and a count of its work."""

    def __init__(self, problem: Problem, tolerance: Tolerance) -> None:
        self.problem, self.tolerance, self.work = problem, tolerance, 0
        self.stride = max(1, len(problem.derived) // PREVIEW)
        self.symbols = int(problem.lengths[problem.derived].sum())
        self.scores: dict[bytes, tuple[Score, NDArray[np.bool_]]] = {}

    def score(self, code: bytes) -> tuple[Score, NDArray[np.bool_]]:
        if code not in self.scores:
            wrong = misjudged(code, self.problem)
            self.scores[code] = score_of(code, wrong, self.problem, self.tolerance), wrong
            self.work += SCORE_WORK + SYMBOL_WORK * self.symbols + len(self.problem.corpus.codes) * 4
        return self.scores[code]

    def preview(self, code: bytes, wrong: NDArray[np.bool_]) -> float:
        """Its score on a part of the members, if it misjudges just those examples."""
        if self.stride == 1:
            return 0
        self.work += SCORE_WORK + SYMBOL_WORK * self.symbols // self.stride
        return score_of(code, wrong, self.problem, self.tolerance, self.stride).total


def polish(
    problem: Problem, tolerance: Tolerance, island: Island, donors: list[bytes], epochs: int, seed: int
) -> Report:
    """One round of an island that is polishing: a function of its arguments alone."""
    scorer, rng, island = Scorer(problem, tolerance), np.random.default_rng(seed), replace(island)
    (leader, _), (current, wrong) = scorer.score(island.leader), scorer.score(island.grammars[0])
    working_set, previewed = PricedSet(problem, island).weighted(None), scorer.preview(current.code, wrong)
    budget, evaluations = epochs * len(TEMPERATURES) * CHAIN_WORK, 0
    while scorer.work < budget:
        donor = donors[rng.integers(len(donors))]
        edits, parsed, work = workspace.chain.neighbours(
            working_set, current.code, donor, RATES, SLACK, BATCH, stream_seed(rng)
        )
        scorer.work, evaluations = scorer.work + work, evaluations + parsed
        for code in edits:
            allowance = -island.heat * math.log(1 - rng.random())
            if (preview := scorer.preview(code, wrong)) > previewed + allowance + PREVIEW_ERROR:
                continue
            score, marks = scorer.score(code)
            if score.errors > current.errors:
                if not np.array_equal(chosen := renewed(problem, island, marks, rng), island.chosen):
                    island.chosen = chosen
                    working_set = PricedSet(problem, island).weighted(None)
            elif score.total < current.total + allowance:
                previewed = preview if np.array_equal(marks, wrong) else scorer.preview(code, marks)
                current, wrong = score, marks
                if score.total < leader.total - NOTABLE:
                    island.improved = island.age + scorer.work
                leader = min(leader, score)
                break
    island.age += budget
    island.grammars, island.leader, island.leader_errors = [current.code], leader.code, leader.errors
    return Report(island, leader, evaluations)
