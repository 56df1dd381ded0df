import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Source
from gramga.examples.corpus import Corpus

BLOCK_SIZE: int

def run(
    grammars: Source,
    first: int,
    last: int,
    corpus: Corpus,
    chosen: NDArray[np.int64],
    *,
    accepted: NDArray[np.uint8] | None = None,
    prefix: NDArray[np.int32] | None = None,
    labels: NDArray[np.uint8] | None = None,
    counts: NDArray[np.int64] | None = None,
    in_blocks: bool = False,
) -> None: ...
