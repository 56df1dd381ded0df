"""The default learner on raw text with no teacher, as the run loop sees it."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga.errors import LimitError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.learner.folding.search import Folder, Outcome
from gramga.learner.tokens.patterns import group_of
from gramga.search import Mapper, Sample, Search

FEWEST_LETTERS = 9  # of one alphabet, or digits
RIVALRY = 40  # steps in which the islands must come to fit the examples better


def has_fields(examples: Examples) -> bool:
    """It has most of the digits, or many letters of one alphabet and something else besides."""
    groups = Counter(map(group_of, examples.alphabet)) if examples.symbols != "words" else Counter()
    return max(groups.values(), default=0) >= FEWEST_LETTERS and not all(map(str.islower, examples.alphabet))


class FoldingSearch(Search):
    """The islands are a rival if the grammar accepts non-members, since folding learns little from those."""

    def __init__(self, sample: Sample, seed: int, digest: Callable[[], str], islands: Callable[[], Search]) -> None:
        self.sample, self.make_digest, self.make_islands = sample, digest, islands
        self.start(seed)
        self.islands: Search | None = None
        self.is_folded = self.islands_lead = False
        self.patience = RIVALRY

    def start(self, seed: int) -> None:
        self.own_seed, self.folder = seed, Folder(self.sample, seed)
        self.outcomes = self.folder.outcomes()
        self.outcome: Outcome | None = None

    @cached_property
    def digest(self) -> str:
        return self.make_digest()

    @cached_property
    def errors(self) -> int:
        """Once it is folded."""
        return self.errors_of(self.outcome and self.outcome.grammar)

    def errors_of(self, grammar: Grammar | None) -> int:
        return len(self.folder.misjudged(grammar, self.sample.distinct) if grammar else self.sample.distinct)

    @property
    def leader(self) -> Search | None:
        return self.islands if self.islands_lead or not self.outcome else None

    @property
    def seed(self) -> int:
        return self.own_seed

    @property
    def evaluations(self) -> int:
        return self.folder.evaluations + (self.islands.evaluations if self.islands else 0)

    @property
    def left_out(self) -> int:
        if self.leader:
            return self.leader.left_out
        return len(self.folder.members) - (self.outcome.learned_from if self.outcome else 0)

    @property
    def recall(self) -> float | None:
        return self.leader.recall if self.leader else self.outcome and self.outcome.recall

    def step(self, mapper: Mapper) -> str | None:
        if not self.is_folded:
            outcome = next(self.outcomes, None)
            self.outcome, self.is_folded = outcome or self.outcome, outcome is None
            return None
        if (
            self.islands
            or not self.outcome
            or len(self.folder.misjudged(self.outcome.grammar, self.folder.non_members))
        ):
            return self.challenge(mapper)
        return "converged"

    def challenge(self, mapper: Mapper) -> str | None:
        self.islands = self.islands or self.make_islands()
        try:
            reason = self.islands.step(mapper)
        except LimitError:
            if self.outcome:
                return "converged"
            raise
        self.patience -= 1
        if not self.islands_lead and (reason or self.patience <= 0):
            self.islands_lead = not self.outcome or 2 * self.errors_of(self.islands.best()) < self.errors
            return reason if self.islands_lead else "converged"
        return reason

    def best(self) -> Grammar | None:
        return self.leader.best() if self.leader else self.outcome and self.outcome.grammar

    def state(self) -> State | None:
        """Folding is quick, and is simply done again."""
        return (
            self.islands.state()
            if self.islands
            else {"seed": self.seed, "steps": 0, "digest": self.digest, "folded": True}
        )

    def restore(self, state: State) -> None:
        if "folded" not in state:
            self.islands = self.make_islands()
            self.islands.restore(state)
        elif state["digest"] != self.digest:
            raise checkpoints.mismatch()
        self.start(state["seed"])
