"""The end of a run: a walk among grammars that fit as well as its leader, steered by the referee itself.

An island's own prices favour grammars that save a few symbols by tricks, and such tricks tend to admit rare
wrong strings. The referee favours the structure that produced the members, but is too slow to search with.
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
    Course,
    Island,
    Report,
    Style,
    renewed,
    settle,
    workspace,
)
from gramga.learner.objective import Ruling, Tolerance, misjudged, rule_on
from gramga.learner.problem import Problem

RATES = (0.0, 0.04, 0.1)  # of repair, grafting and tightening among the edits
SLACK = 6  # the referee sees an edit that the island's prices put at most this much higher
BATCH = 4  # edits that are drawn at a time
HEAT = 0.6
NOTABLE = 0.5  # a smaller gain does not prolong the run
STYLE = Style(
    0.04, 0.04, 0.02, shortness=0, miss=20, false_accept=20, mutant=0, insistence=0, reach=1, shares_prefixes=True
)
PREVIEW = 256  # about this many members decide whether an edit is worth a full ruling,
PREVIEW_ERROR = 1.5  # which it may be if it looks this much too costly
RULING_WORK, SYMBOL_WORK = 40_000, 30  # for a ruling, and for each symbol that it reads


def start_polishing(problem: Problem, code: bytes, rng: Generator) -> Island:
    """More members make the referee's scores steeper, so the walk must be warmer."""
    heat = HEAT * math.sqrt(1 + len(problem.derived) / 512) * 2.5 ** rng.random()
    return replace(settle(problem, STYLE, [code], rng), heat=heat)


class Bench:
    """The referee, with a memory and a count of its work."""

    def __init__(self, problem: Problem, tolerance: Tolerance) -> None:
        self.problem, self.tolerance, self.work = problem, tolerance, 0
        self.stride = max(1, len(problem.derived) // PREVIEW)
        self.symbols = int(problem.lengths[problem.derived].sum())
        self.rulings: dict[bytes, tuple[Ruling, NDArray[np.bool_]]] = {}

    def rule(self, code: bytes) -> tuple[Ruling, NDArray[np.bool_]]:
        if code not in self.rulings:
            wrong = misjudged(code, self.problem)
            self.rulings[code] = rule_on(code, wrong, self.problem, self.tolerance), wrong
            self.work += RULING_WORK + SYMBOL_WORK * self.symbols + len(self.problem.corpus.codes) * 4
        return self.rulings[code]

    def preview(self, code: bytes, wrong: NDArray[np.bool_]) -> float:
        """Its score on a part of the members, if it misjudges just those examples."""
        if self.stride == 1:
            return 0
        self.work += RULING_WORK + SYMBOL_WORK * self.symbols // self.stride
        return rule_on(code, wrong, self.problem, self.tolerance, self.stride).score


def polish(
    problem: Problem, tolerance: Tolerance, island: Island, donors: list[bytes], epochs: int, seed: int
) -> Report:
    """One round of an island that is polishing: a function of its arguments alone."""
    bench, rng, island = Bench(problem, tolerance), np.random.default_rng(seed), replace(island)
    (leader, _), (current, wrong) = bench.rule(island.leader), bench.rule(island.grammars[0])
    trial, previewed = Course(problem, island).weighted(None), bench.preview(current.code, wrong)
    budget, evaluations = epochs * len(TEMPERATURES) * CHAIN_WORK, 0
    while bench.work < budget:
        donor = donors[rng.integers(len(donors))]
        edits, parsed, work = workspace.chain.neighbours(
            trial, current.code, donor, RATES, SLACK, BATCH, stream_seed(rng)
        )
        bench.work, evaluations = bench.work + work, evaluations + parsed
        for code in edits:
            allowance = -island.heat * math.log(1 - rng.random())
            if (preview := bench.preview(code, wrong)) > previewed + allowance + PREVIEW_ERROR:
                continue
            ruling, marks = bench.rule(code)
            if ruling.errors > current.errors:
                if not np.array_equal(chosen := renewed(problem, island, marks, rng), island.chosen):
                    island.chosen = chosen
                    trial = Course(problem, island).weighted(None)
            elif ruling.score < current.score + allowance:
                previewed = preview if np.array_equal(marks, wrong) else bench.preview(code, marks)
                current, wrong = ruling, marks
                if ruling.score < leader.score - NOTABLE:
                    island.improved = island.age + bench.work
                leader = min(leader, ruling)
                break
    island.age += budget
    island.grammars, island.leader, island.leader_errors = [current.code], leader.code, leader.errors
    return Report(island, leader, evaluations)
