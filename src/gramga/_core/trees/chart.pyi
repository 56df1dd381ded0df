import numpy as np
from numpy.typing import NDArray

from gramga._core.trees.program import Program

LAST_BIT: int

class Chart:
    def __init__(self, program: Program, ranks: NDArray[np.int32], ahead: NDArray[np.uint8]) -> None: ...
