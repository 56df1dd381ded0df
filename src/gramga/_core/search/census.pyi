import numpy as np
from numpy.typing import NDArray

def length_probabilities(code: bytes, probabilities: NDArray[np.float32], longest: int) -> NDArray[np.float32]: ...
