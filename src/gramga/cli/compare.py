"""`gramga compare`."""

from argparse import ArgumentParser, Namespace

from gramga.cli import options as shared


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser, "first")
    shared.add_grammar(parser, "second", "second-")
    parser.add_argument("--max-length", type=int, default=10, metavar="N", help="in symbols (default: 10)")
    shared.add_json(parser)


def run(options: Namespace) -> int:
    first, second = shared.load_grammar(options, "first"), shared.load_grammar(options, "second")
    found = first.compare(second, max_length=options.max_length)
    owner = None
    if found is not None:
        string = found.split() if isinstance(found, str) and "words" in (first.symbols, second.symbols) else found
        owner = options.first if first.accepts(string) else options.second
    if options.json:
        shared.emit_json({"difference": found, "accepted_by": owner, "max_length": options.max_length})
    elif found is None:
        shared.report(f"The grammars agree on every string of up to {options.max_length} symbols.")
    else:
        shared.report(f"Only {owner} accepts {found!r}.")
    return int(found is not None)
