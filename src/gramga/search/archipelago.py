"""The search on one problem: islands evolve apart for a round, then trade grammars and start again."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from gramga._core.dotted import END_OF_RULE
from gramga._core.search.candidate import LONGEST_BODY
from gramga.search.island import CHAIN_WORK, TEMPERATURES, Island, Report, Style, evolve, settle
from gramga.search.problem import Problem
from gramga.search.referee import Ruling, Tolerance, misjudged, rule_on, P
from gramga.seeds import stream_seed

Mapper = Callable[..., Iterable[Report]]

ISLANDS = 4
MOST_EPOCHS = 12  # in a round, which so takes a small part of a second
# Work is counted in the recogniser's steps. A core does about 400 million a second.
STALL = P("STALL",4e7)
LEAST_PATIENCE = P("PAT",8e7)
NOTABLE = 0.3  # a smaller gain in score does not renew the patience


def draw_style(problem: Problem, tolerance: Tolerance, rng: Generator) -> Style:
    def between(low: float, high: float) -> float:
        return float(low * (high / low) ** rng.random())

    strictness, shares = between(P("B0",0.025), P("B1",0.16)), bool(rng.random() < P("TRIE",0.6))
    strictness *= max(1, 100 / len(problem.members)) ** 0.5  # a small sample has few bits to tell grammars apart
    strictness *= tolerance.strictness ** P("TSE", 0.5)
    return Style(
        choice=strictness * (1 if shares else 0.5),
        unseen=strictness * between(0.5, 2),
        spread=strictness * between(P("D0",0.3), P("D1",1.5)),
        miss=between(P("WM0",1), P("WM1",3)),
        false_accept=between(P("WN0",2), P("WN1",8)),
        mutant=between(P("MU0",0.15), P("MU1",0.8)) if rng.random() < (P("MN",0.2) if len(problem.non_members) else P("MP",0.7)) else 0,
        insistence=between(0.1, 0.8) if rng.random() < P("INS",0.75) else 0,
        reach=between(P("RC0",0.25), P("RC1",1)),
        shares_prefixes=shares,
    )


def memorised(problem: Problem, rng: Generator) -> bytes:
    """The grammar of one short member."""
    index = int(rng.integers(len(problem.members), size=20).min())
    symbols = problem.corpus.codes[problem.corpus.offsets[index] : problem.corpus.offsets[index + 1]]
    return array("i", [0, *(~symbols[:LONGEST_BODY]).tolist(), END_OF_RULE]).tobytes()


@dataclass
class Archipelago:
    problem: Problem
    tolerance: Tolerance
    start: bytes | None  # what fresh runs begin with
    champion: Ruling
    islands: list[Island]
    work: int = 0
    improved: int = 0  # the work at which the champion last got notably better

    @classmethod
    def found(
        cls, problem: Problem, tolerance: Tolerance, start: bytes | None, leader: bytes | None, rng: Generator
    ) -> Self:
        """`leader` is the best grammar of an earlier problem."""
        first = leader or start or memorised(problem, rng)
        self = cls(problem, tolerance, start, rule_on(first, misjudged(first, problem), problem, tolerance), [])
        self.islands = [self.new_run(leader is not None and k < ISLANDS - 1, rng) for k in range(ISLANDS)]
        return self

    def new_run(self, refine: bool, rng: Generator) -> Island:
        grammars = [self.champion.code if refine else self.start or memorised(self.problem, rng) for _ in TEMPERATURES]
        return settle(self.problem, draw_style(self.problem, self.tolerance, rng), grammars, rng)

    def round(self, mapper: Mapper, rng: Generator) -> int:
        """Return the number of grammars parsed. Nothing changes until every island has reported."""
        epochs = min(2 + self.work // (100 * CHAIN_WORK), MOST_EPOCHS)
        donors = [self.champion.code, *(island.leader for island in self.islands)]
        job: Any = partial(evolve, self.problem, self.tolerance)
        shared = ([value] * ISLANDS for value in (donors, epochs, self.champion.errors))
        reports = list(mapper(job, self.islands, *shared, [stream_seed(rng) for _ in self.islands]))
        self.work += ISLANDS * epochs * len(TEMPERATURES) * CHAIN_WORK
        best = min([self.champion, *(report.ruling for report in reports if report.ruling)])
        if best.score < self.champion.score - NOTABLE:
            self.improved = self.work
        self.champion = best
        self.islands = [self.renewed(place, report.island, rng) for place, report in enumerate(reports)]
        return sum(report.evaluations for report in reports)

    def renewed(self, place: int, island: Island, rng: Generator) -> Island:
        """Half of the islands refine the champion under new prices. The others start from nothing."""
        refines = place < P("REF",2)
        stall = STALL * max(1, self.champion.size / 25) ** P("SE",1)
        stalled = island.age - island.improved > stall + P("SF",.7) * island.improved
        outrun = island.leader_errors > 2 * self.champion.errors + self.problem.labelled / 50
        if stalled or (refines and outrun and island.age > stall):
            return self.new_run(refines and rng.random() < P("RP",.8), rng)
        return island

    def is_settled(self, patience: float = 1) -> bool:
        """Whether further search looks pointless. Large grammars, and any doubt, call for more of it."""
        wait = LEAST_PATIENCE + P("PS",3e4) * self.champion.size**2.5 + P("PF",1.5) * self.improved
        if self.champion.errors:
            wait += 40 * LEAST_PATIENCE * (1 + 20 * self.champion.errors / self.problem.labelled)
        elif not len(self.problem.non_members):
            wait += P("PP",20) * LEAST_PATIENCE
        return self.work - self.improved > patience * wait
