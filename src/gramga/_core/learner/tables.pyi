import numpy as np
from numpy.typing import NDArray

def live(
    choices: NDArray[np.bool_], parts: NDArray[np.int32], empty: int
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]: ...
def plain_code(
    choices: NDArray[np.bool_], parts: NDArray[np.int32], empty: int, own: bool
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], int]: ...
