"""Grammars in other people's notations. Each is a module here, with `write(syntax)` and perhaps `read`.

`read(text, source, start)` gives a `Syntax`. `source` is the file's name, and `start` a rule's, or None.
"""

import os
from importlib import import_module
from pathlib import PurePath

from gramga._support.files import PathLike, read_utf8, source_name
from gramga.errors import InputTypeError, choose
from gramga.grammar import Grammar
from gramga.grammar.syntax import Syntax
from gramga.notations import text

EXPORTS = ("lark", "gbnf", "antlr", "abnf", "regex", "nltk", "fuzzingbook", "svg")
SUFFIXES = {".cfg": "cfg", ".abnf": "abnf", ".lark": "lark", ".gbnf": "gbnf", ".g4": "antlr"}


def export(syntax: Syntax, to: str) -> str:
    written: str = import_module(choose("export format", to, {n: f"{__name__}.{n}" for n in EXPORTS})).write(syntax)
    return written


def read_grammar(path: PathLike, format: str | None = None, start: str | None = None) -> Grammar:
    """Read a file, or "-" for standard input. Its suffix gives the notation; any unknown one is gramga's own.

    `start` names the start rule, where that is not the notation's usual one.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected the path of a grammar, not {type(path).__name__}; see Grammar.from_text")
    formats = {name: name for name in SUFFIXES.values()} | {"g4": "antlr"}
    format = SUFFIXES.get(PurePath(path).suffix.lower(), "cfg") if format is None else choose("format", format, formats)
    content, source = read_utf8(path).decode(), source_name(path)
    if format != "cfg":
        return Grammar(import_module(f"{__name__}.{format}").read(content, source, start))
    syntax = text.read(content, source)
    return Grammar(syntax if start is None else syntax.starting_at(start))
