"""Tokens of a format in which every character counts: its characters, and the keywords that it spells with them."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from string import punctuation

from gramga.grammar.classes import least
from gramga.grammar.expressions import Item, alternatives_of
from gramga.learner.tokens.declaring import Declared
from gramga.learner.tokens.delimited import Delimited
from gramga.learner.tokens.given import Given
from gramga.learner.tokens.patterns import group_of, mutated, plain_spelling

LETTERS = re.compile(r"[A-Za-z]{2,}")
ESCAPED_SIGN, ESCAPES = re.compile(r"\\(\W)"), [f"\\{chr(point)}" for point in range(0x20, 0x7F)]
SMALLEST_GROUP = 5  # so many characters of a script stand for all of it; those of ASCII are tried one by one
PROBED_WORDS = 200


class SpelledTokens:
    def __init__(
        self,
        given: Given,
        delimited: Sequence[Delimited],
        ask: Callable[[str], bool],
        rng: random.Random,
        of_bytes: bool,
    ) -> None:
        self.given, self.delimited, self.ask, self.rng, self.of_bytes = given, delimited, ask, rng, of_bytes
        self.patterns: list[Item] = []  # [token]
        self.spellings: list[str] = []
        self.numbers: dict[str, str] = {}
        self.readings: dict[str, str] = {}
        self.parts = self.bare_parts = re.compile(".", re.DOTALL)  # with the delimited ones, and without

    def is_keyword(self, text: str, start: int, end: int) -> bool:
        word = text[start:end]
        neighbours = (chr(ord(word[0]) + step) + word[1:] for step in (-1, 1))
        changes = (mutated(word, self.rng), word[:-1], word[1:], word + word[-1], *filter(str.isalpha, neighbours))
        return not any(self.ask(text[:start] + other + text[end:]) for other in changes)

    def keywords(self, samples: Sequence[str]) -> Iterator[list[str]]:
        """For each word that recurs: itself, if it is a keyword."""
        counts = Counter(word for text in samples for word in LETTERS.findall(text))
        probed = {word for word, count in counts.most_common(PROBED_WORDS) if count > 1}
        for text, found in ((sample, run) for sample in samples for run in LETTERS.finditer(sample)):
            if found[0] in probed:
                probed.remove(found[0])
                yield [found[0]] * self.is_keyword(text, *found.span())

    def number(self, samples: Sequence[str], unseen: Iterable[str]) -> None:
        """The user's tokens come first, then the delimited ones, the literals, and other scripts than ASCII."""
        seen = sorted({part for text in samples for part in self.bare_parts.findall(text)})
        groups = Counter(group_of(part) for part in seen if len(part) == 1 and (part.isascii() or not self.of_bytes))
        full = [group for group, count in groups.items() if count >= SMALLEST_GROUP or least(group).isascii()]
        scripts = [group for group in full if not least(group).isascii()]
        letters = (character for group in full if group not in scripts for character in group)
        literals = sorted(
            {*unseen, *letters, *(part for part in seen if not any(part in script for script in scripts))}
        )
        whole = [*self.given.tokens.values(), *(kind.pattern() for kind in self.delimited)]
        lexemes = {token: text[start:end] for text in samples for token, start, end in self.given.matches(text)}
        self.patterns = [*whole, *literals, *scripts]
        self.spellings = [lexemes.get(k) or plain_spelling(pattern, self.rng) for k, pattern in enumerate(whole)]
        self.spellings += [*literals, *(next(part for part in seen if part in script) for script in scripts)]
        self.numbers = {part: chr(number) for number, part in enumerate(literals, len(whole))}
        first = len(whole) + len(literals)
        self.numbers |= {part: chr(k) for k, script in enumerate(scripts, first) for part in seen if part in script}

    def learn(self, samples: Sequence[str]) -> Iterator[None]:
        whole = []
        for found in self.keywords(samples):
            whole += [f"(?<![A-Za-z]){word}(?![A-Za-z])" for word in found]
            yield
        has_escapes = len({sign for text in samples for sign in ESCAPED_SIGN.findall(text)}) > 1
        whole += [r"\\[ -~]"] * has_escapes
        self.bare_parts = re.compile("|".join([*whole, "."]), re.DOTALL)
        self.parts = re.compile("|".join([*whole, *(f"({kind.whole})" for kind in self.delimited), "."]), re.DOTALL)
        self.number(samples, [*punctuation.replace("\\", ""), *ESCAPES] if has_escapes else punctuation)
        for text in samples:
            reading = self.read(text) or ""
            is_right = self.spell(reading) == text or self.ask(self.spell(reading))
            self.readings[text] = reading if is_right else self.spelt_out(text) or ""
            yield

    @cached_property
    def words(self) -> list[int]:
        """The tokens that carry content: letters and digits."""
        return [token for token, text in enumerate(self.spellings) if len(text) == 1 and text.isalnum()]

    @cached_property
    def groups(self) -> list[int]:
        """[token] the first one of its group, such as the digits."""
        groups = [
            group_of(text) if token in self.words else text[0] if text in ESCAPES else text
            for token, text in enumerate(self.spellings)
        ]
        return list(map(groups.index, groups))

    def read(self, text: str) -> str | None:
        tokens, at, first = [], 0, len(self.given.tokens) - 1
        for token, start, end in [*self.given.matches(text), (-1, len(text), 0)]:
            parts = self.parts.finditer(text, at, start)
            tokens += [
                chr(first + part.lastindex) if part.lastindex else self.numbers.get(part[0], "") for part in parts
            ]
            tokens += [chr(token)] if token >= 0 else []
            at = end
        return "".join(tokens) if all(tokens) else None

    def spelt_out(self, text: str, keywords: bool = True) -> str | None:
        """With no token of the user's, and no delimited one."""
        tokens = [self.numbers.get(part, "") for part in (self.bare_parts.findall(text) if keywords else text)]
        return "".join(tokens) if all(tokens) else None

    def spell(self, string: str) -> str:
        return string.translate(self.spellings)

    def fields(self, string: str) -> Sequence[int]:
        """Equal along each run of letters and digits."""
        worded = [ord(token) in self.words for token in string]
        return list(accumulate(not (before and here) for before, here in pairwise([False, *worded])))

    def check_spacing(self, members: Sequence[str]) -> None:
        """There is nothing to check: a space is a token like any other."""

    def bare_openers(self) -> set[str]:
        """Signs that open a delimited part, and also stand alone. One changes how all that follows is read."""
        return {self.numbers[kind.opener] for kind in self.delimited if kind.opener in self.numbers}

    def blame(self, text: str) -> None:
        """No fault lies between tokens."""

    def declared(self, leaders: Sequence[str], used: Sequence[bool]) -> Declared:
        rules = {name: alternatives_of(pattern) for name, pattern in self.given.tokens.items()}
        return Declared([*rules, *self.patterns[len(rules) :]], rules, ())
