import numpy as np
from numpy.typing import NDArray

from gramga._core.stream.scanner import Scanner

MOST_LANES: int
MOST_PUSHES: int
BORDER_POINT: int

class Spacer:
    def __init__(self, scanner: Scanner, separators: str) -> None: ...
    def joined(self, pieces: list[str]) -> str: ...

def generate(
    slot_rows: NDArray[np.uint32],
    arc_rows: NDArray[np.uint32],
    point_array: NDArray[np.uint32],
    start: tuple[int, int],
    spacer: Spacer | None,
    count: int,
    seed: int,
) -> list[str]: ...
