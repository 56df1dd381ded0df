"""The choices that strings make, and how surprising they are."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga.examples.corpus import Input
from gramga.grammar import Grammar
from gramga.grammar.choices import Choices
from gramga.grammar.expressions import START
from gramga.grammar.weights import OTHERS
from gramga.parsing.deriving import Derivations, Nodes, choices_of, readable
from gramga.rules import Nonterminal

BATCH = 200_000  # symbols
POINT_BITS = 21

Indices = NDArray[np.intp]
IsKnown = Callable[[Nonterminal, str], bool]


class Surprises(NamedTuple):
    total: NDArray[np.float64]
    excess: NDArray[np.float64]  # over what the same choices cost on average, so that length alone is not odd


class Reading(NamedTuple):
    """The derivations of some strings, with a node for every choice."""

    nodes: Nodes
    counts: NDArray[np.int64]  # [string] its nodes, or -1
    owners: Indices  # [node] its string
    reads: Indices  # the nodes of classes
    keys: NDArray[np.int64]  # [one of those] its mark, and the character that it read
    texts: list[tuple[int, Nonterminal, str]]  # the nodes whose whole texts have weights
    spelled: NDArray[np.bool_]  # [node] False under one whose text is known, since that leaves nothing to choose


def batches(strings: Iterable[Any]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for string in strings:
        batch.append(string)
        if (size := size + len(string) + 1) > BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def keyed(marks: NDArray[Any], values: NDArray[Any]) -> NDArray[np.int64]:
    keys: NDArray[np.int64] = marks.astype(np.int64) << POINT_BITS | values
    return keys


def entropy(chances: Iterable[float]) -> float:
    return -sum(chance * math.log2(chance) for chance in chances)


class Prices:
    """In bits."""

    def __init__(self, choices: Choices, firsts: dict[Nonterminal, int]) -> None:
        self.of_rules = -np.log2(choices.chances)
        means = {head: entropy(chance for _, chance in options) for head, options in choices.options.items()}
        starts = []
        for head, (_, parts) in choices.classes.items():
            means[head] = sum(len(part) * entropy([chance]) for part, chance in parts)
            starts += [(firsts[head] << POINT_BITS | low, c) for part, c in parts for low, _ in part.ranges]
        self.keys = np.array([key for key, _ in sorted(starts)], np.int64)  # at which the parts of classes start
        self.of_keys = -np.log2([chance for _, chance in sorted(starts)])
        self.of_texts = {}
        for head, (_, chances) in choices.texts.items():
            means[head] = entropy(chances.values())
            self.of_texts[head] = {text: -math.log2(chance) for text, chance in chances.items()}
        self.means = np.array([means[head] for head, _ in choices.rules])  # [rule] of its choice

    def of_nodes(self, reading: Reading) -> NDArray[np.float64]:
        bits: NDArray[np.float64] = self.of_rules[reading.nodes["mark"]]
        bits[reading.reads] = self.of_keys[np.searchsorted(self.keys, reading.keys, "right") - 1]
        listed = [(self.of_texts[head], text) for _, head, text in reading.texts]
        bits[[index for index, _, _ in reading.texts]] = [known.get(text, known[OTHERS]) for known, text in listed]
        return bits


class Scales:
    def __init__(self, grammar: Grammar, choices: Choices | None = None) -> None:
        self.grammar, self.choices = grammar, choices or grammar._once(choices_of)
        options, self.heads = self.choices.options, [head for head, _ in self.choices.rules]
        self.firsts = dict(zip(options, accumulate(map(len, options.values()), initial=0), strict=False))
        self.is_class, self.has_texts, self.is_leaf, self.is_repeat = (
            np.array([head in kind for head in self.heads])
            for kind in (self.choices.classes, self.choices.texts, self.choices.leaves, self.choices.repeats)
        )
        self.whole = Derivations(grammar, self.choices, options)

    @cached_property
    def of_tokens(self) -> Derivations:
        return Derivations(self.grammar, self.choices, self.choices.options, spelled=True)

    @cached_property
    def prices(self) -> Prices:
        return Prices(self.choices, self.firsts)

    def read(self, strings: list[Any], starts: list[Nonterminal], is_known: IsKnown) -> Reading:
        nodes, counts = (self.of_tokens if starts else self.whole).nodes(strings, starts)
        marks, owners = nodes["mark"], np.repeat(np.arange(len(strings)), np.maximum(counts, 0))
        strings = [string if type(string) is str else "" for string in strings]
        text, offsets = "".join(strings), np.cumsum([0, *map(len, strings)])
        reads, wholes = np.flatnonzero(self.is_class[marks]), np.flatnonzero(self.has_texts[marks])
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
        keys = keyed(marks[reads], points[offsets[owners[reads]] + nodes["start"][reads]])
        texts, spelled, passed = [], np.ones(len(nodes), np.bool_), 0
        for index, at, (mark, start, end, size, _) in zip(
            wholes.tolist(), offsets[owners[wholes]].tolist(), nodes[wholes].tolist(), strict=True
        ):
            if index >= passed:
                texts.append((index, self.heads[mark], text[at + start : at + end]))
                if is_known(*texts[-1][1:]):
                    spelled[index + 1 : (passed := index + size)] = False
        return Reading(nodes, counts, owners, reads, keys, texts, spelled)

    def pieces(self, texts: list[str], reading: Reading) -> Iterator[tuple[int, Nonterminal, str]]:
        """The named tokens that are spelled, and the gaps, each with the number of its string."""
        leaves, gaps, chosen = self.choices.leaves, self.choices.gaps, self.is_leaf[reading.nodes["mark"]]
        tokens = zip(reading.nodes[chosen].tolist(), reading.spelled[chosen].tolist(), strict=True)
        for k, count in enumerate(np.bincount(reading.owners[chosen], minlength=len(texts)).tolist()):
            last: Any = START
            text, at = texts[k], 0
            for (mark, start, end, _, _), is_spelled in islice(tokens, count):
                if gaps:
                    yield k, gaps[last], text[at:start]
                last, at = leaves[self.heads[mark]], end
                if is_spelled and type(last) is Nonterminal:
                    yield k, self.heads[mark], text[start:end]
            if gaps and reading.counts[k] >= 0:
                yield k, gaps[last], text[at:]

    def readings(self, strings: list[Any], is_known: IsKnown) -> Iterator[tuple[Reading, Indices, Indices]]:
        """Each with pairs: one of the strings, and one of the reading's that is part of it."""
        whole = self.read(strings, [], is_known)
        yield whole, np.arange(len(strings)), np.arange(len(strings))
        pieces = self.pieces(strings, whole) if self.grammar._lexer else ()
        numbers: dict[tuple[Nonterminal, str], int] = {}  # equal pieces are read once
        if pairs := [(k, numbers.setdefault((head, text), len(numbers))) for k, head, text in pieces]:
            wholes, parts = np.array(pairs).T
            yield self.read([text for _, text in numbers], [head for head, _ in numbers], is_known), wholes, parts

    def surprises(self, strings: Iterable[Input]) -> Surprises:
        prices, found = self.prices, []
        for batch in batches(readable(self.grammar, string) for string in strings):
            sums = np.zeros((2, len(batch)))
            for reading, wholes, parts in self.readings(batch, lambda head, text: text in prices.of_texts[head]):
                bits = prices.of_nodes(reading)
                for total, each in zip(sums, (bits, bits - prices.means[reading.nodes["mark"]]), strict=True):
                    own = np.bincount(reading.owners, each * reading.spelled, len(reading.counts))
                    total += np.bincount(wholes, np.where(reading.counts < 0, np.inf, own)[parts], len(batch))
            found.append(sums)
        return Surprises(*np.concatenate(found, axis=1))
