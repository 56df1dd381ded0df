"""What the words or numbers at one edge may be: a constant, one of a list, or any of a pattern."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise

from gramga.grammar.expressions import Item, choice, sequence
from gramga.grammar.tidying import repeated
from gramga.learner.folding.fields import DIGITS, Fields, Texts, class_of
from gramga.learner.folding.forest import Forest
from gramga.learner.folding.glossary import Glossary
from gramga.learner.folding.likeness import novelty
from gramga.learner.folding.reading import NUMBER, WORD

Places = Sequence[int]
RECORD_SHAPES = 32  # a format with fewer different rows is a record, each of whose fields has its own pattern
CLOCKS = ("<Time>", "<Date>", "<Month>")


def keys_in(forest: Forest) -> set[int]:
    """The places of words that stand several times before one sign in a pair of brackets, but never the same twice.

    A list of them would let one repeat.
    """
    before = defaultdict(list)
    for outer, inside in forest.insides.items():
        for at, following in pairwise(inside):
            if forest.tokens[at].kind == WORD and forest.tokens[following].kind in ("=", ":"):
                before[forest.text[outer], forest.text[following]].append(at)
    keys: set[int] = set()
    for places in before.values():
        named = {(forest.enclosers[at], forest.tokens[at].text) for at in places}
        keys.update(places if len(named) == len(places) > len(dict(named)) + forest.settings.few else ())
    return keys


def parts_of(texts: Texts) -> Texts:
    return Counter(part for text in texts.elements() for part in text.split("."))


def dots_in(texts: Texts) -> Counter[int]:
    return Counter(text.count(".") for text in texts.elements())


class Words:
    def __init__(self, forest: Forest, edges: Iterable[Places], glossary: Glossary) -> None:
        self.forest, self.settings, self.named = forest, forest.settings, glossary.named
        self.fields = Fields(forest.settings)
        self.texts: dict[str, Texts] = defaultdict(Counter)  # of each kind
        for token in forest.tokens:
            self.texts[token.kind][token.text] += 1
        self.is_record = len({row for _, row in forest.strings()}) < RECORD_SHAPES
        self.is_dated = any(kind in self.texts for kind in CLOCKS)
        self.keys, self.dots = keys_in(forest), dots_in(self.texts[WORD])
        self.lists = [set(texts) for places in edges if self.is_list(texts := Counter(forest.texts(places)))]
        self.usual_name, self.usual_number = cache(self.name_of_all), cache(self.number_of_all)

    def is_ample(self, count: int) -> bool:
        return count * self.settings.doubt >= 1

    def is_list(self, texts: Texts) -> bool:
        """A few plain words, each seen several times."""
        if not 0 < len(texts) <= min(self.settings.longest_list, texts.total() / self.settings.few):
            return False
        is_plain = len(texts) == 1 or "." not in "".join(texts)
        return is_plain and novelty(texts) - 1 / texts.total() <= self.settings.doubt

    def list_for(self, kind: str, texts: Texts) -> set[str] | None:
        """The few words that a place is confined to: by its own evidence, that of the kind, or another place's."""
        everywhere = self.texts[kind]
        if self.is_list(texts):
            return set(texts)
        if len(everywhere) <= self.settings.longest_list and novelty(everywhere) < 1 / self.settings.few:
            return set(everywhere)
        return min((words for words in self.lists if words >= set(texts) and len(words) > 1), key=len, default=None)

    def listed(self, words: Collection[str]) -> Item:
        """Words that differ only in a number are no list."""
        if len(words) < self.settings.few:
            return choice(sorted(words))
        if len(shapes := {tuple(re.split("[0-9]+", word)) for word in words}) == 1:
            return self.named("Name", sequence([item for part in min(shapes) for item in (DIGITS, part)][1:]))
        return self.named("Keyword", choice(sorted(words)))

    def name_of_all(self, may_start_with_digit: bool) -> Item:
        """Of any length, so the words' first letters count as words too."""
        parts = [
            part for part in parts_of(self.texts[WORD]).elements() if may_start_with_digit or not part[0].isdigit()
        ]
        return self.fields.word(Counter(parts + [part[0] for part in parts]))

    def name(self, texts: Texts) -> Item:
        """A place has its own pattern in a record, or if that is quite unlike the usual one."""
        is_foreign = 3 * len(class_of("".join(texts))) < len(class_of("".join(self.texts[WORD])))
        if self.is_ample(texts.total()) and (self.is_record or is_foreign or self.fields.width(texts)):
            return self.named("Name", self.fields.word(texts))
        return self.named("Name", self.usual_name(any(text[0].isdigit() for text in texts)))

    def path(self, texts: Texts) -> Item:
        """Names with dots between them. In a record with a fixed number of those, each part is a field."""
        dots = dots_in(texts)
        if self.is_record and len(dots) == 1 and self.is_ample(texts.total()):
            columns = map(Counter, zip(*(text.split(".") for text in texts.elements()), strict=True))
            parts = (self.listed(own) if self.is_list(own) else self.name(own) for own in columns)
            return sequence([item for part in parts for item in (".", part)][1:])
        name = self.name(parts_of(texts))
        most = next((max(own) for own in (dots, self.dots) if self.is_ample(own[max(own)])), None)
        return self.named("Path", sequence([name, repeated(sequence([".", name]), min(1, *dots), most)]))

    def word(self, kind: str, places: Places) -> Item:
        texts = Counter(self.forest.texts(places))
        if (words := self.list_for(kind, texts)) and (len(words) == 1 or self.keys.isdisjoint(places)):
            return self.listed(words)
        if kind != WORD:
            return self.named("Code", self.fields.code(self.texts[kind]))
        return self.path(texts) if any("." in text for text in texts) else self.name(texts)

    def number_of_all(self, has_dots: bool) -> Item:
        texts = Counter({text: count for text, count in self.texts[NUMBER].items() if ("." in text) == has_dots})
        return self.fields.number(texts, is_usual=not self.is_record)

    def number(self, places: Places) -> Item:
        """Where samples have dates, a number that hardly changed in them may well change tomorrow."""
        texts = Counter(self.forest.texts(places))
        has_dots = "." in min(texts)
        if self.is_dated and len(texts) < self.settings.few and not has_dots:
            return self.named("Digits", DIGITS)
        is_own = self.is_ample(texts.total()) and (self.is_record or self.fields.width(texts))
        name = ("Integer", "Decimal", "Version")[
            min(max(dots_in(texts if is_own or not has_dots else self.texts[NUMBER])), 2)
        ]
        return self.named(name, self.fields.number(texts) if is_own else self.usual_number(has_dots))
