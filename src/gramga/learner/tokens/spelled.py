"""Tokens of a format in which every character counts: its characters, and the keywords that it spells with them."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from gramga.grammar.classes import least
from gramga.grammar.expressions import Item
from gramga.learner.tokens.declaring import Declared
from gramga.learner.tokens.patterns import group_of, mutated

LETTERS = re.compile(r"[A-Za-z]{2,}")
SMALLEST_GROUP = 5  # so many characters of a script stand for all of it; those of ASCII are tried one by one
PROBED_WORDS = 200


class SpelledTokens:
    def __init__(self, ask: Callable[[str], bool], rng: random.Random, of_bytes: bool) -> None:
        self.ask, self.rng, self.of_bytes = ask, rng, of_bytes
        self.patterns: list[Item] = []  # [token]
        self.spellings: list[str] = []
        self.numbers: dict[str, str] = {}
        self.readings: dict[str, str] = {}
        self.parts = re.compile(".", re.DOTALL)

    def is_keyword(self, text: str, start: int, end: int) -> bool:
        word = text[start:end]
        neighbours = (chr(ord(word[0]) + step) + word[1:] for step in (-1, 1))
        changes = (mutated(word, self.rng), word[:-1], word[1:], word + word[-1], *filter(str.isalpha, neighbours))
        return not any(self.ask(text[:start] + other + text[end:]) for other in changes)

    def learn(self, samples: Sequence[str]) -> Iterator[None]:
        counts = Counter(word for text in samples for word in LETTERS.findall(text))
        probed = {word for word, count in counts.most_common(PROBED_WORDS) if count > 1}
        keywords = []
        for text, found in ((sample, run) for sample in samples for run in LETTERS.finditer(sample)):
            if found[0] in probed:
                probed.remove(found[0])
                keywords += [found[0]] * self.is_keyword(text, *found.span())
                yield
        self.parts = re.compile("|".join([*(f"(?<![A-Za-z]){word}(?![A-Za-z])" for word in keywords), "."]), re.DOTALL)
        seen = sorted({part for text in samples for part in self.parts.findall(text)})
        groups = Counter(group_of(part) for part in seen if len(part) == 1 and (part.isascii() or not self.of_bytes))
        full = [group for group, count in groups.items() if count >= SMALLEST_GROUP or least(group).isascii()]
        scripts = [group for group in full if not least(group).isascii()]
        unseen = (character for group in full if group not in scripts for character in group)
        literals = sorted({*unseen, *(part for part in seen if not any(part in script for script in scripts))})
        self.patterns = [*literals, *scripts]
        self.spellings = [*literals, *(next(part for part in seen if part in script) for script in scripts)]
        self.numbers = {part: chr(number) for number, part in enumerate(literals)}
        self.numbers |= {part: chr(k) for k, s in enumerate(scripts, len(literals)) for part in seen if part in s}
        self.readings = {text: self.read(text) or "" for text in samples}

    @cached_property
    def words(self) -> list[int]:
        """The tokens that carry content: letters and digits."""
        return [token for token, text in enumerate(self.spellings) if len(text) == 1 and text.isalnum()]

    @cached_property
    def groups(self) -> list[int]:
        """[token] the first one of its group, such as the digits."""
        groups = [group_of(text) if token in self.words else text for token, text in enumerate(self.spellings)]
        return list(map(groups.index, groups))

    def read(self, text: str) -> str | None:
        parts = self.parts.findall(text)
        return "".join(map(self.numbers.__getitem__, parts)) if self.numbers.keys() >= set(parts) else None

    def spell(self, string: str) -> str:
        return string.translate(self.spellings)

    def fields(self, string: str) -> Sequence[int]:
        """Equal along each run of letters and digits."""
        worded = [ord(token) in self.words for token in string]
        return list(accumulate(not (before and here) for before, here in pairwise([False, *worded])))

    def check_spacing(self, members: Sequence[str]) -> None:
        """There is nothing to check: a space is a token like any other."""

    def declared(self, leaders: Sequence[str], used: Sequence[bool]) -> Declared:
        return Declared(self.patterns, {}, ())
