"""The `gramga` command. Each subcommand is a module here with `configure(parser)` and `run(options)`."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module

from gramga import __version__
from gramga.cli import streams
from gramga.errors import GramgaError, GramgaWarning

COMMANDS = {
    "learn": "learn a grammar from a file of examples",
    "check": "list the examples that a grammar misjudges, or the oddest",
    "sample": "print members of a grammar's language, or near misses",
    "parse": "print a string's parse tree, or where the parse stops",
    "extract": "turn samples into a table, with a column for each field",
    "weigh": "weight a grammar by how often samples take each of its choices",
    "compare": "find the shortest string on which two grammars differ",
    "export": "write a grammar for another tool",
    "reproduce": "rerun a paper's experiments",
    "bench": "measure the recogniser on this machine",
    "demo": "learn a JSON-like grammar from examples that come with gramga",
}


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("gramga", description="Learn a context-free grammar from examples.")
    parser.add_argument("--version", action="version", version=f"gramga {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name in arguments[:1]:  # only the chosen command is imported
            command = import_module(f"gramga.cli.{name}")
            command.configure(subparser)
            subparser.set_defaults(run=command.run)
    # argparse ignores a write that fails, and quotes arguments as they are.
    out, err = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            return parser.parse_args(arguments)
    finally:
        if out.tell():
            streams.write_output(out.getvalue().encode())
        if err.tell():
            streams.write_message(err.getvalue().rstrip())


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads that gramga never uses
    streams.prepare()
    try:
        options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        with warnings.catch_warnings(action="always", category=GramgaWarning):
            warnings.showwarning = lambda message, *_: streams.write_message(f"gramga: warning: {message}")
            status: int = options.run(options)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 141
    except (GramgaError, OSError) as error:
        streams.write_message(f"gramga: error: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    return status
