import numpy as np
from numpy.typing import NDArray

def derivation_bits(
    code: bytes, nodes: NDArray[np.int32], lengths: NDArray[np.int64], weights: NDArray[np.float64]
) -> tuple[float, float, int]: ...
