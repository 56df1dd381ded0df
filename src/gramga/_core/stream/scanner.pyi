import numpy as np
from numpy.typing import NDArray

from gramga.rules import Terminal

SKIPPED: int

class Scanner:
    def __init__(
        self, alphabet: list[Terminal], moves: list[dict[int, int]], terminals: list[int], opening: int
    ) -> None: ...
    def tokens(self, text: str) -> tuple[NDArray[np.int32], NDArray[np.int64], int]: ...
