"""The search on one problem: islands evolve apart for a round, then trade grammars and start again."""

from array import array
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from numpy.random import Generator

from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.learner.candidate import LONGEST_BODY
from gramga._support.seeds import stream_seed
from gramga.learner.evolve.island import CHAIN_WORK, TEMPERATURES, Island, Report, Style, evolve, start_run
from gramga.learner.evolve.polishing import polish, start_polishing
from gramga.learner.objective import Score, Tolerance, misjudged, score_of, shortness_cost
from gramga.learner.problem import Problem
from gramga.search import Mapper

ISLANDS = 4
MOST_EPOCHS = 12  # in a round, which so takes a small part of a second
# Work is counted in the recogniser's steps. A core does about 300 million a second.
STALL = 40_000_000
FITTED_PATIENCE, POLISHING_PATIENCE = 0.15, 0.35  # shares of that, for a run with no errors left
USUAL_SIZE, SMALL_SAMPLE = 25, 100
NOTABLE = 0.3  # a smaller gain in score does not renew the patience
NOTABLE_REWORDING = 0.01  # nor a smaller share of the score, if the language seems to be the same


def draw_style(problem: Problem, tolerance: Tolerance, rng: Generator) -> Style:
    def between(low: float, high: float) -> float:
        return float(low * (high / low) ** rng.random())

    # A small sample has few bits with which to tell grammars apart, so each must count for more.
    scale = (tolerance.strictness * max(1, SMALL_SAMPLE / len(problem.members))) ** 0.5
    strictness, shares_prefixes = scale * between(0.025, 0.16), bool(rng.random() < 0.6)
    uses_mutants = rng.random() < (0.2 if len(problem.non_members) else 0.8)
    return Style(
        choice=strictness * (1 if shares_prefixes else 0.5),
        unseen=strictness * between(0.5, 2),
        spread=strictness * between(0.3, 1.5),
        shortness=shortness_cost(max(problem.lengths[0] - 1, 0), problem) if rng.random() < 0.7 else 0,
        miss=between(1, 3),
        false_accept=between(2, 8),
        mutant=between(0.15, 1.2) if uses_mutants else 0,
        insistence=between(0.1, 0.8) if rng.random() < 0.75 else 0,
        reach=between(0.25, 1),
        shares_prefixes=shares_prefixes,
        parted=between(1, 4) if rng.random() < 0.6 else 0,
        isolated=bool(rng.random() < 0.55),
    )


def memorised(problem: Problem, rng: Generator) -> bytes:
    """The grammar of one short member."""
    index = int(rng.integers(len(problem.members), size=20).min())
    symbols = problem.corpus.codes[problem.corpus.offsets[index] : problem.corpus.offsets[index + 1]]
    return array("i", [0, *(~symbols[:LONGEST_BODY]).tolist(), END_OF_RULE]).tobytes()


def live(
    problem: Problem, tolerance: Tolerance, island: Island, donors: list[bytes], epochs: int, errors: int, seed: int
) -> Report:
    if island.heat:
        return polish(problem, tolerance, island, donors, epochs, seed)
    return evolve(problem, tolerance, island, donors, epochs, errors, seed)


@dataclass
class Archipelago:
    problem: Problem
    tolerance: Tolerance
    start: bytes | None  # what fresh runs begin with
    champion: Score
    islands: list[Island]
    work: int = 0
    improved: int = 0  # the work at which the champion last got notably better

    @classmethod
    def found(
        cls, problem: Problem, tolerance: Tolerance, start: bytes | None, leader: bytes | None, rng: Generator
    ) -> Self:
        """`leader` is the best grammar of an earlier problem."""
        first = leader or start or memorised(problem, rng)
        self = cls(problem, tolerance, start, score_of(first, misjudged(first, problem), problem, tolerance), [])
        self.islands = [self.new_run(leader is not None and k < ISLANDS - 1, rng) for k in range(ISLANDS)]
        return self

    def new_run(self, refine: bool, rng: Generator) -> Island:
        grammars = [self.champion.code if refine else self.start or memorised(self.problem, rng) for _ in TEMPERATURES]
        return start_run(self.problem, draw_style(self.problem, self.tolerance, rng), grammars, rng)

    def round(self, mapper: Mapper, rng: Generator) -> int:
        """Return the number of grammars parsed. Nothing changes until every island has reported."""
        epochs = min(1 + self.work // (60 * CHAIN_WORK), MOST_EPOCHS)
        donors = [self.champion.code, *(island.leader for island in self.islands)]
        job: Any = partial(live, self.problem, self.tolerance)
        shared = ([value] * ISLANDS for value in (donors, epochs, self.champion.errors))
        reports: list[Report] = mapper(job, self.islands, *shared, [stream_seed(rng) for _ in self.islands])
        self.work += ISLANDS * epochs * len(TEMPERATURES) * CHAIN_WORK
        best = min([self.champion, *(report.score for report in reports if report.score)])
        reworded = (best.errors, best.overgeneration) == (self.champion.errors, self.champion.overgeneration)
        if self.champion.total - best.total > (NOTABLE_REWORDING * best.total if reworded else NOTABLE):
            self.improved = self.work
        self.champion = best
        self.islands = [self.renewed(place, report.island, rng) for place, report in enumerate(reports)]
        return sum(report.evaluations for report in reports)

    def renewed(self, place: int, island: Island, rng: Generator) -> Island:
        """A run that fits as well as the champion ends by polishing. The next starts from nothing, or on the
        first islands, often from the champion."""
        champion, stall = self.champion, STALL * max(1, self.champion.size / USUAL_SIZE)
        patience = POLISHING_PATIENCE if island.heat else 1 if island.leader_errors else FITTED_PATIENCE
        stalled = island.age - island.improved > patience * (stall + 0.7 * island.improved)
        refines = place < (ISLANDS // 2 if champion.errors else 1)
        outrun = island.leader_errors > 2 * champion.errors + self.problem.labelled / 50
        if not stalled and not (refines and outrun and island.age > stall):
            return island
        # Errors that have stood for long are either wrong labels, or a sign that the champion leads nowhere.
        stuck = self.work > 2 * self.improved
        if not island.heat and island.leader_errors <= (champion.errors if stuck and place == 0 else 0):
            return start_polishing(self.problem, island.leader, rng)
        if refines and not champion.errors and rng.random() < 0.5:
            return start_polishing(self.problem, champion.code, rng)
        return self.new_run(refines and rng.random() < (0.5 if stuck and champion.errors else 0.8), rng)

    def has_converged(self, patience: float = 1) -> bool:
        """Whether further search looks pointless. A large grammar, or any doubt, calls for more of it."""
        champion = self.champion
        waits: float = 0.25 + 1.8 * (champion.size / USUAL_SIZE) ** 3.3 + 6 * champion.too_short
        if champion.errors:
            waits += 80 * (1 + 20 * champion.errors / self.problem.labelled)
        elif not len(self.problem.non_members):
            waits += 8 + 150 * min(champion.overgeneration, 0.3)
        return self.work - self.improved > patience * (waits * STALL + 1.5 * self.improved)
