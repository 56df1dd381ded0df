"""`gramga export`."""

from argparse import ArgumentParser, Namespace

from gramga.cli import options as shared
from gramga.notations import EXPORTS


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    parser.add_argument("--to", required=True, choices=EXPORTS)
    shared.add_output(parser)


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.grammar)
    shared.emit(shared.load_grammar(options.grammar).export(options.to), options.output)
    return 0
