"""A FLaRe task, and a folder with one sample in each file."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from gramga._support.files import read_bytes, read_utf8
from gramga.errors import InputError
from gramga.examples.readers.source import LABELS, Columns, Row, TextFile

FLARE_STRINGS, FLARE_LABELS = "main.tok", "labels.txt"


def is_flare(folder: Path) -> bool:
    return (folder / FLARE_STRINGS).is_file() and (folder / FLARE_LABELS).is_file()


def read_flare(folder: Path) -> Iterator[Row]:
    strings, labels = (
        TextFile(str(folder / name), read_utf8(folder / name), Columns()) for name in (FLARE_STRINGS, FLARE_LABELS)
    )
    for number, (line, labelled) in enumerate(zip_longest(strings.lines(), labels.filled_lines()), 1):
        if line is None:
            raise labels.error(labelled[0], f"there is no line of {FLARE_STRINGS} for this label")
        if labelled is not None:
            yield number, labels.label(*labelled), tuple(line.split())
        elif line.strip():
            raise strings.error(number, f"there is no label in {FLARE_LABELS} for this line")


def visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def sample_files(folder: Path) -> list[tuple[Path, bool | None]]:
    """Subfolders with names such as `positive` and `negative` label their files."""
    files: list[tuple[Path, bool | None]] = []
    for path in visible(folder):
        if not path.is_dir():
            files.append((path, None))
        elif path.name.lower() in LABELS:
            files += [(file, LABELS[path.name.lower()]) for file in visible(path)]
        else:
            raise InputError(f"{path}: a folder of samples may hold only files, and positive/ and negative/")
    if len({label is None for _, label in files}) > 1:
        raise InputError(f"{folder}: some files are in labelled subfolders and some are not")
    return files


def read_samples(files: list[tuple[Path, bool | None]], binary: bool) -> Iterator[Row]:
    """The line end that an editor adds to a file is not part of its sample."""
    for number, (path, label) in enumerate(files):
        if binary:
            yield number, label, read_bytes(path)
        else:
            yield number, label, read_utf8(path).decode().replace("\r\n", "\n").removesuffix("\n")
