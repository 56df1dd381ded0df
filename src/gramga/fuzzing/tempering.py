"""Chances under which a random derivation is varied, and ends."""

import math
from collections.abc import Sequence

import numpy as np

from gramga.fuzzing.plan import Options, Plan
from gramga.grammar.facts import components
from gramga.rules import Body, CharClass, Nonterminal, Symbol

MOST_VARIETY = 7  # bits
USUAL_GROWTH, FITTED_GROWTH = 100, 1000  # symbols that recursion may add to a derivation, on average
VISIT = 0.05  # what a rule counts for, beside its symbols
ROUNDS, HALVINGS = 1000, 7


def normalised(options: Sequence[tuple[Body, float]]) -> list[tuple[Body, float]]:
    total = sum(weight for _, weight in options)
    return [(body, weight / total) for body, weight in options]


class Tempering:
    """`options` are the plan's, and `sizes` their mean lengths.

    Without weights, an alternative is favoured for the variety of its strings. With or without, recursion is made
    rarer where derivations would otherwise grow too large.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, self.has_weights = plan, plan.grammar._has_weights
        self.gaps = set(plan.choices.gaps.values())
        self.options: Options = {}
        self.sizes: dict[Nonterminal, float] = {}
        self.bits: dict[Nonterminal, float] = {}
        uses = {
            h: [s for body, _ in listed for s in body if type(s) is Nonterminal] for h, listed in plan.options.items()
        }
        for component in components(uses):
            for head in component:
                self.options[head] = normalised(self.varied(head))
            (head, *others) = component
            again = sum(chance * body.count(head) for body, chance in self.options[head])
            size = sum(chance * self.known_size(body) for body, chance in self.options[head])
            is_nest = again and not self.has_weights and size > (1 - again) * 10 * USUAL_GROWTH  # of repeats in repeats
            if others or again > 0.9 or is_nest:
                self.temper(component)
            else:
                self.sizes[head] = size / (1 - again)

    def variety(self, body: Body) -> float:
        """The logarithm of its number of derivations. A nonterminal that is not yet known is recursive."""
        return sum(
            self.bits.get(s, math.inf) if type(s) is Nonterminal else math.log2(len(s)) if type(s) is CharClass else 0
            for s in body
            if s not in self.gaps
        )

    def varied(self, head: Nonterminal) -> list[tuple[Body, float]]:
        options, choices = self.plan.options[head], self.plan.choices
        bits = [self.variety(body) for body, _ in options]
        self.bits[head] = float(np.logaddexp2.reduce(bits)) if len(bits) > 1 else bits[0]
        if self.has_weights or head not in choices.alternatives:
            return options
        # A class stands for as many alternatives as it has characters, so it is not held down with the rest.
        most = [math.inf if len(body) == 1 and body[0] in choices.classes else MOST_VARIETY for body, _ in options]
        return [(body, 1 + min(pair)) for (body, _), *pair in zip(options, bits, most, strict=True)]

    def known_size(self, body: Body) -> float:
        return VISIT + sum(self.sizes.get(symbol, 0) if type(symbol) is Nonterminal else 1 for symbol in body)

    def temper(self, component: list[Nonterminal]) -> None:
        """Scale down, by one factor, the rules that go on within the component and are not the way out of it."""
        numbers: dict[Symbol, int] = {head: number for number, head in enumerate(component)}
        rules = [(head, body, chance) for head in component for body, chance in self.options[head]]
        heads, given = np.array([numbers[head] for head, _, _ in rules]), np.array([chance for _, _, chance in rules])
        uses = [(k, numbers[symbol]) for k, (_, body, _) in enumerate(rules) for symbol in body if symbol in numbers]
        users, used = np.array(uses).T
        is_way_out = np.array([body == self.plan.shortest[head].body for head, body, _ in rules])
        grows = np.isin(np.arange(len(rules)), users) & ~is_way_out
        own = np.array([self.known_size(body) for _, body, _ in rules])

        def tried(factor: float, most: float) -> tuple[np.ndarray, np.ndarray] | None:
            chances = np.where(grows, given * factor, given)
            chances /= np.bincount(heads, chances)[heads]
            sizes: np.ndarray = np.zeros(len(component))
            for _ in range(ROUNDS + len(component)):
                before, sizes = sizes, np.bincount(heads, chances * (own + np.bincount(users, sizes[used], len(rules))))
                if sizes[0] > most:
                    break
                if (sizes - before <= 1e-4 * sizes).all():
                    return chances, sizes
            return None

        best = tried(1e-80, math.inf) or (given, np.full(len(component), math.inf))
        least = float(best[1][0])
        most = 4 * least + (FITTED_GROWTH if self.has_weights else USUAL_GROWTH)
        if found := tried(1, most * 10 if self.has_weights else most):
            best = found
        else:
            low, high = math.log2(given.min()) - 10, 0.0
            for _ in range(HALVINGS + math.ceil(math.log2(-low))):
                middle = (low + high) / 2
                found = tried(2**middle, most)
                best, low, high = (found, middle, high) if found else (best, low, middle)
        self.sizes.update(zip(component, best[1].tolist(), strict=True))
        self.options.update((head, []) for head in component)
        for (head, body, _), chance in zip(rules, best[0].tolist(), strict=True):
            self.options[head].append((body, chance))
