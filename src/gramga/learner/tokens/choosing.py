"""Which kind of tokens a format has, by what the teacher says of white space."""

import random
import re
from collections.abc import Callable, Sequence

from gramga.grammar.expressions import repeat
from gramga.learner.tokens.delimited import Finder
from gramga.learner.tokens.given import Given
from gramga.learner.tokens.lexed import LexedTokens
from gramga.learner.tokens.patterns import plain_spelling
from gramga.learner.tokens.spelled import SpelledTokens
from gramga.rules import CharClass

PROBED_SAMPLES, PROBES = 300, 24
BOUNDARY = re.compile(r"(?<=.)(?=[^\w\s])|(?<=[^\w\s])(?=.)")
SPACE, INSIDE_WORD = re.compile(r"(?<=\S) (?=\S)"), re.compile(r"(?<=[^\W\d])(?=[^\W\d])")


def tokens_for(
    samples: Sequence[str], given: Given, ask: Callable[[str], bool], rng: random.Random, of_bytes: bool
) -> LexedTokens | SpelledTokens:
    if of_bytes:
        return SpelledTokens(given, [], ask, rng, of_bytes)
    finder = Finder(ask, rng)
    masked = []
    for text in samples:
        code = list(text)
        for start, end in [*finder.read(text), *(span for _, *span in given.matches(text))]:
            code[start + 1 : end] = "\0" * (end - start - 1)
        masked.append((text, "".join(code)))

    def places(*patterns: re.Pattern[str]) -> list[tuple[str, int]]:
        chosen = rng.sample(masked, min(len(masked), PROBED_SAMPLES))
        found = [
            (text, at)
            for text, code in chosen
            for pattern in patterns
            for match in pattern.finditer(code)
            if code[(at := match.start()) : at + 1] != "\0"
        ]
        return rng.sample(found, min(len(found), PROBES))

    def share(probes: list[tuple[str, int]], insertion: str) -> float:
        return sum(finder.takes(text, at, insertion) for text, at in probes) / max(len(probes), 1)

    def is_optional(text: str, at: int) -> bool:
        return ask(f"{text[:at].rstrip(' ')}{text[at:].lstrip(' ')}") and finder.takes(text, at, " ")

    if given.skips:
        skips = sorted(given.skips, key=lambda skip: not plain_spelling(skip, rng).isspace())
        if plain_spelling(skips[0], rng).isspace():
            return LexedTokens(given, [kind for kind in finder.found if not kind.skipped], skips, ask, rng)
    probes = places(BOUNDARY)
    gaps = [probe for probe in probes if is_optional(*probe)]
    spaced = sum(" " in code for _, code in masked) / len(masked)
    if len(gaps) <= len(probes) / 4 or (spaced < 0.25 and share(places(INSIDE_WORD), " ") > 0.5):
        return SpelledTokens(given, [kind for kind in finder.found if kind.holds_closer], ask, rng, of_bytes)
    spaces = [space for space in "\t\n\r" if all(finder.takes(text, at, space) for text, at in gaps)]
    return LexedTokens(given, finder.found, [repeat(CharClass.of([" ", *spaces]), 1, None)], ask, rng)
