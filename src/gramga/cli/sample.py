"""`gramga sample`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from gramga.cli import options as shared
from gramga.errors import InputError
from gramga.rules import join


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


def one_line_each(draw: Callable[[int], list[Any]], count: int) -> list[Any]:
    """Strings with a line end in them would be unclear, so others take their place."""
    for drawn in (count, 2 * count + 16, 16 * count + 256):
        strings = draw(drawn)
        if strings and isinstance(strings[0], tuple):
            raise InputError("these strings have words with spaces in them; add --json")
        ends = (b"\n", b"\r") if strings and isinstance(strings[0], bytes) else ("\n", "\r")
        kept = [string for string in strings if ends[0] not in string and ends[1] not in string]
        if len(kept) >= min(count, len(strings)):
            if len(kept) < len(strings):
                shared.note("gramga: strings with line ends are left out; --json has them too")
            return kept[:count]
    raise InputError("these strings hold line ends, so one a line would be unclear; add --json")


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.grammar)
    grammar = shared.load_grammar(options)
    lengths = {"min_length": options.min_length, "max_length": options.max_length}
    at_random = grammar.near_misses if options.near_misses else grammar.sample
    draw = (
        partial(grammar.shortest, **lengths) if options.shortest else partial(at_random, seed=options.seed, **lengths)
    )
    if options.json:
        strings = (str(string, "latin-1") if isinstance(string, bytes) else string for string in draw(options.count))
        shared.emit("".join(f"{json.dumps(string)}\n" for string in strings), options.output)
    else:
        end: Any = join("\n", grammar.symbols)
        shared.emit(end.join([*one_line_each(draw, options.count), end[:0]]), options.output)
    return 0
