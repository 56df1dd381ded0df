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
from gramga.search import Indices, Mapper, Sample, Search

FEWEST_LETTERS = 9  # of one alphabet, or digits
RIVALRY = 40  # steps of the islands between two comparisons
STRAY_LABELS = 0.1  # the share of the non-members that a grammar may accept, and still be right


def has_fields(examples: Examples) -> bool:
    """It has most of the digits, or many letters of one alphabet and something else besides."""
    groups = Counter(map(group_of, examples.alphabet)) if examples.symbols != "words" else Counter()
    is_one_alphabet = len(groups) == 1 and examples.alphabet[0].isalpha()
    return max(groups.values(), default=0) >= FEWEST_LETTERS and not is_one_alphabet


class FoldingSearch(Search):
    """The islands are a rival if the grammar accepts non-members, since folding learns little from those."""

    def __init__(
        self,
        sample: Sample,
        seed: int,
        max_errors: int | None,
        digest: Callable[[], str],
        islands: Callable[[], Search],
    ) -> None:
        self.sample, self.max_errors, self.make_digest, self.make_islands = sample, max_errors, digest, islands
        self.start(seed)
        self.islands: Search | None = None
        self.is_folded = self.islands_lead = False
        self.rival_steps = 0

    def start(self, seed: int) -> None:
        self.own_seed, self.folder = seed, Folder(self.sample, seed)
        self.outcomes = self.folder.outcomes()
        self.outcome: Outcome | None = None

    @cached_property
    def digest(self) -> str:
        return self.make_digest()

    def misjudged(self, grammar: Grammar | None) -> Indices:
        return self.folder.misjudged(grammar, self.sample.distinct) if grammar else self.sample.distinct

    @cached_property
    def accepted(self) -> int:
        """Non-members, once it is folded."""
        return len(self.folder.misjudged(self.outcome.grammar, self.folder.non_members)) if self.outcome else 0

    @cached_property
    def errors(self) -> int:
        """Of either label, once it is folded."""
        return len(self.misjudged(self.outcome and self.outcome.grammar))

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
        return self.challenge(mapper) if self.islands or self.accepted or not self.outcome else "converged"

    def challenge(self, mapper: Mapper) -> str | None:
        """The islands take the lead if they halve the errors. They get little time if those may be wrong labels."""
        self.islands = self.islands or self.make_islands()
        try:
            reason = self.islands.step(mapper)
        except LimitError:
            if self.outcome:
                return "converged"
            raise
        self.rival_steps += 1
        if self.leader or not (reason or self.rival_steps % RIVALRY == 0):
            return reason
        self.islands_lead = 2 * len(self.misjudged(self.islands.best())) < self.errors
        stray = STRAY_LABELS * len(self.folder.non_members) if self.max_errors is None else self.max_errors
        return "converged" if self.accepted <= stray and not self.islands_lead else reason

    def best(self) -> Grammar | None:
        return self.leader.best() if self.leader else self.outcome and self.outcome.grammar

    def state(self) -> State | None:
        """Folding is quick, and is simply done again."""
        if self.islands:
            return self.islands.state()
        return {"seed": self.seed, "steps": 0, "digest": self.digest, "folded": True}

    def restore(self, state: State) -> None:
        if "folded" not in state:
            self.islands = self.make_islands()
            self.islands.restore(state)
        elif state["digest"] != self.digest:
            raise checkpoints.mismatch()
        self.start(state["seed"])
