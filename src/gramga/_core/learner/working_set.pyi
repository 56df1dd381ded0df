import numpy as np
from numpy.typing import NDArray

from gramga.examples.corpus import Corpus

COUNTED_LENGTH: int

class WorkingSet:
    def __init__(
        self,
        corpus: Corpus,
        chosen: NDArray[np.int64],
        members: int,
        contexts: NDArray[np.int64],
        unseen: NDArray[np.uint8],
    ) -> None: ...
    def set_prices(self, errors: NDArray[np.float64], bit: float, shortness: float) -> None: ...
