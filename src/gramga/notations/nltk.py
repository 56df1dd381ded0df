"""NLTK's `CFG.fromstring`, whose parsers take a list of symbols."""

from collections.abc import Sequence

from gramga.errors import InputError
from gramga.notations.text import write_plain
from gramga.rules import Rule, SymbolKind


def quote(terminal: str) -> str:
    if "\n" in terminal or "\r" in terminal or ("'" in terminal and '"' in terminal):
        raise InputError(f"nltk cannot express the terminal {terminal!r}: its notation has no escapes")
    return f'"{terminal}"' if "'" in terminal else f"'{terminal}'"


def write(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    return "\n".join(write_plain(rules, quote)) + "\n"
