"""Grammars for other tools. An export is a module here with `write(rules, symbols)`."""

from collections.abc import Sequence
from importlib import import_module

from gramga.errors import InputError, choose
from gramga.grammar.simplification import trim, without_unit_cycles
from gramga.rules import Rule, SymbolKind, terminals_of

FORMATS = ("lark", "gbnf", "antlr", "nltk", "fuzzingbook", "svg")
READ_TEXT = ("lark", "gbnf", "antlr", "fuzzingbook")  # the others take symbols as they are


def export(rules: Sequence[Rule], symbols: SymbolKind, to: str) -> str:
    module = choose("export format", to, {name: f"{__name__}.{name}" for name in FORMATS})
    if to in READ_TEXT:
        rules = without_unit_cycles(trim(rules))
        if rules[0].body == (rules[0].head,):
            raise InputError(f"the grammar's language is empty, which {to} cannot express")
        for terminal in terminals_of(rules):
            if symbols == "words" and terminal.split() != [terminal]:
                raise InputError(f"{to} cannot express the word {terminal!r}: white space separates words")
            if any("\ud800" <= character <= "\udfff" for character in terminal):
                raise InputError(f"{to} cannot express {terminal!r}: it is half of a surrogate pair")
    text: str = import_module(module).write(rules, symbols)
    return text
