"""Options and output that several commands share."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from gramga._support.files import check_writable, write_atomically
from gramga.cli import streams
from gramga.errors import InputError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.notations import SUFFIXES, read_grammar
from gramga.rules import SymbolKind

if TYPE_CHECKING:
    from gramga.teachers import Teacher

SHOWN_LENGTH = 100


def every_core() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def add_workers(parser: ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, default=every_core(), metavar="N", help="threads (default: every core)")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help="repeat a run")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="write there, all or nothing")


def add_notation(parser: ArgumentParser, name: str, prefix: str = "") -> None:
    """How to read the grammar that the argument `name` gives."""
    group = parser.add_argument_group("reading the grammar" if name == "grammar" else f"reading the {name} grammar")
    group.add_argument(
        f"--{prefix}notation", dest=f"{name}_notation", choices=SUFFIXES.values(), help="(default: by suffix, or cfg)"
    )
    group.add_argument(
        f"--{prefix}start-rule", dest=f"{name}_rule", metavar="NAME", help="(default: the notation's usual one)"
    )


def add_grammar(parser: ArgumentParser, name: str = "grammar", prefix: str = "") -> None:
    parser.add_argument(name, metavar=name.upper(), help=f"a file ({' '.join(SUFFIXES)}), or - for standard input")
    add_notation(parser, name, prefix)


def add_examples(parser: ArgumentParser, optional: bool = False) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs="?" if optional else None,
        help="examples: a file, a folder, or - for standard input",
    )
    group = add_reading(parser, "reading examples")
    group.add_argument("--negative", metavar="FILE", help="a second source, of non-members")


def add_reading(parser: ArgumentParser, title: str) -> Any:
    from gramga.examples.readers import FORMATS

    group = parser.add_argument_group(title)
    group.add_argument("--format", metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    group.add_argument("--symbols", choices=get_args(SymbolKind))
    group.add_argument("--text-column", metavar="NAME")
    group.add_argument("--label-column", metavar="NAME", help="none if no column holds labels")
    return group


def add_teacher(parser: ArgumentParser, title: str) -> Any:
    group = parser.add_argument_group(title)
    kinds = group.add_mutually_exclusive_group()
    kinds.add_argument(
        "--teacher", metavar="COMMAND", help="reads a string on standard input, or from the file @@; exit 0 accepts"
    )
    kinds.add_argument(
        "--teacher-python", metavar="MODULE:FUNCTION", help="runs in this process; an exception or False rejects"
    )
    group.add_argument("--teacher-timeout", type=float, default=10, metavar="S", help="for one answer (default: 10)")
    return group


def teacher_of(options: Namespace) -> "Teacher | None":
    from gramga.teachers import Command, Validator

    if options.teacher_python is not None:
        sys.path.insert(0, os.getcwd())  # as `python -m` does
        return Validator(options.teacher_python)
    return None if options.teacher is None else Command(options.teacher, options.teacher_timeout)


def load_examples(options: Namespace, symbols: SymbolKind | None = None, path: str | None = None) -> Examples:
    """Those of FILE and `--negative`, or else those at `path`."""
    from gramga.examples.readers import read_examples

    examples = read_examples(
        options.file if path is None else path,
        options.negative if path is None else None,
        format=options.format,
        symbols=options.symbols or symbols,
        text_column=options.text_column,
        label_column=options.label_column,
    )
    if skipped := examples.skipped:
        note(f"Skipped {counted(len(skipped), 'hidden or unlabelled sample')}, starting at {skipped[0]}.")
    return examples


def load_grammar(options: Namespace, name: str = "grammar") -> Grammar:
    given = vars(options)
    return read_grammar(given[name], given[f"{name}_notation"], given[f"{name}_rule"])


def check_output(output: str | None, *inputs: str | None) -> None:
    """Refuse, before any work, an output that could not be written or would replace an input."""
    if output is None:
        streams.check_standard_output()
        return
    target = Path(os.path.realpath(output))
    for path in filter(None, inputs):
        source = Path(os.path.realpath(path))
        if target == source or (source in target.parents and os.path.isfile(target)):
            raise InputError(f"{output} is also an input, and writing it would lose that")
    check_writable(output)


def emit(result: str | bytes, output: str | None = None) -> None:
    """For programs too, so exactly. Text is UTF-8, which is what every reader expects, whatever the locale."""
    data = result.encode(errors="backslashreplace") if isinstance(result, str) else result
    if output is None:
        streams.write_output(data)
    else:
        write_atomically(output, data)


def report(text: str) -> None:
    """A result that is for people, on standard output."""
    emit(f"{streams.inert(text)}\n")


def emit_json(value: object, output: str | None = None) -> None:
    """Bytes are written as the characters of their numbers."""
    import json

    emit(json.dumps(value, default=lambda data: str(data, "latin-1")) + "\n", output)


def note(message: str) -> None:
    streams.write_message(message)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(text: str | bytes) -> str:
    return repr(text) if len(text) <= SHOWN_LENGTH else f"{text[:SHOWN_LENGTH]!r}..."


def with_caret(string: tuple[str, ...], position: int, symbols: SymbolKind) -> str:
    """The string around a position, and under it a caret. Nothing in it can act on the terminal."""
    from rich.cells import cell_len

    gap = " " if symbols == "words" else ""
    first = max(position - SHOWN_LENGTH // 2, 0)
    escape = ascii if symbols == "bytes" else repr
    parts = [s if s.isascii() and s.isprintable() else escape(s)[1:-1] for s in string[first : first + SHOWN_LENGTH]]
    before = "..." * (first > 0) + "".join(part + gap for part in parts[: position - first])
    after = gap.join(parts[position - first :]) + "..." * (len(string) > first + SHOWN_LENGTH)
    return f"  {before}{after}".rstrip() + f"\n  {' ' * cell_len(before)}^"
