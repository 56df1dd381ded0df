"""One draft from start to end: fit the members, then review it, and mend it all along."""

from collections.abc import Callable
from itertools import islice

from gramga.learner.drafting.fitting import Fitter
from gramga.learner.drafting.inquiry import Inquiry, Steps
from gramga.learner.drafting.mending import Mender
from gramga.learner.drafting.rows import size_of
from gramga.learner.drafting.settings import SETTINGS


class Course:
    """`measure` offers the draft as a result, and returns its precision. The `held` readings are fitted last."""

    def __init__(self, inquiry: Inquiry, held: set[str], measure: Callable[[], float]) -> None:
        self.inquiry, self.draft, self.measure = inquiry, inquiry.draft, measure
        self.held: set[str] | None = held
        self.fitter = Fitter(inquiry, (reading for reading in inquiry.kinds.readings if reading not in held))
        self.mender = Mender(self.fitter)
        self.room = 0.0  # the size up to which it takes in the teacher's answers

    def cover(self) -> Steps:
        for member in self.fitter.members():
            for may_change in self.fitter.learn(member):
                if may_change and size_of(self.draft) > SETTINGS.mend_at * self.mender.size + SETTINGS.small:
                    yield from self.mender.mend()
                    if self.mender.size > 5 * SETTINGS.small:  # the end may be far off
                        yield from self.take_stock()
                yield
        yield from self.take_stock()

    def snapshot(self) -> Callable[[], None]:
        """A function that brings the draft back to how it is now, once."""
        kinds, evidence = self.inquiry.kinds, self.inquiry.evidence
        saved, known, leaders = self.draft.saved(), evidence.saved(), kinds.leaders.copy()

        def restore() -> None:
            self.draft.restore(saved)
            evidence.restore(known)
            kinds.leaders, kinds.kinds = leaders, {}

        return restore

    def take_stock(self) -> Steps:
        """Clear the draft of the faults that are known or likely, and offer it."""
        yield from self.inquiry.challenge(islice(self.inquiry.novelty.strings(), SETTINGS.draws))
        yield from self.inquiry.challenge(self.inquiry.kinds.refusals())
        if self.inquiry.evidence.shaken:
            yield from self.fitter.consolidate()
            yield from self.inquiry.challenge(self.inquiry.kinds.refusals())
        self.measure()

    def adopt(self) -> Steps:
        """Learn from the strings that the teacher has accepted, as from members."""
        for string in self.fitter.unfitted_answers() if size_of(self.draft) < self.room else ():
            faults = self.inquiry.faults
            yield from self.fitter.adopt(string)
            if self.inquiry.faults > faults and size_of(self.draft) >= self.room:
                return
            yield

    def review(self, trials: int, daring: bool) -> Steps:
        self.inquiry.daring = daring
        yield from self.inquiry.review(trials)
        if daring:
            yield from self.adopt()
        yield from self.fitter.settle()
        if size_of(self.draft) > self.mender.size + 1:
            self.fitter.prune()
            yield from self.mender.mend()
            yield from self.fitter.settle()

    def steps(self, is_promising: Callable[[], bool], is_final: Callable[[], bool]) -> Steps:
        """A draft that is not going to be the final one gets one cautious review, if it is promising."""
        yield from self.cover()
        if not is_promising():
            return
        self.fitter.prune()
        yield from self.mender.mend()
        self.room, calm = SETTINGS.adoption * self.mender.size + SETTINGS.small, 0
        for number, trials in enumerate(SETTINGS.trials):
            faults = self.inquiry.faults
            yield from self.review(trials, daring=number > 0 or is_final())
            is_precise = self.measure() >= SETTINGS.good_enough
            calm = calm + 1 if is_precise and faults == self.inquiry.faults else 0
            if not is_final():
                return
            if calm or number >= SETTINGS.held_for:
                if self.release():
                    calm = 0
                    yield from self.cover()
                elif calm >= min(number + 1, SETTINGS.calm_reviews):
                    return

    def release(self) -> bool:
        """Take up the members that were held out, or else the lessons that were put off. False if none is rejected."""
        if self.held is not None:
            held, self.held = sorted(self.held), None
            self.fitter.readings += held
            if not set(self.fitter.missed()).isdisjoint(map(self.inquiry.kinds.tied, held)):
                return True
        was_thorough = self.fitter.is_thorough
        self.fitter.be_thorough()
        return not was_thorough and bool(self.fitter.missed())
