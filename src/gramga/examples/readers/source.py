"""What every reader takes and gives."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from gramga.errors import InputError

PREVIEW_LINES = 1000

# A line (or for a folder, a file), the label if the format has one, and the text or the symbols.
Row = tuple[int, bool | None, str | bytes | tuple[str, ...]]

LABELS = {
    **dict.fromkeys(
        ["1", "1.0", "+1", "+", "true", "t", "yes", "y", "pos", "positive", "accept", "accepted", "valid", "member"],
        True,
    ),
    **dict.fromkeys(
        [
            "0",
            "0.0",
            "-1",
            "-",
            "false",
            "f",
            "no",
            "n",
            "neg",
            "negative",
            "reject",
            "rejected",
            "invalid",
            "non-member",
        ],
        False,
    ),
}
TEXT_NAMES = ("text", "string", "sentence", "sequence", "seq", "sample", "example", "input")
LABEL_NAMES = ("label", "class", "target", "y", "valid", "is_valid", "member", "accepted", "positive")


class Columns(NamedTuple):
    """The user's choice of columns in a table, or of keys in JSON Lines."""

    text: str | None = None
    label: str | None = None


@dataclass
class TextFile:
    name: str
    data: bytes  # UTF-8, unless `binary`
    columns: Columns
    binary: bool = False  # the symbols are bytes; those that are not UTF-8 pass through text as surrogates

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def lines(self) -> Iterator[str]:
        """With their line ends."""
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8-sig", "surrogateescape", newline="")

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        return ((number, text) for number, line in enumerate(self.lines(), 1) if (text := line.strip()))

    @cached_property
    def preview(self) -> list[str]:
        return [line for _, line in islice(self.filled_lines(), PREVIEW_LINES)]

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")

    def label(self, line: int, value: object) -> bool:
        label = LABELS.get(str(value).strip().lower())
        if label is None:
            raise self.error(line, f"{value!r:.40} is not a label such as 1, 0, yes, no, TRUE, FALSE, + or -")
        return label


def mostly(verdicts: list[bool]) -> bool:
    """Enough to name a format, so that its reader can then point at the lines that break it."""
    return 2 * sum(verdicts) > len(verdicts)
