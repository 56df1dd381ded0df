from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Packed
from gramga.examples.corpus import Corpus

T = TypeVar("T")

def derive(
    grammar: Packed,
    string: NDArray[np.int32],
    make: Callable[[str, list[T | str]], T],
    labels: list[str],
    empty: list[T | None],
) -> T | None: ...
def rule_uses(
    grammar: Packed, corpus: Corpus, chosen: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
