"""The search on one problem: islands evolve apart for a round, and start again when they stall."""

from array import array
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from numpy.random import Generator

from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.learner.candidate import LONGEST_BODY
from gramga._support.seeds import stream_seed
from gramga.learner.evolve.island import CHAIN_WORK, Island, Report, evolve, start_run
from gramga.learner.evolve.polishing import polish, start_polishing
from gramga.learner.evolve.weighing import mended, pruned
from gramga.learner.objective import Objective, Score
from gramga.learner.problem import Problem
from gramga.search import Mapper

ISLANDS = 4
MOST_EPOCHS = 12  # in a round, which so takes a small part of a second


def memorised(problem: Problem, rng: Generator) -> bytes:
    """The grammar of one short member."""
    index = int(rng.integers(len(problem.members), size=20).min())
    symbols = problem.corpus.codes[problem.corpus.offsets[index] : problem.corpus.offsets[index + 1]]
    return array("i", [0, *(~symbols[:LONGEST_BODY]).tolist(), END_OF_RULE]).tobytes()


def live(objective: Objective, island: Island, epochs: int, errors: int, seed: int) -> Report:
    if island.heat:
        return polish(objective, island, epochs, seed)
    return evolve(objective, island, epochs, errors, seed)


@dataclass
class Archipelago:
    objective: Objective
    start: bytes | None  # what fresh runs begin with
    champion: Score
    islands: list[Island]
    work: int = 0
    improved: int = 0  # the work at which the champion last got notably better

    @classmethod
    def found(cls, objective: Objective, start: bytes | None, leader: bytes | None, rng: Generator) -> Self:
        """`leader` is the best grammar of an earlier problem."""
        self = cls(objective, start, objective.score(leader or start or memorised(objective.problem, rng)), [])
        self.islands = [self.new_run(leader is not None and k < ISLANDS - 1, rng) for k in range(ISLANDS)]
        return self

    @property
    def problem(self) -> Problem:
        return self.objective.problem

    def new_run(self, refine: bool, rng: Generator) -> Island:
        grammars = [self.champion.code if refine else self.start or memorised(self.problem, rng) for _ in range(2)]
        return start_run(self.objective, grammars, rng)

    def round(self, mapper: Mapper, rng: Generator) -> int:
        """Return the number of grammars parsed. Nothing changes until every island has reported."""
        settings, epochs = self.objective.settings, min(1 + self.work // (60 * CHAIN_WORK), MOST_EPOCHS)
        job: Any = partial(live, self.objective)
        shared = ([value] * ISLANDS for value in (epochs, self.champion.errors))
        reports: list[Report] = mapper(job, self.islands, *shared, [stream_seed(rng) for _ in self.islands])
        self.work += ISLANDS * epochs * 2 * CHAIN_WORK
        scores, stuck = [report.score for report in reports if report.score], self.work > 2 * self.improved
        if settings.pruning:  # it is slow, so it is for new champions, until there have been none for long
            scores = [pruned(self.objective, score) for score in scores if stuck or score < self.champion]
        best = min([self.champion, *scores])
        reworded = (best.errors, best.overgeneration) == (self.champion.errors, self.champion.overgeneration)
        if self.champion.bits - best.bits > (settings.rewording * best.bits if reworded else settings.symbol_bits / 2):
            self.improved = self.work
        self.champion = best
        self.islands = [self.renewed(place, report.island, rng) for place, report in enumerate(reports)]
        return sum(report.evaluations for report in reports)

    def renewed(self, place: int, island: Island, rng: Generator) -> Island:
        """A run that fits the examples ends by polishing. The next starts from nothing, or on the
        first islands, often from the champion."""
        champion, settings = self.champion, self.objective.settings
        stall = settings.stall * max(1, champion.size / settings.usual_size)
        patience = 2 * settings.fitted if island.heat else 1 if island.leader_errors else settings.fitted
        stalled = island.age - island.improved > patience * (stall + settings.perseverance / 2 * island.improved)
        refines = place < (ISLANDS // 2 if champion.errors else 1)
        outrun = island.leader_errors > 2 * champion.errors + self.problem.labelled / 50
        if not stalled and not (refines and outrun and island.age > stall):
            return island
        if settings.polishing and not island.heat and not island.leader_errors:
            return start_polishing(self.objective, island.leader, rng)
        if settings.polishing and refines and not champion.errors and rng.random() < 1 / 2:
            return start_polishing(self.objective, champion.code, rng)
        return self.new_run(refines and rng.random() < 2 / 3, rng)

    def mend(self, rng: Generator) -> bool:
        """Whether a repair made the champion better."""
        before, self.champion = self.champion, mended(self.objective, self.champion, rng)
        return self.champion != before

    def has_converged(self, patience: float = 1) -> bool:
        """Whether further search looks pointless. A large grammar, or any doubt, calls for more of it."""
        champion, settings = self.champion, self.objective.settings
        waits: float = max(1, 2 * (champion.size / settings.usual_size) ** settings.size_power)
        if champion.errors > settings.hopeless * self.problem.labelled:  # too many to be wrong labels
            waits += settings.unsure * settings.few_errors
        elif champion.errors:  # many errors that stand are noise, but a few may be a rule that is yet to be found
            waits += settings.unsure * max(1, settings.few_errors / champion.errors)
        elif not len(self.problem.non_members):  # the more mutants it takes, the likelier it is too wide
            waits += settings.unsure * min(1 + 16 * champion.overgeneration, 4)
        elif champion.too_short:
            waits += settings.unsure / 2
        return self.work - self.improved > patience * (waits * settings.stall + settings.perseverance * self.improved)
