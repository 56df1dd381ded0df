"""Makes a draft accept its members, a lesson at a time."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, compress, islice, takewhile
from statistics import median

from gramga._core.stream.reader import Recognizable
from gramga.learner.drafting.draft import ROOT, Edge, Production, Stretch
from gramga.learner.drafting.inquiry import LEVELS, SMALL_TREE, Inquiry, Steps
from gramga.learner.drafting.pieces import novel, shrunk
from gramga.learner.drafting.repairs import LONGEST_CHARTED, Repair, Repairs
from gramga.learner.drafting.settings import SETTINGS
from gramga.learner.tokens.kinds import shortest_first

PUMPED = 100  # stretches of a new production


class Fitter:
    def __init__(self, inquiry: Inquiry, readings: Iterable[str]) -> None:
        self.inquiry, self.draft, self.evidence, self.kinds = inquiry, inquiry.draft, inquiry.evidence, inquiry.kinds
        self.readings = list(readings)  # of what it must accept
        self.longest = max(SETTINGS.long_member * median(map(len, self.readings or [""])), SETTINGS.short_member)
        self.telling = dict.fromkeys(novel(self.members()))  # the members that stand for the rest
        self.adopted: set[str] = set()  # the lessons that came from no sample
        self.is_thorough = False  # it puts off no lesson
        holders = Counter(token for member in self.members() for token in set(member))
        self.rare = {token for token, count in holders.items() if count < SETTINGS.rare * len(self.readings)}
        self.evidence.fickle |= inquiry.tokens.bare_openers() & self.rare
        self.costs: Counter[str] = Counter()  # of each rare token, in edges that members used
        self.lessons: dict[str, list[object]] = {}  # with the gist of each repair that was made for it

    def members(self) -> list[str]:
        return shortest_first(self.kinds.tied(reading) for reading in self.readings if len(reading) <= self.longest)

    def missed(self) -> list[str]:
        return [member for member in self.members() if not self.draft.accepts(member)]

    def lesson_of(self, member: str) -> str:
        inquiry = self.inquiry
        return shrunk(member, inquiry.habits, self.draft.compiled.recognizer.prefix_length, inquiry.is_lesson)

    def repairs(self, lesson: str) -> Iterator[Repair]:
        """The likeliest, then some that take nothing on trust, and last the lesson as it stands."""
        if len(lesson) <= LONGEST_CHARTED:
            inquiry = self.inquiry
            ranked = Repairs(self.draft, inquiry.roles(), lesson, inquiry.habits, inquiry.ask).ranked(
                self.evidence.banned
            )
            yield from islice(ranked, SETTINGS.repairs)
            yield from islice(filter(Repair.is_flat, ranked), SETTINGS.repairs)
        yield Repair.flat(ROOT, lesson, 0, len(lesson)) if lesson else Repair(ROOT, (0, 0), (self.draft.empty,))

    def holds(self, edges: list[Edge], former: Recognizable) -> bool:
        """Whether the first of the new edges is right in the contexts that members have shown its slot to have."""
        inquiry = self.inquiry
        grower = inquiry.grower([*edges, *(used for used, users in self.evidence.users.items() if users)])
        return all(
            inquiry.passes(grower.around(edges[0], inquiry.rng.randint(1, LEVELS), SMALL_TREE // 2, False), former)
            for _ in range(SETTINGS.vetting)
        )

    def repaired(self, lesson: str, repair: Repair) -> bool:
        """Make the repair, if it holds."""
        draft, evidence, former, saved = self.draft, self.evidence, self.draft.compiled.recognizer, self.draft.saved()
        edges = repair.apply(draft, lesson, self.inquiry.tokens.fields(lesson))
        if (
            evidence.make_room(edges, former, self.inquiry.roles)
            and draft.accepts(lesson)
            and self.holds(edges, former)
        ):
            evidence.admit(edges)
            if isinstance(repair.place, Stretch):
                evidence.inherit(edges[-1])
            evidence.note_uses([lesson])
            return True
        draft.restore(saved)
        return False

    def must_wait(self, lesson: str) -> bool:
        """One with a fickle token, or far longer than the others, is probably no context-free matter."""
        if not self.evidence.fickle.isdisjoint(lesson):
            return True
        if self.is_thorough or lesson in self.lessons or len(self.lessons) < SETTINGS.usual_lessons:
            return False
        return len(lesson) > SETTINGS.long_lesson * median(map(len, self.lessons))

    def watch_tokens(self) -> None:
        """Take out a rare token that keeps costing edges, as one does whose rightness depends on what is far off."""
        evidence, inquiry = self.evidence, self.inquiry
        while evidence.costly and not self.is_thorough:
            string = evidence.costly.pop()
            for token in sorted(self.rare.intersection(string) - evidence.fickle):
                self.costs[token] += any(
                    inquiry.ask(string.replace(token, other)) for other in (inquiry.habits.word, "")
                )
                if self.costs[token] >= SETTINGS.fickle:
                    evidence.fickle.add(token)
                    self.draft.set([(slot, ord(token)) for slot in range(len(self.draft.slots))], False)

    def be_thorough(self) -> None:
        self.is_thorough, self.longest = True, math.inf
        self.evidence.fickle.clear()

    def fit(self, member: str) -> bool:
        """Learn one lesson from a member that the draft rejects. A repair that did not last is not made again."""
        if self.must_wait(lesson := self.lesson_of(member)):
            return False
        made = self.lessons.setdefault(lesson, [])
        attempts = SETTINGS.attempts if self.is_thorough else SETTINGS.first_attempts
        if len(made) >= attempts and self.is_thorough:
            made = self.lessons.setdefault(lesson := member, [])
        for repair in self.repairs(lesson) if len(made) < attempts else ():
            if repair.gist() not in made and self.repaired(lesson, repair):
                made.append(repair.gist())
                return True
        made += [None] * (attempts - len(made))
        return False

    def refit(self, member: str, room: int) -> bool:
        """As `fit`, but by one edge, or with fewer new slots than there is room for."""
        repairs = islice(self.repairs(lesson := self.lesson_of(member)), SETTINGS.refits)
        small = takewhile(lambda repair: len(repair.fillers) < max(room, 2), repairs)
        return any(self.repaired(lesson, repair) for repair in small)

    def consolidate(self) -> Steps:
        """Widen and hunt, and fit again the lessons that the hunt has cost."""
        shaken = self.evidence.shaken
        while True:
            yield from self.inquiry.widen()
            yield from self.inquiry.hunt(SETTINGS.first_trials, SMALL_TREE)
            self.watch_tokens()
            lessons = shortest_first(shaken.keys() & self.lessons.keys() - self.adopted)
            missed = next((lesson for lesson in lessons if not self.draft.accepts(lesson)), None)
            if missed is None:
                shaken.clear()
                self.evidence.note_uses(lessons)
                return
            if not self.fit(missed):
                del shaken[missed]

    def pumped(self, production: Production) -> Iterator[str]:
        """Where it was first seen, with a stretch of it twice, if members have such neighbours."""
        slots, example, habits = (
            [self.draft.slots[k] for k in production.slots],
            production.example,
            self.inquiry.habits,
        )
        before, after, levels = slots[0].before, slots[-1].after, habits.levels(example)
        cuts = dict.fromkeys([*(len(slot.before) - len(before) for slot in slots), len(example)])
        for start, end in sorted(combinations(cuts, 2), key=lambda span: span[1] - span[0])[:PUMPED]:
            variant = before + example[:end] + example[start:] + after
            if levels[start] == levels[end] and habits.is_natural(variant):
                yield variant

    def learn(self, member: str) -> Iterator[bool]:
        """It yields True after each lesson, when the draft may be changed."""
        for _ in range(len(member) + 1):
            if not self.evidence.fickle.isdisjoint(member) or self.draft.accepts(member):
                break
            self.telling[member], known = None, len(self.draft.productions)
            if not self.fit(member):
                return
            yield from (False for _ in self.consolidate())
            for variant in [variant for new in self.draft.productions[known:] for variant in self.pumped(new)]:
                if self.inquiry.is_lesson(variant) and self.fit(variant):
                    yield from (False for _ in self.consolidate())
            yield True
        if member in self.telling and self.draft.accepts(member):
            self.evidence.note_uses([member])

    def adopt(self, varied: str) -> Steps:
        """As `learn`, for a string that is no sample: a lesson from it is tried twice at most."""
        if self.draft.accepts(self.kinds.tied(varied)) or not self.inquiry.ask(varied):
            return
        while not self.inquiry.ask(string := self.kinds.tied(varied)):
            self.inquiry.untie(varied, string)
        for _ in range(len(string) + 1):
            if self.draft.accepts(string) or len(self.lessons.get(lesson := self.lesson_of(string), ())) > 1:
                break
            if lesson not in self.lessons:
                self.adopted.add(lesson)
            if not self.fit(lesson):
                break
            self.inquiry.faults += 1
            self.telling[lesson] = None
            yield from self.consolidate()

    def settle(self) -> Steps:
        """Until it takes the members and no refused string, or has tried long enough. It ends with no known fault."""
        missed = self.missed()
        for _ in range(SETTINGS.attempts):
            yield from self.consolidate()
            yield from (None for member in missed for _ in self.learn(member))
            yield from self.inquiry.challenge(self.kinds.refusals())
            if missed == (missed := self.missed()) or not missed:
                return

    def prune(self) -> None:
        self.evidence.prune([*self.telling, *(self.lessons if self.missed() else ())])

    def unfitted_answers(self) -> list[str]:
        """Varied strings that the teacher accepts and the draft does not. Those most like members come first."""
        kinds = self.kinds
        varied = {
            kinds.tied(string): string for string in [*kinds.likely, *compress(kinds.answers, kinds.answers.values())]
        }
        rejected = shortest_first(s for s in varied if len(s) <= self.longest and not self.draft.accepts(s))
        return [varied[string] for string in sorted(rejected, key=self.inquiry.habits.is_natural, reverse=True)]
