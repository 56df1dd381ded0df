"""White space and comments, as parts of rules."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from gramga.grammar.classes import narrowed
from gramga.grammar.expressions import Item, choice, repeat, sequence
from gramga.grammar.tidying import repeated
from gramga.learner.folding.fields import CONTROLS, Fields
from gramga.learner.folding.glossary import Glossary
from gramga.learner.folding.reading import Token
from gramga.learner.folding.scanning import COMMENTS, Conventions
from gramga.rules import CharClass


def comment_of(mark: str, seen: CharClass) -> Item:
    """`seen` are characters that comments have had, and which must not be lost among the controls."""
    end, text = COMMENTS[mark], ~CONTROLS | seen
    if end == "\n":
        return sequence([mark, repeat(text - CharClass.of("\n"), 0, None)])
    plain, lead = text - CharClass.of(end[0]), end[0] if end[0] == end[1] else repeat(end[0], 1, None)
    inside = repeat(choice([plain, sequence([lead, plain - CharClass.of(end[1])])]), 0, None)
    return sequence([mark, inside, lead, end[1:]])


class Layout:
    def __init__(self, tokens: Sequence[Token], conventions: Conventions, fields: Fields, glossary: Glossary) -> None:
        self.fields, self.glossary = fields, glossary
        spaces = {space for token in tokens for space in token.spaces}
        comment = re.compile(conventions.comment, re.DOTALL)
        self.blank = CharClass.of(set("".join(comment.sub("", space) for space in spaces)) - {"\n"} or " ")
        texts = [found for space in spaces for found in comment.findall(space)]
        seen = CharClass.of(set("".join([*texts, *(token.text for token in tokens if token.kind == "<comment>")])))
        self.comments = {mark: comment_of(mark, seen) for mark in conventions.comments}
        self.in_space = [] if conventions.has_tags else list(self.comments)

    def comment(self, marks: Iterable[str]) -> list[Item]:
        """One item, or none if there is no mark."""
        own = [self.comments[mark] for mark in marks]
        return [self.glossary.named("Comment", choice(own))] if own else []

    def space(self, spaces: Iterable[str], usual: set[str], must_break: bool, is_indent: bool) -> Item:
        """`usual` is what the same token has elsewhere. Its blanks count too, unless this place has shown its own."""
        counts = Counter(spaces)
        seen, is_settled = set(counts), self.fields.is_settled(counts)
        if len(seen) > 1 or not is_settled:
            seen |= {space for space in usual if not space.strip(" ")}
        if len(seen) == 1 and (seen <= {"", " "} or (is_settled and min(seen).isspace() and seen == usual)):
            return min(seen)
        least = int("" not in seen)
        if seen <= {"", " "}:
            return self.glossary.named("_", repeat(" ", 0, 1))
        if all(space.isspace() and "\n" not in space for space in seen if space):
            return repeat(narrowed(self.blank), least, None)
        to_line_end = self.comment(mark for mark in self.in_space if COMMENTS[mark] == "\n")
        blocks = self.comment(mark for mark in self.in_space if COMMENTS[mark] != "\n")
        blank, last = choice([narrowed(self.blank), *blocks]), [repeat(comment, 0, 1) for comment in to_line_end]
        unended = last if any(re.search(r"\S[^\n]*\Z", space) for space in seen) else []  # a text ends in a comment
        if must_break:
            lines = repeat(sequence([repeat(blank, 0, None), *last, "\n"]), 1, None)
            indent = "" if is_indent else repeat(blank, 0, None)
            return sequence([self.glossary.named("Newline", sequence([lines, indent])), *unended])
        if not any("\n" in space for space in seen):
            return sequence([repeat(blank, least * (not unended), None), *unended])
        gap = choice([CharClass.of([self.blank, "\n"]), *blocks, *(sequence([each, "\n"]) for each in to_line_end)])
        return sequence([repeated(self.glossary.named("Space", repeat(gap, 1, None)), least, 1), *unended])
