"""`gramga export`."""

import sys
from argparse import ArgumentParser, Namespace

from gramga.cli import options as shared
from gramga.notations import EXPORTS


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    parser.add_argument("--to", required=True, choices=EXPORTS)
    shared.add_output(parser)


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.grammar)
    text = shared.load_grammar(options).export(options.to)
    # Whatever reads a pattern from a file or a pipe would take a line end for part of it.
    if not text.endswith("\n") and (options.to != "regex" or (options.output is None and sys.stdout.isatty())):
        text += "\n"
    shared.emit(text, options.output)
    return 0
