"""Tells rare members from wrong labels, rule by rule.

A walk sees only a few of the misjudged examples, and at shifting weights. So it leaves rules on wrong labels,
and misses a rule that several rare members share.
"""

import numpy as np
from numpy.random import Generator

from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.learner.chain import normal_form
from gramga._core.learner.working_set import WorkingSet
from gramga._support.seeds import stream_seed
from gramga.learner.evolve.island import workspace
from gramga.learner.objective import Objective, Score, form_of, misjudged


def without_each_rule(code: bytes) -> list[bytes]:
    numbers = np.frombuffer(code, np.int32)
    ends = (np.flatnonzero(numbers == END_OF_RULE) + 1).tolist()
    rest = (np.delete(numbers, slice(start, end)).tobytes() for start, end in zip([0, *ends], ends, strict=False))
    return [*filter(None, map(normal_form, rest))]


def pruned(objective: Objective, score: Score) -> Score:
    """Without the rules that cost more than the members that need them."""
    for code in without_each_rule(score.code) if score.errors else ():
        wrong = misjudged(code, objective.problem)
        lost = np.count_nonzero(wrong[: objective.problem.labelled]) - score.errors
        if lost <= score.size - form_of(code)[0] and (smaller := objective.score(code, wrong)) < score:
            return pruned(objective, smaller)
    return score


def mended(objective: Objective, score: Score, rng: Generator) -> Score:
    """With the best repair that lets in several rejected members, if that pays."""
    problem = objective.problem
    repairs: dict[bytes, None] = {}
    missed = problem.members[misjudged(score.code, problem)[problem.members]]
    for member in rng.permutation(missed)[: objective.settings.working_set, None]:
        working_set = WorkingSet(problem.corpus, member, 1, problem.contexts, problem.unseen)
        for _ in range(objective.settings.repairs):
            if repair := workspace.chain.moved(working_set, score.code, "repair", stream_seed(rng)):
                repairs[repair[0]] = None
    best = score
    for code in repairs:
        wrong = misjudged(code, problem)
        if np.count_nonzero(wrong[: problem.labelled]) < score.errors - 1:
            best = min(best, objective.score(code, wrong))
    return best
