"""`gramga sample`."""

import json
from argparse import ArgumentParser, Namespace

from gramga.cli import options as shared
from gramga.errors import InputError


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    parser.add_argument("-n", "--count", type=int, default=10, metavar="N", help="(default: 10)")
    parser.add_argument("--min-length", type=int, default=0, metavar="N", help="in symbols")
    parser.add_argument("--max-length", type=int, metavar="N")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--shortest", action="store_true", help="the first members by length, not random ones")
    kind.add_argument("--near-misses", action="store_true", help="non-members, one edit from a member")
    shared.add_seed(parser)
    shared.add_output(parser)
    shared.add_json(parser)


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.grammar)
    grammar = shared.load_grammar(options.grammar)
    lengths = {"min_length": options.min_length, "max_length": options.max_length}
    if options.shortest:
        strings = grammar.shortest(options.count, **lengths)
    else:
        draw = grammar.near_misses if options.near_misses else grammar.sample
        strings = draw(options.count, seed=options.seed, **lengths)
    if options.json:
        strings = list(map(json.dumps, strings))
    elif any("\n" in terminal or "\r" in terminal for terminal in grammar.terminals):
        raise InputError("these strings may hold line ends, so one a line would be unclear; add --json")
    shared.emit("".join(f"{string}\n" for string in strings), options.output)
    return 0
