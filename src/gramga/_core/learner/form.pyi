import numpy as np
from numpy.typing import NDArray

def describe(code: bytes, brackets: NDArray[np.int64]) -> tuple[int, int, int, int]: ...
