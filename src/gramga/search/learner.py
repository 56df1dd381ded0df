"""The default learner from examples to grammar. It searches on a sample, then tests the winner against all
the examples and the teacher, and searches on with whatever that got wrong."""

import math
from array import array
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from gramga import limits
from gramga._core.search.candidate import LONGEST_BODY, MOST_NAMES, MOST_RULES
from gramga._core.search.chain import normal_form
from gramga._core.search.spans import LONGEST_SPAN
from gramga.analysis.simplification import simplify
from gramga.errors import InputError, LimitError, TeacherError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.recognition import recognize
from gramga.rules import Nonterminal, Rule
from gramga.search.archipelago import Archipelago, Mapper
from gramga.search.inquiry import inquire
from gramga.search.lexicon import Lexicon, Symbols
from gramga.search.lexing import Ask, guess_lexicon, merge_tokens, probe_lexicon
from gramga.search.naming import named
from gramga.search.problem import Indices, Problem, short_and_spread
from gramga.search.referee import Tolerance

SAMPLE = 1536  # of each label
CORRECTIONS = 128  # misjudged examples that may join the sample at a time
FEW_EXAMPLES = 40  # with fewer, nothing can show that a label is wrong
LEXED_MEMBERS = 500
CHECKED_LABELS = 100
COLLISIONS = 0.02  # classes are wrong if they confuse more of the non-members than this with members
CALM_INQUIRIES = 3  # in a row without a surprise end the questions
import os
HASTE = float(os.environ.get("HASTE", 0.1))  # the share of the usual patience while the teacher still has news


@dataclass
class Learner:
    """All its state is in its fields, and each step's randomness comes from the seed and the step's number."""

    examples: Examples
    distinct: Indices  # the first copy of each string that has one label
    repeats: Indices  # [example] for a first copy, how often it occurs
    seed: int
    max_errors: int | None
    start: Grammar | None
    steps: int = 0
    evaluations: int = 0
    calm: int = 0  # inquiries since the last surprise
    lexicon: Lexicon | None = None
    sampled: set[int] = field(default_factory=set)
    members: dict[Symbols, float] = field(default_factory=dict)  # of tokens, with their repeats
    non_members: dict[Symbols, None] = field(default_factory=dict)
    search: Archipelago | None = None

    def advance(self, mapper: Mapper, ask: Ask | None) -> bool:
        """Take one step, or return False if there is nothing left to do. An exception leaves no trace."""
        rng = np.random.default_rng([self.seed, self.steps])
        asking = ask if self.calm < CALM_INQUIRIES else None
        if self.search is None:
            self.prepare(ask, rng)
        elif not self.search.is_settled(HASTE if asking else 1):
            self.evaluations += self.search.round(mapper, rng)
        elif len(corrections := self.corrections()):
            self.take_in(corrections)
            self.pose(rng)
        elif asking:
            self.consult(asking, rng)
        else:
            return False
        self.steps += 1
        return True

    def strings(self, indices: Indices) -> tuple[Symbols, ...]:
        return self.examples.corpus.take(indices).unpack()

    def prepare(self, ask: Ask | None, rng: Generator) -> None:
        labels, lengths = self.examples.labels, self.examples.corpus.lengths
        order = rng.permutation(self.distinct)
        order = order[np.argsort(lengths[order], kind="stable")]
        sides = [short_and_spread(order[labels[order] == label], SAMPLE, rng) for label in (True, False)]
        if ask:
            checked = np.concatenate([side[:CHECKED_LABELS] for side in sides])
            for index, string in zip(checked.tolist(), self.strings(checked), strict=True):
                if ask(string) != labels[index]:
                    verb = "rejects the member" if labels[index] else "accepts the non-member"
                    raise TeacherError(f"the teacher {verb} {self.examples.text(index)!r:.80} ({self.examples.where(index)})")
        self.lexicon = self.find_lexicon(*map(self.strings, sides), ask, rng)
        self.take_in(np.concatenate(sides))
        shortest = min(map(len, self.members))
        if shortest > LONGEST_SPAN:
            raise LimitError(f"the learner needs some members of at most {LONGEST_SPAN} symbols; the shortest has {shortest}")
        self.pose(rng)

    def find_lexicon(
        self, members: tuple[Symbols, ...], non_members: tuple[Symbols, ...], ask: Ask | None, rng: Generator
    ) -> Lexicon:
        symbols = [(symbol,) for symbol in (*self.examples.alphabet, *(self.start.terminals if self.start else ()))]
        limits.check_limit("the number of different symbols", len(set(symbols)), limits.LEARNED_ALPHABET)
        plain = lexicon = Lexicon().extended(symbols or [("a",)])
        if self.start:
            return plain
        some = members[:: 1 + len(members) // LEXED_MEMBERS]
        is_text = self.examples.symbols == "characters"
        if ask:
            lexicon = probe_lexicon(some, ask, rng).extended(members) if is_text else plain
            lexicon = merge_tokens(lexicon, some, ask, rng)
        elif is_text:
            lexicon = guess_lexicon(some, rng) or plain
        if lexicon == plain:
            return plain
        lexicon = lexicon.extended([*members, *non_members])
        confused = set(map(lexicon.read, members)).intersection(map(lexicon.read, non_members))
        return lexicon if len(confused) <= COLLISIONS * len(non_members) * (self.max_errors != 0) else plain

    def take_in(self, indices: Indices) -> None:
        assert self.lexicon is not None
        strings = self.strings(indices)
        self.lexicon = self.lexicon.extended(strings)
        self.sampled.update(indices.tolist())
        members: Counter[Symbols] = Counter()
        for index, tokens in zip(indices.tolist(), map(self.lexicon.read, strings), strict=True):
            if self.examples.labels[index]:
                members[tokens] += int(self.repeats[index])
            else:
                self.non_members[tokens] = None
        self.members.update(members)

    @property
    def error_bound(self) -> float:
        if self.max_errors is None:
            return 0 if len(self.distinct) < FEW_EXAMPLES else math.inf
        return self.max_errors

    def tolerance(self, problem: Problem) -> Tolerance:
        """Without non-members, only its oddness speaks against a member, so disbelief costs more."""
        return Tolerance(8, 3, self.error_bound) if len(problem.non_members) else Tolerance(14, 6, self.error_bound)

    def pose(self, rng: Generator) -> None:
        """Start a search on the examples so far, from the last one's champion."""
        assert self.lexicon is not None
        non_members = [string for string in self.non_members if string not in self.members]
        problem = Problem.of(list(self.members), list(self.members.values()), non_members, self.lexicon.alphabet, rng)
        leader = self.search.champion.code if self.search else None
        self.search = Archipelago.found(problem, self.tolerance(problem), self.start_code(), leader, rng)

    def start_code(self) -> bytes | None:
        if self.start is None or self.lexicon is None:
            return None
        tokens = [int(token) for token in self.lexicon.read(self.start.terminals)]
        code = array("i", (n if n >= 0 else ~tokens[~n] for n in array("i", self.start.code)))
        if (normal := normal_form(code.tobytes())) is None:
            raise InputError(
                f"the start grammar must generate a string, and have at most {MOST_NAMES} nonterminals "
                f"and {MOST_RULES} rules of {LONGEST_BODY} symbols"
            )
        return normal

    def misjudged(self, grammar: Grammar) -> Indices:
        """Among the distinct examples, shortest first."""
        wrong = self.distinct[(recognize(grammar, self.examples).accepted[0] != self.examples.labels)[self.distinct]]
        return wrong[np.argsort(self.examples.corpus.lengths[wrong], kind="stable")]

    def corrections(self) -> Indices:
        """Misjudged examples outside the sample. If it disbelieves some of the sample, they are more of those."""
        assert self.search is not None and self.lexicon is not None
        if len(self.sampled) == len(self.distinct) or (self.search.champion.errors and self.max_errors is None):
            return np.empty(0, np.int64)
        wrong = self.misjudged(Grammar(self.lexicon.rules(self.search.champion.code))).tolist()
        return np.array([index for index in wrong if index not in self.sampled][:CORRECTIONS], np.int64)

    def consult(self, ask: Ask, rng: Generator) -> None:
        assert self.search is not None and self.lexicon is not None
        known = self.members.keys() | self.non_members.keys()
        found = inquire(self.search.champion.code, self.lexicon, sorted(self.members, key=len), known, ask, rng)
        self.calm = 0 if found.surprises else self.calm + 1
        if found.surprises:
            self.members.update(dict.fromkeys(found.members, 1))
            self.non_members.update(dict.fromkeys(found.non_members))
            self.pose(rng)

    def grammar(self) -> Grammar:
        """The best so far. Members that it rejects become rules, as far as the bound on errors demands."""
        if self.search is None or self.lexicon is None:
            rules = [Rule(Nonterminal("S"), (Nonterminal("S"),))]
        else:
            rules = self.lexicon.rules(self.search.champion.code)
        if self.error_bound < math.inf:
            wrong = self.misjudged(Grammar(rules))
            missed = wrong[self.examples.labels[wrong]][: max(len(wrong) - int(self.error_bound), 0)]
            top = Nonterminal("Top")
            rules = [Rule(top, (rules[0].head,)), *(Rule(top, string) for string in self.strings(missed)), *rules]
        return Grammar(named(simplify(rules)), self.examples.symbols)
