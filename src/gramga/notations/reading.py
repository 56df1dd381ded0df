"""What the readers of other notations share. Each notation is described to Lark, which parses it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import lark

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.expressions import Item, sequence
from gramga.rules import CharClass


@contextmanager
def at_line(source: str, line: int) -> Iterator[None]:
    """An error inside names this file and line."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}, line {line}: {error}") from None


@cache
def parser_of(notation: str) -> lark.Lark:
    return lark.Lark(notation, parser="lalr", propagate_positions=True, maybe_placeholders=True)


def read_tree(notation: str, text: str, source: str, builder: lark.visitors.Transformer_NonRecursive[Any, Any]) -> Any:
    """Parse the text by `notation`, a Lark grammar, and build from its leaves up. Errors name their line."""
    limits.check_limit(f"{source}: the length of the text", len(text), 16 * limits.GRAMMAR_SIZE)
    try:
        return builder.transform(parser_of(notation).parse(text))
    except lark.UnexpectedInput as error:
        ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        found = "end of the file" if ended else repr(text[error.pos_in_stream :].partition("\n")[0][:40] or "\n")
        raise InputError(f"{source}, line {max(error.line, 1)}: unexpected {found}") from None
    except lark.exceptions.VisitError as error:
        with at_line(source, getattr(getattr(error.obj, "meta", error.obj), "line", 1)):
            raise error.orig_exc from None


def either_case(literal: str) -> Item:
    """With a class for each ASCII letter."""
    return sequence(CharClass.of({c.lower(), c.upper()}) if c.isascii() and c.isalpha() else c for c in literal)
