"""Finds how the samples are written: their quotes, comments and tags, and what makes one word or one sign."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from gramga.learner.folding.known import KNOWN, finder
from gramga.learner.folding.likeness import share_of
from gramga.learner.folding.scanning import COMMENTS, KEY, STRING_QUOTES, TAG_NAME, VALUE, Conventions
from gramga.learner.folding.settings import SETTINGS

PAIRS = {"(": ")", "[": "]", "{": "}"}
QUOTES = ('"""', "'''", *STRING_QUOTES)
COMPARISONS = ("<=", ">=", "!=", "~=")
JOINERS = {"-": 0.5, ".": 0.8}  # a sign is a part of words if this share of it stands between letters
PROSE, SIGN = r"[^\W\d]{2} [^\W\d]{2}", r"[^\w\s()\[\]{}\"'`\\,;\0]"
LONG_HEX = 6  # no word of this length is likely to be made of a to f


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
        is_used = mark == "<!--" or share_of(f"{mark} " in text for text in texts) > 0.01
        return is_used and share_of(end in part for part in whole.split(mark)[1:]) >= SETTINGS.nearly_all
    comment, is_prose = f"(?:{re.escape(mark)})++-*+(.*)", re.compile(f" .*?{PROSE}").match
    starts, ends = re.findall(rf"^[ \t]*{comment}", whole, re.MULTILINE), re.findall(rf"[ \t]{comment}", whole)
    if share_of("\n" in text for text in texts) > 1 / 2 and share_of(map(is_prose, starts)) > 1 / 3:
        return True
    return share_of(map(is_prose, ends)) > 1 / 2 and len(ends) > len(texts) / 5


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
    values = re.findall(f"^{KEY}{VALUE}", whole, re.MULTILINE)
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
    has_tags = share_of(text.lstrip()[:1] == "<" and re.search(f"</{TAG_NAME}>|/>", text) for text in texts) > 1 / 2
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
