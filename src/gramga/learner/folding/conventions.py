"""How the samples are written: their quotes, comments and tags, and what makes one word or one sign."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from gramga.learner.folding.known import KNOWN, finder
from gramga.learner.folding.settings import SETTINGS

PAIRS = {"(": ")", "[": "]", "{": "}"}
QUOTES = ('"""', "'''", '"', "'", "`")
COMMENTS = {"#": "\n", "//": "\n", "--": "\n", ";": "\n", "%": "\n", "/*": "*/", "<!--": "-->"}
COMPARISONS = ("<=", ">=", "!=", "~=")
JOINERS = {"-": 0.5, ".": 0.8}  # a sign is a part of words if this share of it stands between letters
PROSE = r"[^\W\d]{2} [^\W\d]{2}"
KEY, VALUE = r"[ \t-]*[\w.$][\w.\[\]@/-]*[ \t]*[=:][ \t]*", r"(\S(?:.*\S)?)"
ENTRY = re.compile(f"^({KEY}){VALUE}", re.MULTILINE)
FREE_VALUE = re.compile(
    rf"^({KEY}|(?!{KEY})(?:[ \t]*+- |[ \t]++(?![#;]))){VALUE}", re.MULTILINE
)  # or an item, or a line that goes on
LONG_HEX = 6  # no word of this length is likely to be made of a to f
TAG, SIGN, NOTHING = r"[^\W\d][\w:.-]*+", r"[^\w\s()\[\]{}\"'`\\,;\0]", "(?!)"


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
            "tag": self.has_tags and f"</{TAG}>|<{TAG}|/?>",
            "attribute": self.has_tags and TAG,
            "block": self.quoted(pair for pair in self.quotes if pair[0] not in QUOTES[2:]),
            "string": self.quoted(pair for pair in self.quotes if pair[0] in QUOTES[2:]),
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


def share_of(verdicts: Iterable[object]) -> float:
    found = list(map(bool, verdicts))
    return sum(found) / max(len(found), 1)


def nests(text: str) -> bool:
    opened = []
    for sign in re.findall(r"[()\[\]{}]", text):
        if sign in PAIRS:
            opened.append(PAIRS[sign])
        elif not opened or opened.pop() != sign:
            return False
    return not opened


def is_comment(mark: str, texts: Sequence[str]) -> bool:
    """A line comment starts lines of prose, or ends many lines with it. A block comment is closed."""
    whole, end = "\n".join(texts), COMMENTS[mark]
    if end != "\n":
        closed = share_of(end in part for part in whole.split(mark)[1:])
        return closed >= SETTINGS.nearly_all and (
            mark == "<!--" or share_of(f"{mark} " in text for text in texts) > 0.01
        )
    marks = f"(?:{re.escape(mark)})++-*+"
    starts = (
        re.findall(rf"^[ \t]*{marks}(.*)", whole, re.MULTILINE) if share_of("\n" in t for t in texts) > 1 / 2 else []
    )
    ends = re.findall(rf"[ \t]{marks}(.*)", whole)
    is_prose = re.compile(rf" [^\n]*?{PROSE}").match
    return share_of(map(is_prose, starts)) > 1 / 3 or (
        share_of(map(is_prose, ends)) > 1 / 2 and len(ends) > len(texts) / 5
    )


def with_quotes(found: Conventions, texts: Sequence[str]) -> Conventions:
    """The most quotes that are nearly always closed. A bracket is one too, if others need not nest inside it."""
    quotes = [quote for quote in QUOTES if any(quote in text for text in texts)]
    while True:
        found = replace(found, quotes=tuple(zip(quotes, quotes, strict=True)))
        rests = found.outside(texts)
        closed = {
            q: share_of(q not in rest for text, rest in zip(texts, rests, strict=True) if q in text) for q in quotes
        }
        if min(closed.values(), default=1) >= SETTINGS.nearly_all:
            break
        quotes.remove(min(quotes, key=closed.__getitem__))
    if (faults := 1 - share_of(map(nests, rests))) > SETTINGS.doubt:
        for pair in PAIRS.items():
            wider = replace(found, quotes=(*found.quotes, pair))
            if 1 - share_of(map(nests, wider.outside(texts))) < faults / 2:
                return wider
    return found


def has_free_values(rests: Sequence[str]) -> bool:
    """Most lines are a key and a value, and many values have words side by side, outside any quotes."""
    whole = "\n".join(rests)
    values = [value for _, value in ENTRY.findall(whole)]
    is_keyed = len(values) > len(re.findall(r"^.*\w", whole, re.MULTILINE)) / 2
    is_plain = share_of(value[-1] in ",;" for value in values) < 1 / 2
    return is_keyed and is_plain and "\n" in "".join(rests) and share_of(map(re.compile(PROSE).search, values)) > 1 / 20


def has_words(text: str) -> bool:
    """Words spread over their alphabet. Where a few letters of it make up most of the text, they are symbols."""
    counts = Counter(filter(str.isalpha, "".join(set(re.findall(r"\w+", text)))))
    entropy = -sum(share * math.log(share) for share in (count / counts.total() for count in counts.values()))
    return len(counts) < 2 or entropy > 0.6 * math.log(len(counts))


def hex_widths_in(text: str) -> tuple[int, ...]:
    """Those at which many words mix digits with a to f, and hardly any has another letter."""
    words: dict[int, set[str]] = defaultdict(set)
    for word in re.findall(r"\w+", text):
        if not word.isdigit() and not (word.isalpha() and len(word) >= LONG_HEX):
            words[len(word)].add(word)
    return tuple(
        width
        for width, own in sorted(words.items())
        if sum(word[0].isdigit() for word in own) >= 2 * SETTINGS.few
        and share_of(re.fullmatch("[0-9A-Fa-f]+", word) for word in own) >= SETTINGS.nearly_all
    )


def joiners_in(text: str) -> str:
    def joins(sign: str) -> float:
        between_letters = re.findall(rf"(?<![0-9\W])[0-9]*+\{sign}(?=[^\W\d])", text)
        return len(between_letters) / max(1, len(re.findall(rf"(?<![0-9.])\{sign}(?!\.)", text)))

    return "".join(sign for sign, share in JOINERS.items() if joins(sign) > share)


def signs_in(text: str) -> tuple[str, ...]:
    """Runs of signs that belong together: one doubled, those set off by spaces, or a sign's usual company."""
    runs, singles = Counter(re.findall(f"{SIGN}{{2,}}+", text)), Counter(text)
    spaced = Counter(re.findall(f"(?<= ){SIGN}{{2,}}+(?= )", text))
    whole = (
        run
        for run, count in runs.items()
        if len(set(run)) == 1
        or run in COMPARISONS
        or 2 * spaced[run] > count
        or 2 * count > min(singles[sign] for sign in run) > 2
    )
    return tuple(sorted(whole, key=lambda run: (-len(run), run)))


def conventions_of(texts: Sequence[str]) -> Conventions:
    has_tags = share_of(text.lstrip()[:1] == "<" and re.search(f"</{TAG}>|/>", text) for text in texts) > 1 / 2
    comments = tuple(mark for mark in COMMENTS if (mark == "<!--") == has_tags and is_comment(mark, texts))
    has_escapes = not has_tags and any("\\" in text for text in texts)
    found = with_quotes(Conventions((), comments, has_escapes, has_tags), texts)
    if has_free_values(found.outside(texts)):
        found = with_quotes(replace(found, has_free_values=True), texts)
    rests = found.outside(texts)
    known = tuple(name for name in KNOWN if share_of(map(re.compile(finder(name)).search, rests)) > 0.1)
    text = "\n".join(rests)
    found = replace(found, known=known, hex_widths=hex_widths_in(text), signs=signs_in(text))
    return replace(found, has_words=has_words(text), joiners=joiners_in(text))
