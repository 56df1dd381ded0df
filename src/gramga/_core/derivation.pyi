from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gramga._core.sources import Packed

T = TypeVar("T")

def derive(
    grammar: Packed,
    string: NDArray[np.int32],
    make: Callable[[str, list[T | str]], T],
    labels: list[str],
    empty: list[T | None],
) -> T | None: ...
