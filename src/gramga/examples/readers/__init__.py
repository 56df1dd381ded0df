"""`read_examples`: finds a file's format, runs its reader, and packs the rows."""

import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gramga._core.support.packing import Packer
from gramga._support.files import PathLike, read_bytes, read_utf8, source_name
from gramga.errors import InputError, InputTypeError, choose
from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.examples.readers import folders, records, tables, texts, traces
from gramga.examples.readers.source import PREVIEW_LINES, Columns, Row, TextFile
from gramga.examples.readers.symbols import contradiction, guess_symbols
from gramga.rules import SymbolKind, symbol_kind


class Format(NamedTuple):
    read: Callable[[TextFile], Iterator[Row]]
    looks_like: Callable[[TextFile], bool] | None = None
    exact: bool = False  # a text is given exactly: its white space is meant, and parts words only if that is clear
    has_columns: bool = False


# A file's format is that of its suffix, or else the first that it looks like.
FORMATS = {
    "jsonl": Format(records.read_json_lines, records.looks_like_json_lines, exact=True, has_columns=True),
    "fasta": Format(texts.read_fasta, texts.looks_like_fasta),
    "csv": Format(tables.read_csv, has_columns=True),
    "tsv": Format(tables.read_table, tables.looks_like_table, has_columns=True),
    "tabs": Format(tables.read_tabs, has_columns=True),
    "mlregtest": Format(tables.read_table, has_columns=True),
    "abbadingo": Format(traces.read_abbadingo, traces.looks_like_abbadingo),
    "flexfringe": Format(traces.read_flexfringe),
    "pautomac": Format(traces.read_pautomac, traces.looks_like_pautomac),
    "stamina": Format(traces.read_stamina, traces.looks_like_stamina),
    "lines": Format(texts.read_lines, exact=True),
    "trimmed": Format(texts.read_trimmed, exact=True),
}
UNMARKED = Format(texts.read_unmarked_lines)
SUFFIXES = {
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".fa", ".fasta", ".faa", ".fna"], "fasta"),
    **dict.fromkeys([".csv", ".tsv"], "tsv"),  # either may hold any delimiter
}


@dataclass
class Places:
    """Names the file and line of each example."""

    names: list[str | list[str]]  # for each source: its file, or a folder's files
    sources: bytearray
    lines: "array[int]"

    def describe(self, source: int, line: int) -> str:
        name = self.names[source]
        return f"{name}, line {line}" if isinstance(name, str) else name[line]

    def __call__(self, index: int) -> str:
        return self.describe(self.sources[index], self.lines[index])


class Opened(NamedTuple):
    name: str | list[str]
    rows: Iterable[Row]
    format: Format | None  # None for a folder
    skipped: list[str]  # complete once the rows are read


def open_folder(folder: Path, binary: bool) -> Opened:
    if folders.is_flare(folder):
        return Opened(str(folder / folders.FLARE_STRINGS), folders.read_flare(folder), None, [])
    files, hidden = folders.sample_files(folder)
    rows: list[Row] = [
        (number, label, read_bytes(path) if binary else read_utf8(path).decode())
        for number, (path, label) in enumerate(files.items())
    ]
    return Opened(list(map(str, files)), rows, None, hidden)


def guess_format(source: TextFile) -> Format:
    if not source.binary and b"\0" in source.data:
        line = source.data.count(b"\n", 0, source.data.index(b"\0")) + 1
        remedy = "save it so, or set --format or --symbols bytes"
        raise source.unclear(line, "a NUL byte suggests that this is not UTF-8 text", remedy)
    likely = (name for name, format in FORMATS.items() if format.looks_like and format.looks_like(source))
    if not (name := SUFFIXES.get(source.suffix) or next(likely, None)):
        return UNMARKED
    source.guessed = "a table" if name == "tsv" else name
    return FORMATS[name]


def open_source(path: PathLike, format: Format | None, columns: Columns, binary: bool) -> Opened:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected the path of a file or folder, not {type(path).__name__}")
    if path != "-" and os.path.isdir(path):
        return open_folder(Path(path), binary)
    source = TextFile(source_name(path), read_bytes(path) if binary else read_utf8(path), columns, binary)
    if not source.preview and not (source.data and format is FORMATS["lines"]):
        raise InputError(f"{source.name}: the file is empty")
    format = format or guess_format(source)
    return Opened(source.name, format.read(source), format, source.skipped)


def open_sources(paths: list[PathLike], format: str | None, columns: Columns, binary: bool) -> list[Opened]:
    """A setting that no source has a use for shows that one is not what the user takes it for."""
    if not all(name is None or isinstance(name, str) for name in columns):
        raise InputTypeError("text_column and label_column are names in a header, given as str")
    stated = None if format is None else choose("format", format, FORMATS)
    sources = [open_source(path, stated, columns, binary) for path in paths]
    formats = [source.format for source in sources if source.format]
    if stated and not formats:
        raise InputError(f"{source_name(paths[0])}: --format is for a file; in a folder, each file is one sample")
    if any(columns) and not any(format.has_columns for format in formats):
        raise InputError(f"{source_name(paths[0])}: there is no column {columns.text or columns.label!r}")
    folders.drop_line_ends([source.rows for source in sources if isinstance(source.rows, list)])
    return sources


def preview_of(rows: Iterator[Row]) -> list[Row]:
    """The rows of the first lines. One line may stand for many."""
    preview, lines = [], set()
    for row in rows:
        preview.append(row)
        lines.add(row[0])
        if len(lines) == PREVIEW_LINES:
            break
    return preview


def read_examples(
    path: PathLike,
    negative: PathLike | None = None,
    *,
    format: str | None = None,
    symbols: SymbolKind | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
) -> Examples:
    """Read a file, a folder, or "-" for standard input. Strings with no label are members.

    `negative` is a second source, of non-members. The format and the kind of symbols are worked out where
    they are clear; where they are not, the error names the setting to give.
    """
    stated = None if symbols is None else symbol_kind(symbols)
    paths = [path] if negative is None else [path, negative]
    sources = open_sources(paths, format, Columns(text_column, label_column), stated == "bytes")
    places = Places([source.name for source in sources], bytearray(), array("i"))
    streams = [iter(source.rows) for source in sources]
    previews = list(map(preview_of, streams))
    sampled = {text: (k, line) for k, rows in enumerate(previews) for line, _, text in rows if isinstance(text, str)}
    spaced = [place for text, place in sampled.items() if len(text.split()) > 1]
    exact = [source.format is None or source.format.exact for source in sources]

    def unclear(source: int, line: int) -> InputError:
        cause = "spaces may part words or be characters; set --symbols words or characters"
        return InputError(f"{places.describe(source, line)}: {cause}")

    kind = stated or guess_symbols(list(sampled))
    if kind is None and not all(exact):
        raise unclear(*spaced[0])

    packer, labels, words = Packer(kind or "characters"), bytearray(), kind == "words"
    for k, source in enumerate(sources):
        plain = source.format is UNMARKED
        dedent = plain and not spaced  # then a space before a line is an accident
        belies_guess = None if stated or (plain and words) else contradiction(kind, exact[k], bool(spaced))
        for line, label, string in chain(previews[k], streams[k]):
            if k and label:
                raise InputError(f"{places.describe(k, line)}: a member is among the negative examples")
            if isinstance(string, str):
                string = string.lstrip() if dedent else string
                if belies_guess and (words or " " in string) and belies_guess(string):
                    raise unclear(k, line)
            elif kind == "bytes" and isinstance(string, tuple):
                raise InputError(f"{places.describe(k, line)}: this format lists symbols, so it cannot hold bytes")
            packer.add(string)
            labels.append(not k if label is None else label)
            places.lines.append(line)
        places.sources += bytes([k]) * (len(labels) - len(places.sources))
    corpus = Corpus(*packer.finish())
    kind = kind if kind in ("words", "bytes") else symbol_kind(None, corpus.alphabet)
    examples = Examples.from_corpus(corpus, np.frombuffer(labels, np.bool_), kind, places)
    examples.source = source_name(path)
    examples.skipped = tuple(place for source in sources for place in source.skipped)
    return examples
