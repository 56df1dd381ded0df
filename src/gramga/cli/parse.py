"""`gramga parse`."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from gramga._support.files import read_bytes, read_utf8
from gramga.cli import options as shared
from gramga.cli.outline import outline
from gramga.errors import ParseError
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.notations.classes import write_class
from gramga.parsing.trees import Tree
from gramga.rules import CharClass


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("string", metavar="STRING", nargs="?")
    source.add_argument("--file", default="-", help="read the string from there (default: standard input)")
    shared.add_json(parser)
    parser.add_argument("--full", action="store_true", help="every node on a line, and not an outline of one screen")


def string_of(options: Namespace, grammar: Grammar) -> Any:
    raw = grammar.symbols == "bytes"
    if options.string is not None:
        return os.fsencode(options.string) if raw else options.string
    if raw:
        return read_bytes(options.file)
    text = read_utf8(options.file).decode()
    # A last line end is most often the editor's or the shell's.
    return text if grammar.accepts(text) else text.removesuffix("\n").removesuffix("\r")


def run(options: Namespace) -> int:
    grammar = shared.load_grammar(options)
    text = string_of(options, grammar)
    try:
        tree = grammar.parse(text)
    except ParseError as error:
        if options.json:
            found = error.expected
            expected = [write_class(found, grammar.symbols == "bytes")] if type(found) is CharClass else sorted(found)
            shared.emit_json({"accepted": False, "position": error.position, "expected": expected})
        else:
            caret = shared.with_caret(Corpus.pack([text], grammar.symbols)[0], error.position, grammar.symbols)
            shared.report(f"{caret}\nNot a member: {error}.")
        return 1
    if options.json:  # flat, because JSON readers limit nesting
        nodes = [
            {"depth": depth, "label": node.label} if isinstance(node, Tree) else {"depth": depth, "terminal": node}
            for depth, node in tree.walk()
        ]
        shared.emit_json({"accepted": True, "nodes": nodes})
    elif options.full:
        shared.report(tree.pretty())
    else:
        lines, is_whole = outline(tree, Corpus.pack([text], "words")[0] if grammar.symbols == "words" else text)
        shared.report("\n".join(lines))
        if not is_whole:
            shared.note("Some nodes are shown by their text alone; --full opens them all.")
    return 0
