"""`gramga extract`."""

import mmap
import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import Any

from gramga._support.files import source_name, write_atomically
from gramga.cli import options as shared
from gramga.errors import InputError
from gramga.examples.readers import SUFFIXES
from gramga.examples.readers.streaming import line_batches
from gramga.extraction import extractor
from gramga.extraction.writing import csv_lines, json_lines
from gramga.grammar import Grammar
from gramga.parsing.deriving import readable
from gramga.parsing.parser import Parser

REPORTED = 20
NOT_UTF8 = re.compile("[\udc80-\udcff]")
NO_TEXT = ("no text",)  # no grammar accepts this: it is no character, and no word has a space

Batch = tuple[list[Any], Callable[[int], str]]  # samples, and what names the place of each


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    shared.add_examples(parser)
    parser.add_argument(
        "--field", action="append", metavar="NAME", help="take just this rule or token; may be repeated"
    )
    parser.add_argument("--json", action="store_true", help="print JSON Lines, nested as the rules are, and not CSV")
    shared.add_output(parser)


class Table:
    """Reads the samples, and counts those that give no row."""

    def __init__(self, grammar: Grammar, options: Namespace) -> None:
        self.grammar, self.options, self.count, self.failures = grammar, options, 0, 0

    def batches(self) -> Iterator[Batch]:
        """Plain lines are streamed. Any other format is read whole."""
        options, binary = self.options, self.grammar.symbols == "bytes"
        path, done = options.file, 0
        is_plain = (options.format or SUFFIXES.get(PurePath(path).suffix.lower())) in (None, "lines", "trimmed")
        if not is_plain or os.path.isdir(path) or options.negative or options.text_column or options.label_column:
            examples = shared.load_examples(options, self.grammar.symbols)
            yield [readable(self.grammar, string) for string in examples.strings()], examples.where
            return
        for lines in line_batches(path, binary):
            numbers: Sequence[int] = range(done + 1, (done := done + len(lines)) + 1)
            if options.format != "lines":
                lines = lines if binary else list(map(str.rstrip, lines))
                numbers = numbers if all(lines) else [n for n, line in zip(numbers, lines, strict=True) if line]
                lines = list(filter(None, lines))
            if not binary and not all(map(str.isascii, lines)):
                lines = [NO_TEXT if NOT_UTF8.search(line) else line for line in lines]
            yield lines, lambda k, numbers=numbers: f"{source_name(path)}, line {numbers[k]}"  # type: ignore[misc]

    def parts(self, convert: Callable[[list[Any]], tuple[str, list[int]]]) -> Iterator[str]:
        parser = Parser(self.grammar)
        for strings, where in self.batches():
            text, strays = convert(strings)
            for k in strays[: max(REPORTED - self.failures, 0)]:
                cause = "this is not UTF-8 text" if strings[k] is NO_TEXT else parser.refusal(strings[k])
                shared.note(f"{where(k)}: {cause}")
            self.count, self.failures = self.count + len(strings), self.failures + len(strays)
            yield text


def write(parts: Iterable[str], output: str | None) -> None:
    """A file is written whole or not at all, so its parts wait on disk."""
    if output is None:
        for part in parts:
            shared.emit(part)
        return
    with TemporaryFile() as spool:
        spool.writelines(part.encode(errors="backslashreplace") for part in parts)
        spool.flush()
        write_atomically(output, mmap.mmap(spool.fileno(), 0) if spool.tell() else b"")  # type: ignore[arg-type]


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.grammar, options.file, options.negative)
    grammar = shared.load_grammar(options)
    reader, table = extractor(grammar, options.field, options.json), Table(grammar, options)
    if not reader.columns:
        raise InputError(f"{source_name(options.grammar)}: nothing in the grammar varies, so there is no column")
    parts = table.parts(partial(json_lines if options.json else csv_lines, reader))
    header = "" if options.json else ",".join(reader.columns) + "\n"
    write(chain([header + next(parts)], parts), options.output)  # so a file that cannot be read gives no header
    if table.failures:
        shared.note(f"Left out {table.failures:,} of {shared.counted(table.count, 'sample')}, which do not parse.")
    return int(bool(table.failures))
