"""`gramga weigh`."""

from argparse import ArgumentParser, Namespace

from gramga.cli import options as shared


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    shared.add_examples(parser)
    parser.add_argument("--invert", action="store_true", help="favour what the samples seldom do")
    shared.add_output(parser)


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.file, options.negative)
    grammar = shared.load_grammar(options)
    examples = shared.load_examples(options, grammar.symbols)
    shared.emit(f"{grammar.weighted(examples, invert=options.invert)}\n", options.output)
    return 0
