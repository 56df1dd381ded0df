"""Tokens of a format in which white space may stand between them, and means nothing.

A sample is read rightly if the teacher accepts it with its tokens spaced out and spelt afresh. Where it does not,
bisection finds the place: two tokens that are one, or a lexeme that needs a narrower token or is a keyword.
"""

import random
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import cycle, pairwise
from typing import NamedTuple

from gramga._core.stream.scanner import SKIPPED, Scanner
from gramga.grammar.classes import ANY
from gramga.grammar.expressions import Item, Repeat, items_of, repeat, walk
from gramga.learner.tokens.bisection import first_fault
from gramga.learner.tokens.declaring import Declared, declare
from gramga.learner.tokens.delimited import Delimited
from gramga.learner.tokens.given import Given, scanner_of
from gramga.learner.tokens.patterns import (
    ALPHANUMERIC,
    DIGIT,
    PLAIN_LENGTH,
    UNDERSCORE,
    Fits,
    lexeme_pattern,
    number_forms,
    plain_spelling,
    varied_spelling,
    within,
)
from gramga.learner.tokens.spacing import Spacing
from gramga.rules import LAST_CODE_POINT, CharClass

WORD = repeat(ALPHANUMERIC | UNDERSCORE | CharClass([(0x80, LAST_CODE_POINT)]), 1, None)
SPELLINGS = 256  # of each token, used in turn, so that names that must differ do
PROBES = 12
UNKNOWN = 1 << 30


class Lexeme(NamedTuple):
    token: int
    start: int
    end: int


def breadth(pattern: Item) -> tuple[int, ...]:
    """A narrower token wins a tie: first by how it may start."""
    items = list(walk([(pattern,)]))
    classes = [len(item) for item in items if isinstance(item, CharClass)]
    is_open = any(isinstance(item, Repeat) for item in items)
    return is_open, max(classes, default=0) > len(DIGIT), *classes[:1], max(classes, default=0), sum(classes)


class LexedTokens:
    def __init__(
        self,
        given: Given,
        delimited: Sequence[Delimited],
        spaces: Sequence[Item],
        ask: Callable[[str], bool],
        rng: random.Random,
    ) -> None:
        self.given, self.ask, self.rng = given, ask, rng
        self.skips = list(dict.fromkeys([*spaces, *(kind.pattern() for kind in delimited if kind.skipped)]))
        self.quoted = [kind.pattern() for kind in delimited if not kind.skipped]
        self.patterns = list(given.tokens.values())  # [token]; a literal is a `str`
        self.literals: dict[str, int] = {}
        self.spellings: list[list[str]] = []
        self.readings: dict[str, str] = {}  # the samples that read rightly, as tokens
        self.reserved: dict[str, None] = {}  # words that no sample has, and that are no names
        self.joiners: dict[str, None] = {}  # signs that have joined two words into one token
        self.parts = scanner_of([*((p, k) for k, p in enumerate(self.quoted)), (WORD, UNKNOWN), (ANY, UNKNOWN + 1)])

    @property
    def groups(self) -> list[int]:
        return list(range(len(self.patterns)))

    @property
    def words(self) -> list[int]:
        """The tokens that carry content, as against keywords and signs."""
        return [token for token, pattern in enumerate(self.patterns) if not isinstance(pattern, str)]

    def by_priority(self) -> list[int]:
        return sorted(range(len(self.patterns)), key=self.rank)

    def rank(self, token: int) -> tuple[int, ...]:
        """Literals come first, and then the user's tokens."""
        if token < len(self.given.tokens):
            return 1, token
        return 0 if isinstance(self.patterns[token], str) else 2, *breadth(self.patterns[token])

    def strict_scanner(self, *others: tuple[Item, int]) -> Scanner:
        known = [(self.patterns[token], token) for token in self.by_priority()]
        return scanner_of([*((skip, SKIPPED) for skip in self.skips), *known, *others])

    @cached_property
    def scanner(self) -> Scanner:
        """It reads any text. What no token matches is a delimited part, a word or a character."""
        return self.strict_scanner(*((pattern, UNKNOWN) for pattern in (*self.quoted, WORD, ANY)))

    def lexemes(self, text: str) -> list[Lexeme]:
        tokens, spans, _ = self.scanner.tokens(text)
        literal = self.literals.get
        return [
            Lexeme(literal(text[start:end], token), start, end)
            for token, (start, end) in zip(tokens.tolist(), spans.tolist(), strict=True)
        ]

    def read(self, text: str) -> str | None:
        tokens = [lexeme.token for lexeme in self.lexemes(text)]
        return None if UNKNOWN in tokens else "".join(map(chr, tokens))

    def spelt(self, string: str) -> list[str]:
        turns = {token: cycle(self.spellings[ord(token)]) for token in set(string)}
        return [next(turns[token]) for token in string]

    def spell(self, string: str) -> str:
        return self.spaced(self.spelt(string))

    def spaced(self, words: list[str]) -> str:
        text = " ".join(words)
        return text.replace("\n ", "\n").replace(" \n", "\n") if "\n" in self.literals else text

    def fields(self, string: str) -> Sequence[int]:
        return range(len(string))

    @cached_property
    def spacing(self) -> Spacing:
        return Spacing(self)

    def check_spacing(self, members: Sequence[str]) -> None:
        self.spacing.check(members)

    def bare_openers(self) -> set[str]:
        """Signs that open a delimited part, and also stand alone. One changes how all that follows is read."""
        return {
            chr(self.literals[text]) for pattern in self.quoted if (text := str(items_of(pattern)[0])) in self.literals
        }

    def blame(self, text: str) -> None:
        """The grammar has this refused text. If its tokens are in order, a joint or a reserved word is at fault."""
        if not (string := self.read(text)) or not self.ask(self.spell(string)):
            return
        words = [text[start:end] for _, start, end in self.lexemes(text)]
        if self.ask(self.spaced(words)):
            self.spacing.blame(text)
            return
        word = words[first_fault(self.spelt(string), words, lambda some: self.ask(self.spaced(some)))]
        if word.isalpha() and len(word) <= PLAIN_LENGTH and not any(word in sample for sample in self.readings):
            self.reserved[word] = None

    def declared(self, leaders: Sequence[str], used: Sequence[bool]) -> Declared:
        return declare(self, leaders, used)

    def spellings_of(self, token: int) -> list[str]:
        """Plain ones, unless a narrower token wins those."""
        for spelling in (plain_spelling, varied_spelling):
            drawn = [spelling(self.patterns[token], self.rng) for _ in range(SPELLINGS)]
            if own := [text for text in drawn if self.is_lexeme(text, token)]:
                return list(dict.fromkeys(own))
        return []

    def add_pattern(self, pattern: Item, lexeme: str) -> bool:
        """Unless it is known already, or does not win the lexeme."""
        if isinstance(pattern, str) or pattern in self.patterns:
            return False
        self.patterns.append(pattern)
        vars(self).pop("scanner", None)
        if not self.is_lexeme(lexeme, len(self.patterns) - 1):
            self.patterns.pop()
            vars(self).pop("scanner")
            return False
        self.spellings.append([lexeme])
        for token in self.words[len(self.given.tokens) :]:
            if token == len(self.patterns) - 1 or not self.is_lexeme(self.spellings[token][0], token):
                self.spellings[token] = self.spellings_of(token) or self.spellings[token]
        return True

    def add_literal(self, lexeme: str) -> None:
        if lexeme not in self.literals:
            if [(start, end) for _, start, end in self.lexemes(lexeme)] != [(0, len(lexeme))]:
                vars(self).pop("scanner")
            self.literals[lexeme] = len(self.patterns)
            self.patterns.append(lexeme)
            self.spellings.append([lexeme])

    def is_lexeme(self, text: str, token: int) -> bool:
        return self.lexemes(text) == [(token, 0, len(text))]

    def examine(self, text: str, start: int, end: int) -> None:
        """Give the lexeme a token: a new pattern if one fits, and else itself."""
        lexeme, fits = text[start:end], within(self.ask, text[:start], text[end:])
        if not self.add_pattern(pattern := self.pattern_of(lexeme, fits), lexeme):
            self.add_literal(lexeme)
        elif lexeme.isdecimal():
            for form, example in number_forms(pattern, self.spellings[-1][0], fits):
                self.add_pattern(form, example)

    def narrow(self) -> None:
        """Plain spellings do not show that a pattern is too wide for some of its places, so try others there."""
        places: dict[tuple[int, str, str], tuple[str, int, int]] = {}
        for text, reading in self.readings.items():
            for at, (token, start, end) in enumerate(self.lexemes(text)):
                places.setdefault((token, reading[at - 1 : at], reading[at + 1 : at + 2]), (text, start, end))
        for token in (
            token for token in self.words[len(self.given.tokens) :] if self.patterns[token] not in self.quoted
        ):
            own = [place for (k, *_), place in places.items() if k == token]
            for text, start, end in self.rng.sample(own, min(len(own), PROBES)):
                others = (varied_spelling(self.patterns[token], self.rng) for _ in range(PROBES // 2))
                fits = within(self.ask, text[:start], text[end:])
                if self.is_lexeme(text[start:end], token) and not all(
                    fits(o) for o in others if self.is_lexeme(o, token)
                ):
                    self.add_pattern(self.pattern_of(text[start:end], fits), text[start:end])

    def pattern_of(self, lexeme: str, fits: Fits) -> Item:
        kinds, spans, _ = self.parts.tokens(lexeme)
        texts = [lexeme[a:b] for a, b in spans.tolist()]
        parts = [
            (part, None if kind == UNKNOWN else part if kind > UNKNOWN else self.quoted[kind])
            for part, kind in zip(texts, kinds.tolist(), strict=True)
        ]
        for left, (sign, known), right in zip(parts, parts[1:], parts[2:], strict=False):
            self.joiners.update({sign: None} if left[1] is None is right[1] and known == sign else {})
        return lexeme_pattern(parts, self.joiners, fits, self.rng)

    def mend(self, text: str) -> bool | None:
        """Learn one thing from the sample. True if it reads rightly already, and False if it cannot be read."""
        lexemes, count = self.lexemes(text), len(self.patterns)
        words = [text[start:end] for _, start, end in lexemes]
        turns = {token: cycle(self.spellings[token]) for token, _, _ in lexemes if token != UNKNOWN}
        fresh = [
            word if token == UNKNOWN else next(turns[token]) for word, (token, _, _) in zip(words, lexemes, strict=True)
        ]
        unknown = next((lexeme for lexeme in lexemes if lexeme.token == UNKNOWN), None)
        if unknown is None and self.ask(self.spaced(fresh)):
            return True
        if not self.ask(self.spaced(words)):
            self.glue(text, lexemes)
        elif unknown:
            self.examine(text, unknown.start, unknown.end)
        else:
            token, start, end = lexemes[first_fault(words, fresh, lambda some: self.ask(self.spaced(some)))]
            if not self.ask(text[:start] + self.spellings[token][-1] + text[end:]):  # not by chance
                self.examine(text, start, end)
        return None if len(self.patterns) > count else False

    def glue(self, text: str, lexemes: list[Lexeme]) -> None:
        """Make one token of the first lexemes that a space must not part."""
        tight = [at for at in range(1, len(lexemes)) if lexemes[at - 1].end == lexemes[at].start]

        def parts(places: Sequence[int]) -> bool:
            cuts = [0, *(lexemes[at].start for at in places), len(text)]
            return self.ask(" ".join(text[a:b] for a, b in pairwise(cuts)))

        if not tight or parts(tight):
            return
        first = last = tight[bisect_left(range(len(tight)), True, key=lambda k: not parts(tight[: k + 1]))]
        while first - 1 in tight and not parts([first - 1]):
            first -= 1
        while last + 1 in tight and not parts([last + 1]):
            last += 1
        self.examine(text, lexemes[first - 1].start, lexemes[last].end)

    def given_spellings(self, samples: Sequence[str]) -> Iterator[list[str]]:
        """A user's pattern may be looser than the format. If so, the samples' own lexemes spell it."""
        places = [(text, lexeme) for text in (samples if self.patterns else ()) for lexeme in self.lexemes(text)]
        for token, pattern in enumerate(self.patterns):
            own = [(text[:start], text[start:end], text[end:]) for text, (k, start, end) in places if k == token]
            plain = [plain_spelling(pattern, self.rng) for _ in range(SPELLINGS)]
            probes = self.rng.sample(own, min(len(own), PROBES))
            fitting = sum(
                self.ask(before + word + after) for (before, _, after), word in zip(probes, plain, strict=False)
            )
            yield plain if 2 * fitting >= len(probes) else self.rng.choices([word for _, word, _ in own], k=SPELLINGS)

    def read_all(self, samples: Sequence[str]) -> Iterator[None]:
        count = -1
        while count < (count := len(self.patterns)):
            self.readings = {}
            for text in samples:
                while (reads := self.mend(text)) is None:
                    yield
                if reads and (tokens := self.read(text)) is not None:
                    self.readings[text] = tokens
                yield

    def learn(self, samples: Sequence[str]) -> Iterator[None]:
        self.spellings = list(self.given_spellings(samples))
        yield from self.read_all(samples)
        count = len(self.patterns)
        self.narrow()
        yield from self.read_all(samples) if len(self.patterns) > count else ()
