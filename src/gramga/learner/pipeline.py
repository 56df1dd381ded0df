"""The default learner from examples to grammar. It searches on a sample, then tests the winner against all
the examples and the teacher, and searches on with whatever that got wrong."""

import math
from collections import Counter
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from gramga._core.learner.candidate import LONGEST_BODY, MOST_NONTERMINALS, MOST_RULES
from gramga._core.learner.spans import LONGEST_SPAN
from gramga._support import limits
from gramga.errors import InputError, LimitError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.grammar.cutting import Cut
from gramga.learner.evolve.archipelago import Archipelago
from gramga.learner.evolve.recall import lone_members
from gramga.learner.evolve.settings import Settings
from gramga.learner.objective import Objective
from gramga.learner.printing import printed
from gramga.learner.problem import Problem, short_and_spread
from gramga.learner.questions import inquire
from gramga.learner.tokens.clustering import word_classes
from gramga.learner.tokens.guessing import guess_lexicon
from gramga.learner.tokens.lexicon import Lexicon
from gramga.learner.tokens.misreading import misreadings
from gramga.learner.tokens.probing import merge_tokens, probe_lexicon
from gramga.oracle import Oracle
from gramga.parsing.recognition import recognize
from gramga.rules import Symbols, terminals_of
from gramga.search import Indices, Mapper

LONGEST_SEARCHED = 2 * LONGEST_SPAN  # longer examples are only checked at the end
LONGEST_MISREAD = 4 * LONGEST_SEARCHED  # symbols; tokens are often several
FEW_EXAMPLES = 40  # with fewer, nothing can show that a label is wrong
LEXED_MEMBERS = 500
COLLISIONS = 0.02  # classes are wrong if they confuse more of the non-members than this with members
CALM_INQUIRIES = 3  # in a row without a surprise end the questions


@dataclass
class Learner:
    """All its state is in its fields, and each step's randomness comes from the seed and the step's number."""

    examples: Examples
    distinct: Indices  # the first copy of each string that has one label
    repeats: Indices  # [example] for a first copy, its weight
    seed: int
    max_errors: int | None
    start: Grammar | None
    settings: Settings
    steps: int = 0
    evaluations: int = 0
    calm: int = 0  # inquiries since the last surprise
    approved: float = math.inf  # the score of the last champion that the teacher saw
    reviewed: float = math.inf  # the champion's errors once the last corrections had joined the sample
    taught: bool = False  # the teacher has labelled examples
    drafting: bool = False  # the lexicon is a guess, to be dropped once the search settles
    lexicon: Lexicon | None = None
    sampled: set[int] = field(default_factory=set)
    too_long: int = 0  # of those, to be searched on
    members: dict[Symbols, float] = field(default_factory=dict)  # of tokens, with their repeats
    non_members: dict[Symbols, None] = field(default_factory=dict)
    search: Archipelago | None = None
    cut: Cut | None = None  # the start, as the search holds it

    def __post_init__(self) -> None:
        if self.start and not self.cut:
            self.cut = Cut.of(self.start, self.examples.alphabet, MOST_RULES // 2)

    def advance(self, mapper: Mapper, oracle: Oracle | None) -> bool:
        """Take one step, or return False if there is nothing left to do. An exception leaves no trace."""
        changing = ("sampled", "members", "non_members", "search")
        following = replace(self, **{name: copy(getattr(self, name)) for name in changing})
        going_on = following.step(mapper, oracle)
        vars(self).update(vars(following))
        return going_on

    def step(self, mapper: Mapper, oracle: Oracle | None) -> bool:
        rng = np.random.default_rng([self.seed, self.steps])
        asking = oracle if self.calm < CALM_INQUIRIES else None
        if self.search is None:
            self.prepare(oracle, rng)
        elif not self.search.has_converged(self.patience(asking is not None)):
            leader = self.search.champion.code
            self.evaluations += self.search.round(mapper, rng)
            if self.search.champion.code != leader:
                self.take_in_misreadings(rng)
        elif self.drafting:
            self.leave_draft(rng)
        elif self.search.mend(rng):
            self.take_in_misreadings(rng)
        elif len(corrections := self.corrections()):
            self.take_in(corrections)
            self.pose(self.search.champion.code, rng)
            self.reviewed = float(self.search.champion.errors)
        elif oracle and (asking or self.search.champion.bits != self.approved):
            self.consult(oracle, rng)
        else:
            return False
        self.steps += 1
        return True

    def patience(self, asking: bool) -> float:
        """A share of the usual. Answers and a true lexicon are worth more than a long search without them."""
        if asking and not self.taught:
            return self.settings.haste / 10
        return self.settings.haste if asking or self.drafting else 1

    def strings(self, indices: Indices) -> tuple[Symbols, ...]:
        return self.examples.corpus.take(indices).unpack()

    def prepare(self, oracle: Oracle | None, rng: Generator) -> None:
        labels, lengths = self.examples.labels, self.examples.corpus.lengths
        order = rng.permutation(self.distinct)
        order = order[np.argsort(lengths[order], kind="stable")]
        sides = [short_and_spread(order[labels[order] == label], self.settings.sample, rng) for label in (True, False)]
        self.lexicon = self.find_lexicon(self.strings(sides[0]), self.strings(sides[1]), oracle, rng)
        self.take_in(np.concatenate(sides))
        shortest = min(map(len, self.members))
        if shortest > LONGEST_SPAN:
            raise LimitError(
                f"the learner needs some members of at most {LONGEST_SPAN} symbols; the shortest has {shortest}"
            )
        self.pose(None, rng)

    def plain_lexicon(self) -> Lexicon:
        symbols: set[Any] = {*self.examples.alphabet, *(terminals_of(self.cut.rules) if self.cut else ())}
        limits.check_limit("the number of different symbols", len(symbols), limits.LEARNED_ALPHABET)
        return Lexicon().extended(zip(symbols or "a"))

    def find_lexicon(
        self, members: tuple[Symbols, ...], non_members: tuple[Symbols, ...], oracle: Oracle | None, rng: Generator
    ) -> Lexicon:
        plain, some = self.plain_lexicon(), members[:: 1 + len(members) // LEXED_MEMBERS]
        is_text, drafting = self.examples.symbols != "words", False
        if self.start:
            return plain
        if oracle:
            lexicon = merge_tokens(
                probe_lexicon(some, oracle, rng).extended(members) if is_text else plain, some, oracle
            )
        elif is_text and (guessed := guess_lexicon(some, rng)):
            lexicon = guessed
        elif guessed := word_classes(members):
            lexicon, drafting = guessed, True
        else:
            return plain
        lexicon = lexicon.extended([*members, *non_members])
        for choice in dict.fromkeys([lexicon, replace(lexicon, repeated=frozenset())]):
            confused = sum(map(set(map(choice.read, members)).__contains__, map(choice.read, non_members)))
            if confused <= min(COLLISIONS * len(non_members), math.inf if drafting else self.error_bound):
                self.drafting = drafting
                return choice
        return plain

    def leave_draft(self, rng: Generator) -> None:
        """Go on with the symbols themselves, so that wrong classes can be mended; unless they are too many."""
        assert self.search is not None and self.lexicon is not None
        plain, self.drafting = self.plain_lexicon(), False
        if leader := plain.code(self.lexicon.rules(self.search.champion.code)):
            self.lexicon, self.members, self.non_members, self.too_long = plain, {}, {}, 0
            self.take_in(np.array(sorted(self.sampled)))
            self.pose(leader, rng)

    def take_in(self, indices: Indices) -> None:
        assert self.lexicon is not None
        strings = self.strings(indices)
        self.lexicon = self.lexicon.extended(strings)
        self.sampled.update(indices.tolist())
        members: Counter[Symbols] = Counter()
        for index, tokens in zip(indices.tolist(), map(self.lexicon.read, strings), strict=True):
            self.too_long += len(tokens) > LONGEST_SEARCHED
            if self.examples.labels[index]:
                members[tokens] += int(self.repeats[index])
            else:
                self.non_members[tokens] = None
        self.members.update(members)

    def take_in_misreadings(self, rng: Generator) -> None:
        """The printed grammar has no lexer, so it may accept a non-member as other tokens than the search saw."""
        assert self.search is not None and self.lexicon is not None
        sampled = np.array(sorted(self.sampled) if self.lexicon.is_ambiguous else [], np.int64)
        short = self.examples.corpus.lengths[sampled] <= LONGEST_MISREAD
        non_members = self.examples.take(sampled[short & ~self.examples.labels[sampled]])
        readings = misreadings(self.search.champion.code, self.lexicon, non_members)
        if new := [tokens for tokens in readings if tokens not in self.non_members and tokens not in self.members]:
            self.non_members.update(dict.fromkeys(new))
            self.pose(self.search.champion.code, rng)

    @property
    def error_bound(self) -> float:
        if self.max_errors is None:
            return 0 if len(self.distinct) < FEW_EXAMPLES else math.inf
        return self.max_errors

    def objective(self, problem: Problem) -> Objective:
        most_errors = math.inf if self.taught else self.error_bound
        return Objective(problem, self.settings, most_errors, self.taught, len(self.sampled) / len(self.distinct))

    def pose(self, leader: bytes | None, rng: Generator) -> None:
        """Start a search on the examples so far."""
        assert self.lexicon is not None
        members = {string: repeats for string, repeats in self.members.items() if len(string) <= LONGEST_SEARCHED}
        non_members = [s for s in self.non_members if len(s) <= LONGEST_SEARCHED and s not in members]
        alphabet, mutants = self.lexicon.alphabet, 3 * self.settings.working_set
        problem = Problem.of(list(members), list(members.values()), non_members, alphabet, mutants, rng)
        self.search = Archipelago.found(self.objective(problem), self.start_code(), leader, rng)

    def start_code(self) -> bytes | None:
        if self.cut is None:
            return None
        if (code := self.plain_lexicon().code(self.cut.rules)) is None:
            raise InputError(
                f"the start grammar must generate a string, and have at most {MOST_NONTERMINALS} nonterminals "
                f"and {MOST_RULES} rules of {LONGEST_BODY} symbols, once it is written as plain rules"
            )
        return code

    def misjudged(self, grammar: Grammar) -> Indices:
        """Among the distinct examples, shortest first."""
        wrong: Indices = self.distinct[
            (recognize(grammar, self.examples).accepted[0] != self.examples.labels)[self.distinct]
        ]
        return wrong[np.argsort(self.examples.corpus.lengths[wrong], kind="stable")]

    def corrections(self) -> Indices:
        """Misjudged examples outside the sample. If it believed none of the last lot, they are wrong labels."""
        assert self.search is not None and self.lexicon is not None
        if len(self.sampled) == len(self.distinct) or (
            self.search.champion.errors >= self.reviewed and self.max_errors is None
        ):
            return np.empty(0, np.int64)
        wrong = self.misjudged(Grammar(self.lexicon.rules(self.search.champion.code))).tolist()
        return np.array([index for index in wrong if index not in self.sampled][: self.settings.working_set], np.int64)

    def consult(self, oracle: Oracle, rng: Generator) -> None:
        assert self.search is not None and self.lexicon is not None
        known = self.members.keys() | self.non_members.keys()
        found = inquire(
            self.search.champion.code,
            self.lexicon,
            sorted(self.members, key=len),
            known,
            min(self.calm, CALM_INQUIRIES),
            oracle,
            rng,
        )
        self.approved = self.search.champion.bits
        self.calm = 0 if found.surprises else self.calm + 1
        if found.surprises or not self.taught:
            self.taught = True
            self.members.update(dict.fromkeys(found.members, 1))
            self.non_members.update(dict.fromkeys(found.non_members))
            self.pose(self.search.champion.code, rng)

    def recall(self) -> float | None:
        """An estimate, for new members like these. None if they are too few, or a teacher's answers are among them."""
        members = self.distinct[self.examples.labels[self.distinct]]
        short = members[self.examples.corpus.lengths[members] <= LONGEST_SEARCHED]
        if self.search is None or self.lexicon is None or self.taught or len(short) < FEW_EXAMPLES:
            return None
        code, some = self.search.champion.code, self.examples.take(short[:: 1 + len(short) // self.settings.sample])
        accepted = recognize(Grammar(self.lexicon.rules(code)), some).accepted.mean()
        return max(float(accepted) - lone_members(code, self.search.problem) / len(members), 0)

    def grammar(self) -> Grammar | None:
        if self.search is None or self.lexicon is None:
            return None
        rules = self.lexicon.rules(self.search.champion.code)
        return printed(self.cut.restored(rules) if self.cut else rules, self.examples.symbols)
