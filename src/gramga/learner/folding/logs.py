"""A log's grammar, with a rule for each template. Tomorrow's lines must fit, so no value is taken for a constant."""

import re
from collections import Counter
from collections.abc import Sequence

from gramga.grammar import Grammar
from gramga.grammar.classes import narrowed
from gramga.grammar.expressions import Item, alternatives_of, choice, repeat, sequence
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import common_length, finished, repeated
from gramga.learner.folding.fields import CONTROLS, DIGITS, Fields, class_of
from gramga.learner.folding.glossary import Glossary, within
from gramga.learner.folding.known import KNOWN, known_pattern
from gramga.learner.folding.settings import Settings
from gramga.learner.folding.templates import LITERAL, Line, Log, Piece, masked, pieces_of
from gramga.learner.tokens.patterns import ALPHANUMERIC
from gramga.rules import CharClass, Nonterminal, SymbolKind

NAME_WORDS = 3


class Writer:
    def __init__(self, log: Log, settings: Settings) -> None:
        self.settings, self.fields, self.glossary = settings, Fields(settings), Glossary()
        seen = set("".join("".join(line.words + line.spaces) for lines in log.templates + log.bare for line in lines))
        self.blank = CharClass.of(character for character in seen | {" "} if character.isspace())
        self.visible = (~CONTROLS | CharClass.of(seen)) - self.blank

    def space(self, spaces: Sequence[str], may_pad: bool) -> Item:
        seen = set(spaces)
        if len(seen) == 1:
            return repeated(" ", 1, 2) if may_pad and seen == {" "} else min(seen)
        return repeated(narrowed(CharClass.of(set("".join(seen)))), int("" not in seen), None)

    def piece(self, pieces: Sequence[Piece]) -> Item | None:
        """None if they are not of one sort."""
        kinds, texts, named = {kind for kind, _ in pieces}, Counter(text for _, text in pieces), self.glossary.named
        settings, whole = self.settings, "".join(texts)
        is_list = self.fields.is_settled(texts) and len(texts) <= settings.longest_list
        if kinds.issubset(LITERAL) and (len(texts) == 1 or is_list):
            return choice(sorted(texts))
        if len(kinds) == 1 and (kind := min(map(str, kinds))) in KNOWN:
            return named(kind, known_pattern(kind))
        is_varied = len(texts) >= 2 * settings.few
        if kinds == {"Number"}:
            sign, fraction = (
                repeat("-", 0, 1),
                repeat(sequence([".", DIGITS]), int(all("." in text for text in texts)), 1),
            )
            if whole.isdigit() and (is_varied or self.fields.is_settled(texts)):
                return named("Integer", DIGITS)
            is_unsigned = is_varied and "-" not in whole
            return named(
                "Number", sequence(["" if is_unsigned else sign, DIGITS, repeated(fraction, int(is_unsigned), 1)])
            )
        if whole.isalnum() and None not in kinds:
            return named(
                "Name", self.fields.word(texts) if is_varied else repeat(ALPHANUMERIC | class_of(whole), 1, None)
            )
        return None

    def word(self, words: Sequence[str]) -> Item:
        """Piece by piece, if the words have one shape. Or else any word, within what they start and end with."""
        cut = {word: pieces_of(word) for word in set(words)}
        if len(set(map(len, cut.values()))) == 1:
            pieces = [self.piece(column) for column in zip(*map(cut.__getitem__, words), strict=True)]
            masks = set(map(masked, cut))
            is_shown = len(words) * self.settings.doubt > 1 or len(cut) >= 2 * self.settings.few
            if None not in pieces and (is_shown or (len(masks) == 1 and min(masks).count("\0") < 2)):
                return sequence(filter(None, pieces))
        shortest, backwards = min(map(len, words)), [word[::-1] for word in cut]
        lead = re.findall(r"^(?:\D*[=:(\[]|)", min(cut)[: min(common_length(cut), shortest - 1)])[0]
        tail = re.findall(r"^[:,)\]]*", backwards[0][: min(common_length(backwards), shortest - len(lead) - 1)])[0]
        return sequence([lead, self.glossary.named("Word", repeat(self.visible, 1, None)), tail[::-1]])

    def columns(self, lines: Sequence[Line], columns: range, is_header: bool) -> Item:
        items = []
        for column in columns:
            is_number = lines[0].words[column].isdigit()  # tomorrow's may be shorter, and padded
            items += [self.space([line.spaces[column] for line in lines], is_header and is_number)]
            items += [self.word([line.words[column] for line in lines])]
        return sequence(items)

    def template(self, lines: Sequence[Line], start: int) -> Item:
        body = self.columns(lines, range(start, len(lines[0].words)), False)
        return sequence([body, self.space([line.spaces[-1] for line in lines], False)])


def name_of(constants: Sequence[str], common: set[str]) -> str:
    """After its first plain words, but for those that start many templates."""
    words = [word.rstrip(".,") for word in constants if word not in common]
    return "".join([word[0].upper() + word[1:] for word in words if word.isalpha()][:NAME_WORDS]) or "Line"


def log_grammar(log: Log, symbols: SymbolKind, settings: Settings) -> Grammar:
    """It accepts each of the log's lines."""
    writer = Writer(log, settings)
    firsts = Counter(word for lines in log.templates for word in log.constants(lines)[:1])
    common = {word for word, count in firsts.items() if count >= settings.few or word.isupper()}
    header = writer.columns([line for lines in log.templates for line in lines], range(log.width), True)
    message, templates = Nonterminal(writer.glossary.fresh("Message")), {}
    for lines in log.templates:
        head = Nonterminal(writer.glossary.fresh(name_of(log.constants(lines), common)))
        templates[head] = writer.template(lines, log.width)
    bare = {Nonterminal(writer.glossary.fresh("Bare")): writer.template(lines, 0) for lines in log.bare}
    start = choice([sequence([header, message]), *bare])
    rules = {Nonterminal("S"): start, message: choice(templates)} | templates | bare | writer.glossary.rules
    return Grammar(
        Syntax({head: alternatives_of(finished(within(item, symbols), True)) for head, item in rules.items()}, symbols)
    )
