"""The shortest string on which two grammars differ."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, zip_longest

from gramga._support import limits
from gramga.errors import LimitError, whole_number
from gramga.grammar.classes import least, partition, with_choices
from gramga.grammar.enumeration import Enumerator
from gramga.rules import CharClass, Rule, terminals_of

LONGEST_CONTEXT = 32  # the terminals of a longer body are all kept, which spares quadratic work


def distinct_terminals(first: Sequence[Rule], second: Sequence[Rule]) -> list[str]:
    """One of each set of terminals that can stand for each other in every rule of both grammars."""
    contexts: dict[str, set[object]] = defaultdict(set)
    for side, rules in enumerate((first, second)):
        for head, body in rules:
            for at, symbol in enumerate(body):
                if isinstance(symbol, str):
                    short = len(body) <= LONGEST_CONTEXT
                    contexts[symbol].add((side, head, body[:at], body[at + 1 :]) if short else symbol)
    leaders = {frozenset(contexts[symbol]): symbol for symbol in sorted(contexts, reverse=True)}
    return sorted(leaders.values())


def first_difference(first: Sequence[Rule], second: Sequence[Rule], max_length: int) -> tuple[str, ...] | None:
    max_length = whole_number("max_length", max_length)
    pieces = partition(terminals_of([*first, *second])).items()
    choices = {terminal: list(map(least, group)) for terminal, group in pieces if isinstance(terminal, CharClass)}
    first, second = with_choices(first, choices), with_choices(second, choices)
    alphabet = distinct_terminals(first, second)
    most = limits.COMPARED_STRINGS
    sides = (Enumerator(rules, alphabet, most + 1) for rules in (first, second))
    for length, (ours, theirs) in enumerate(islice(zip_longest(*sides, fillvalue=[]), max_length + 1)):
        if ours != theirs:
            return tuple(alphabet[ord(letter)] for letter in min(set(ours).symmetric_difference(theirs)))
        if len(ours) > most:
            raise LimitError(
                f"the grammars agree up to length {length - 1}, but have over {most:,} members of length "
                f"{length}, which is the limit; compare up to a smaller length"
            )
    return None
