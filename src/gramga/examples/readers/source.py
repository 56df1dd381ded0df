"""What every reader takes and gives."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from gramga.errors import InputError

PREVIEW_LINES = 1000

# A line (or for a folder, a file), the label if the format has one, and the text or the symbols.
Row = tuple[int, bool | None, str | bytes | tuple[str, ...]]


class Spaced(str):
    """A text whose quotes show that the spaces at its ends are meant."""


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
    guessed: str | None = None  # the format, if it was not stated
    skipped: list[str] = field(default_factory=list)  # the places of strings that are marked as having no label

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

    @property
    def first_line(self) -> int:
        return next(self.filled_lines())[0]

    def skip(self, line: int) -> None:
        self.skipped.append(f"{self.name}, line {line}")

    def unclear(self, line: int, doubt: str, remedy: str) -> InputError:
        """For a line that can be read in two ways."""
        return InputError(f"{self.name}, line {line}: {doubt}; {remedy}")

    def error(self, line: int, cause: str) -> InputError:
        """For a line that breaks the format."""
        hint = f" (read as {self.guessed}; --format sets another)" if self.guessed else ""
        return InputError(f"{self.name}, line {line}: {cause}{hint}")


def mostly(verdicts: Iterable[object]) -> bool:
    """Enough to name a format, so that its reader can then point at the lines that break it."""
    votes = list(map(bool, verdicts))
    return 2 * sum(votes) > len(votes)
