"""The one measure that decides among the islands' grammars: a description length, in grammar symbols.

The islands' own costs are cheap, but assume that members are drawn evenly, and so reward a grammar for
leaving out what is merely rare. The referee fits a probability to each rule, which takes much of that reward away.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core import batch
from gramga._core.derivation import rule_uses
from gramga._core.dotted import END_OF_RULE
from gramga._core.search.census import length_probabilities
from gramga._core.search.spans import LONGEST_SPAN
from gramga._core.sources import GrammarList, Packed
from gramga.analysis.facts import shortest_derivations
from gramga.rules import Rule, Symbol, decode, default_name
from gramga.search.problem import Problem

BIT_PRICE = 0.065
MUTANT_PRICE = 0.45  # for each member, if every mutant is accepted
MISSING_USE_PRICE = 0.2
SHORTNESS_PRICE = 4
# Evidence is priced for a sample of this size, and counts for less than in proportion in a larger one.
USUAL_SAMPLE, DISCOUNT = 256, 0.4
DERIVED_MEMBERS, DERIVATION_WORK = 1024, 50_000_000  # an ambiguous parse takes the cube of its length
REPEAT_WEIGHT = 0.5  # a member that occurs n times counts as n to this power
MOST_NOISE = 0.25
FORBIDDEN = 1e6


class Tolerance(NamedTuple):
    """What it costs to disbelieve labels, and to be loose."""

    first: float  # extra for the first error: what a perfect fit is worth
    each: float
    most: float  # rejected members past this many errors are added as rules of their own
    strictness: float = 1  # scales what a grammar pays for allowing more than the members


class Ruling(NamedTuple):
    score: float
    errors: int
    size: int
    looseness: float  # the share of the mutants that it accepts
    code: bytes


def packed(code: bytes, problem: Problem) -> Packed:
    numbers = np.frombuffer(code, np.int32)
    return Packed(code, int(numbers[numbers != END_OF_RULE].max()) + 1, problem.corpus.alphabet)


def misjudged(code: bytes, problem: Problem) -> NDArray[np.bool_]:
    """For each string of the problem, with a mutant counted as a non-member."""
    wrong = np.empty((1, len(problem.corpus)), np.uint8)
    source = GrammarList([packed(code, problem)], problem.corpus.alphabet)
    batch.run(source, 0, 1, problem.corpus, problem.by_length, accepted=wrong)
    wrong[0, : len(problem.members)] ^= 1
    return wrong.ravel().view(np.bool_)


def missing_uses(code: bytes, nodes: NDArray[np.int32]) -> float:
    """How often chance would have put rules at sites where they never occur: a sign of too wide a nonterminal."""
    numbers = np.frombuffer(code, np.int32)
    names = np.where(nodes[:, 1] > 0, numbers[nodes[:, 1]], 0)
    missing = 0.0
    for name in np.unique(names):
        sites, rules = (np.unique(column, return_inverse=True)[1] for column in nodes[names == name, 1:].T)
        counts = np.bincount(sites * (rules.max() + 1) + rules, minlength=(sites.max() + 1) * (rules.max() + 1))
        table = counts.reshape(sites.max() + 1, -1)
        expected = np.outer(table.sum(1), table.sum(0)) / len(sites)
        missing += np.clip(expected[table == 0] - 4, 0, 30).sum()  # a few are luck, and very many say no more
    return missing


def derivation_bits(
    code: bytes, problem: Problem, nodes: NDArray[np.int32], chosen: NDArray[np.int64], weights: NDArray[np.float64]
) -> float:
    """The bits for one derivation of each member, given its length, with rule probabilities fitted to them.

    Lengths are given because people choose them freely: a sample with no long strings says nothing of the
    language. The code is Krichevsky and Trofimov's, which pays for the fitting.
    """
    numbers = np.frombuffer(code, np.int32)
    ends = np.flatnonzero(numbers == END_OF_RULE)
    heads = numbers[np.append(0, ends[:-1] + 1)]
    tally = np.bincount(nodes[:, 2], weights[nodes[:, 0]], len(numbers) + heads.max() + 1).astype(np.float64)
    uses, empty = tally[ends], tally[len(numbers) :]
    if empty.any():
        rules = decode(numbers.tolist(), problem.corpus.alphabet)
        number_of: dict[Symbol, int] = {rule.head: head for rule, head in zip(rules, heads, strict=True)}
        for name, (length, body) in reversed(shortest_derivations(rules).items()):
            if not length:
                uses[rules.index(Rule(name, body))] += empty[number_of[name]]
                for symbol in body:
                    empty[number_of[symbol]] += empty[number_of[name]]
    priors, totals = np.bincount(heads) / 2, np.bincount(heads, uses + 0.5)
    nats = sum(map(math.lgamma, totals)) - sum(map(math.lgamma, priors))
    nats -= sum(map(math.lgamma, uses + 0.5)) - len(uses) * math.lgamma(0.5)
    lengths = np.minimum(problem.lengths[chosen], LONGEST_SPAN)
    chances = length_probabilities(code, ((uses + 0.5) / totals[heads]).astype(np.float32), lengths.max(initial=0))
    return max(nats / math.log(2) + float(np.sum(weights * np.log2(np.clip(chances[lengths], 1e-30, 1)))), 0)


def has_unlisted_strings(code: bytes, problem: Problem) -> bool:
    """Whether it has strings shorter than any member, where the sample would have listed them.

    People list short members first. But if the non-members are as long, short strings were left out on purpose.
    """
    rules = decode(np.frombuffer(code, np.int32).tolist(), problem.corpus.alphabet)
    least = shortest_derivations(rules)[default_name(0)].length
    floor = problem.lengths[problem.non_members[0]] if len(problem.non_members) and least else 0
    return bool(floor <= least < problem.lengths[0])


def error_cost(problem: Problem, wrong: NDArray[np.bool_], tolerance: Tolerance) -> float:
    missed = problem.lengths[problem.members][wrong[problem.members]]
    errors = np.count_nonzero(wrong[: problem.labelled])
    believed = int(min(max(errors - tolerance.most, 0), len(missed)))
    errors -= believed
    cost = np.sum(missed[:believed] + 1) + tolerance.each * errors + tolerance.first * (errors > 0)
    return float(cost + FORBIDDEN * max(errors - tolerance.most, 0))


def rule_on(code: bytes, wrong: NDArray[np.bool_], problem: Problem, tolerance: Tolerance) -> Ruling:
    chosen = problem.members[:: -(-len(problem.members) // DERIVED_MEMBERS)]
    chosen = chosen[np.cumsum(problem.lengths[chosen] ** 3) <= DERIVATION_WORK]
    weights, missed = problem.repeats[chosen] ** REPEAT_WEIGHT, wrong[chosen]
    steps = weights * (problem.lengths[chosen] + 1)
    nodes = rule_uses(packed(code, problem), problem.corpus, chosen[~missed])
    bits = derivation_bits(code, problem, nodes, chosen[~missed], weights[~missed])
    # A few rejected members may be wrong labels, which look much like the others. Many must be spelt out.
    usual = bits / max(steps[~missed].sum(), 1)
    literal = max(math.log2(len(problem.corpus.alphabet) + 1), usual)
    bits += steps[missed].sum() * (usual + (literal - usual) * min(1, (missed.mean() / MOST_NOISE) ** 2))
    accepted_mutants = wrong[problem.mutants].sum() / max(len(problem.mutants), 1)
    evidence = BIT_PRICE * bits + MUTANT_PRICE * accepted_mutants * weights.sum()
    size = int(np.count_nonzero(np.frombuffer(code, np.int32) != END_OF_RULE))
    score = size + tolerance.strictness * evidence * (weights.sum() / USUAL_SAMPLE) ** -DISCOUNT
    if len(chosen) > 2 * USUAL_SAMPLE:  # in a smaller sample, the islands see every such site for themselves
        score += tolerance.strictness * MISSING_USE_PRICE * missing_uses(code, nodes)
    score += SHORTNESS_PRICE * has_unlisted_strings(code, problem)
    errors = int(np.count_nonzero(wrong[: problem.labelled]))
    return Ruling(float(score) + error_cost(problem, wrong, tolerance), errors, size, float(accepted_mutants), code)
