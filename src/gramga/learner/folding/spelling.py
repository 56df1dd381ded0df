"""What each edge of an automaton reads, as a part of a rule."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

from gramga.grammar.expressions import Item, choice, repeat, sequence
from gramga.learner.folding.bags import Alphabet
from gramga.learner.folding.elimination import TIDIER
from gramga.learner.folding.fields import ENTITY, ESCAPE, Texts, prose
from gramga.learner.folding.forest import Forest
from gramga.learner.folding.glossary import Glossary
from gramga.learner.folding.known import KNOWN, known_pattern
from gramga.learner.folding.layout import Layout
from gramga.learner.folding.reading import ATTRIBUTES, EMPTY_TAG, NEWLINE, NUMBER, TAG, WORD, Token
from gramga.learner.folding.roles import CLOSED
from gramga.learner.folding.scanning import NOTHING, Conventions
from gramga.learner.folding.words import Places, Words
from gramga.rules import CharClass

TAG_NAMES = (EMPTY_TAG, "<attribute>")


def sort_of(token: Token) -> tuple[str, tuple[bool, ...]]:
    """Tokens of one sort have the same text, or the same pattern. A keyword cannot do without its spaces."""
    return token.kind, tuple(map(bool, token.spaces)) if token.kind[-1].isalnum() else ()


class Speller:
    def __init__(self, forest: Forest, alphabet: Alphabet, conventions: Conventions, edges: Iterable[Places]) -> None:
        self.forest, self.alphabet, self.conventions, self.glossary = forest, alphabet, conventions, Glossary()
        self.words = Words(forest, edges, self.glossary)
        self.settings, self.fields, self.texts = forest.settings, self.words.fields, self.words.texts
        self.layout = Layout(forest.tokens, conventions, self.fields, self.glossary)
        self.spaces: dict[Hashable, list[set[str]]] = defaultdict(lambda: [set(), set(), set()])  # of each sort
        for token in forest.tokens:
            for seen, space in zip(self.spaces[sort_of(token)], token.spaces, strict=True):
                seen.add(space)
        self.usual = cache(self.pattern_of_kind)
        self.kin = cache(self.common_places)

    def common_places(self, symbol: str, homes: frozenset[str] | None) -> list[int]:
        """Of its tokens that are not the only ones of their kind, within such brackets or any."""
        forest = self.forest
        counts = Counter(forest.tokens[at].kind for at in forest.places[symbol])
        common = (at for at in forest.places[symbol] if counts[forest.tokens[at].kind] > 1)
        return [at for at in common if homes is None or forest.text[forest.enclosers[at]] in homes]

    def label(self, places: Places, inside: Item = "") -> Item:
        """Where several signs of a symbol have stood, its common ones may; but a tight one only in its own brackets."""
        forest, symbol = self.forest, self.forest.text[places[0]]
        if len({forest.tokens[at].kind for at in places}) > 1 and places[0] not in forest.insides:
            homes = frozenset(forest.text[forest.enclosers[at]] for at in places)
            places = list({*places, *self.kin(symbol, None if self.alphabet.levels[symbol] else homes)})
        sorts = defaultdict(list)
        for at in places:
            sorts[sort_of(forest.tokens[at])].append(at)
        either = TIDIER.either(self.token(sorts[sort], inside) for sort in sorted(sorts))
        name = "Symbol" if symbol in self.alphabet.operands else "Operator"
        return self.glossary.named(name, either) if len(sorts) >= self.settings.few else either

    def token(self, places: Places, inside: Item) -> Item:
        tokens = [self.forest.tokens[at] for at in places]
        first = tokens[0]
        before, after, last = (
            self.layout.space(own, usual, first.kind == NEWLINE and any(own), first.is_indent)
            for own, usual in zip(
                zip(*(token.spaces for token in tokens), strict=True), self.spaces[sort_of(first)], strict=True
            )
        )
        if first.kind == TAG and first.closer:
            return self.element(Counter(token.text for token in tokens), inside)
        text = (
            self.field(first.kind, places) if first.text and not (first.is_literal or first.is_indent) else first.text
        )
        closer = first.closer.text if first.closer and first.kind != ATTRIBUTES else ""
        return sequence([before, text, after, inside, last, closer])

    def element(self, tags: Texts, inside: Item) -> Item:
        """Its two names must agree, so each is written out."""
        names = tags if self.fields.is_settled(tags) and len(tags) < self.settings.few else self.texts[TAG]
        content = self.glossary.named("Content", inside)
        return self.glossary.named(
            "Element", choice(sequence([tag, content, f"</{tag[1:]}>"]) for tag in sorted(names))
        )

    def field(self, kind: str, places: Places) -> Item:
        if kind.startswith("<hex"):
            return self.glossary.named("Hex", self.fields.word(Counter(self.forest.texts(places))))
        if kind == NUMBER:
            return self.words.number(places)
        return self.words.word(kind, places) if kind in (WORD, "<code>") else self.usual(kind)

    def pattern_of_kind(self, kind: str) -> Item:
        texts, named, conventions = self.texts[kind], self.glossary.named, self.conventions
        if kind[1:-1] in KNOWN:
            return named(kind[1:-1], known_pattern(kind[1:-1]))
        if kind.startswith(CLOSED):
            return self.words.listed(texts)
        if kind.startswith(TAG_NAMES):
            names = (
                text.lstrip("<") for own, found in self.texts.items() if own.startswith(TAG_NAMES) for text in found
            )
            return sequence(["<" * kind.startswith(EMPTY_TAG), named("Name", self.fields.word(Counter(names)))])
        if kind == "<comment>":
            return self.layout.comment(conventions.comments)[0]
        escape = ENTITY if conventions.has_tags else ESCAPE if conventions.has_escapes else NOTHING
        barred = "<&" if conventions.has_tags else "\\" * conventions.has_escapes
        if kind == "<value>":
            character = prose(texts, "", NOTHING)
            first = character - CharClass.of(" \t") if isinstance(character, CharClass) else character
            return named("Text", sequence([first, repeat(character, 0, None)]))
        if kind == "<text>":
            return named("Text", repeat(prose(texts, barred + ">", escape), 1, None))
        options, left = [], set(texts)
        for opener, closer in conventions.quotes:
            if own := {text for text in left if text.startswith(opener)}:
                left -= own
                character = prose((text[len(opener) : -len(closer)] for text in own), barred + closer[0], escape)
                least = int(opener != closer and opener + closer not in own)
                options.append(sequence([opener, character and repeat(character, least, None), closer]))
        return named("String", choice(options))
