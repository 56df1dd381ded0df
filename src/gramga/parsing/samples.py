"""The members among a user's samples."""

import warnings
from collections.abc import Iterable
from typing import Any

from gramga.errors import GramgaWarning, InputError
from gramga.examples import Examples
from gramga.examples.corpus import Input, listed
from gramga.grammar import Grammar
from gramga.parsing.deriving import readable
from gramga.rules import join

LISTED = 20


def members_among(grammar: Grammar, samples: Iterable[Input] | Examples, what: str) -> list[Any]:
    """The others are listed in a warning. Of `Examples`, only the positive ones count."""
    if isinstance(samples, Examples):
        strings = {k: string for k, string in enumerate(samples.strings()) if samples.labels[k]}
    else:
        strings = {k: list(s) if hasattr(s, "__next__") else s for k, s in enumerate(listed(samples, what))}
    strays = [k for k, string in strings.items() if not grammar.accepts(string)]
    lines = [
        f"\n  {samples.where(k) if isinstance(samples, Examples) else f'{what}[{k}]'}: "
        f"{join(readable(grammar, strings[k]), grammar.symbols)!r:.100}"
        for k in strays[:LISTED]
    ]
    shown = "".join(lines) + f"\n  and {len(strays) - LISTED:,} more" * (len(strays) > LISTED)
    if len(strays) == len(strings):
        raise InputError(f"the grammar accepts none of the {what}:{shown}" if strings else f"there are no {what}")
    if strays:
        message = f"skipped {len(strays):,} of {len(strings):,} {what}, which the grammar rejects:{shown}"
        warnings.warn(message, GramgaWarning, stacklevel=4)
    for k in strays:
        del strings[k]
    return list(strings.values())
