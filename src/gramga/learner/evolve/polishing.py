"""The end of a run: a walk among grammars that fit the examples, steered by the objective itself.

The walk's estimate favours grammars that save a few symbols by tricks, and such tricks tend to admit rare wrong
strings. The objective favours the structure that produced the members, but is too slow to search with.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gramga._support.seeds import stream_seed
from gramga.learner.evolve.island import CHAIN_WORK, Estimate, Island, Report, renewed, start_run, workspace
from gramga.learner.objective import Marks, Objective, Score, misjudged

BATCH = 4  # edits that are drawn at a time
SURE = 10  # the weight of every example, so that no edit that misjudges one passes
SCORE_WORK, SYMBOL_WORK = 40_000, 30  # for a score, and for each symbol that it reads


def start_polishing(objective: Objective, code: bytes, rng: Generator) -> Island:
    """More members make the objective's scores steeper, so the walk must be warmer."""
    settings = objective.settings
    warmth = objective.symbol_bits * math.sqrt(1 + len(objective.problem.derived) / settings.working_set / 2)
    heat, strictness = warmth * rng.uniform(*settings.temperatures), settings.strictness[0]
    return replace(start_run(objective, [code], rng), heat=heat, strictness=strictness)


class Scorer:
    """The objective, with a memory and a count of its work."""

    def __init__(self, objective: Objective) -> None:
        problem = objective.problem
        self.problem, self.objective, self.work = problem, objective, 0
        self.stride = max(1, len(problem.derived) // objective.settings.working_set)
        self.symbols = int(problem.lengths[problem.derived].sum())
        self.scores: dict[bytes, tuple[Score, Marks]] = {}

    def score(self, code: bytes) -> tuple[Score, Marks]:
        if code not in self.scores:
            wrong = misjudged(code, self.problem)
            self.scores[code] = self.objective.score(code, wrong), wrong
            self.work += SCORE_WORK + SYMBOL_WORK * self.symbols + len(self.problem.corpus.codes) * 4
        return self.scores[code]

    def preview(self, code: bytes, wrong: Marks) -> float:
        """Its score on a part of the members, if it misjudges just those examples."""
        if self.stride == 1:
            return 0
        self.work += SCORE_WORK + SYMBOL_WORK * self.symbols // self.stride
        return self.objective.score(code, wrong, self.stride).bits


def polish(objective: Objective, island: Island, epochs: int, seed: int) -> Report:
    """One round of an island that is polishing: a function of its arguments alone."""
    scorer, rng, island = Scorer(objective), np.random.default_rng(seed), replace(island)
    (leader, _), (current, wrong) = scorer.score(island.leader), scorer.score(island.grammars[0])
    working_set, previewed = Estimate(objective, island).weighted(SURE), scorer.preview(current.code, wrong)
    budget, evaluations = epochs * 2 * CHAIN_WORK, 0
    while scorer.work < budget:
        edits, parsed, work = workspace.chain.neighbours(
            working_set, current.code, objective.settings.wheel, objective.settings.slack, BATCH, stream_seed(rng)
        )
        scorer.work, evaluations = scorer.work + work, evaluations + parsed
        for code in edits:
            allowance = -island.heat * math.log(1 - rng.random())
            if (preview := scorer.preview(code, wrong)) > previewed + allowance + 2 * objective.symbol_bits:
                continue
            score, marks = scorer.score(code)
            if score.errors > current.errors:
                if not np.array_equal(chosen := renewed(objective, island, marks, rng), island.chosen):
                    island.chosen = chosen
                    working_set = Estimate(objective, island).weighted(SURE)
            elif score.bits < current.bits + allowance:
                previewed = preview if np.array_equal(marks, wrong) else scorer.preview(code, marks)
                current, wrong = score, marks
                if score.bits < leader.bits - objective.symbol_bits / 2:
                    island.improved = island.age + scorer.work
                leader = min(leader, score)
                break
    island.age += budget
    island.grammars, island.leader, island.leader_errors = [current.code], leader.code, leader.errors
    return Report(island, leader, evaluations)
