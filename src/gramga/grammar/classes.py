"""Classes cut into disjoint sets, so that the kernels see small numbers however many characters there are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any

from gramga._support import limits
from gramga.rules import LAST_CODE_POINT, CharClass, Nonterminal, Rule, Symbol, Terminal, terminals_of

ANY = CharClass([(0, LAST_CODE_POINT)])
BYTES = CharClass([(0, 0xFF)])
SURROGATES = CharClass([(0xD800, 0xDFFF)])  # no UTF-8 text holds these
MOST_CLASSES = 20_000


def set_bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def writable(characters: CharClass) -> CharClass:
    """Without the surrogates, unless it has nothing else."""
    return characters - SURROGATES or characters


def least(terminal: Terminal) -> str:
    """One symbol to stand for it."""
    return terminal if isinstance(terminal, str) else next(iter(writable(terminal)))


def narrowed(characters: CharClass) -> Terminal:
    """A class of one character is that character."""
    return least(characters) if len(characters) == 1 else characters


def union(terminals: Set[Any]) -> Set[str]:
    """The symbols that they hold: as a class, if one of them is."""
    return CharClass.of(terminals) if CharClass in map(type, terminals) else terminals


def partition(terminals: Iterable[Terminal]) -> dict[Terminal, list[Terminal]]:
    """For each terminal, its pieces. Any two pieces are equal or disjoint, and they are as few as can be."""
    pieces: dict[Terminal, list[Terminal]] = {t: [t] if isinstance(t, str) else [] for t in terminals}
    classes = [terminal for terminal in pieces if not isinstance(terminal, str)]
    limits.check_limit("the number of different classes", len(classes), MOST_CLASSES)
    alone = {ord(terminal) for terminal in pieces if isinstance(terminal, str) and len(terminal) == 1}
    toggles = defaultdict(int, {point + side: 0 for point in alone for side in (0, 1)})
    for number, characters in enumerate(classes):
        for low, high in characters.ranges:
            toggles[low] ^= 1 << number
            toggles[high + 1] ^= 1 << number
    ranges, owners = defaultdict(list), 0
    for low, end in pairwise(sorted(toggles)):
        if owners := owners ^ toggles[low]:
            ranges[owners, low if low in alone else None].append((low, end - 1))
    size = sum(owners.bit_count() for owners, _ in ranges)
    limits.check_limit("the size of the classes, once cut where they overlap", size, limits.GRAMMAR_SIZE)
    for (owners, _), pairs in ranges.items():
        piece = narrowed(CharClass(pairs))
        for number in set_bits(owners):
            pieces[classes[number]].append(piece)
    return pieces


def with_choices(rules: Sequence[Rule], choices: Mapping[CharClass, Sequence[Terminal]]) -> Sequence[Rule]:
    """Each of these classes gives way to any one of its choices, under a name that no user's rule can have."""
    if not choices:
        return rules
    stand_ins: dict[Symbol, Symbol] = {}
    added = []
    for terminal, options in choices.items():
        if len(options) == 1:
            stand_ins[terminal] = options[0]
        else:
            stand_ins[terminal] = head = Nonterminal(f"[{len(stand_ins)}]")
            added += [Rule(head, (option,)) for option in options] or [Rule(head, (head,))]
    return [Rule(head, tuple(stand_ins.get(symbol, symbol) for symbol in body)) for head, body in rules] + added


def disjoint(rules: Sequence[Rule]) -> Sequence[Rule]:
    """The same language, over terminals of which no two share a character."""
    return with_choices(rules, {t: p for t, p in partition(terminals_of(rules)).items() if isinstance(t, CharClass)})
