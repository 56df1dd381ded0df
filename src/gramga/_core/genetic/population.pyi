import numpy as np
from numpy.typing import NDArray

from gramga._core.genetic.decoding import Decoder
from gramga._core.grammar.sources import Source

class Population(Source):
    def __init__(self, decoder: Decoder, rows: NDArray[np.uint8], symbols: NDArray[np.int32]) -> None: ...
    def summarise(self, first: int, last: int, out: NDArray[np.uint64]) -> None: ...

class Register:
    count: int
    def enter(self, summaries: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
