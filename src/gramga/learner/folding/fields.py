"""The pattern of a field, from the texts that stood in it. It is narrow only where they have shown its bounds."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from gramga.grammar.classes import narrowed
from gramga.grammar.expressions import Item, choice, repeat, sequence
from gramga.grammar.tidying import repeated
from gramga.learner.folding.likeness import novelty
from gramga.learner.folding.settings import Settings
from gramga.learner.tokens.patterns import DIGIT, HEX, NONZERO, group_of
from gramga.rules import CharClass

Texts = Counter[str]
DIGITS, POSITIVE = repeat(DIGIT, 1, None), sequence([NONZERO, repeat(DIGIT, 0, None)])
NUMBER = choice([POSITIVE, "0"])
CONTROLS = CharClass([(0, 0x1F), (0x7F, 0x7F)])
ENTITY, ESCAPE = r"&#?\w+;", r"\\(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|.)"
BASED, CODE = re.compile("0(?:[xX]([0-9A-Fa-f]+)|[ob]([0-7]+))([A-Za-z]*)"), re.compile("([0-9]*)([^0-9]*)(.*)")
DENSE, WIDEST_RANGE = 0.8, 3  # the share of a range's numbers that must have been seen, and their digits


def class_of(characters: Iterable[str]) -> CharClass:
    """With whole alphabets for the letters and digits among them."""
    return CharClass.of(group_of(character) if character.isalnum() else character for character in set(characters))


def digits(low: str, high: str) -> Item:
    return narrowed(CharClass([(ord(low), ord(high))]))


def between(low: str, high: str) -> Item:
    """The numerals of one width, from one to the other."""
    if low[:1] == high[:1]:
        return low and sequence([low[0], between(low[1:], high[1:])])
    zeros, nines = "0" * (len(low) - 1), "9" * (len(low) - 1)
    first, last = int(low[0]) + (low[1:] != zeros), int(high[0]) - (high[1:] != nines)
    return choice(
        [between(low, low[0] + nines) for _ in range(low[1:] != zeros)]
        + [sequence([digits(str(first), str(last)), *[DIGIT] * len(zeros)]) for _ in range(first <= last)]
        + [between(high[0] + zeros, high) for _ in range(high[1:] != nines)]
    )


def integers(low: int, high: int, width: int, least_width: int) -> Item:
    """With zeros before them, up to at least `least_width` and at most `width` digits."""
    widths = range(len(str(low)), len(str(high)) + 1)
    spans = [(str(max(low, 10 ** (w - 1) * (w > 1))), str(min(high, 10**w - 1))) for w in widths]
    return choice(
        sequence([repeated("0", max(least_width - len(a), 0), max(width - len(a), 0)), between(a, b)]) for a, b in spans
    )


def optional(pattern: Callable[[Texts], Item], texts: Texts) -> Item:
    filled = Counter({text: count for text, count in texts.items() if text})
    return repeated(pattern(filled), int("" not in texts), 1) if filled else ""


def prose(texts: Iterable[str], barred: str, escape: str) -> Item:
    """A character or escape of texts like these. Once they have shown several signs, any will do that is not barred."""
    pattern, texts = re.compile(escape, re.DOTALL), list(texts)
    escapes = sorted({found for text in texts for found in pattern.findall(text)})
    seen = {character for text in texts for character in pattern.sub("", text)}
    is_open = len(seen.intersection(string.punctuation)) > 4
    plain = ~(CONTROLS | CharClass.of(barred)) | CharClass.of(seen) if is_open else class_of(seen)
    singles = CharClass.of(found[1] for found in escapes if len(found) == 2)
    longer = (
        sequence([found[:2], repeat(HEX, len(found) - 2, len(found) - 2)]) if found[0] == "\\" else found
        for found in escapes
        if len(found) > 2
    )
    options = [*[plain] * bool(plain), *(sequence(["\\", narrowed(singles)]) for _ in singles.ranges[:1]), *longer]
    return choice(dict.fromkeys(options)) if options else ""


class Fields:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def is_settled(self, tally: Counter[Any]) -> bool:
        return novelty(tally) <= self.settings.doubt

    def width(self, texts: Texts) -> int | None:
        """If it is fixed."""
        widths = Counter(map(len, texts.elements()))
        return max(widths) if len(widths) == 1 and self.is_settled(widths) else None

    def integer(self, texts: Texts) -> Item:
        width, widest = self.width(texts), max(map(len, texts))
        is_padded = any(text[0] == "0" and text[1:] for text in texts)
        if width and len(texts) == 1:
            return min(texts)
        values = Counter(map(int, texts.elements() if widest <= WIDEST_RANGE else ()))
        if len(values) > self.settings.few and self.is_settled(values):
            low, high = min(values), max(values)
            if len(values) > DENSE * (high - low + 1) and min(values[low], values[high]) > 1:
                return integers(low, high, widest * is_padded, width or 0)
        if not width:
            lacks_zero = "0" not in texts and texts.total() * self.settings.doubt > 1 and min(map(len, texts)) == 1
            return DIGITS if is_padded else POSITIVE if lacks_zero else NUMBER
        columns = map(Counter, zip(*texts.elements(), strict=True))
        return sequence(digits(min(own), max(own)) if width > 1 and self.is_settled(own) else DIGIT for own in columns)

    def number(self, texts: Texts, is_usual: bool = False) -> Item:
        """All have dots, as fractions and versions do, or none has. The usual pattern sets no bounds."""
        parts = [text.split(".") for text in texts.elements()]
        sizes = Counter(map(len, parts))
        if is_usual or len(sizes) > 1 or not self.is_settled(sizes):
            first = DIGITS if any(own[0][0] == "0" and own[0][1:] for own in parts) else NUMBER
            return sequence(
                [
                    first,
                    repeated(
                        sequence([".", DIGITS]), min(min(sizes) - 1, 1), max(sizes) - 1 if max(sizes) < 3 else None
                    ),
                ]
            )
        first, *others = (self.integer(Counter(column)) for column in zip(*parts, strict=True))
        return sequence([first, *(sequence([".", DIGITS if own in (NUMBER, POSITIVE) else own]) for own in others)])

    def word(self, texts: Texts) -> Item:
        seen, width = set("".join(texts)), self.width(texts)
        if seen <= set(string.digits):
            return self.integer(texts)
        if seen <= set(string.hexdigits) and not seen.isdisjoint(string.digits) and texts.total() >= self.settings.few:
            return repeated(class_of(seen) & HEX, width or 1, width)
        runs = [re.split("([0-9]+)", text) for text in texts.elements()]
        if len(sizes := Counter(map(len, runs))) == 1 and max(sizes) > 1 and self.is_settled(sizes):
            columns = map(Counter, zip(*runs, strict=True))
            return sequence(min(own) if len(own) == 1 else optional(self.word, own) for own in columns)
        if width:
            return sequence(narrowed(class_of(column)) for column in zip(*texts, strict=True))
        first = class_of(text[0] for text in texts)
        rest = class_of(character for text in texts for character in text[1:] if character != "-") or first
        widths, hyphens = (
            Counter(map(len, texts.elements())),
            sequence([repeated("-", 1, 1 + any("--" in text for text in texts)), repeat(rest, 1, None)]),
        )
        if first == rest:
            is_narrow = (
                len(widths) == 2 == max(widths) - min(widths) + 1 and min(widths.values()) * self.settings.doubt > 1
            )
            stem = repeat(rest, *((min(widths), max(widths)) if is_narrow and "-" not in seen else (1, None)))
        else:
            is_long = min(len(text.partition("-")[0]) for text in texts) > 1 and self.is_settled(widths)
            stem = sequence([narrowed(first), repeat(rest, int(is_long), None)])
        return sequence([stem, repeat(hyphens, 0, None) if "-" in seen else ""])

    def code(self, texts: Texts) -> Item:
        """Texts that start with a digit and hold letters, such as 0x1f, 20ms and 1e9."""
        based: dict[str, list[tuple[str, str]]] = defaultdict(list)
        forms: dict[str, tuple[Texts, Texts]] = defaultdict(lambda: (Counter(), Counter()))
        for text, count in texts.items():
            if match := BASED.fullmatch(text):
                based[text[:2]].append((match[1] or match[2], match[3]))
            else:
                lead, mark, rest = CODE.findall(text)[0]
                forms[mark][0][lead] += count
                forms[mark][1][rest] += count
        if len(forms) > self.settings.longest_list:
            return self.word(texts)
        options = []
        for prefix, parts in sorted(based.items()):
            figures = HEX if prefix[1] in "xX" else digits("0", max("".join(own for own, _ in parts)))
            options.append(sequence([prefix, repeat(figures, 1, None), choice(sorted({end for _, end in parts}))]))
        for mark, (leads, rests) in sorted(forms.items()):
            options.append(sequence([optional(self.integer, leads), mark, optional(self.word, rests)]))
        return choice(options)
