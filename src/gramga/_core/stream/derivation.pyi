from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Packed
from gramga.examples.corpus import Corpus

T = TypeVar("T")

def derive(
    grammar: Packed,
    string: NDArray[np.int32],
    leaves: Sequence[Any],
    make: Callable[[str, list[Any]], T],
    labels: list[str | Literal[False] | None],
    fixed: list[list[Any]],
) -> T | None: ...
def rule_uses(
    grammar: Packed, corpus: Corpus, chosen: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
