"""`read_examples`: finds a file's format, runs its reader, and packs the rows."""

import os
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gramga._core.support.packing import Packer
from gramga._support.files import PathLike, read_bytes, read_utf8, source_name
from gramga.errors import InputError, InputTypeError, LimitError, choose
from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.examples.readers import folders, tables, texts, traces
from gramga.examples.readers.source import PREVIEW_LINES, Columns, Row, TextFile
from gramga.examples.readers.symbols import guess_symbols
from gramga.rules import SymbolKind, symbol_kind


class Format(NamedTuple):
    read: Callable[[TextFile], Iterator[Row]]
    looks_like: Callable[[TextFile], bool] | None = None
    exact: bool = False  # a text is given exactly: its white space is meant, and parts words only if that is clear


# A file's format is the first that it looks like.
FORMATS = {
    "jsonl": Format(texts.read_json_lines, texts.looks_like_json_lines, exact=True),
    "fasta": Format(texts.read_fasta, texts.looks_like_fasta),
    "csv": Format(tables.read_table, tables.looks_like_table),
    "tsv": Format(tables.read_table),
    "mlregtest": Format(tables.read_table),
    "abbadingo": Format(traces.read_abbadingo, traces.looks_like_abbadingo),
    "pautomac": Format(traces.read_pautomac, traces.looks_like_pautomac),
    "stamina": Format(traces.read_stamina, traces.looks_like_stamina),
    "lines": Format(texts.read_lines, exact=True),
    "trimmed": Format(texts.read_trimmed, exact=True),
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
    rows: Iterator[Row]
    exact: bool


def with_hint(rows: Iterator[Row], format: str) -> Iterator[Row]:
    try:
        yield from rows
    except InputError as error:
        if "--" in str(error) or isinstance(error, LimitError):
            raise
        raise InputError(f"{error} (read as {format}; --format sets another)") from None


def open_source(path: PathLike, format: str | None, columns: Columns, binary: bool) -> Opened:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected the path of a file or folder, not {type(path).__name__}")
    if path != "-" and os.path.isdir(path):
        if folders.is_flare(Path(path)):
            return Opened(str(Path(path, folders.FLARE_STRINGS)), folders.read_flare(Path(path)), True)
        if not (files := folders.sample_files(Path(path))):
            raise InputError(f"{os.fspath(path)}: the folder is empty")
        return Opened([str(file) for file, _ in files], folders.read_samples(files, binary), True)
    source = TextFile(source_name(path), read_bytes(path) if binary else read_utf8(path), columns, binary)
    if not source.preview and not (source.data and format == "lines"):
        raise InputError(f"{source.name}: the file is empty")
    if format is not None:
        chosen = choose("format", format, FORMATS)
        return Opened(source.name, chosen.read(source), chosen.exact)
    if not binary and b"\0" in source.data:
        line = source.data.count(b"\n", 0, source.data.index(b"\0")) + 1
        raise source.error(line, "a NUL byte suggests that this is not UTF-8 text; save it so, or set --format")
    for name, (read, looks_like, exact) in FORMATS.items():
        if looks_like and looks_like(source):
            return Opened(source.name, with_hint(read(source), name), exact)
    return Opened(source.name, texts.read_unmarked_lines(source), binary)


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
    columns = Columns(text_column, label_column)
    sources = [open_source(each, format, columns, symbols == "bytes") for each in (path, negative) if each is not None]
    places = Places([source.name for source in sources], bytearray(), array("i"))
    previews = [preview_of(source.rows) for source in sources]
    sampled = {text: (k, line) for k, rows in enumerate(previews) for line, _, text in rows if isinstance(text, str)}
    spaced = [place for text, place in sampled.items() if len(text.split()) > 1]

    def unclear(source: int, line: int) -> InputError:
        cause = "spaces may part words or be characters; set --symbols words or characters"
        return InputError(f"{places.describe(source, line)}: {cause}")

    split = symbol_kind(symbols) if symbols else guess_symbols(list(sampled))
    if split is None and not all(source.exact for source in sources):
        raise unclear(*spaced[0])

    packer, labels = Packer(split or "characters"), bytearray()
    for k, (source, preview) in enumerate(zip(sources, previews, strict=True)):
        unspaced = not source.exact and not spaced  # then a space at either end is an accident
        for line, label, string in chain(preview, source.rows):
            if k and label:
                raise InputError(f"{places.describe(k, line)}: a member is among the negative examples")
            if unspaced and isinstance(string, str):
                string = string.strip()
                if not symbols and " " in string:
                    raise unclear(k, line)
            if split == "bytes" and isinstance(string, tuple):
                raise InputError(f"{places.describe(k, line)}: this format lists symbols, so it cannot hold bytes")
            packer.add(string)
            labels.append(not k if label is None else label)
            places.sources.append(k)
            places.lines.append(line)
    corpus = Corpus(*packer.finish())
    kind = split if split in ("words", "bytes") else symbol_kind(None, corpus.alphabet)
    examples = Examples.from_corpus(corpus, np.frombuffer(labels, np.bool_), kind, places)
    examples.source = source_name(path)
    return examples
