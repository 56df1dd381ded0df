"""An island: a cold and a warm individual, which walk under a cheap estimate of the objective."""

import math
import threading
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gramga._core.learner.chain import Chain
from gramga._core.learner.working_set import COUNTED_LENGTH, WorkingSet
from gramga._support.seeds import stream_seed
from gramga.learner.objective import Marks, Objective, Score, misjudged
from gramga.learner.problem import short_and_spread
from gramga.search import Indices

CHAIN_WORK = 1_000_000  # the recogniser's steps in one walk: about 3 ms


class Workspace(threading.local):
    def __init__(self) -> None:
        self.chain = Chain()


workspace = Workspace()


@dataclass
class Island:
    """Plain data, so that it can be saved or sent to another machine."""

    strictness: float  # the symbols that a bit of the estimate is worth in this run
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


def start_run(objective: Objective, grammars: list[bytes], rng: Generator) -> Island:
    """No one strictness or working set suits every language, so each run draws its own."""
    problem, settings = objective.problem, objective.settings
    strictness, reach = np.exp(rng.uniform(*np.log([settings.strictness, settings.reach]).T)).tolist()
    # A small sample has few bits with which to tell grammars apart, so each must count for more.
    strictness *= math.sqrt(max(1, settings.working_set / 2 / len(problem.members)) / (1 + objective.taught))

    def usual(indices: Indices, count: int) -> Indices:
        short = int(np.count_nonzero(problem.lengths[indices] <= settings.usual_length))
        return short_and_spread(indices[: max(int(reach * short), count // 8)], count, rng)

    parts = [usual(problem.members, settings.working_set), usual(problem.non_members, 2 * settings.working_set)]
    if not len(problem.non_members):
        parts.append(rng.permutation(usual(problem.mutants, len(problem.mutants)))[: settings.working_set])
    chosen = np.sort(np.concatenate(parts))
    return Island(strictness, grammars, chosen, np.ones(len(problem.corpus)), grammars[0], problem.labelled)


class Estimate:
    """An island's working set, compiled, with its prices in symbols of the grammar."""

    def __init__(self, objective: Objective, island: Island) -> None:
        problem, settings = objective.problem, objective.settings
        self.strictness, self.chosen = island.strictness, island.chosen
        members = self.chosen[self.chosen < len(problem.members)]
        self.working_set = WorkingSet(problem.corpus, self.chosen, len(members), problem.contexts, problem.unseen)
        too_short = objective.is_too_short(max(problem.lengths[0] - 1, 0))
        self.shortness = too_short * settings.shortness
        lengths, terminals = problem.lengths[members], len(problem.corpus.alphabet)
        bits = math.log2(terminals + 1) * (lengths + 1) + math.log2(terminals) * lengths * (lengths <= COUNTED_LENGTH)
        self.literal = np.zeros(len(self.chosen))
        dearest = settings.dearest_literal * (lengths + 1).sum() / bits.sum()
        self.literal[: len(members)] = bits * min(self.strictness / 2, dearest)
        kinds = np.searchsorted([len(problem.members), problem.labelled], self.chosen, "right")
        self.penalties = np.array([settings.miss, settings.false_accept, settings.mutant_bits * self.strictness])[kinds]

    def weighted(self, weights: NDArray[np.float64] | float) -> WorkingSet:
        penalties = self.penalties * (weights[self.chosen] if isinstance(weights, np.ndarray) else weights)
        self.working_set.set_prices(self.literal + penalties, self.strictness, self.shortness)
        return self.working_set


def renewed(objective: Objective, island: Island, wrong: Marks, rng: Generator) -> Indices:
    """The working set, with some misjudged examples in the place of easy ones."""
    problem, settings = objective.problem, objective.settings
    inside = np.zeros(len(wrong), np.bool_)
    inside[island.chosen] = True
    for pool, room in ((problem.members, settings.working_set), (problem.non_members, 2 * settings.working_set)):
        if np.count_nonzero(wrong[pool] & inside[pool]) < 2 * settings.swapped:
            joining = pool[wrong[pool] & ~inside[pool]][: settings.swapped]
            excess = np.count_nonzero(inside[pool]) + len(joining) - room
            if excess > 0:
                present = pool[inside[pool]]
                ease = island.weights[present] + wrong[present] + rng.random(len(present)) / 16
                inside[present[np.argsort(ease, kind="stable")[:excess]]] = False
            inside[joining] = True
    return np.flatnonzero(inside)


def evolve(objective: Objective, island: Island, epochs: int, errors: int, seed: int) -> Report:
    """One round of an island: a function of its arguments alone. `errors` are the champion's."""
    chain, rng, problem, settings = workspace.chain, np.random.default_rng(seed), objective.problem, objective.settings
    island, wheel, heats = replace(island), settings.wheel, settings.temperatures
    estimate, evaluations = Estimate(objective, island), 0
    best, wrong, entries = b"", np.empty(0, np.bool_), {}
    for epoch in range(epochs):
        weighted = estimate.weighted(island.weights)
        walks = [
            chain.advance(weighted, grammar, wheel, heat, CHAIN_WORK, stream_seed(rng))
            for grammar, heat in zip(island.grammars, heats, strict=True)
        ]
        island.age += len(walks) * CHAIN_WORK
        evaluations += sum(walk[4] for walk in walks)
        (cold, cold_cost, *_), (warm, warm_cost, *_) = walks
        if math.log(1 - rng.random()) < (cold_cost - warm_cost) * (1 / heats[0] - 1 / heats[1]):
            cold, warm = warm, cold
        island.grammars = [cold, cold if abs(warm_cost - cold_cost) > settings.straggler else warm]

        if best != (best := min(walks, key=lambda walk: walk[3])[2]):
            wrong = misjudged(best, problem)
            count = int(np.count_nonzero(wrong[: problem.labelled]))
            working_set = estimate.weighted(1)
            gain = chain.price(working_set, island.leader) - chain.price(working_set, best)
            if gain > 0.01 or count < island.leader_errors:
                island.improved = island.age if gain > 0.01 else island.improved
                island.leader, island.leader_errors = best, min(count, island.leader_errors)
            entries[count] = best, wrong
        island.weights = 1 + (island.weights - 1) * (1 - settings.forgetting)
        focus = min(1, 3 * settings.swapped / max(1, int(wrong[island.chosen].sum())))  # many must share the weight
        island.weights[: problem.labelled] += settings.insistence * focus * wrong[: problem.labelled]
        if epoch % 4 == 3 or epoch == epochs - 1:
            chosen = renewed(objective, island, wrong, rng)
            if not np.array_equal(chosen, island.chosen):
                island.chosen = chosen
                estimate = Estimate(objective, island)

    # The objective is slow, so it sees only the last grammar and the one with the fewest errors, unless hopeless.
    finalists = {code: marks for count, (code, marks) in entries.items() if count == min(entries) or code == best}
    scores = [
        objective.score(code, marks)
        for code, marks in finalists.items()
        if np.count_nonzero(marks[: problem.labelled]) <= 2 * errors + problem.labelled * settings.hopeless
    ]
    return Report(island, min(scores, default=None), evaluations)
