"""The default learner on raw text with a teacher, as the run loop sees it."""

from collections import Counter
from itertools import islice

from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.learner.drafting.finish import syntax_of
from gramga.learner.drafting.search import Drafts
from gramga.learner.method import DefaultSearch
from gramga.learner.tokens.patterns import group_of
from gramga.learner.tokens.spelled import SMALLEST_GROUP
from gramga.oracle import NoMoreQuestions, Oracle
from gramga.search import Mapper, Sample

STAGES, QUESTIONS = 32, 50  # at most, in a step. After each step, the run loop puts two old questions again


def is_text(examples: Examples) -> bool:
    """It has several letters or digits of one group. The islands do better on languages of a few symbols."""
    groups = Counter(map(group_of, examples.alphabet)) if examples.symbols != "words" else Counter()
    return max(groups.values(), default=0) >= SMALLEST_GROUP


class TextSearch:
    """The islands take over if the teacher is lost before there is a draft, or if a checkpoint is theirs."""

    def __init__(self, sample: Sample, oracle: Oracle, islands: DefaultSearch) -> None:
        self.drafts, self.islands, self.drafting = Drafts(sample, oracle, islands.seed), islands, True
        self.steps = self.drafts.steps()
        self.unmeasured: Grammar | None = None

    @property
    def seed(self) -> int:
        return self.drafts.seed if self.drafting else self.islands.seed

    @property
    def evaluations(self) -> int:
        return self.drafts.evaluations + self.islands.evaluations

    @property
    def left_out(self) -> int:
        return len(self.drafts.members) - len(self.drafts.chosen) if self.drafting else self.islands.left_out

    def step(self, mapper: Mapper) -> str | None:
        drafts = self.drafts
        if self.drafting and not drafts.oracle.available:
            if self.best():
                raise NoMoreQuestions
            self.drafting = False
        if not self.drafting:
            return self.islands.step(mapper)
        asked = len(drafts.oracle.answers)
        for _ in islice(self.steps, STAGES):
            if drafts.inquiry and not drafts.best and drafts.evaluations.bit_count() == 1:
                self.unmeasured = Grammar(syntax_of(drafts.inquiry.draft, drafts.inquiry.kinds, drafts.symbols))
            if len(drafts.oracle.answers) >= asked + QUESTIONS:
                break
        if not drafts.ended:
            return None
        self.drafting = self.best() is not None
        return "converged" if self.drafting else None

    def best(self) -> Grammar | None:
        if not self.drafting:
            return self.islands.best()
        return self.drafts.best.grammar if self.drafts.best else self.unmeasured

    def state(self) -> State:
        if not self.drafting:
            return self.islands.state()
        return self.drafts.state() | {
            "digest": self.islands.digest,
            "steps": self.drafts.round + bool(self.drafts.best),
        }

    def restore(self, state: State) -> None:
        self.drafting = "round" in state
        if not self.drafting:
            self.islands.restore(state)
        elif state["digest"] != self.islands.digest:
            raise checkpoints.mismatch()
        else:
            self.drafts.restore(state)
