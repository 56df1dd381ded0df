"""Strings and comments: the stretches of a sample in which the teacher lets nonsense stand."""

import random
import re
import string
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from gramga.grammar.expressions import Item, choice, repeat, sequence
from gramga.learner.tokens.patterns import HEX, Fits, within
from gramga.notations.classes import write_class
from gramga.rules import LAST_CODE_POINT, CharClass

NONSENSE = " @ ) ) ? "
SIGNS = frozenset(string.punctuation) - {"_"}
QUOTES = "'\"`"
MIRROR = str.maketrans("([{<", ")]}>")
WORD_NEXT = re.compile(r" *\w")
TRIES, LONGEST_OPENER, LONGEST_ESCAPE, SEARCHED_SIGNS = 2, 4, 10, 40
# After an escape sign. If none of the odd ones fits, only the usual ones are tried, and those that members show.
USUAL_ESCAPES, ODD_ESCAPES = "\"'/0123456789abefnrtvz\n", "q%("
HEX_LENGTHS = (2, 4, 8)
# One of each of these classes is asked about, and stands for all of it.
KINDS = {
    string.ascii_letters + string.digits + " ": CharClass.of(string.ascii_letters + string.digits + " "),
    **{character: CharClass.of(character) for character in string.punctuation + "\t\n\r\0\x7f"},
    "\x01": CharClass([(1, 8), (11, 12), (14, 31)]),
    "é": CharClass([(0x80, LAST_CODE_POINT)]),
}


@dataclass
class Delimited:
    """If it does not hold its closer, as a comment does not hold its line end, it runs as far as it can."""

    opener: str
    closer: str
    holds_closer: bool
    fits: Fits  # whether a body may stand where this was first seen
    skipped: bool = False
    may_be_empty: bool = True
    plain: CharClass = field(default_factory=lambda: CharClass([]))
    escapes: list[tuple[str, CharClass | None, int]] = field(default_factory=list)  # a text, and so many of a class

    def learn_body(self) -> None:
        allowed = [kind for kind in KINDS if self.fits(2 * (NONSENSE + kind))]
        self.plain, self.may_be_empty = CharClass.of(KINDS[kind] for kind in allowed), self.fits("")
        for special in (sign for sign in string.punctuation if sign not in allowed and sign != self.closer):
            fits = within(self.fits, NONSENSE + special, NONSENSE)
            tried = (
                string.printable[:-2]
                if any(map(fits, ODD_ESCAPES))
                else dict.fromkeys(USUAL_ESCAPES + special + self.closer[0])
            )
            seconds = list(filter(fits, tried))
            if seconds:
                self.escapes.append((special, CharClass.of(seconds), 1))
                for letter in (c for c in "xuU" if c not in seconds and fits(c + "0000001f")):
                    count = next((n for n in HEX_LENGTHS if fits(letter + "1f".zfill(n))), 0)
                    self.escapes += [(special + letter, HEX, count)] if count and fits(letter + "d" * count) else []

    def learn_escape(self, text: str) -> bool:
        """From the start of a text that the body cannot read."""
        escape = next((text[:n] for n in range(2, LONGEST_ESCAPE + 1) if self.fits(text[:n] + NONSENSE)), None)
        if escape is None or text[0] not in SIGNS or text.startswith(self.closer):
            return False
        self.escapes.append((escape, None, 0))
        vars(self).pop("body", None)
        return True

    @cached_property
    def body(self) -> re.Pattern[str]:
        escapes = [re.escape(text) + (f"{write_class(then)}{{{n}}}" if then else "") for text, then, n in self.escapes]
        return re.compile(f"(?:{'|'.join([write_class(self.plain), *escapes])})*+")

    @property
    def whole(self) -> str:
        """As a regular expression, for one that holds its closer."""
        filled = "" if self.may_be_empty else f"(?!{re.escape(self.closer)})"
        return f"{re.escape(self.opener)}{filled}{self.body.pattern}{re.escape(self.closer)}"

    def end(self, text: str, start: int) -> int | None:
        """Where the one that opens at `start` ends, if it does. New escapes are learned on the way."""
        while True:
            found = self.body.match(text, start + len(self.opener))
            assert found is not None
            if text.startswith(self.closer, found.end()):
                return found.end() + len(self.closer) * self.holds_closer
            if found.end() == len(text):
                return None if self.holds_closer else len(text)
            if not self.learn_escape(text[found.end() : found.end() + LONGEST_ESCAPE]):
                return None

    def pattern(self) -> Item:
        escapes = (
            text if then is None else sequence([text, then if n == 1 else repeat(then, n, n)])
            for text, then, n in self.escapes
        )
        body = repeat(choice([self.plain, *escapes]), int(not self.may_be_empty), None)
        return sequence([self.opener, body, self.closer * self.holds_closer])


class Finder:
    def __init__(self, ask: Callable[[str], bool], rng: random.Random) -> None:
        self.ask, self.rng = ask, rng
        self.found: list[Delimited] = []  # longest opener first
        self.tries: Counter[tuple[str, bool]] = Counter()  # of each opener, before a word and otherwise

    def takes(self, text: str, at: int, insertion: str = NONSENSE) -> bool:
        return self.ask(text[:at] + insertion + text[at:])

    def read(self, text: str) -> list[tuple[int, int]]:
        """The spans of the text's delimited parts."""
        spans, at = [], 0
        while at < len(text):
            span = (self.known(text, at) or self.discover(text, at)) if text[at] in SIGNS else None
            if span and text[at] * 3 == text[at : span[1] + 1]:  # an empty string, or the start of a triple quote
                span = self.discover(text, span[1]) or span
            spans += [span] if span else []
            at = span[1] if span else at + 1
        return spans

    def known(self, text: str, start: int) -> tuple[int, int] | None:
        ends = (kind.end(text, start) for kind in self.found if text.startswith(kind.opener, start))
        return next(((start, end) for end in ends if end), None)

    def discover(self, text: str, last: int) -> tuple[int, int] | None:
        """If an opener ends with this sign."""
        key = text[last - (last > 0 and text[last - 1] in SIGNS) : last + 1], bool(WORD_NEXT.match(text, last + 1))
        self.tries[key] += 1
        if self.tries[key] > TRIES or not self.takes(text, last + 1):
            return None
        start = last
        while (
            start > max(last + 1 - LONGEST_OPENER, 0) and text[start - 1] in SIGNS and not self.takes(text, start, " ")
        ):
            start -= 1
        while text[last] in QUOTES and text[start] != text[last]:  # as in `,"`, where a space may be barred anyway
            start += 1
        opener = text[start : last + 1]
        if any(kind.opener == opener for kind in self.found):
            return None
        if self.takes(text, last) and self.takes(text, start):
            return None
        if (closing := self.closing(text, opener, last + 1)) is None:
            self.tries[key] -= self.rng.random() < 0.5
            return None
        end, closer, holds = closing
        if not holds and not text[last + 1 : end].strip():  # only an example shows that it is meant
            self.tries[key] -= self.rng.random() < 0.9
            return None
        kind = Delimited(opener, closer, holds, within(self.ask, text[: last + 1], text[end:]))
        kind.learn_body()
        if not kind.plain or (after := kind.end(text, start)) is None:
            return None
        spaces = (at for at in range(1, len(text) - 1) if text[at] == " " and not start <= at < after)
        sorts = {tuple((text[k].isalnum(), text[k].isspace()) for k in (at - 1, at + 1)): at for at in spaces}
        places = [len(text), *(sorts.values() if holds else ())]  # a space with each sort of neighbours
        kind.skipped = self.ask(f"{text[:start]} {text[after:]}") and all(
            self.takes(text, at, 2 * f" {opener}{NONSENSE}{closer * holds}") for at in places
        )
        self.found = sorted([*self.found, kind], key=lambda each: -len(each.opener))
        return start, after

    def closing(self, text: str, opener: str, body: int) -> tuple[int, str, bool] | None:
        """Where the closer starts, what it is, and whether it is part of the token."""
        mirror = opener[::-1].translate(MIRROR)
        end = text.find(mirror, body)
        if end >= 0 and self.takes(text, end) and not self.takes(text, end + 1):
            ends_line = "\n" in text[body:end] and not self.takes(text, text.index("\n", body) + 1)
            if not ends_line:
                return end, mirror, True
        if end >= 0 and opener in ("(", "[", "{"):  # another example may be plainer
            return None
        signs = [at for at in range(body, len(text)) if text[at] in SIGNS or text[at] == "\n"]
        line_end = (text + "\n").index("\n", body)
        end = next((at for at in signs[:SEARCHED_SIGNS] if not self.takes(text, at + 1)), -1)
        if end < 0:
            return (line_end, "\n", False) if not text[line_end:].strip() else None
        if text[end] == "\\" or (text[end + 1 : end + 2].isalnum() and self.takes(text, end + LONGEST_ESCAPE)):
            return None
        last = text.find(mirror[-1], end, end + LONGEST_OPENER) if len(opener) > 1 and opener[0] != mirror[-1] else -1
        return (end, text[end : last + 1], True) if last >= 0 else (end, text[end], False)
