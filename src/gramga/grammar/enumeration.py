"""Members in order of length, built bottom-up, so that neither ambiguity nor recursion repeats any."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice

from gramga._support import limits
from gramga.errors import whole_number
from gramga.grammar.classes import least, with_choices, writable
from gramga.grammar.facts import shortest_derivations
from gramga.grammar.simplification import trim
from gramga.rules import CharClass, Rule, Symbol, terminals_of

Node = Symbol | int  # an int names a suffix of a body


class Enumerator:
    """The first `most` members of each length. A string has one character for each symbol of `alphabet`.

    The first strings of a union or product come from the first strings of its parts, so no table needs more.
    """

    def __init__(self, rules: Sequence[Rule], alphabet: Sequence[str], most: int) -> None:
        rules = trim(rules)
        self.start, self.most = rules[0].head, most
        self.least: dict[Node, int] = dict.fromkeys(terminals_of(rules), 1)
        self.least.update((head, shortest.length) for head, shortest in shortest_derivations(rules).items())
        self.pairs: dict[Node, tuple[Node, Node]] = {}  # a suffix is its first symbol, then the rest
        self.parts: dict[Node, list[Node]] = defaultdict(list)  # a node derives all that these do
        for head, body in rules:
            if body:
                self.parts[head].append(self.add_suffixes(body))
        self.tables: dict[Node, dict[int, list[str]]] = defaultdict(dict)  # [node][length > 0]
        self.tables.update({symbol: {1: [chr(number)]} for number, symbol in enumerate(alphabet)})

    def add_suffixes(self, body: Sequence[Symbol]) -> Node:
        rest: Node = body[-1]
        for symbol in reversed(body[:-1]):
            suffix = len(self.pairs)
            self.pairs[suffix], self.least[suffix] = (symbol, rest), self.least[symbol] + self.least[rest]
            self.parts[suffix] = [part for part, other in ((symbol, rest), (rest, symbol)) if not self.least[other]]
            rest = suffix
        return rest

    def layers(self) -> dict[int, dict[Node, list[Node]]]:
        """The nodes by *margin*, the fewest symbols around one in any member. Each lists those that it is part of.

        Members of length n need a node's strings only up to n less its margin, which are far fewer.
        """
        margins: dict[Node, int] = {}
        order = count()
        ready: list[tuple[int, int, Node]] = [(0, next(order), self.start)]
        while ready:
            margin, _, node = heapq.heappop(ready)
            if node not in margins and not isinstance(node, str):
                margins[node] = margin
                for part in self.pairs.get(node) or self.parts[node]:
                    around = self.least[node] - self.least[part] if node in self.pairs else 0
                    heapq.heappush(ready, (margin + around, next(order), part))
        layers: dict[int, dict[Node, list[Node]]] = defaultdict(dict)
        for node, margin in reversed(margins.items()):
            layers[margin].setdefault(node, [])
            for part in self.parts[node]:
                if margins.get(part) == margin:
                    layers[margin].setdefault(part, []).append(node)
        return layers

    def gathered(self, node: Node, length: int) -> set[str]:
        """The node's strings of that length, as far as the tables give them."""
        found = set(chain.from_iterable(self.tables[part].get(length, ()) for part in self.parts[node]))
        if node in self.pairs:
            heads, tails = (self.tables[part] for part in self.pairs[node])
            for split in heads if len(heads) <= len(tails) else [length - size for size in tails]:
                if split in heads and (ends := tails.get(length - split)):
                    found.update([head + end for head in heads[split][: self.most // len(ends) + 1] for end in ends])
        return found

    def fill(self, layer: dict[Node, list[Node]], length: int) -> bool:
        """Add the strings of one length to a layer's tables. False if there are none."""
        strings: dict[Node, set[str]] = defaultdict(set)
        pending = [(node, self.gathered(node, length)) for node in layer]
        while pending:
            node, found = pending.pop()
            if found and (fresh := found - strings[node]):
                strings[node] |= fresh
                pending += [(whole, fresh) for whole in layer[node]]
        for node, found in strings.items():
            self.tables[node][length] = sorted(found)[: self.most]
        return bool(strings)

    def __iter__(self) -> Iterator[list[str]]:
        """The members of length 0, 1, 2 and so on, until there can be no more."""
        yield [] if self.least.get(self.start, 1) else [""]
        layers, longest = self.layers(), 1  # the widest margin comes first
        for length in count(1):
            if length - max(layers) > 2 * longest:  # it would have to be made of two shorter strings
                return
            limits.check_limit("the length of a sample", length, limits.SAMPLE_LENGTH)
            for margin, layer in layers.items():
                if margin < length and self.fill(layer, length - margin):
                    longest = max(longest, length - margin)
            yield self.tables[self.start].get(length, [])


def shortest(rules: Sequence[Rule], wanted: int, min_length: int, max_length: int | None) -> Iterable[Sequence[str]]:
    wanted, min_length = whole_number("count", wanted), whole_number("min_length", min_length)
    limits.check_limit("the number of samples", wanted, limits.EXAMPLES)
    limits.check_limit("the length of a sample", min_length, limits.SAMPLE_LENGTH)
    end = None if max_length is None else whole_number("max_length", max_length, min_length) + 1
    classes = [terminal for terminal in terminals_of(rules) if isinstance(terminal, CharClass)]
    rules = with_choices(rules, {each: list(islice(writable(each), wanted)) for each in classes})
    alphabet = sorted(map(least, terminals_of(rules)))
    strings = islice(chain.from_iterable(islice(Enumerator(rules, alphabet, wanted), min_length, end)), wanted)
    if all(len(symbol) == 1 for symbol in alphabet):
        return [string.translate(alphabet) for string in strings]
    return [[alphabet[ord(letter)] for letter in string] for string in strings]
