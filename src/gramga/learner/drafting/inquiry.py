"""A draft under questions: widen it by analogy, and hunt for what that let in wrongly."""

import random
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from gramga._core.stream.reader import Recognizable
from gramga.grammar.sampling import mutants
from gramga.learner.drafting.draft import Draft, Edge
from gramga.learner.drafting.evidence import Evidence
from gramga.learner.drafting.habits import Habits
from gramga.learner.drafting.hunting import Grower, Node, core_of, string_of
from gramga.learner.drafting.novelty import Novelty
from gramga.learner.drafting.pieces import shrunk
from gramga.learner.drafting.roles import Roles
from gramga.learner.drafting.widening import analogies, confirmed
from gramga.learner.tokens.kinds import BATCH, Kinds

Steps = Iterator[None]  # the draft is whole at each

LEVELS, SMALL_TREE, LARGE_TREE = 3, 8, 24  # productions above an edge, and random choices around it
EDITS, NOVELTIES = 40, 30  # of members, and novel strings, for each trial of an edge


class Inquiry:
    """Its strings are of the leaders of `kinds`, unless they are called varied."""

    def __init__(self, kinds: Kinds, rng: random.Random) -> None:
        self.kinds, self.tokens, self.ask, self.rng = kinds, kinds.tokens, kinds.ask, rng
        self.draft, self.habits = Draft(len(kinds.leaders)), Habits(kinds)
        self.evidence = Evidence(self.draft, self.is_wrong)
        self.novelty = Novelty(self.draft, kinds, rng)
        self.daring = False  # it tries neighbours that no member has
        self.faults = 0

    def roles(self) -> Roles:
        return Roles(self.draft, self.kinds.words(), self.habits.counts)

    def grower(self, edges: Iterable[Edge] | None = None) -> Grower:
        return Grower(self.draft, self.rng, self.tokens.groups, edges)

    def is_wrong(self, string: str) -> bool:
        return self.draft.accepts(string) and not self.ask(string)

    def is_lesson(self, string: str) -> bool:
        return not self.draft.accepts(string) and self.ask(string)

    def fault_in(self, tree: Node) -> tuple[str, list[Edge]] | None:
        """If the tree's string is wrong: the least of it that is, and the edges that make it so."""
        if self.ask(string := string_of(self.draft, tree)) or not self.draft.accepts(string):
            self.evidence.trials.update(set(tree.edges()))
            return None
        core = core_of(self.draft, tree, self.is_wrong)
        return string_of(self.draft, core), core.edges()

    def passes(self, tree: Node, former: Recognizable) -> bool:
        """Whether the tree shows no fault but those that the draft had formerly."""
        if (fault := self.fault_in(tree)) is None:
            return True
        is_old = former.accepts(fault[0])
        (self.evidence.pending if is_old else self.evidence.refused)[fault[0]] = None
        return is_old

    def widen(self) -> Steps:
        evidence = self.evidence
        while True:
            guesses = analogies(evidence, roles := self.roles(), self.kinds)
            if not (found := confirmed(evidence, roles, guesses, self.habits, self.daring, self.kinds.ask_all)):
                return
            self.draft.set(found, True)
            evidence.admit(found)
            evidence.exclude(list(evidence.refused), found, self.roles())
            yield

    def hunt(self, trials: int, size: int) -> Steps:
        """Until each edge has been in that many accepted strings."""
        evidence = self.evidence
        evidence.exclude(evidence.pending, (), self.roles())
        evidence.pending.clear()
        grower = self.grower()
        edges = [edge for edge in grower.edges() if evidence.trials[edge] < trials]
        self.rng.shuffle(edges)
        waiting = deque(edges)
        while batch := list(islice(self.untried(waiting, trials, grower), BATCH)):
            trees = [grower.around(edge, self.rng.randint(0, LEVELS), size) for edge in batch]
            self.kinds.ask_all([string_of(self.draft, tree) for tree in trees])
            for tree in trees:
                if all(map(grower.has, tree.edges())) and (fault := self.fault_in(tree)):
                    evidence.exclude([fault[0]], fault[1], self.roles())
                    self.faults, grower = self.faults + 1, self.grower()
            waiting += batch
            yield

    def untried(self, waiting: deque[Edge], trials: int, grower: Grower) -> Iterator[Edge]:
        while waiting:
            if self.evidence.trials[edge := waiting.popleft()] < trials and grower.has(edge):
                yield edge

    def untie(self, accepted: str, refused: str) -> None:
        """The tokens that leave their kind stay in each slot where the teacher accepts them."""
        draft, (old, new) = self.draft, map(ord, self.kinds.untie(accepted, refused))
        self.habits.share(old, new)
        slots = np.flatnonzero(draft.table[:, old]).tolist()
        found = [(slot, new) for slot in slots if self.ask(draft.shown((slot, new)))]
        draft.set(found, True)
        self.evidence.admit(found)
        self.faults += 1

    def refute(self, varied: str) -> None:
        """Make the draft reject a non-member."""
        while self.draft.accepts(string := self.kinds.tied(varied)):
            if self.ask(string):
                self.untie(string, varied)
            else:
                self.evidence.exclude([shrunk(string, self.habits, len, self.is_wrong)], (), self.roles())
                self.faults += 1

    def challenge(self, varied: Iterable[str]) -> Steps:
        for string, answer in self.kinds.answered(s for s in varied if self.draft.accepts(self.kinds.tied(s))):
            if not answer:
                self.refute(string)
            yield

    def variants(self, trials: int) -> Iterator[str]:
        """Strings of the draft, with other tokens of each kind in the place of its leader."""
        grower, followers = self.grower(), self.kinds.followers()
        edges = [(slot, p) for slot, p in grower.edges() if p < self.draft.empty and len(followers[chr(p)]) > 1]
        for edge in edges * trials:
            yield self.kinds.varied(string_of(self.draft, grower.around(edge, self.rng.randint(0, LEVELS), SMALL_TREE)))

    def near_misses(self, count: int) -> Iterator[str]:
        """Members with one edit. They show faults that random strings of the draft seldom do."""
        members = self.kinds.members()
        chosen = [tuple(member) for member in self.rng.choices(members[: 1 + len(members) // 2], k=count)]
        alphabet = sorted(set("".join(members))) or ["\0"]
        return map("".join, mutants(chosen, alphabet, np.random.default_rng(self.rng.getrandbits(64))))

    def review(self, trials: int) -> Steps:
        """Look harder for wrong strings, and for right ones just outside the draft."""
        yield from self.challenge(self.variants(trials // 2))
        yield from self.widen()
        yield from self.challenge(islice(self.novelty.strings(), NOVELTIES * trials))
        yield from self.hunt(trials, LARGE_TREE)
        edited = list(self.near_misses(EDITS * trials))
        yield from self.challenge(edited)
        outside = (string for string in edited if self.habits.is_natural(string) and not self.draft.accepts(string))
        yield from (None for _ in self.kinds.answered(outside))

    def drawn(self, count: int) -> list[str]:
        """Varied random strings of the draft, with about as many choices as members have tokens."""
        grower = self.grower()
        trees = (grower.whole(len(self.rng.choice(self.kinds.readings))) for _ in range(count if grower.edges() else 0))
        return [self.kinds.varied(string_of(self.draft, tree)) for tree in trees]
