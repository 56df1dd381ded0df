import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Packed

def inside_outside(grammar: Packed, string: NDArray[np.int32]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]: ...
