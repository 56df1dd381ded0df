"""The one measure that decides among the islands' grammars: the bits that describe a grammar and the sample.

A member is described by its derivation, under probabilities that are fitted to the sample. So a grammar gains
little by leaving out what is merely rare. An example that the grammar misjudges is listed as an exception.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.batch import dispatch
from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.grammar.sources import GrammarList, Packed
from gramga._core.learner.candidate import MOST_NONTERMINALS
from gramga._core.learner.likelihood import derivation_bits
from gramga._core.stream.derivation import rule_uses
from gramga.learner.evolve.settings import Settings
from gramga.learner.problem import Problem

Marks = NDArray[np.bool_]  # [string of the problem] whether a grammar misjudges it

FORBIDDEN = 1e7


class Score(NamedTuple):
    bits: float
    errors: int
    size: int
    overgeneration: float  # the share of the mutants that it accepts
    code: bytes
    too_short: bool  # it has strings that the sample should have listed


def packed(code: bytes, problem: Problem) -> Packed:
    numbers = np.frombuffer(code, np.int32)
    return Packed(code, int(numbers[numbers != END_OF_RULE].max()) + 1, problem.corpus.alphabet)


def misjudged(code: bytes, problem: Problem) -> Marks:
    """A mutant counts as a non-member."""
    wrong = np.empty((1, len(problem.corpus)), np.uint8)
    source = GrammarList([packed(code, problem)], problem.corpus.alphabet)
    dispatch.run(source, 0, 1, problem.corpus, problem.by_length, accepted=wrong)
    wrong[0, : len(problem.members)] ^= 1
    return wrong.ravel().view(np.bool_)


def form_of(code: bytes) -> tuple[int, int, int]:
    """Its size, its nonterminals, and those of them that use themselves."""
    numbers = np.frombuffer(code, np.int32)
    ends = np.flatnonzero(numbers == END_OF_RULE)
    starts = np.append(0, ends[:-1] + 1)
    is_own_head = numbers == np.repeat(numbers[starts], ends + 1 - starts)
    is_own_head[starts] = False
    return len(numbers) - len(ends), len({*numbers[starts].tolist()}), len({*numbers[is_own_head].tolist()})


@dataclass(frozen=True)
class Objective:
    problem: Problem
    settings: Settings
    most_errors: float = math.inf  # rejected members past this many errors get rules of their own
    taught: bool = False  # labels are sure, and a grammar that is too wide will be found out
    coverage: float = 1  # the share of all the examples that the problem has

    @property
    def symbol_bits(self) -> float:
        return max(self.settings.symbol_bits, math.log2(len(self.problem.corpus.alphabet) + MOST_NONTERMINALS))

    def score(self, code: bytes, wrong: Marks | None = None, stride: int = 1) -> Score:
        """`wrong` is what it misjudges, if that is known. A larger `stride` gives an estimate, from fewer members."""
        problem, settings = self.problem, self.settings
        wrong = misjudged(code, problem) if wrong is None else wrong
        size, nonterminals, recursive = form_of(code)
        member_bits, shortest = self.member_bits(code, wrong, stride)
        overgeneration = int(np.count_nonzero(wrong[problem.labelled :])) / max(len(problem.mutants), 1)
        # Mutants stand in for non-members, as far as there are none.
        member_bits += settings.mutant_bits * overgeneration * len(problem.derived) / (1 + len(problem.non_members))
        errors, too_short = int(np.count_nonzero(wrong[: problem.labelled])), self.is_too_short(shortest)
        symbols = size + settings.plain_nonterminal * (nonterminals - recursive) + settings.shortness * too_short
        bits = self.symbol_bits * symbols + member_bits / (1 + self.taught) + (self.error_bits(wrong) if errors else 0)
        return Score(float(bits), errors, size, overgeneration, code, too_short)

    def member_bits(self, code: bytes, wrong: Marks, stride: int) -> tuple[float, int]:
        """For spelling out the members; and the length of the grammar's shortest string."""
        problem, chosen = self.problem, self.problem.derived[::stride]
        parsed, missed = chosen[~wrong[chosen]], chosen[wrong[chosen]]
        nodes, drawn = rule_uses(packed(code, problem), problem.corpus, parsed)
        bits, shortest = derivation_bits(code, nodes, problem.lengths[parsed])
        bits -= drawn.sum()  # any of its derivations would do for a member
        # A few rejected members may be wrong labels, which look much like the others. Half or more must be spelt out.
        lengths, usual = problem.lengths[missed], bits / max(problem.lengths[parsed].sum(), 1)
        few = self.settings.disbelief * usual * lengths.sum()
        many = max(few, math.log2(len(problem.corpus.alphabet) + 1) * np.sum(lengths + 1))
        share = np.count_nonzero(wrong[problem.members]) / max(len(problem.members), len(problem.non_members))
        return stride * (bits + few + min(2 * share, 1) ** 2 * (many - few)), shortest

    def is_too_short(self, shortest: int) -> bool:
        """People list short members first. But if the non-members are as long, short strings were left out."""
        problem = self.problem
        floor = problem.lengths[problem.non_members[0]] if len(problem.non_members) and shortest else 0
        return bool(floor <= shortest < problem.lengths[0])

    def error_bits(self, wrong: Marks) -> float:
        """For saying which labels are wrong. With no non-members, only its oddness speaks against a member."""
        problem, settings = self.problem, self.settings
        missed, errors = problem.members[wrong[problem.members]], int(np.count_nonzero(wrong[: problem.labelled]))
        believed = int(min(max(errors - self.most_errors, 0), len(missed)))
        errors -= believed
        copies = errors + (problem.repeats[missed[believed:]] - 1).sum()
        each = settings.sure_error_bits if self.taught or not len(problem.non_members) else settings.error_bits
        each -= math.log2(self.coverage)  # it has to be picked out from among all of them
        written_in = self.symbol_bits * (problem.lengths[missed[:believed]] + 1).sum()
        excess = max(errors - self.most_errors, 0)
        return float(written_in + settings.doubt_bits * (errors > 0) + each * copies + FORBIDDEN * excess)
