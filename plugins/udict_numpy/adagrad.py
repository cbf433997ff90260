"""Adagrad's update in one pass over the map. Importing this imports Numba."""

import numpy as np
from numba import njit

from udict.data.vectors import Floats


@njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
def update(value: Floats, squares: Floats, gradient: Floats, rate: np.float32) -> None:
    """Of flat arrays. It rounds just as NumPy's passes do, so a run may change from those to this at any step."""
    for place in range(len(value)):
        slope = gradient[place]
        total = squares[place] + slope * slope
        squares[place] = total
        value[place] -= slope / np.sqrt(total) * rate
