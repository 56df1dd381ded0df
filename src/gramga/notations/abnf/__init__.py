"""ABNF, as in RFC 5234 and RFC 7405."""

from gramga.grammar.syntax import Syntax
from gramga.notations.abnf.writing import write

__all__ = ["read", "write"]


def read(text: str, source: str, start: str | None) -> Syntax:
    from gramga.notations.abnf import reading  # it loads Lark, which an export does not need

    return reading.read(text, source, start)
