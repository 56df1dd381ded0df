import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Packed

class Program:
    letters: int
    def __init__(
        self,
        grammar: Packed,
        letters: int,
        marks: NDArray[np.int32],
        costs: NDArray[np.int32],
        shows: NDArray[np.int32],
        first_match: NDArray[np.int32],
        matches: NDArray[np.int32],
        match_costs: NDArray[np.int32],
    ) -> None: ...
