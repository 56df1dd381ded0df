"""What weights mean: the chance of each alternative, count of a repeat, character of a class and text of a field.

Only a grammar's text and `choices.py` see them. Everything else is given the syntax without them.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import Any

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.classes import SURROGATES
from gramga.grammar.expressions import Alternatives, Group, Repeat, Tallied, Tally, Weight, group, repeat
from gramga.grammar.syntax import Syntax
from gramga.rules import CharClass, Nonterminal

LIGHTEST, HEAVIEST = 1e-30, 1e30
PRINTABLE = CharClass([(0x20, 0x7E)])
SMALL_CLASS = 256
RARE = 1 / 8  # the share of a large class's characters beyond printable ASCII
OTHERS = None  # in a tally of texts, all that are not listed
USUAL_REPEATS = 3  # beyond the least, on average
USUAL_GAPS: Tally = ((0, 15),)


def weight(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not LIGHTEST <= value <= HEAVIEST:
        raise InputError(f"a weight must be a number from {LIGHTEST:g} to {HEAVIEST:g}, not {text:.40}")
    return value


def any_number_of(item: Any) -> Repeat:
    return Repeat(item, 0, None, False, getattr(item, "depth", 0) + 1)


def is_fixed(item: Any) -> bool:
    return isinstance(item, Repeat) and item.least == item.most


def takes_texts(item: Any) -> bool:
    return isinstance(item, Nonterminal) or is_fixed(item)


def tallied(item: Any, entries: Iterable[tuple[Any, float]]) -> Tallied:
    if not isinstance(item, CharClass | Repeat | Nonterminal):
        raise InputError("weights in < > must follow a class, a repeat or a name")
    tally: dict[Any, float] = {}
    for key, value in entries:
        if takes_texts(item):
            fault = "text in quotes" * isinstance(key, int)
        elif isinstance(item, CharClass):
            fault = "character of its class" * (key not in item)
        else:
            is_count = isinstance(key, int) and item.least <= key <= (key if item.most is None else item.most)  # type: ignore[union-attr]
            fault = "count of its repeat" * (not is_count)
            limits.check_limit("a count with a weight", key if is_count else 0, limits.SAMPLE_LENGTH)
        shown = "*" if key is OTHERS else f"{key!r:.40}"
        if fault or key in tally:
            raise InputError(f"{shown} has a weight, but is no {fault}" if fault else f"{shown} has two weights")
        tally[key] = value
    return Tallied(item, tuple(tally.items()))


def weight_and_items(body: tuple[Any, ...]) -> tuple[float, tuple[Any, ...]]:
    return (body[-1].value, body[:-1]) if body and type(body[-1]) is Weight else (1, body)


def tally_and_item(item: Any) -> tuple[Tally, Any]:
    return (item.tally, item.item) if type(item) is Tallied else ((), item)


def bare(alternatives: Alternatives) -> Alternatives:
    def stripped(item: Any) -> Any:
        _, item = tally_and_item(item)
        if isinstance(item, Repeat):
            return repeat(stripped(item.item), item.least, item.most, item.lazy)
        return group(bare(item.alternatives)) if isinstance(item, Group) else item

    return tuple(tuple(map(stripped, weight_and_items(body)[1])) for body in alternatives)


def unweighted(syntax: Syntax) -> Syntax:
    """The syntax itself, if it has no weights."""
    if syntax.is_plain or (not syntax.gaps and {Weight, Tallied}.isdisjoint(map(type, syntax.vocabulary))):
        return syntax
    tokens = tuple(replace(token, alternatives=bare(token.alternatives)) for token in syntax.tokens)
    return replace(syntax, rules={head: bare(bodies) for head, bodies in syntax.rules.items()}, tokens=tokens, gaps=())


def stopping_chances(item: Repeat, tally: Tally) -> list[float]:
    """[copies beyond the least] the chance to stop, once there are that many. The last holds for any more.

    All counts share one more unit of weight: evenly, or if there is no bound, geometrically about the tally's mean.
    """
    extras = {count - item.least: value for count, value in tally}
    if item.most is not None:
        shares, beyond = [1 / (item.most - item.least + 1)] * (item.most - item.least + 1), 0.0
    else:
        mean = max(sum(k * value for k, value in extras.items()) / sum(extras.values()), 1) if tally else USUAL_REPEATS
        onward = mean / (mean + 1)
        # The floor keeps a count far beyond the mean from rounding to no chance at all.
        shares = [max((1 - onward) * onward**k, LIGHTEST) for k in range(max(extras, default=-1) + 1)]
        beyond = max(onward ** len(shares), LIGHTEST)
    shares = [share + extras.get(k, 0) for k, share in enumerate(shares)]
    reached = list(accumulate(reversed(shares), initial=beyond))[:0:-1]
    chances = [share / total for share, total in zip(shares, reached, strict=True)]
    return chances if item.most is not None else [*chances, 1 - onward]


def text_chances(tally: Tally) -> dict[Any, float]:
    weights = {OTHERS: 1.0, **dict(tally)}
    total = sum(weights.values())
    return {text: value / total for text, value in weights.items()}


def class_parts(characters: CharClass, tally: Tally) -> list[tuple[CharClass, float]]:
    """Disjoint parts of the class, with the chance of each one character in them.

    All characters share one more unit of weight. Most of Unicode is unassigned, so a large class favours its ASCII.
    """
    usual, strays = characters & PRINTABLE, characters & SURROGATES
    others = characters - usual - strays
    if not usual or not others or len(characters) <= SMALL_CLASS:
        parts = [(whole, 1 / len(whole)) for whole in [characters - strays or characters]]
    else:
        parts = [(usual, (1 - RARE) / len(usual)), (others, RARE / len(others))]
    if strays and strays != characters:  # no UTF-8 text holds these, so they are as good as never drawn
        parts.append((strays, LIGHTEST))
    listed, total = CharClass.of(key for key, _ in tally), 1 + sum(value for _, value in tally)
    found = [(CharClass.of(key), value + next(s for part, s in parts if key in part)) for key, value in tally]
    found += [(rest, share) for part, share in parts if (rest := part - listed if tally else part)]
    return [(part, share / total) for part, share in found]
