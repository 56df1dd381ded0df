"""A FLaRe task, and a folder with one sample in each file."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from gramga._support.files import read_utf8
from gramga.errors import InputError
from gramga.examples.readers.labels import LABELS, VERDICTS, Labels
from gramga.examples.readers.source import Columns, Row, TextFile

FLARE_STRINGS, FLARE_LABELS = "main.tok", "labels.txt"
ONE_LINE = re.compile(r"[^\r\n]*+\r?\n?")


def is_flare(folder: Path) -> bool:
    return (folder / FLARE_STRINGS).is_file() and (folder / FLARE_LABELS).is_file()


def read_flare(folder: Path) -> Iterator[Row]:
    strings, marks = (
        TextFile(str(folder / name), read_utf8(folder / name), Columns()) for name in (FLARE_STRINGS, FLARE_LABELS)
    )
    labels = Labels(marks)
    for number, (line, labelled) in enumerate(zip_longest(strings.lines(), marks.filled_lines()), 1):
        if line is None:
            raise marks.error(labelled[0], f"there is no line of {FLARE_STRINGS} for this label")
        if labelled is not None:
            yield number, labels.read(*labelled), tuple(line.split())
        elif line.strip():
            raise strings.error(number, f"there is no label in {FLARE_LABELS} for this line")
    labels.finish()


def sample_files(folder: Path) -> tuple[dict[Path, bool | None], list[str]]:
    """Each file with the label of its subfolder, such as `positive`; and the hidden ones, which are left out."""
    hidden: list[str] = []

    def visible(folder: Path) -> list[Path]:
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}") from None
        hidden.extend(str(path) for path in paths if path.name.startswith("."))
        return [path for path in paths if not path.name.startswith(".")]

    files: dict[Path, bool | None] = {}
    for path in visible(folder):
        if not path.is_dir():
            files[path] = None
        elif path.name.lower() in LABELS:
            files |= dict.fromkeys(visible(path), LABELS[path.name.lower()])
        else:
            raise InputError(f"{path}: a folder of samples may hold only files, and positive/ and negative/")
    if not files:
        raise InputError(f"{folder}: the folder is empty")
    if None in files.values():
        if len(set(files.values())) > 1:
            raise InputError(f"{folder}: some files are in labelled subfolders and some are not")
        if {VERDICTS.get(path.stem.lower()) for path in files} == {True, False}:
            raise InputError(
                f"{folder}: the names of its files may be labels; give the file of members, and the other "
                "with --negative, or put samples in positive/ and negative/"
            )
    return files, hidden


def drop_line_ends(folders: list[list[Row]]) -> None:
    """An editor ends a one-line sample with a line end. If any sample has several lines, they all keep theirs."""
    if all(isinstance(text, str) and ONE_LINE.fullmatch(text) for rows in folders for _, _, text in rows):
        for rows in folders:
            rows[:] = [(number, label, str(text).rstrip("\r\n")) for number, label, text in rows]
