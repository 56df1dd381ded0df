import numpy as np
from numpy.typing import NDArray

from gramga._core.grammar.sources import Source

def useful_rules(grammars: Source) -> NDArray[np.int64]: ...
