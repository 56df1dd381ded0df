"""Members that are made from real ones, by changing a subtree."""

import random
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gramga.fuzzing.generation import Generator
from gramga.grammar import Grammar
from gramga.parsing.deriving import readable
from gramga.parsing.weighing import Scales
from gramga.rules import Nonterminal

ANOTHER_EDIT = 0.4
MOST_COPIES = 4
REGROWN = 64  # at a time


class Parsed(NamedTuple):
    text: Any
    nodes: Any
    kinds: Any  # [node] the number of its head; the links of a repeat's chain count as one
    variable: list[int]  # its kinds, but for literals


class Mutator:
    def __init__(self, grammar: Grammar, seeds: list[Any], rng: random.Random) -> None:
        self.grammar, self.rng, self.scales, self.generator = (
            grammar,
            rng,
            grammar._once(Scales),
            grammar._once(Generator),
        )
        choices, firsts = self.scales.choices, self.scales.firsts
        self.kind_of = np.array([firsts[choices.links.get(head, head)] for head in self.scales.heads])
        self.constants = {firsts[head] for head, leaf in choices.leaves.items() if isinstance(leaf, str)}
        self.seeds = list(dict.fromkeys(readable(grammar, seed) for seed in seeds))
        self.known = set(self.seeds)
        self.donors: dict[int, list[Any]] = defaultdict(list)  # from the seeds that have been parsed so far
        self.grown: dict[Nonterminal, list[Any]] = {}
        self.parsed_seed = cache(self.parse_seed)

    def parse_seed(self, number: int) -> Parsed:
        nodes, _ = self.scales.whole.nodes([self.seeds[number]])
        kinds = self.kind_of[nodes["mark"]]
        parsed = Parsed(self.seeds[number], nodes, kinds, sorted({*np.unique(kinds).tolist()} - self.constants))
        for kind in parsed.variable:
            self.donors[kind].append(parsed)
        return parsed

    def node(self, parsed: Parsed, kind: int, first: int = 0, last: int | None = None) -> tuple[int, int, int] | None:
        """The index, start and end of a random one of that kind among those nodes."""
        found = np.flatnonzero(parsed.kinds[first:last] == kind)
        if not len(found):
            return None
        _, start, end, _, _ = parsed.nodes.item(index := first + int(found[self.rng.randrange(len(found))]))
        return index, start, end

    def regrown(self, head: Nonterminal) -> list[Any]:
        if not self.grown.get(head):
            self.grown[head] = self.generator.derived(head, REGROWN, self.rng.getrandbits(64))
        return [self.grown[head].pop()] if self.grown[head] else []

    def edit(self, host: Parsed) -> tuple[int, int, list[Any]]:
        """A span and the pieces to replace it. Each kind of node is as likely as another, however many it has."""
        rng, text, kind = self.rng, host.text, self.rng.choice(host.variable)
        index, start, end = self.node(host, kind) or (0, 0, 0)
        mark, _, _, size, _ = host.nodes.item(index)
        how = rng.choice(("regrow", "splice", "repeat", "drop"))
        if how in ("repeat", "drop") and (inner := self.node(host, kind, index + 1, index + size)):
            (_, first, last), copies = inner, 0 if how == "drop" else rng.randint(2, MOST_COPIES)
            return start, end, [*[text[start:first]] * copies, text[first:last], *[text[last:end]] * copies]
        if how in ("splice", "repeat"):
            donor = rng.choice(self.donors[kind])
            _, first, last = self.node(donor, kind) or (0, 0, 0)
            return start, end, [donor.text[first:last]]
        return start, end, self.regrown(self.scales.heads[mark])

    def mutant(self) -> Any:
        """None, if the try gave a seed again or no member."""
        host = self.parsed_seed(self.rng.randrange(len(self.seeds)))
        edits, pieces, at = [self.edit(host)], [], 0
        while self.rng.random() < ANOTHER_EDIT:
            edits.append(self.edit(host))
        for start, end, middle in sorted(edits, key=lambda edit: edit[:2]):
            if start >= at:
                pieces += [host.text[at:start], *middle]
                at = end
        pieces.append(host.text[at:])
        tries = [sum(pieces, ()) if isinstance(host.text, tuple) else "".join(pieces)]
        tries += [spacer.joined(pieces)] if (spacer := self.generator.plan.spacer) else []
        if tries[0] in self.known:
            return None
        return next(filter(self.grammar.accepts, self.grammar._joined(t for t in tries if t not in self.known)), None)
