from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def pack(
    strings: list[Sequence[str]], words: bool
) -> tuple[tuple[str, ...], NDArray[np.int32], NDArray[np.int64]]: ...
def unpack(
    alphabet: tuple[str, ...], codes: NDArray[np.int32], offsets: NDArray[np.int64]
) -> tuple[tuple[str, ...], ...]: ...
def first_occurrences(codes: NDArray[np.int32], offsets: NDArray[np.int64]) -> NDArray[np.int64]: ...
