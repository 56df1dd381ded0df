from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.terminals import TerminalMap
from gramga._core.stream.scanner import Scanner
from gramga._core.trees.chart import Chart
from gramga._core.trees.threads import Threads

NODE: np.dtype[Any]

class Deriver:
    def __init__(
        self,
        threads: Threads | None,
        make_chart: Callable[[], Chart],
        alphabet: TerminalMap | None,
        scanner: Scanner | None,
    ) -> None: ...
    def derive_all(self, strings: list[Any], starts: list[int]) -> tuple[NDArray[Any], NDArray[np.int64]]: ...
