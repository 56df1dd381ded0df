"""The pattern of one lexeme, found by asking what else may stand in its place."""

import random
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice, product

from gramga.grammar.classes import least
from gramga.grammar.expressions import Group, Item, Repeat, alternatives_of, choice, repeat, sequence
from gramga.rules import LAST_CODE_POINT, CharClass

Fits = Callable[[str], bool]

LOWER, UPPER, DIGIT = (CharClass.of(text) for text in (string.ascii_lowercase, string.ascii_uppercase, string.digits))
ZERO, UNDERSCORE, HEX = CharClass.of("0"), CharClass.of("_"), CharClass.of(string.hexdigits)
NONZERO, ALPHANUMERIC = DIGIT - ZERO, LOWER | UPPER | DIGIT
GROUPS = (LOWER, UPPER, DIGIT, UNDERSCORE)
TAILS = (ALPHANUMERIC, HEX, DIGIT, CharClass.of(string.octdigits), CharClass.of("01"))
NAME_SIGNS = "-.:$'?!"  # that the names of some formats may hold
PLAIN_LENGTH = 4


def script_of(character: str) -> tuple[str, str]:
    return unicodedata.category(character)[0], unicodedata.name(character, " ").split(" ")[0]


@cache
def scripts_in(block: int) -> dict[tuple[str, str], CharClass]:
    """The characters of each script in a block of 256, beyond ASCII."""
    found = defaultdict(list)
    for point in range(max(256 * block, 128), min(256 * block + 256, LAST_CODE_POINT + 1)):
        found[script_of(chr(point))].append((point, point))
    return {script: CharClass(points) for script, points in found.items()}


@cache
def script_run(block: int, script: tuple[str, str]) -> CharClass:
    """The characters of one script in a block, and in the blocks on either side that it fills, if it has a name."""
    parts = [scripts_in(block)[script]]
    for step in (-1, 1) if script[1] else ():
        neighbour = block
        while len(scripts_in(neighbour).get(script, ())) == 256:
            parts += filter(None, [scripts_in(neighbour := neighbour + step).get(script)])
    return CharClass.of(parts)


def group_of(character: str) -> CharClass:
    """The characters that people take to be of its kind."""
    if not character.isascii():
        return script_run(ord(character) // 256, script_of(character))
    return next((group for group in GROUPS if character in group), CharClass.of(character))


def drawn(characters: CharClass, count: int, rng: random.Random) -> str:
    return "".join(chr(rng.randint(*rng.choice(characters.ranges))) for _ in range(count))


@cache
def plainest(characters: CharClass) -> str:
    """Its small letters, or failing those its capitals, its digits from 1, or its first character."""
    return "".join(next(filter(None, (characters & group for group in (LOWER, UPPER, NONZERO))), least(characters)))


def plain_spelling(item: Item, rng: random.Random) -> str:
    """An unremarkable string of the pattern, and seldom the same one twice."""
    if isinstance(item, Group):
        return "".join([plain_spelling(part, rng) for part in item.alternatives[0]])
    if isinstance(item, Repeat):
        first = alternatives_of(item.item)[0][0]
        if (
            len(alternatives_of(item.item)[0]) == 1
            and type(first) is CharClass
            and item.most is None
            and plainest(first).isalpha()
        ):
            return "".join(rng.choices(plainest(first), k=max(item.least, PLAIN_LENGTH)))
        return "".join([plain_spelling(item.item, rng) for _ in range(item.least or item.most == 1)])
    return rng.choice(plainest(item)) if type(item) is CharClass else str(item)


def varied_spelling(item: Item, rng: random.Random) -> str:
    """A string of the pattern, in which each range of a class is as likely as another."""
    if isinstance(item, Group):
        return "".join([varied_spelling(part, rng) for part in rng.choice(item.alternatives)])
    if isinstance(item, Repeat):
        count = rng.randint(item.least, item.most or item.least + PLAIN_LENGTH)
        return "".join([varied_spelling(item.item, rng) for _ in range(count)])
    return drawn(item, 1, rng) if type(item) is CharClass else str(item)


def mutated(word: str, rng: random.Random) -> str:
    """With each character changed for another of its kind, but never for a zero."""
    return "".join(drawn(group_of(c) - CharClass.of([c, "0"]) or group_of(c), 1, rng) for c in word)


def open_word(word: str, fits: Fits, rng: random.Random) -> Item | None:
    """As a name or a number: one of some characters, then any number of others."""
    lead, own = mutated(word[0], rng), group_of(word[0])
    kinds = dict.fromkeys([*GROUPS, *map(group_of, word)])
    later = [group for group in kinds if fits(lead + drawn(group, PLAIN_LENGTH, rng))]
    signs = [s for s in NAME_SIGNS * (LOWER in later) if fits(lead + s) and not fits(f"{lead} {s}")]
    rest = CharClass.of([*later, *(sign for sign in signs if fits(2 * (lead + sign)))])
    if not later or not all(character in rest for character in word[1:]):
        return None
    tail = drawn(later[0], 2, rng)
    starts = [
        part for group in dict.fromkeys([*later, own]) for part in ([NONZERO, ZERO] if group == DIGIT else [group])
    ]
    first = CharClass.of(group for group in starts if lead in group or fits(drawn(group, 1, rng) + tail))
    fewest = 1 if len(word) == 1 or fits(lead) else len(word)
    whole = repeat(rest, fewest, None) if first == rest else sequence([first, repeat(rest, fewest - 1, None)])
    return choice([whole, "0"]) if own == DIGIT and "0" not in first and fits("0") else whole


def word_pattern(word: str, fits: Fits, rng: random.Random) -> Item:
    runs = ["".join(run) for _, run in groupby(word, str.isdigit)]
    if fits(mutated(word, rng)) and fits(mutated(word, rng)):
        if (found := open_word(word, fits, rng)) is not None:
            return found
        if len(runs) == 1:
            return sequence(map(group_of, word))
    if len(runs) == 1:
        return word
    for cut in (len(runs[0]), len(runs[0]) + 1):  # a prefix such as 0x, then any number of some digits
        head, tail = word[:cut], word[cut:]
        for digits in (digits for digits in TAILS if tail and all(character in digits for character in tail)):
            if all(fits(head + chr(high) + drawn(digits, 2, rng)) for _, high in digits.ranges):
                return sequence([word_pattern(head, within(fits, "", tail), rng), repeat(digits, 1, None)])
    head, tail = runs[0], word[len(runs[0]) :]
    return sequence([word_pattern(head, within(fits, "", tail), rng), word_pattern(tail, within(fits, head, ""), rng)])


def number_forms(whole: Item, digits: str, fits: Fits) -> Iterator[tuple[Item, str]]:
    """The other usual ways to write a number that fit as one token, each with an example."""

    def holds(*parts: str) -> bool:
        return fits("".join(parts)) and not fits(" ".join(parts))

    run = repeat(DIGIT, 1, None)
    signs = [sign for sign in "+-" if holds(sign, digits)]
    letters = [letter for letter in "Ee" if holds(digits, letter + "1") and not fits(f"{digits}{letter}z")]
    powers = [sign for sign in "+-" if letters and fits(f"{digits}{letters[0]}{sign}1")]
    fronts = [(one_of(signs), signs[0])] if signs else []
    fractions = [(sequence([".", run]), ".5")] if holds(digits, ".", "5") and not fits(f"{digits}.5.5") else []
    power = repeat(one_of(powers), 0, 1) if powers else ""
    exponents = [(sequence([one_of(letters), power, run]), letters[0] + "1")] if letters else []
    none: list[tuple[Item, str]] = [("", "")]
    for form in islice(product(none + fronts, [(whole, digits)], none + fractions, none + exponents), 1, None):
        if fits(example := "".join(text for _, text in form)):
            yield sequence(item for item, _ in form), example


def one_of(characters: Sequence[str]) -> Item:
    return CharClass.of(characters) if characters[1:] else characters[0]


def within(fits: Fits, before: str, after: str) -> Fits:
    return lambda text: fits(before + text + after)


def lexeme_pattern(
    parts: Sequence[tuple[str, Item | None]], joiners: Iterable[str], fits: Fits, rng: random.Random
) -> Item:
    """`parts` are its texts: a word with no pattern yet, a sign with itself, or a delimited part with its pattern.

    Where a sign and a word may be repeated, as in `a-b-c`, so may they be with those other `joiners` that fit.
    """
    texts = [text for text, _ in parts]
    items: list[Item] = []
    at = 0
    while at < len(parts):
        before, (text, known), after = "".join(texts[:at]), parts[at], "".join(texts[at + 1 :])
        item = known or word_pattern(text, within(fits, before, after), rng)
        sign = texts[at - 1] if at > 1 and parts[at - 1][1] == texts[at - 1] and parts[at - 2][1] is None else ""
        at += 1
        if sign and not known and not isinstance(item, str) and fits(before + text + 2 * (sign + text) + after):
            signs = [sign, *(s for s in joiners if s != sign and fits(before + text + 2 * (s + text) + after))]
            items[-1] = repeat(sequence([one_of(signs), item]), 1, None)
            while at + 1 < len(parts) and texts[at] in signs and group_of(texts[at + 1][0]) == group_of(text[0]):
                at += 2
        else:
            items.append(item)
    return "".join(texts) if all(isinstance(item, str) for item in items) else sequence(items)
