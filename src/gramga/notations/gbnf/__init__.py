"""GBNF, for llama.cpp, llguidance and xgrammar."""

from gramga.grammar.syntax import Syntax
from gramga.notations.gbnf.writing import write

__all__ = ["read", "write"]


def read(text: str, source: str, start: str | None) -> Syntax:
    from gramga.notations.gbnf import reading  # it loads Lark, which an export does not need

    return reading.read(text, source, start)
