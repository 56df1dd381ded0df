"""Drafts, one after another: on more and more of the sample, and then in other styles. The best is kept."""

import random
from collections.abc import Iterator, Sequence
from statistics import harmonic_mean
from typing import NamedTuple

from gramga._support.checkpoints import State
from gramga.grammar import Grammar
from gramga.learner.drafting import settings
from gramga.learner.drafting.finish import syntax_of
from gramga.learner.drafting.inquiry import Inquiry, Steps
from gramga.learner.tokens.choosing import tokens_for
from gramga.learner.tokens.kinds import Kinds
from gramga.oracle import Oracle
from gramga.rules import join
from gramga.search import Sample


class Measured(NamedTuple):
    grammar: Grammar
    recall: float  # of all the members
    precision: float  # of random strings, by the teacher
    round: int
    contradicted: int = 0  # refused strings that it accepts

    @property
    def merit(self) -> float:
        return harmonic_mean([self.recall, self.precision]) / (1 + settings.CONTRADICTION_PRICE * self.contradicted)

    def beats(self, earlier: "Measured") -> bool:
        """Size counts only between drafts. Within one, a rule that the teacher confirmed is worth its room."""
        growth = (self.grammar.size - earlier.grammar.size) * (self.round != earlier.round)
        return self.merit - settings.SIZE_PRICE * growth >= earlier.merit


class Drafts:
    """A round depends only on the seed, its number, the `chosen` members and the answers, so it can be run again."""

    def __init__(self, sample: Sample, oracle: Oracle, seed: int) -> None:
        self.oracle, self.seed, self.symbols = oracle, seed, sample.examples.symbols
        self.members, self.non_members = (
            list(map("".join, sample.examples.corpus.take(sample.side(label)).unpack())) for label in (True, False)
        )
        self.round = self.styles_tried = self.evaluations = 0
        self.ended = False
        self.chosen: list[int] = []
        self.best: Measured | None = None
        self.inquiry: Inquiry | None = None
        self.answers: dict[str, bool] = {}

    def ask(self, text: str) -> bool:
        if text not in self.answers:
            self.answers[text] = self.oracle(tuple(text))
        return self.answers[text]

    def accepts(self, grammar: Grammar, text: str) -> bool:
        return grammar.accepts(join(text, self.symbols) if self.symbols == "bytes" else text)

    def enlarged(self, rng: random.Random) -> list[int]:
        """The chosen members, then the shortest that the best grammar rejects, then any."""
        count, members, best = len(self.members), self.members, self.best
        wanted = max(int(settings.GROWTH * len(self.chosen)), settings.FIRST_SAMPLES)
        wanted = min(count if 3 * wanted > 2 * count else wanted, settings.MOST_SAMPLES)
        missed = [k for k, text in enumerate(members) if not best or not self.accepts(best.grammar, text)]
        order = [*self.chosen, *missed[: wanted // 2], *rng.sample(range(count), min(count, wanted))]
        return sorted(list(dict.fromkeys(order))[:wanted])

    def is_done(self) -> bool:
        best = self.best
        return best is not None and best.recall == 1 and not best.contradicted and best.merit >= settings.GOOD_ENOUGH

    def steps(self) -> Steps:
        while self.styles_tried < len(settings.STYLES) and not self.is_done():
            chosen = self.chosen or self.enlarged(random.Random(self.seed))
            self.chosen = chosen
            yield from self.draft([self.members[k] for k in chosen], settings.STYLES[self.styles_tried])
            self.chosen, self.round = self.enlarged(random.Random(self.seed + self.round)), self.round + 1
            self.styles_tried += len(self.chosen) == len(chosen)
            yield
        self.ended = True

    def draft(self, texts: Sequence[str], style: settings.Settings) -> Steps:
        rng = random.Random(self.seed)  # the same in each round, so that its first questions have been answered
        tokens = tokens_for(texts, self.ask, rng, self.symbols == "bytes")
        yield from tokens.learn(texts)
        kinds = Kinds(tokens, self.ask, rng)
        yield from kinds.tie()
        if not kinds.readings:
            return
        inquiry = Inquiry(kinds, style, rng)
        kinds.note_refusals(self.non_members[: settings.MOST_SAMPLES])
        for _ in self.passes(inquiry):
            self.evaluations += 1
            self.inquiry = inquiry
            yield

    def passes(self, inquiry: Inquiry) -> Iterator[None]:
        yield from inquiry.cover()
        self.measure(inquiry)
        if len(self.chosen) < min(len(self.members), settings.MOST_SAMPLES):
            yield from inquiry.review(inquiry.settings.trials[0], daring=False)
            self.measure(inquiry)
            if not self.is_done():
                return
        calm = 0
        for trials in inquiry.settings.trials:
            faults = inquiry.faults
            yield from inquiry.review(trials, daring=True)
            calm = calm + 1 if self.measure(inquiry) >= settings.GOOD_ENOUGH and inquiry.faults == faults else 0
            if calm == settings.CALM_REVIEWS:
                return

    def contradicted(self, grammar: Grammar) -> list[str]:
        return [text for text, answer in self.answers.items() if not answer and self.accepts(grammar, text)]

    def measure(self, inquiry: Inquiry) -> float:
        """Return its precision."""
        kinds, drawn = inquiry.kinds, inquiry.drawn(settings.DRAWS)
        accepted = list(filter(kinds.ask, drawn))
        kinds.tokens.check_spacing([*accepted, *kinds.readings])
        grammar = Grammar(syntax_of(inquiry.draft, kinds, self.symbols))
        recall = sum(self.accepts(grammar, text) for text in self.members) / len(self.members)
        kinds.note_refusals(wrong := self.contradicted(grammar))
        found = Measured(grammar, recall, len(accepted) / max(len(drawn), 1), self.round, len(wrong))
        self.best = self.best and self.best._replace(contradicted=len(self.contradicted(self.best.grammar)))
        self.best = found if self.best is None or found.beats(self.best) else self.best
        return found.precision

    def state(self) -> State:
        best = self.best and self.best._replace(grammar=str(self.best.grammar))  # type: ignore[arg-type]
        return {name: getattr(self, name) for name in ("seed", "round", "styles_tried", "chosen")} | {"best": best}

    def restore(self, state: State) -> None:
        self.seed, self.round, self.styles_tried = (int(state[name]) for name in ("seed", "round", "styles_tried"))
        self.chosen = [range(len(self.members))[k] for k in state["chosen"]]
        if state["best"]:
            text, recall, precision, number, contradicted = state["best"]
            self.best = Measured(
                Grammar.from_text(text), float(recall), float(precision), int(number), int(contradicted)
            )
