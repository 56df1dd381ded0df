"""The default learner on raw text with a teacher, as the run loop sees it."""

import time
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.learner.drafting.search import Drafts
from gramga.learner.tokens.given import Given
from gramga.learner.tokens.patterns import group_of
from gramga.learner.tokens.spelled import SMALLEST_GROUP
from gramga.oracle import NoMoreQuestions, Oracle
from gramga.search import Mapper, Sample, Search

STEP_SECONDS = 0.1
LOOK_EVERY = 16  # stages, for a draft worth keeping, until one has been measured


def is_text(examples: Examples) -> bool:
    """It has several letters or digits of one group. The islands do better on languages of a few symbols."""
    groups = Counter(map(group_of, examples.alphabet)) if examples.symbols != "words" else Counter()
    return max(groups.values(), default=0) >= SMALLEST_GROUP


class TextSearch(Search):
    """A search that needs no teacher takes over if the teacher is lost before there is a draft."""

    def __init__(
        self,
        sample: Sample,
        oracle: Oracle,
        given: Given,
        seed: int,
        digest: Callable[[], str],
        untaught: Callable[[], Search],
    ) -> None:
        self.drafts, self.make_digest, self.make_untaught = Drafts(sample, oracle, seed, given), digest, untaught
        self.steps = self.drafts.steps()
        self.untaught: Search | None = None
        self.unmeasured: Grammar | None = None
        self.inherited = False  # `unmeasured` is from a checkpoint of another search

    @cached_property
    def digest(self) -> str:
        return self.make_digest()

    @property
    def seed(self) -> int:
        return self.drafts.seed

    @property
    def evaluations(self) -> int:
        return self.drafts.evaluations + (self.untaught.evaluations if self.untaught else 0)

    @property
    def left_out(self) -> int:
        if self.untaught:
            return self.untaught.left_out
        return len(self.drafts.members) - len(self.drafts.chosen) if self.drafts.chosen else 0

    @property
    def recall(self) -> float | None:
        return result.unseen_recall if (result := self.drafts.result()) else None

    def step(self, mapper: Mapper) -> str | None:
        drafts, oracle = self.drafts, self.drafts.oracle
        if not oracle.available and not self.untaught:
            if self.best():
                raise NoMoreQuestions
            self.untaught = self.make_untaught()
        if self.untaught:
            return self.untaught.step(mapper)
        if self.inherited and self.unmeasured:
            drafts.inherit(self.unmeasured)
            self.inherited = False
        until = time.monotonic() + STEP_SECONDS
        for _ in self.steps:
            if drafts.course and not drafts.result() and drafts.evaluations % LOOK_EVERY == 0:
                grammar, chosen = drafts.grammar(), [drafts.members[k] for k in drafts.chosen]
                self.unmeasured = grammar if drafts.share(grammar, chosen) >= 1 / 2 else self.unmeasured
            if time.monotonic() > until or oracle.is_nearly_spent:
                break
        if not drafts.ended:
            return "query limit" if oracle.is_nearly_spent and self.best() else None
        if self.best():
            return "converged"
        self.untaught = self.make_untaught()
        return None

    def wrap_up(self) -> None:
        if not self.untaught:
            self.drafts.wrap_up()

    def best(self) -> Grammar | None:
        if self.untaught:
            return self.untaught.best()
        return result.grammar if (result := self.drafts.result()) else self.unmeasured

    def state(self) -> State | None:
        if self.untaught:
            return self.untaught.state()
        if self.inherited:
            return None
        return self.drafts.state() | {"digest": self.digest, "steps": self.drafts.round + bool(self.drafts.result())}

    def restore(self, state: State) -> None:
        if "round" not in state:
            earlier = self.make_untaught()
            earlier.restore(state)
            self.drafts.seed, self.unmeasured, self.inherited = earlier.seed, earlier.best(), earlier.best() is not None
            self.drafts.mark()
        elif state["digest"] != self.digest:
            raise checkpoints.mismatch()
        else:
            self.drafts.restore(state)
