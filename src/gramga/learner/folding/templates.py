"""Lines of a log, as a header and one of many templates. Words that vary between a template's lines are its fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from operator import eq
from statistics import mode
from typing import NamedTuple

from gramga.learner.folding.known import KNOWN, finder
from gramga.learner.folding.likeness import share_of
from gramga.learner.folding.settings import Settings

# The pieces of a word. Any that holds a digit is a value, and so is a month or a weekday.
PIECES = {name: finder(name) for name in KNOWN} | {
    "Number": r"(?:(?<![^\W_])-)?[0-9]+(?:\.[0-9]+)?(?![^\W_])",
    "Code": r"[^\W\d_]*+[0-9][^\W_]*+",
    "Letters": r"[^\W\d_]+",
}
PIECE = re.compile("|".join([*(f"(?P<{name}>{pattern})" for name, pattern in PIECES.items()), "."]))
LITERAL = ("Letters", None)
PLAIN, TIME = re.compile(r"[^\W\d_]{2}"), re.compile(finder("Time"))
REMEMBERED = 10_000  # words
FEWEST_TEMPLATES, FEWEST_WORDS = 3, 2.5


class Piece(NamedTuple):
    kind: str | None  # a group of `PIECE`; None for a sign
    text: str


class Line(NamedTuple):
    spaces: list[str]  # around its words
    words: list[str]

    @classmethod
    def of(cls, text: str, has_bars: bool) -> "Line":
        """Where bars part the columns, each ends a word."""
        parts = re.split(r"([^\s|]*\||[^\s|]+)" if has_bars else r"(\S+)", text)
        return cls(parts[::2], parts[1::2])


@lru_cache(REMEMBERED)
def pieces_of(word: str) -> tuple[Piece, ...]:
    return tuple(Piece(match.lastgroup, match[0]) for match in PIECE.finditer(word))


@lru_cache(REMEMBERED)
def masked(word: str) -> str:
    """With a null for each stretch of values."""
    return re.sub(r"\0(?:\W*\0)+", "\0", "".join(text if kind in LITERAL else "\0" for kind, text in pieces_of(word)))


def header_width(lines: Sequence[Line], settings: Settings) -> int:
    """In words: up to the last of the first columns in which nearly all lines have a value, or all one word.

    Before the time of day, a few other columns may stand between those.
    """
    width, is_timed = 0, False
    for column, words in enumerate(zip_longest(*(line.words for line in lines), fillvalue="")):
        is_value = share_of("\0" in masked(word) for word in words) >= settings.nearly_all
        if is_value or (width == column > 0 and len(set(words)) == 1):
            width, is_timed = column + 1, is_timed or bool(TIME.search(words[0]))
        elif is_timed or column >= width + 2:
            break
    return width


def parted(lines: Sequence[Line], settings: Settings) -> tuple[list[Line], list[Line]]:
    """Those with the header; and those that are too short for it, or have the usual mask in none of its columns."""
    width = header_width(lines, settings)
    headers = [tuple(map(masked, line.words[:width])) for line in lines]
    usual = [mode(column) for column in zip_longest(*headers)]
    headed: list[Line] = []
    bare: list[Line] = []
    for line, header in zip(lines, headers, strict=True):
        has_header = len(header) == width and (not width or any(map(eq, header, usual)))
        (headed if has_header else bare).append(line)
    return (headed, bare) if headed else (bare, [])


@dataclass
class Cluster:
    """Masks with the same number of words. A *constant* is a place, and the word with letters that stands there."""

    constants: set[tuple[int, str]]  # of all of them
    masks: list[tuple[str, ...]]

    def agreement(self, constants: set[tuple[int, str]]) -> float:
        """The share of the places that are constant in either, in which the two agree."""
        shared = len(self.constants & constants)
        places = len(dict(self.constants) | dict(constants)) if shared else len(self.constants) + len(constants)
        return shared / places if places else 1


def clustered(masks: Iterable[tuple[str, ...]], settings: Settings) -> list[Cluster]:
    """The commonest go first."""
    clusters: dict[int, list[Cluster]] = defaultdict(list)
    for mask, _ in Counter(masks).most_common():
        constants = {(at, word) for at, word in enumerate(mask) if any(map(str.isalpha, word))}
        shares = [cluster.agreement(constants) for cluster in clusters[len(mask)]]
        if max(shares, default=0) >= settings.agreement:
            cluster = clusters[len(mask)][shares.index(max(shares))]
            cluster.constants &= constants
            cluster.masks.append(mask)
        else:
            clusters[len(mask)].append(Cluster(constants, [mask]))
    return [cluster for own in clusters.values() for cluster in own]


def templates_of(lines: Sequence[Line], width: int, settings: Settings) -> list[list[Line]]:
    """The lines of each, commonest first, by what follows a header of that width."""
    masks, by_mask = [tuple(map(masked, line.words[width:])) for line in lines], defaultdict(list)
    for line, mask in zip(lines, masks, strict=True):
        by_mask[mask].append(line)
    templates = [[line for mask in cluster.masks for line in by_mask[mask]] for cluster in clustered(masks, settings)]
    return sorted(templates, key=len, reverse=True)


class Log(NamedTuple):
    width: int  # of the header
    templates: list[list[Line]]
    bare: list[list[Line]]  # templates with no header, such as the lines of a traceback

    @classmethod
    def of(cls, texts: Sequence[str], settings: Settings) -> "Log":
        has_bars = share_of("|" in text for text in texts) >= settings.nearly_all
        headed, bare = parted([Line.of(text, has_bars) for text in texts], settings)
        width = min(header_width(headed, settings), *(len(line.words) for line in headed))
        return cls(width, templates_of(headed, width, settings), templates_of(bare, 0, settings))

    def constants(self, lines: Sequence[Line]) -> list[str]:
        """The words that all those lines of a template have, past the header."""
        columns = list(zip(*(line.words for line in lines), strict=True))[self.width :]
        return [column[0] for column in columns if len(set(column)) == 1]

    def is_plausible(self, settings: Settings) -> bool:
        """Most lines repeat one of several templates, which hold plain words. After a time of day, fewer will do."""
        repeated = [lines for lines in self.templates if len(lines) > 1]
        covered, total = sum(map(len, repeated)), sum(map(len, self.templates + self.bare))
        plain = sum(len(lines) * sum(map(bool, map(PLAIN.search, self.constants(lines)))) for lines in repeated)
        header = " ".join(self.templates[0][0].words[: self.width])
        if TIME.search(header):
            is_wordy = plain > covered and len(repeated) > 1
        else:
            is_wordy = plain > covered * (1 if self.width > 1 else FEWEST_WORDS) and len(repeated) >= FEWEST_TEMPLATES
        is_repetitive = self.width > 0 or len(self.templates) < total / (2 * settings.few)
        return is_wordy and is_repetitive and covered > settings.agreement * total


def log_of(texts: Sequence[str], settings: Settings) -> Log | None:
    """If the texts look like the lines of one."""
    if any("\n" in text.rstrip() for text in texts) or share_of(len(text.split()) > 1 for text in texts) < 1 / 2:
        return None
    return log if (log := Log.of(texts, settings)).is_plausible(settings) else None
