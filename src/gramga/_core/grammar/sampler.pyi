from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Packed, Source

def sample(grammar: Packed, count: int, shortest: int, longest: int, seed: int) -> list[tuple[Any, ...]] | None: ...
def sample_each(
    grammars: Source, chosen: NDArray[np.int64], count: int, longest: int, seed: int
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]: ...
