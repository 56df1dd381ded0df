"""One draft from start to end: fit a lesson, widen what is new, and hunt for what that let in wrongly."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from gramga.grammar.sampling import mutants
from gramga.learner.drafting.draft import ROOT, Draft, Edge, Roles
from gramga.learner.drafting.evidence import Evidence
from gramga.learner.drafting.hunting import Grower, Node, core_of, string_of
from gramga.learner.drafting.pieces import Habits, shrunk
from gramga.learner.drafting.repairs import LONGEST_CHARTED, Repair, Repairs
from gramga.learner.drafting.settings import Settings
from gramga.learner.drafting.widening import analogies, widen
from gramga.learner.tokens.kinds import Kinds

Steps = Iterator[None]  # the draft is whole at each

LEVELS, SMALL_TREE, LARGE_TREE = 3, 8, 24  # productions above an edge, and random choices around it
EDITS = 40  # of members, for each trial of an edge


class Inquiry:
    def __init__(self, kinds: Kinds, settings: Settings, rng: random.Random) -> None:
        self.kinds, self.tokens, self.ask, self.settings, self.rng = kinds, kinds.tokens, kinds.ask, settings, rng
        self.members = kinds.members()
        self.draft, self.habits = Draft(len(kinds.leaders)), Habits(self.members, len(kinds.leaders), self.words())
        self.evidence = Evidence(self.draft, settings, self.is_wrong)
        self.attempts: Counter[str] = Counter()  # at each lesson
        self.daring = False
        self.faults = 0

    def words(self) -> list[int]:
        return sorted({ord(self.kinds.leaders[token]) for token in self.tokens.words})

    def roles(self) -> Roles:
        return Roles(self.draft, self.words(), self.habits.counts)

    def grower(self, edges: Iterable[Edge] | None = None) -> Grower:
        return Grower(self.draft, self.rng, self.tokens.groups, edges)

    def is_wrong(self, string: str) -> bool:
        return self.draft.accepts(string) and not self.ask(string)

    def is_lesson(self, string: str) -> bool:
        return not self.draft.accepts(string) and self.ask(string)

    def fault_in(self, tree: Node) -> tuple[str, list[Edge]] | None:
        """If the tree's string is wrong: the least of it that is, and the edges that make it so."""
        if self.ask(string := string_of(self.draft, tree)) or not self.draft.accepts(string):
            return None
        core = core_of(self.draft, tree, self.is_wrong)
        return string_of(self.draft, core), core.edges()

    def holds(self, edge: Edge) -> bool:
        """Whether a new edge is right in the contexts that members have shown its slot to have."""
        grower = self.grower([edge, *(used for used, users in self.evidence.users.items() if users)])
        for _ in range(self.settings.vetting):
            fault = self.fault_in(grower.around(edge, self.rng.randint(1, LEVELS), SMALL_TREE // 2, inside=False))
            if fault and edge in fault[1]:
                self.evidence.refused[fault[0]] = None
                return False
        return True

    def fit(self, member: str) -> bool:
        """Learn one lesson from a member that the draft rejects. False if it gives up."""
        draft, evidence, roles, count = self.draft, self.evidence, self.roles(), len(self.draft.productions)
        lesson = shrunk(member, self.habits, draft.compiled.recognizer.prefix_length, self.is_lesson)
        self.attempts[lesson] += 1
        if self.attempts[lesson] > self.settings.attempts:
            return False
        options: Iterable[Repair] = [Repair.flat(ROOT, lesson, 0, len(lesson))]
        if len(lesson) <= LONGEST_CHARTED:
            options = Repairs(draft, roles, lesson, self.habits, self.ask, self.settings).ranked(evidence.banned)
        for repair in islice(options, self.settings.repairs):
            edges = repair.apply(draft, lesson, self.tokens.fields(lesson), roles.signs)
            if not evidence.accepts_refused() and self.holds(edges[0]):
                evidence.admit(edges)
                evidence.note_uses([lesson])
                return True
            draft.set(edges, False)
            draft.truncate(count)
        self.attempts[lesson] += self.settings.attempts
        return False

    def widen(self) -> Steps:
        evidence = self.evidence
        while True:
            guesses = analogies(evidence, roles := self.roles(), self.kinds)
            if not (found := widen(evidence, roles, guesses, self.habits, self.daring, self.ask)):
                return
            self.draft.set(found, True)
            evidence.admit(found)
            evidence.exclude(list(evidence.refused), found, self.roles())
            yield

    def hunt(self, trials: int, size: int) -> Steps:
        """Until each edge has been in that many accepted strings."""
        evidence, grower = self.evidence, self.grower()
        edges = [edge for edge in grower.edges() if evidence.trials[edge] < trials]
        self.rng.shuffle(edges)
        for edge in edges:
            while evidence.trials[edge] < trials and grower.has(edge):
                tree = grower.around(edge, self.rng.randint(0, LEVELS), size)
                if fault := self.fault_in(tree):
                    evidence.exclude([fault[0]], fault[1], self.roles())
                    self.faults, grower = self.faults + 1, self.grower()
                    yield
                else:
                    evidence.trials.update(set(tree.edges()))

    def consolidate(self) -> Steps:
        """Widen and hunt, and fit again the lessons that the hunt has cost."""
        shaken = self.evidence.shaken
        while True:
            yield from self.widen()
            yield from self.hunt(self.settings.first_trials, SMALL_TREE)
            lessons = [
                string for string in sorted(shaken, key=len) if 0 < self.attempts[string] <= self.settings.attempts
            ]
            missed = next((lesson for lesson in lessons if not self.draft.accepts(lesson)), None)
            if missed is None:
                shaken.clear()
                self.evidence.note_uses(lessons)
                return
            if not self.fit(missed):
                del shaken[missed]

    def cover(self) -> Steps:
        """One pass over the members, shortest first."""
        passed: list[str] = []
        for member in self.members:
            for _ in range(len(member) + 1):
                if self.draft.accepts(member):
                    passed.append(member)
                    break
                self.evidence.note_uses(passed)
                passed = []
                if not self.fit(member):
                    break
                yield from self.consolidate()
                yield
        self.evidence.note_uses(passed)
        self.evidence.prune(self.members)

    def refute(self, varied: str) -> None:
        """Make the draft reject a non-member, which may hold any tokens of their kinds."""
        draft, kinds = self.draft, self.kinds
        while draft.accepts(string := varied.translate(kinds.leaders)):
            self.faults += 1
            if not self.ask(string):
                core = shrunk(string, self.habits, len, self.is_wrong)
                self.evidence.exclude([core], (), self.roles())
                continue
            old, new = map(ord, kinds.untie(string, varied))
            self.members = kinds.members()
            self.habits.share(old, new)
            slots = [(number, draft.slots[number]) for number in np.flatnonzero(draft.table[:, old]).tolist()]
            found = [(number, new) for number, slot in slots if self.ask(slot.before + chr(new) + slot.after)]
            draft.set(found, True)
            self.evidence.admit(found)

    def challenge(self, strings: Iterable[str]) -> Steps:
        for string in strings:
            if self.draft.accepts(string.translate(self.kinds.leaders)) and not self.ask(string):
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
        shorter = self.members[: 1 + len(self.members) // 2]
        alphabet = sorted(set("".join(self.members))) or ["\0"]
        seeded = np.random.default_rng(self.rng.getrandbits(64))
        return map("".join, mutants([tuple(member) for member in self.rng.choices(shorter, k=count)], alphabet, seeded))

    def review(self, trials: int, daring: bool) -> Steps:
        """Look harder for wrong strings, then go over the members again. The draft ends with no known fault."""
        self.daring = daring
        yield from self.challenge(self.variants(trials // 2))
        yield from self.consolidate()
        yield from self.hunt(trials, LARGE_TREE)
        yield from self.challenge(self.near_misses(EDITS * trials))
        yield from self.consolidate()
        yield from self.cover()
        yield from self.hunt(trials, LARGE_TREE)
        yield from self.challenge(self.kinds.refusals())

    def drawn(self, count: int) -> list[str]:
        """Random strings of the draft, with about as many choices as members have tokens."""
        grower = self.grower()
        trees = (grower.whole(len(self.rng.choice(self.members))) for _ in range(count if grower.edges() else 0))
        return [self.kinds.varied(string_of(self.draft, tree)) for tree in trees]
