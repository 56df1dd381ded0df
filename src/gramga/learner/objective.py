"""The one measure that decides among the islands' grammars: a description length, in grammar symbols.

The islands' own costs are cheap, but assume that members are drawn evenly, and so reward a grammar for
leaving out what is merely rare. The objective fits a model to the derivations, which takes that reward away.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.batch import dispatch
from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.grammar.sources import GrammarList, Packed
from gramga._core.learner.form import describe
from gramga._core.learner.likelihood import derivation_bits
from gramga._core.stream.derivation import rule_uses
from gramga.learner.problem import Problem

# People name few things, write recursion freely, and keep both brackets of a pair in one rule.
NONTERMINAL_PRICE, RECURSION_DISCOUNT, PARTED_PRICE = 1.2, 1.8, 1
BIT_PRICE = 0.085
# For each member, if every mutant is accepted. They matter more where there is no non-member.
MUTANT_PRICE, LONE_MUTANT_PRICE = 0.3, 2
MISSING_USE_PRICE = 2
LEAST_SHORTNESS, MOST_SHORTNESS = 3, 9
# Evidence is priced for a sample of this size, and counts for less than in proportion in a larger one.
USUAL_SAMPLE, DISCOUNT = 256, 0.1
DISBELIEF = 2.8  # a rejected member costs this many usual ones, or dropping the unusual would pay
REPEAT_WEIGHT = 0.5  # a member that occurs n times counts as n to this power
MOST_NOISE = 0.25
FORBIDDEN = 1e6


class Tolerance(NamedTuple):
    """What it costs to disbelieve labels, and to be loose."""

    first: float  # extra for the first error: what a perfect fit is worth
    each: float
    most: float  # rejected members past this many errors are added as rules of their own
    strictness: float = 1  # scales what a grammar pays for allowing more than the members


class Score(NamedTuple):
    total: float
    errors: int
    size: int
    overgeneration: float  # the share of the mutants that it accepts
    code: bytes
    too_short: bool  # it has strings that the sample should have listed


def packed(code: bytes, problem: Problem) -> Packed:
    numbers = np.frombuffer(code, np.int32)
    return Packed(code, int(numbers[numbers != END_OF_RULE].max()) + 1, problem.corpus.alphabet)


def misjudged(code: bytes, problem: Problem) -> NDArray[np.bool_]:
    """For each string of the problem, with a mutant counted as a non-member."""
    wrong = np.empty((1, len(problem.corpus)), np.uint8)
    source = GrammarList([packed(code, problem)], problem.corpus.alphabet)
    dispatch.run(source, 0, 1, problem.corpus, problem.by_length, accepted=wrong)
    wrong[0, : len(problem.members)] ^= 1
    return wrong.ravel().view(np.bool_)


def shortness_cost(shortest: int, problem: Problem) -> float:
    """For having strings shorter than any member, where the sample would have listed them.

    People list short members first, and the more they list of the least length, the surer it is the least.
    But if the non-members are as long, short strings were left out on purpose.
    """
    floor = problem.lengths[problem.non_members[0]] if len(problem.non_members) and shortest else 0
    if not floor <= shortest < problem.lengths[0]:
        return 0
    listed = int(np.count_nonzero(problem.lengths[problem.members] == problem.lengths[0]))
    return min(LEAST_SHORTNESS + listed, MOST_SHORTNESS)


def error_cost(problem: Problem, wrong: NDArray[np.bool_], tolerance: Tolerance) -> float:
    missed = problem.lengths[problem.members][wrong[problem.members]]
    errors = np.count_nonzero(wrong[: problem.labelled])
    believed = int(min(max(errors - tolerance.most, 0), len(missed)))
    errors -= believed
    cost = np.sum(missed[:believed] + 1) + tolerance.each * errors + tolerance.first * (errors > 0)
    return float(cost + FORBIDDEN * max(errors - tolerance.most, 0))


def overgeneration_cost(code: bytes, wrong: NDArray[np.bool_], problem: Problem, stride: int) -> tuple[float, int]:
    """What a grammar pays for allowing more than the members, and the length of its shortest string."""
    chosen = problem.derived[::stride]
    weights, missed, lengths = problem.repeats[chosen] ** REPEAT_WEIGHT, wrong[chosen], problem.lengths[chosen]
    nodes, drawn = rule_uses(packed(code, problem), problem.corpus, chosen[~missed])
    bits, missing, shortest = derivation_bits(code, nodes, lengths[~missed], weights[~missed])
    bits -= float(np.sum(drawn * weights[~missed]))  # any of its derivations would do for a member
    if missed.any():
        # A few rejected members may be wrong labels, which look much like the others. Many must be spelt out.
        steps = weights * (lengths + 1)
        usual = bits / max(steps[~missed].sum(), 1)
        literal = max(math.log2(len(problem.corpus.alphabet) + 1), usual)
        noise = missed.mean() * min(1, len(problem.members) / max(len(problem.non_members), 1))
        bits += steps[missed].sum() * (usual * DISBELIEF + (literal - usual) * min(1, (noise / MOST_NOISE) ** 2))
    sample = weights.sum() * stride
    mutant_price = MUTANT_PRICE if len(problem.non_members) else LONE_MUTANT_PRICE
    evidence = BIT_PRICE * bits * stride + mutant_price * share_accepted(wrong, problem) * sample
    return evidence * (sample / USUAL_SAMPLE) ** -DISCOUNT + MISSING_USE_PRICE * missing, shortest


def share_accepted(wrong: NDArray[np.bool_], problem: Problem) -> float:
    return int(np.count_nonzero(wrong[problem.labelled :])) / max(len(problem.mutants), 1)


def score_of(code: bytes, wrong: NDArray[np.bool_], problem: Problem, tolerance: Tolerance, stride: int = 1) -> Score:
    """`wrong` is what it misjudges. A larger `stride` gives an estimate, from fewer members."""
    size, nonterminals, recursive, parted = describe(code, problem.brackets)
    overgeneration, shortest = overgeneration_cost(code, wrong, problem, stride)
    score = size + NONTERMINAL_PRICE * nonterminals - RECURSION_DISCOUNT * recursive + PARTED_PRICE * parted
    shortness = shortness_cost(shortest, problem)
    score += tolerance.strictness * overgeneration + shortness
    errors = int(np.count_nonzero(wrong[: problem.labelled]))
    score += error_cost(problem, wrong, tolerance) if errors else 0
    return Score(float(score), errors, size, share_accepted(wrong, problem), code, shortness > 0)
