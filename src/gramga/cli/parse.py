"""`gramga parse`."""

from argparse import ArgumentParser, Namespace

from gramga._support.files import read_utf8
from gramga.cli import options as shared
from gramga.errors import ParseError
from gramga.examples.corpus import Corpus


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("string", metavar="STRING", nargs="?")
    source.add_argument("--file", default="-", help="read the string from there (default: standard input)")
    shared.add_json(parser)


def run(options: Namespace) -> int:
    grammar, text = shared.load_grammar(options.grammar), options.string
    if text is None:
        text = read_utf8(options.file).decode()
        if not grammar.accepts(text):  # a last line end is most often the editor's or the shell's
            text = text.removesuffix("\n").removesuffix("\r")
    try:
        tree = grammar.parse(text)
    except ParseError as error:
        if options.json:
            shared.emit_json({"accepted": False, "position": error.position, "expected": sorted(error.expected)})
        else:
            caret = shared.with_caret(Corpus.pack([text], grammar.symbols)[0], error.position, grammar.symbols)
            shared.emit(f"{caret}\nNot a member: {error}.\n")
        return 1
    if options.json:  # flat, because JSON readers limit nesting
        nodes = [
            {"depth": depth, "terminal": node} if isinstance(node, str) else {"depth": depth, "label": node.label}
            for depth, node in tree.walk()
        ]
        shared.emit_json({"accepted": True, "nodes": nodes})
    else:
        shared.emit(f"{tree.pretty()}\n")
    return 0
