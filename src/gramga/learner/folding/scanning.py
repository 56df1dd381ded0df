"""Cuts a text into lexemes, by the conventions that it is written in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gramga.learner.folding.known import finder

STRING_QUOTES = ('"', "'", "`")
COMMENTS = {"#": "\n", "//": "\n", "--": "\n", ";": "\n", "%": "\n", "/*": "*/", "<!--": "-->"}
TAG_NAME, NOTHING = r"[^\W\d][\w:.-]*+", "(?!)"
KEY, VALUE = r"[ \t-]*+[\w.$][\w.\[\]@/-]*+[ \t]*+[=:][ \t]*+", r"(\S(?:.*\S)?)"
# What follows a key, the dash of an item, or the indentation of a line that goes on
FREE_VALUE = re.compile(rf"^({KEY}|(?!{KEY})(?:[ \t]*+- |[ \t]++(?![#;]))){VALUE}", re.MULTILINE)


class Lexeme(NamedTuple):
    space: str  # before it, with any comments
    kind: str  # a group of the scanner
    text: str


@dataclass(frozen=True)
class Conventions:
    quotes: tuple[tuple[str, str], ...] = ()  # nothing nests between these openers and closers
    comments: tuple[str, ...] = ()
    has_escapes: bool = False  # a backslash takes the next character with it
    has_tags: bool = False
    has_words: bool = True  # or else letters are symbols, as atoms are in a formula
    has_free_values: bool = False  # after a key, the rest of the line is any text
    joiners: str = ""
    known: tuple[str, ...] = ()
    hex_widths: tuple[int, ...] = ()  # of fields in which digits and letters are alike
    signs: tuple[str, ...] = ()  # of several characters, longest first

    def quoted(self, pairs: Iterable[tuple[str, str]]) -> str:
        escape = r"\\.|" * self.has_escapes
        return "|".join(f"{re.escape(a)}(?:{escape}(?!{re.escape(b)}).)*+{re.escape(b)}" for a, b in pairs)

    @cached_property
    def comment(self) -> str:
        ends = {mark: "[^\n]*+" if end == "\n" else f".*?{re.escape(end)}" for mark, end in COMMENTS.items()}
        return "|".join(re.escape(mark) + ends[mark] for mark in self.comments) or NOTHING

    @cached_property
    def scanner(self) -> re.Pattern[str]:
        tail = rf"(?:(?:[{re.escape(self.joiners)}]{'|--' * ('-' in self.joiners)})\w+)*+" if self.joiners else ""
        kinds = {
            "comment": self.has_tags and self.comment,
            "text": self.has_tags and "(?<=>)[^<]++(?=<)",
            "tag": self.has_tags and f"</{TAG_NAME}>|<{TAG_NAME}|/?>",
            "attribute": self.has_tags and TAG_NAME,
            "block": self.quoted(pair for pair in self.quotes if pair[0] not in STRING_QUOTES),
            "string": self.quoted(pair for pair in self.quotes if pair[0] in STRING_QUOTES),
            **{name: finder(name) for name in self.known},
            **{f"hex{width}": rf"[0-9A-Fa-f]{{{width}}}(?!\w)" for width in self.hex_widths},
            "number": r"[0-9]+(?:\.[0-9]+)*(?!\w)" if self.has_words else "[0-9]",
            "code": self.has_words and r"[0-9]\w*",
            "word": self.has_words and rf"\w+{tail}",
            "sign": "|".join([*[r"\\."] * self.has_escapes, *map(re.escape, self.signs), "[A-Z][a-z]?|."]),
            "end": r"\Z",
        }
        space = r"(?<=>)(?=[^<]*+<)|\s*+" if self.has_tags else rf"(?:\s|{self.comment})*+"
        lexeme = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items() if pattern)
        return re.compile(f"({space})(?:{lexeme})", re.DOTALL)

    def lexemes(self, text: str) -> list[Lexeme]:
        """The last one is of the kind "end"."""
        values = {match.start(2): match[2] for match in FREE_VALUE.finditer(text)} if self.has_free_values else {}
        found, at, kind = [], 0, ""
        while kind != "end" and (match := self.scanner.match(text, at)):
            kind, own = ("value", values[match.end(1)]) if match.end(1) in values else (match.lastgroup or "", "")
            found.append(Lexeme(match[1], kind, own := own or match[kind]))
            at = match.end(1) + len(own)
        return found

    def outside(self, texts: Iterable[str]) -> list[str]:
        """Each with a null in the place of any comment, quoted part or escape."""
        parts = [self.comment, self.quoted(self.quotes), r"\\." * self.has_escapes, "(?<=>)[^<]+" * self.has_tags]
        opaque = re.compile("|".join(filter(None, parts)), re.DOTALL)
        return [opaque.sub("\0", FREE_VALUE.sub("\\1\0", text) if self.has_free_values else text) for text in texts]
