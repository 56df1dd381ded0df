"""Lark. In both directions a grammar means what it does to Lark's default parser."""

from gramga.grammar.syntax import Syntax
from gramga.notations.lark.writing import write

__all__ = ["read", "write"]


def read(text: str, source: str, start: str | None) -> Syntax:
    from gramga.notations.lark import reading  # it imports Lark, which an export does not need

    return reading.read(text, source, start)
