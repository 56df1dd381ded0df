"""Counts the choices that samples make, and writes the counts into the grammar as its weights."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramga._support import limits
from gramga.examples import Examples
from gramga.examples.corpus import Input
from gramga.grammar import Grammar
from gramga.grammar.choices import GAP, SKIP, Choices, Site, skipped
from gramga.grammar.expressions import Alternatives, Group, Repeat, Tallied, Tally, Weight, walk
from gramga.grammar.fields import Fields
from gramga.grammar.syntax import Syntax
from gramga.grammar.weights import OTHERS, is_fixed, tally_and_item, weight_and_items
from gramga.parsing.deriving import readable
from gramga.parsing.samples import members_among
from gramga.parsing.weighing import POINT_BITS, Reading, Scales, batches, keyed
from gramga.rules import CharClass, Nonterminal

UNSEEN = 0.5  # the weight that all the unused alternatives of a choice share
MOST_TEXTS, LONGEST_TEXT, LEAST_SHARE = 64, 100, 1 / 4  # a field's frequent texts are listed if they have that share
COUNTED_TEXTS = 10_000


def worth_counting(syntax: Syntax) -> set[Any]:
    """The items whose whole texts may get weights: fields that classes spell, and fixed runs of a class."""
    if syntax.symbols == "words":
        return set()
    names = Fields(syntax, None)
    fields = {head for head in names.whole - names.letters if not syntax.tokens or head not in syntax.rules}
    definitions = syntax.definitions
    return {
        head
        for head in fields
        if any(
            type(item) is CharClass for used in syntax.reached([head], definitions) for item in walk(definitions[used])
        )
    } | {item for item in syntax.vocabulary if is_fixed(item) and type(item.item) is CharClass and not syntax.tokens}


def summed(keys: NDArray[np.int64], times: NDArray[Any]) -> Iterator[tuple[int, int, int]]:
    """Each distinct key that counts, as its mark and its value, with its total."""
    distinct, places = np.unique(keys[times > 0], return_inverse=True)
    marks, values = np.divmod(distinct, 1 << POINT_BITS)
    return zip(marks.tolist(), values.tolist(), np.bincount(places, times[times > 0]).astype(int).tolist(), strict=True)


class Fitting:
    """What no sample reached gets no weights."""

    def __init__(self, grammar: Grammar, invert: bool) -> None:
        self.choices, self.invert = Choices(grammar._written, worth_counting(grammar._syntax)), invert
        self.scales = Scales(grammar, self.choices)
        # How often each alternative, character, or number of copies beyond the least was taken; and each whole text.
        self.counts, self.texts = (defaultdict[Site, Counter[Any]](Counter) for _ in range(2))

    def is_known(self, head: Nonterminal, text: str) -> bool:
        """A text is spelled only the first time, so that the weights within a field describe its new texts."""
        seen = self.texts[self.choices.texts[head].site]
        is_known = text in seen
        seen[text if is_known or (len(seen) < COUNTED_TEXTS and 0 < len(text) <= LONGEST_TEXT) else OTHERS] += 1
        return is_known

    def count(self, reading: Reading, times: NDArray[Any]) -> None:
        choices, heads, nodes = self.choices, self.scales.heads, reading.nodes
        uses = np.bincount(nodes["mark"], times)
        for mark in np.flatnonzero(uses).tolist():
            if (head := heads[mark]) in choices.alternatives:
                self.counts[choices.alternatives[head]][mark - self.scales.firsts[head]] += int(uses[mark])
        for mark, point, count in summed(reading.keys, times[reading.reads]):
            self.counts[choices.classes[heads[mark]].site][chr(point)] += count
        repeats = np.flatnonzero(self.scales.is_repeat[nodes["mark"]])
        # Each copy is one link deeper in the chain, whose end is the last node under the repeat's.
        copies = nodes["depth"][repeats + nodes["size"][repeats] - 1] - nodes["depth"][repeats] - 1
        keys = keyed(nodes["mark"][repeats], np.minimum(copies, limits.SAMPLE_LENGTH + 1))
        for mark, extra, count in summed(keys, times[repeats]):
            self.counts[choices.repeats[heads[mark]]][extra] += count

    def weight(self, count: float) -> float:
        return float(f"{1 / count:.3g}") if self.invert else float(count)

    def tally(self, site: Site, least: int | None = None) -> Tally:
        found = sorted(self.counts.get(site, {}).items())
        if least is not None:
            found = [(least + extra, count) for extra, count in found if least + extra <= limits.SAMPLE_LENGTH]
        return tuple((key, self.weight(count)) for key, count in found)

    def frequent_texts(self, site: Site) -> Tally:
        seen = self.texts.get(site, Counter())
        listed = [(text, count) for text, count in seen.most_common(MOST_TEXTS) if count > 1 and text is not OTHERS]
        others = seen.total() - sum(count for _, count in listed)
        if self.invert or others >= (1 - LEAST_SHARE) * seen.total():
            return ()
        return tuple((text, float(count)) for text, count in [*listed, *[(OTHERS, others)] * (others > 1)])

    def item(self, written: Any, site: Site) -> Any:
        _, item = tally_and_item(written)
        if isinstance(item, Group):
            return replace(item, alternatives=self.alternatives(item.alternatives, site))
        tally = self.frequent_texts(site)
        if isinstance(item, Repeat):
            item, tally = replace(item, item=self.item(item.item, (*site, 0))), tally or self.tally(site, item.least)
        elif isinstance(item, CharClass) and len(item) > 1:
            tally = self.tally(site)
        return Tallied(item, tally) if tally else item

    def alternatives(self, alternatives: Alternatives, site: Site) -> Alternatives:
        counts = self.counts.get(site, Counter()) if len(alternatives) > 1 else Counter()
        found: list[Any] = []
        unseen = float(f"{UNSEEN / max(len(alternatives) - len(counts), 1):.2g}")
        for number, body in enumerate(alternatives):
            items = [self.item(item, (*site, number, at)) for at, item in enumerate(weight_and_items(body)[1])]
            found.append((*items, *[Weight(self.weight(counts.get(number, unseen)))] * bool(counts)))
        return tuple(found)

    def syntax(self, syntax: Syntax) -> Syntax:
        pieces, tokens = iter(self.alternatives(skipped(syntax), (SKIP,))), []
        for token in syntax.tokens:
            own = self.alternatives(token.alternatives, (token.name,)) if token.name else None
            tokens.append(replace(token, alternatives=own or tuple(next(pieces) for _ in token.alternatives)))
        rules = {head: self.alternatives(bodies, (head,)) for head, bodies in syntax.rules.items()}
        gaps = tuple((token, tally) for token in self.choices.gaps if (tally := self.tally((GAP, token), 0)))
        return replace(syntax, rules=rules, tokens=tuple(tokens), gaps=gaps)


def weighted(grammar: Grammar, samples: Iterable[Input] | Examples, invert: bool) -> Syntax:
    fitting = Fitting(grammar, invert)
    for batch in batches(readable(grammar, string) for string in members_among(grammar, samples, "samples")):
        for reading, _, parts in fitting.scales.readings(batch, fitting.is_known):
            fitting.count(reading, np.bincount(parts)[reading.owners] * reading.spelled)
    return fitting.syntax(grammar._written)
