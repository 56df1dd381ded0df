"""Hillis's co-evolution, as Lankhorst proposes it: extra examples breed to be hard for the grammars."""

from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from numpy.random import Generator

from gramga.counts import GENERATED_LENGTH
from gramga.errors import InputError, whole_number
from gramga.examples import Examples
from gramga.genetic.encodings import Chromosomes
from gramga.genetic.extensions import difficulty, judge_on
from gramga.genetic.fitness import PopulationJudge
from gramga.genetic.operators import rank_selection
from gramga.genetic.strategy import Cohort, Method, Run
from gramga.grammar import Grammar
from gramga.oracle import Oracle, oracle_for
from gramga.parsing.recognition import is_member
from gramga.parsing.trees import Tree
from gramga.rules import Symbols, join


def spliced(first: Symbols, second: Symbols, rng: Generator) -> Symbols:
    return first[: rng.integers(len(first) + 1)] + second[rng.integers(len(second) + 1) :]


def spans(grammar: Grammar, member: Symbols) -> list[tuple[str, int, int]]:
    """The label, start and end of each subtree of its parse."""
    tree = grammar.parse(join(member, grammar.symbols) if grammar._scanner else member)
    if grammar._scanner:  # skipped text goes with the token before it
        edges = [*grammar._scanner.tokens("".join(member))[1][:, 0].tolist(), len(member)]
    else:
        edges = [0, *accumulate(1 if grammar.symbols == "words" else len(leaf) for leaf in tree.leaves())]
    found, passed = [], 0
    for _, node in tree.walk():
        if isinstance(node, Tree):
            found.append((node.label, edges[passed], edges[passed + len(node.leaves())]))
        else:
            passed += 1
    return found


def subtree_crossover(grammar: Grammar, first: Symbols, second: Symbols, rng: Generator) -> Symbols:
    """The first member, with one subtree replaced by one of the second's that has the same label."""
    donors: dict[str, list[Symbols]] = {}
    for label, start, end in spans(grammar, second):
        donors.setdefault(label, []).append(second[start:end])
    hosts = [span for span in spans(grammar, first) if span[0] in donors]
    label, start, end = hosts[rng.integers(len(hosts))]
    return first[:start] + donors[label][rng.integers(len(donors[label]))] + first[end:]


@dataclass
class Coevolution(Method):
    """The grammars face the examples and a population of parasites, whose labels come from the teacher."""

    parasites: int = 20  # of each label
    births: int = 4  # of each label, in a generation
    members: list[list[str]] = field(default_factory=list)
    non_members: list[list[str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.current: PopulationJudge | None = None
        self.oracle: Oracle | None = None

    def judge(self, run: Run) -> PopulationJudge:
        if run.teacher is None:
            raise InputError("co-evolution needs a teacher, to label the examples that it breeds")
        if self.current is None:
            given = run.judge.examples
            examples = Examples(
                [*given.positive, *self.members], [*given.negative, *self.non_members], symbols=given.symbols
            )
            examples.as_text = given.as_text
            self.current = judge_on(run, examples)
            self.oracle = self.oracle or oracle_for(run.teacher, given, run.judge.workers)
        return self.current

    def breed(self, run: Run, strings: tuple[Symbols, ...], hardness: np.ndarray, label: bool) -> list[Symbols]:
        assert self.oracle is not None
        # Only a teacher that is a grammar has true trees. Otherwise the champion's are the best guess.
        grammar = run.teacher if isinstance(run.teacher, Grammar) else run.encoding.decode(run.champion)
        longest = max(GENERATED_LENGTH, *map(len, strings))
        children = []
        for pair in rank_selection(hardness, 2 * whole_number("births", self.births), run.rng, 2).reshape(-1, 2):
            first, second = strings[pair[0]], strings[pair[1]]
            if label and is_member(grammar, first) and is_member(grammar, second):
                child = subtree_crossover(grammar, first, second, run.rng)
            else:
                child = spliced(first, second, run.rng)
            fresh = child not in strings and child not in children
            if fresh and len(child) <= longest and self.oracle(child) == label:
                children.append(child)
        return children

    def next_cohort(self, run: Run, parents: Cohort, children: Chromosomes) -> Cohort:
        judge = self.judge(run)
        hardness, examples = difficulty(judge, run.cohort.chromosomes), judge.examples
        sides = (True, examples.positive, self.members), (False, examples.negative, self.non_members)
        for label, strings, parasites in sides:
            if strings:
                scores = hardness[examples.labels == label]
                born = self.breed(run, strings, scores, label)
                hardest = np.argsort(-scores[len(strings) - len(parasites) :], kind="stable")
                survivors = [*map(list, born), *(parasites[k] for k in hardest)]
                parasites[:] = survivors[: whole_number("parasites", self.parasites)]
        self.current = None
        return super().next_cohort(run, parents, children)
