"""An island: a cold and a warm individual, with a working set and prices of their own."""

import math
import threading
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gramga._core.learner.chain import Chain
from gramga._core.learner.working_set import COUNTED_LENGTH, WorkingSet, shared_prefixes
from gramga._support.seeds import stream_seed
from gramga.learner.objective import Score, Tolerance, misjudged, score_of
from gramga.learner.problem import Problem, short_and_spread
from gramga.search import Indices

TEMPERATURES = (0.5, 1.3)
RATES = (0.15, 0.08, 0.08)  # of repair, grafting and tightening among the edits
CHAIN_WORK = 1_000_000  # about 3 ms
STRAGGLER = 10  # a warm individual this many temperatures behind starts again from the cold one
WORKING_MEMBERS, WORKING_NON_MEMBERS, WORKING_MUTANTS = 256, 512, 256
USUAL_LENGTH = 40  # longer examples join the working set only if they are misjudged, or there are no others
SWAPPED = 8  # misjudged examples of each label that may join at a time
FORGETTING = 0.95
FOCUS = 24  # misjudged examples that can gain full weight at once; more must share it
DEAREST_LITERAL = 0.6  # for a symbol of a rejected member: below 1, or learning it by heart would pay
HOPELESS = 0.12  # the objective skips a grammar with this share of errors more than twice the champion's


class Workspace(threading.local):
    def __init__(self) -> None:
        self.chain = Chain()


workspace = Workspace()


class Style(NamedTuple):
    """An island's prices, in grammar symbols. No one setting suits every language, so runs differ."""

    choice: float  # a bit for choosing among the next symbols
    unseen: float  # a bit for options that the data oddly lacks
    spread: float  # a bit for choosing among the derivations of a length
    shortness: float  # having strings shorter than any member
    miss: float  # a rejected member, on top of the bits that spell it out
    false_accept: float
    mutant: float
    insistence: float  # the weight that an example gains each time it is misjudged
    reach: float  # the share of the examples, from the shortest on, that the working set is drawn from
    shares_prefixes: bool  # a prefix common to several members is paid for once
    parted: float = 0  # a rule that holds a bracket without its partner
    isolated: bool = False  # it takes no grafts from other islands


@dataclass
class Island:
    """Plain data, so that it can be saved or sent to another machine."""

    style: Style
    grammars: list[bytes]  # coldest first
    chosen: Indices  # the working set, in the problem's order
    weights: NDArray[np.float64]  # [string] its educational value
    leader: bytes  # the best of this run, at unit weights
    leader_errors: int
    age: int = 0  # work done in this run
    improved: int = 0  # the age at which the leader last got better
    heat: float = 0  # above 0 once the run has turned to polishing


class Report(NamedTuple):
    island: Island
    score: Score | None  # the best in this round
    evaluations: int


def start_run(problem: Problem, style: Style, grammars: list[bytes], rng: Generator) -> Island:
    """A new run."""

    def usual(indices: Indices, count: int) -> Indices:
        short = int(np.count_nonzero(problem.lengths[indices] <= USUAL_LENGTH))
        return short_and_spread(indices[: max(int(style.reach * short), count // 8)], count, rng)

    parts = [usual(problem.members, WORKING_MEMBERS), usual(problem.non_members, WORKING_NON_MEMBERS)]
    if style.mutant:
        parts.append(rng.permutation(usual(problem.mutants, len(problem.mutants)))[:WORKING_MUTANTS])
    chosen = np.sort(np.concatenate(parts))
    return Island(style, grammars, chosen, np.ones(len(problem.corpus)), grammars[0], problem.labelled)


class PricedSet:
    """A working set, compiled."""

    def __init__(self, problem: Problem, island: Island) -> None:
        self.style, self.chosen = island.style, island.chosen
        style, members = self.style, self.chosen[self.chosen < len(problem.members)]
        shared = shared_prefixes(problem.corpus, members) if style.shares_prefixes else np.zeros_like(members)
        self.working_set = WorkingSet(
            problem.corpus, self.chosen, len(members), shared, problem.contexts, problem.unseen, problem.brackets
        )
        lengths, terminals = problem.lengths[members], len(problem.corpus.alphabet)
        self.literal = np.zeros(len(self.chosen))
        self.literal[: len(members)] = style.choice * math.log2(terminals + 1) * (lengths + 1 - shared)
        self.literal[: len(members)] += style.spread * math.log2(terminals) * lengths * (lengths <= COUNTED_LENGTH)
        self.literal *= min(1, DEAREST_LITERAL * (lengths + 1).sum() / max(self.literal.sum(), 1))
        kinds = np.searchsorted([len(problem.members), problem.labelled], self.chosen, "right")
        self.penalties = np.array([style.miss, style.false_accept, style.mutant])[kinds]

    def weighted(self, weights: NDArray[np.float64] | None) -> WorkingSet:
        penalties = self.penalties if weights is None else self.penalties * weights[self.chosen]
        self.working_set.set_prices(self.literal + penalties, self.style)
        return self.working_set


def renewed(problem: Problem, island: Island, wrong: NDArray[np.bool_], rng: Generator) -> Indices:
    """The working set, with some misjudged examples in the place of easy ones."""
    inside = np.zeros(len(wrong), np.bool_)
    inside[island.chosen] = True
    for pool, room in ((problem.members, WORKING_MEMBERS), (problem.non_members, WORKING_NON_MEMBERS)):
        if np.count_nonzero(wrong[pool] & inside[pool]) < 2 * SWAPPED:
            joining = pool[wrong[pool] & ~inside[pool]][:SWAPPED]
            excess = np.count_nonzero(inside[pool]) + len(joining) - room
            if excess > 0:
                present = pool[inside[pool]]
                ease = island.weights[present] + wrong[present] + rng.random(len(present)) / 16
                inside[present[np.argsort(ease, kind="stable")[:excess]]] = False
            inside[joining] = True
    return np.flatnonzero(inside)


def evolve(
    problem: Problem, tolerance: Tolerance, island: Island, donors: list[bytes], epochs: int, errors: int, seed: int
) -> Report:
    """One round of an island: a function of its arguments alone. `errors` are the champion's."""
    chain, rng = workspace.chain, np.random.default_rng(seed)
    island = replace(island)
    priced, evaluations = PricedSet(problem, island), 0
    best, wrong, entries = b"", np.empty(0, np.bool_), {}
    for epoch in range(epochs):
        weighted, pool = priced.weighted(island.weights), island.grammars + ([] if island.style.isolated else donors)
        walks = [
            chain.advance(weighted, grammar, pool[rng.integers(len(pool))], RATES, heat, CHAIN_WORK, stream_seed(rng))
            for grammar, heat in zip(island.grammars, TEMPERATURES, strict=True)
        ]
        island.age += len(walks) * CHAIN_WORK
        evaluations += sum(walk[4] for walk in walks)
        (cold, cold_cost, *_), (warm, warm_cost, *_) = walks
        if math.log(1 - rng.random()) < (cold_cost - warm_cost) * (1 / TEMPERATURES[0] - 1 / TEMPERATURES[1]):
            cold, warm = warm, cold
        island.grammars = [cold, cold if abs(warm_cost - cold_cost) > STRAGGLER * TEMPERATURES[1] else warm]

        if best != (best := min(walks, key=lambda walk: walk[3])[2]):
            wrong = misjudged(best, problem)
            count = int(np.count_nonzero(wrong[: problem.labelled]))
            working_set = priced.weighted(None)
            gain = chain.price(working_set, island.leader) - chain.price(working_set, best)
            if gain > 0.01 or count < island.leader_errors:
                island.improved = island.age if gain > 0.01 else island.improved
                island.leader, island.leader_errors = best, min(count, island.leader_errors)
            entries[count] = best, wrong
        island.weights = 1 + (island.weights - 1) * FORGETTING
        island.weights[: problem.labelled] += (
            island.style.insistence
            * min(1, FOCUS / max(1, int(wrong[island.chosen].sum())))
            * wrong[: problem.labelled]
        )
        if epoch % 4 == 3 or epoch == epochs - 1:
            chosen = renewed(problem, island, wrong, rng)
            if not np.array_equal(chosen, island.chosen):
                island.chosen = chosen
                priced = PricedSet(problem, island)

    # The objective is slow, so it sees only the last grammar and the one with the fewest errors.
    finalists = {code: marks for count, (code, marks) in entries.items() if count == min(entries) or code == best}
    scores = [
        score_of(code, marks, problem, tolerance)
        for code, marks in finalists.items()
        if np.count_nonzero(marks[: problem.labelled]) <= 2 * errors + problem.labelled * HOPELESS
    ]
    return Report(island, min(scores, default=None), evaluations)
