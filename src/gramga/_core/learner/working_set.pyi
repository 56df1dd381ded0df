import numpy as np
from numpy.typing import NDArray

from gramga.examples.corpus import Corpus

COUNTED_LENGTH: int

def shared_prefixes(corpus: Corpus, chosen: NDArray[np.int64]) -> NDArray[np.int64]: ...

class WorkingSet:
    def __init__(
        self,
        corpus: Corpus,
        chosen: NDArray[np.int64],
        members: int,
        shared: NDArray[np.int64],
        contexts: NDArray[np.int64],
        unseen: NDArray[np.uint8],
        brackets: NDArray[np.int64],
    ) -> None: ...
    def set_prices(self, errors: NDArray[np.float64], style: object) -> None: ...
