"""Members in order of length, built bottom-up, so that neither ambiguity nor recursion repeats any."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice

from gramga import limits
from gramga.analysis.facts import nullables
from gramga.analysis.simplification import trim
from gramga.errors import whole_number
from gramga.rules import Rule, Symbol, terminals_of

Node = Symbol | int  # an int names a suffix of a body


class Enumerator:
    """The first `most` members of each length. A string has one character for each symbol of `alphabet`.

    The first strings of a union or product come from the first strings of its parts, so no table needs more.
    """

    def __init__(self, rules: Sequence[Rule], alphabet: Sequence[str], most: int) -> None:
        rules = trim(rules)
        self.start, self.most = rules[0].head, most
        self.letters = {symbol: chr(number) for number, symbol in enumerate(alphabet)}
        self.pairs: list[tuple[int, Symbol, Node]] = []  # a suffix is its first symbol, then the rest
        self.parents: dict[Node, list[Node]] = defaultdict(list)  # who derives all that a node derives
        self.empty: set[Node] = set(nullables(rules))
        for head, body in rules:
            if body:
                self.parents[self.add_suffixes(body)].append(head)
        self.tables: dict[Node, dict[int, list[str]]] = defaultdict(dict)  # [node][length > 0]

    def add_suffixes(self, body: Sequence[Symbol]) -> Node:
        rest: Node = body[-1]
        for symbol in reversed(body[:-1]):
            suffix = len(self.pairs)
            self.pairs.append((suffix, symbol, rest))
            for part, other in ((symbol, rest), (rest, symbol)):
                if other in self.empty:
                    self.parents[part].append(suffix)
            if symbol in self.empty and rest in self.empty:
                self.empty.add(suffix)
            rest = suffix
        return rest

    def joined(self, first: Node, second: Node, length: int) -> set[str]:
        heads, tails = self.tables[first], self.tables[second]
        splits = heads if len(heads) <= len(tails) else [length - size for size in tails]
        found: set[str] = set()
        for split in splits:
            if split in heads and length - split in tails:
                ends = tails[length - split]
                found.update(head + end for head in heads[split][: self.most // len(ends) + 1] for end in ends)
        return found

    def fill(self, length: int) -> bool:
        """Add the strings of one length to every table. False if there are none."""
        strings: dict[Node, set[str]] = defaultdict(set)
        pending: list[tuple[Node, set[str]]] = [(s, self.joined(a, b, length)) for s, a, b in self.pairs]
        if length == 1:
            pending = [(symbol, {letter}) for symbol, letter in self.letters.items()]
        while pending:
            node, found = pending.pop()
            if found and (fresh := found - strings[node]):
                strings[node] |= fresh
                pending += [(parent, fresh) for parent in self.parents[node]]
        for node, found in strings.items():
            self.tables[node][length] = sorted(found)[: self.most]
        return bool(strings)

    def __iter__(self) -> Iterator[list[str]]:
        """The members of length 0, 1, 2 and so on, until there can be no more."""
        yield [""] if self.start in self.empty else []
        longest = 1
        for length in count(1):
            if length > 2 * longest:  # it would have to be made of two shorter strings
                return
            limits.check_limit("the length of a sample", length, limits.SAMPLE_LENGTH)
            longest = length if self.fill(length) else longest
            yield self.tables[self.start].get(length, [])


def shortest(rules: Sequence[Rule], wanted: int, min_length: int, max_length: int | None) -> list[tuple[str, ...]]:
    wanted, min_length = whole_number("count", wanted), whole_number("min_length", min_length)
    limits.check_limit("the number of samples", wanted, limits.EXAMPLES)
    limits.check_limit("the length of a sample", min_length, limits.SAMPLE_LENGTH)
    end = None if max_length is None else whole_number("max_length", max_length, min_length) + 1
    alphabet = sorted(terminals_of(rules))
    levels = islice(Enumerator(rules, alphabet, wanted), min_length, end)
    strings = islice((string for level in levels for string in level), wanted)
    return [tuple(alphabet[ord(letter)] for letter in string) for string in strings]
