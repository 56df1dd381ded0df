"""What a reproduction gives back, and how it is saved."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gramga._support.files import write_atomically
from gramga.experiments.runner import Row, write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (self.header, *self.rows))
        return "\n".join([self.title, *lines])


class Report(NamedTuple):
    runs: list[Row]
    tables: dict[str, Table]
    figures: dict[str, Callable[[], "Figure"]]  # drawn only if they are saved

    def save(self, folder: Path) -> None:
        write_csv(self.runs, folder / "runs.csv")
        for name, (_, header, rows) in self.tables.items():
            write_csv(
                [dict(zip(header, map(number_or_text, row), strict=True)) for row in rows], folder / f"{name}.csv"
            )
        for name, draw in self.figures.items():
            image = io.BytesIO()
            draw().savefig(image, format="png", dpi=120)
            write_atomically(folder / f"{name}.png", image.getvalue())


def number_or_text(cell: str) -> float | str:
    try:
        return float(cell)
    except ValueError:
        return cell
