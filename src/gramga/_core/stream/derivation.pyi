import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Packed
from gramga.examples.corpus import Corpus

def rule_uses(
    grammar: Packed, corpus: Corpus, chosen: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
