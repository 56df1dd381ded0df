"""From samples to rows, with a column for each field."""

import io
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from gramga._core.trees.rows import Rows
from gramga.errors import GramgaWarning, InputTypeError
from gramga.examples import Examples
from gramga.examples.corpus import Bytes, Input, listed
from gramga.extraction.layout import Layout
from gramga.grammar import Grammar
from gramga.grammar.choices import Choices
from gramga.grammar.fields import Fields
from gramga.parsing.deriving import Derivations, readable
from gramga.rules import join

Row = dict[str, Any]
BATCH, LISTED = 256, 10


class Extractor:
    def __init__(self, grammar: Grammar, fields: tuple[str, ...] | None, nested: bool) -> None:
        layout = Layout(grammar._written, Fields(grammar._syntax, fields), nested)
        choices = Choices(layout.syntax)
        self.columns, self.derivations = layout.columns, Derivations(grammar, choices, layout.roles)
        self.roles = [layout.roles.get(head) for head, _ in choices.rules]
        self.is_plain_text = grammar.symbols == "characters" and not layout.has_lists and not nested
        self.reader = Rows(
            self.roles,
            {} if nested else dict.fromkeys(self.columns),
            partial(readable, grammar),
            None if grammar.symbols == "characters" else partial(join, symbols=grammar.symbols),
        )

    def rows(self, strings: list[Any]) -> tuple[list[Row], list[int]]:
        """Those of the members, and the places of the other strings."""
        with self.derivations.deriver() as deriver:
            return self.reader.read(deriver, strings)


def extractor(grammar: Grammar, fields: Iterable[str] | None, nested: bool) -> Extractor:
    names = None if fields is None else tuple(listed(fields, "fields"))
    if (key := (Extractor, names, nested)) not in grammar._made:
        grammar._made[key] = Extractor(grammar, names, nested)
    made: Extractor = grammar._made[key]
    return made


class Extraction(Iterator[Row]):
    """The rows, each a dict, made as they are asked for. `skipped` gains the index of each non-member."""

    def __init__(self, extractor: Extractor, samples: Iterable[Input] | Examples) -> None:
        if isinstance(samples, Examples):
            samples = samples.strings()
        elif isinstance(samples, io.TextIOBase):
            samples = (line.rstrip("\r\n") for line in samples)
        elif isinstance(samples, str | Bytes) or not isinstance(samples, Iterable) or hasattr(samples, "columns"):
            raise InputTypeError(f"samples must be a collection of strings, or an open file, not {samples!r:.60}")
        self.columns = extractor.columns
        self.skipped: list[int] = []
        self._rows = chain.from_iterable(self._batches(extractor, iter(samples)))

    def _batches(self, extractor: Extractor, samples: Iterator[Input]) -> Iterator[list[Row]]:
        count = 0
        while batch := list(islice(samples, BATCH)):
            rows, strays = extractor.rows(batch)
            self.skipped += [count + k for k in strays]
            count += len(batch)
            yield rows
        if self.skipped:
            first = ", ".join(map(str, self.skipped[:LISTED])) + ", ..." * (len(self.skipped) > LISTED)
            message = f"skipped {len(self.skipped):,} of {count:,} samples, which the grammar rejects: numbers {first}"
            warnings.warn(message, GramgaWarning, stacklevel=2)

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def __next__(self) -> Row:
        return next(self._rows)
