"""Drafts, one after another: of a few members, of many, and again while none is good enough. The best is kept."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, islice
from statistics import fmean, harmonic_mean
from typing import Any, NamedTuple

from gramga._support.checkpoints import State
from gramga.appraisal import typical
from gramga.grammar import Grammar
from gramga.learner.drafting.course import Course
from gramga.learner.drafting.finish import syntax_of
from gramga.learner.drafting.inquiry import Inquiry, Steps
from gramga.learner.drafting.settings import SETTINGS
from gramga.learner.tokens.choosing import tokens_for
from gramga.learner.tokens.given import Given
from gramga.learner.tokens.kinds import Kinds, shortest_first
from gramga.oracle import Oracle
from gramga.rules import join
from gramga.search import Sample


class Measured(NamedTuple):
    grammar: Grammar
    recall: float  # of all the members
    precision: float  # of random strings, by the teacher
    round: int
    contradicted: int  # refused strings that it accepts
    unseen_recall: float | None  # of the members that were held out, before any of them was fitted

    @property
    def merit(self) -> float:
        price = SETTINGS.contradiction_price * (
            self.contradicted + SETTINGS.first_contradiction * bool(self.contradicted)
        )
        return harmonic_mean([self.recall, self.precision]) / (1 + price)

    def beats(self, earlier: "Measured", gain: float) -> bool:
        """`gain` is in the share of the accepted answers that it takes.

        Size counts only between drafts. Within one, a rule that the teacher confirmed is worth its room.
        """
        growth = (self.grammar.size - earlier.grammar.size) * (self.round != earlier.round)
        return self.merit + SETTINGS.answer_price * gain - SETTINGS.size_price * growth >= earlier.merit

    def saved(self) -> list[object]:
        return [str(self.grammar), *self[1:]]

    @classmethod
    def restored(cls, saved: list[Any]) -> "Measured":
        text, recall, precision, number, contradicted, unseen = saved
        figures = float(recall), float(precision), int(number), int(contradicted), unseen and float(unseen)
        return cls(Grammar.from_text(text), *figures)


class Drafts:
    """A round depends only on its `opening` and on the teacher, so a resumed run goes through it again."""

    def __init__(self, sample: Sample, oracle: Oracle, seed: int, given: Given) -> None:
        self.oracle, self.seed, self.given, self.symbols = oracle, seed, given, sample.examples.symbols
        self.members, self.non_members = (
            list(map("".join, sample.examples.corpus.take(sample.side(label)).unpack())) for label in (True, False)
        )
        self.lengths = sample.examples.corpus.lengths[sample.side(True)]
        self.draws = oracle.afforded(SETTINGS.draws)
        self.round = self.retries = self.evaluations = 0
        self.ended = False
        self.chosen: list[int] = []
        self.best: Measured | None = None
        self.resumed: Measured | None = None  # the best that this round had reached before
        self.origin: tuple[Course, Callable[[], None], float | None] | None = None  # of the best
        self.course: Course | None = None
        self.unseen_recall: float | None = None  # of this round's draft
        self.answers: dict[str, bool] = {}
        self.checked = 0  # the answers that the best has been tested on
        self.mark()

    def ask(self, text: str) -> bool:
        return self.answers[text] if text in self.answers else self.ask_all([text])[0]

    def ask_all(self, texts: Sequence[str]) -> list[bool]:
        """A command answers these on all the workers at once."""
        self.answers |= zip(texts, self.oracle.ask_all(list(map(tuple, texts))), strict=True)
        return [self.answers[text] for text in texts]

    def accepts(self, grammar: Grammar, text: str) -> bool:
        return grammar.accepts(join(text, self.symbols) if self.symbols == "bytes" else text)

    def held_out(self) -> list[int]:
        count = min(int(SETTINGS.held_out * len(self.members)), SETTINGS.most_held_out)
        return random.Random(self.seed).sample(range(len(self.members)), count)

    def next_size(self) -> int:
        """The members of the next round. If questions are scarce, the rounds start smaller and grow more slowly."""
        first, most = self.oracle.afforded(SETTINGS.first_samples), SETTINGS.most_samples
        if not self.chosen:
            wanted = first
        elif first < SETTINGS.first_samples:
            wanted = 4 * len(self.chosen)
        else:
            wanted = most
        return most if 3 * wanted > 2 * min(len(self.members), most) else wanted

    def choice(self) -> list[int]:
        """The members that are held out, then the shortest that the best grammar rejects, then any."""
        count, best, wanted = len(self.members), self.best, self.next_size()
        missed = (k for k, text in enumerate(self.members) if not best or not self.accepts(best.grammar, text))
        others = random.Random(self.seed + self.round + 1).sample(range(count), min(count, 2 * wanted))
        held = self.held_out()
        order = list(dict.fromkeys([*held, *islice(missed, wanted // 2), *others]))
        return sorted(order[:wanted] if wanted == SETTINGS.most_samples else order[len(held) :][:wanted])

    def is_full(self) -> bool:
        return len(self.chosen) == min(len(self.members), SETTINGS.most_samples)

    def is_promising(self) -> bool:
        return self.is_full() or (self.best is not None and self.best.recall >= SETTINGS.promising)

    def is_done(self) -> bool:
        """The few faults that a good draft of all the members has lie in its tokens, so another would have them."""
        best, least = self.best, SETTINGS.good_enough if self.retries else 1
        return best is not None and best.recall >= least and best.precision >= SETTINGS.good_enough

    def steps(self) -> Steps:
        while self.retries <= SETTINGS.retries and not (self.round and self.is_done()):
            self.chosen = self.chosen or self.choice()
            yield from self.draft([self.members[k] for k in self.chosen])
            self.retries, self.round, self.course = self.retries + self.is_full(), self.round + 1, None
            self.chosen, self.resumed = self.chosen if self.is_done() else self.choice(), None
            self.mark()
            yield
        self.ended = True

    def draft(self, texts: Sequence[str]) -> Steps:
        rng = random.Random(self.seed)  # the same in each round, so that its first questions have been answered
        texts = [*texts, *filter(self.ask, self.given.strings(self.lengths, self.seed))]
        tokens = tokens_for(texts, self.given, self.ask, rng, self.symbols == "bytes")
        yield from tokens.learn(texts)
        kinds = Kinds(tokens, self.ask_all, rng)
        yield from kinds.tie()
        if not kinds.readings:
            return
        kinds.note_refusals(self.non_members[: SETTINGS.most_samples])
        accepted = shortest_first(text for text, answer in self.answers.items() if answer)
        kinds.likely = list(filter(None, map(tokens.read, accepted[: 5 * SETTINGS.most_samples])))
        held = {self.members[k] for k in self.held_out()}
        hidden = {reading for text, reading in tokens.readings.items() if text in held}
        hidden -= {reading for text, reading in tokens.readings.items() if text not in held}
        rng.seed(self.seed + self.retries)
        self.course = Course(Inquiry(kinds, rng), hidden, self.measure)
        self.unseen_recall = None
        for _ in self.course.steps(self.is_promising, lambda: self.is_full() or self.is_done()):
            self.evaluations += 1
            yield

    def grammar(self) -> Grammar:
        assert self.course is not None
        return Grammar(syntax_of(self.course.draft, self.course.inquiry.kinds, self.symbols))

    def share(self, grammar: Grammar, texts: Iterable[str]) -> float:
        return fmean(self.accepts(grammar, text) for text in texts)

    def contradicted(self, grammar: Grammar, first: int = 0) -> list[str]:
        answers = islice(self.answers.items(), first, None)
        return [text for text, answer in answers if not answer and self.accepts(grammar, text)]

    def measure(self) -> float:
        """Offer the draft as it stands, and return its precision."""
        assert self.course is not None
        kinds, drawn = self.course.inquiry.kinds, self.course.inquiry.drawn(self.draws)
        kinds.tokens.check_spacing([*compress(drawn, verdicts := kinds.ask_all(drawn)), *kinds.readings])
        grammar, held = self.grammar(), self.held_out()
        if held and self.course.held is not None:
            self.unseen_recall = self.share(grammar, (self.members[k] for k in held))
        precision, wrong = self.offer(grammar, verdicts, self.course.inquiry.rng.getrandbits(32))
        kinds.note_refusals(wrong)
        for text in sorted(wrong, key=len)[: SETTINGS.draws // 4]:
            kinds.tokens.blame(text)
        if wrong and (mended := self.grammar()) != grammar:
            precision, _ = self.offer(mended, verdicts, self.course.inquiry.rng.getrandbits(32))
        return precision

    def offer(self, grammar: Grammar, verdicts: list[bool], seed: int) -> tuple[float, list[str]]:
        """Return its precision, to which those verdicts count, and the refused strings that it accepts."""
        verdicts = verdicts + self.ask_all(list(map("".join, typical(grammar, self.lengths, self.draws, seed))))
        recall, wrong = self.share(grammar, self.members), self.contradicted(grammar)
        found = Measured(grammar, recall, fmean(verdicts or [0]), self.round, len(wrong), self.unseen_recall)
        if best := self.best:
            best = best._replace(contradicted=best.contradicted + len(self.contradicted(best.grammar, self.checked)))
            accepted = [text for text, answer in self.answers.items() if answer] or self.members
            some = accepted[:: -(-len(accepted) // SETTINGS.most_held_out)]
            best = None if found.beats(best, self.share(grammar, some) - self.share(best.grammar, some)) else best
        self.best, self.checked = best or found, len(self.answers)
        if self.best is found and self.course:
            self.origin = self.course, self.course.snapshot(), self.unseen_recall
        return found.precision, wrong

    def wrap_up(self) -> None:
        """Clear the best draft of what the teacher has refused since. Then see whether the latest is better."""
        latest = (self.course, self.course.snapshot(), self.unseen_recall) if self.course else None
        for course, restore, unseen_recall in filter(None, (self.origin, latest)):
            self.course, self.unseen_recall = course, unseen_recall
            restore()
            if self.best:
                course.inquiry.kinds.note_refusals(self.contradicted(self.best.grammar))
            deque(course.take_stock(), 0)

    def inherit(self, grammar: Grammar) -> None:
        """Take another search's best as the one to beat."""
        self.offer(grammar, [], self.seed)
        self.round += 1
        self.mark()

    def result(self) -> Measured | None:
        return max(filter(None, (self.best, self.resumed)), key=lambda each: each.merit, default=None)

    def state(self) -> State:
        return self.opening | {"result": (result := self.result()) and result.saved()}

    def mark(self) -> None:
        """Note what the next round starts from."""
        self.checked = len(self.answers)
        self.opening = {name: getattr(self, name) for name in ("seed", "round", "retries", "chosen")}
        self.opening |= {"known": list(self.answers.items()), "best": self.best and self.best.saved()}

    def restore(self, state: State) -> None:
        self.seed, self.round, self.retries = (int(state[name]) for name in ("seed", "round", "retries"))
        self.chosen = [range(len(self.members))[k] for k in state["chosen"]]
        self.answers = {str(text): bool(answer) for text, answer in state["known"]}
        self.best, self.resumed = (state[name] and Measured.restored(state[name]) for name in ("best", "result"))
        self.mark()
