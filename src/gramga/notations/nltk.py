"""NLTK's `CFG.fromstring`, whose parsers take a list of symbols."""

from gramga.errors import InputError
from gramga.grammar.lowering import lowered
from gramga.grammar.syntax import Syntax
from gramga.notations.text import write_lines
from gramga.notations.writing import without_classes, without_lexer


def quote(terminal: str) -> str:
    if "\n" in terminal or "\r" in terminal or ("'" in terminal and '"' in terminal):
        raise InputError(f"nltk cannot express the terminal {terminal!r}: its notation has no escapes")
    return f'"{terminal}"' if "'" in terminal else f"'{terminal}'"


def write(syntax: Syntax) -> str:
    if not syntax.is_plain:
        syntax = Syntax.of(without_classes(lowered(without_lexer(syntax)), "nltk"), syntax.symbols)
    return "\n".join(write_lines(syntax, quote)) + "\n"
