import numpy as np
from numpy.typing import NDArray

def derivation_bits(code: bytes, nodes: NDArray[np.int32], lengths: NDArray[np.int64]) -> tuple[float, int]: ...
