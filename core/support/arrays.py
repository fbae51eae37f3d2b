"""Array types, named once."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

EPSILON = float(np.finfo(np.float64).eps)


def rounded(value: float, digits: int = 3) -> float:
    """The value to a few significant digits, so that a person can type it again."""
    return float(f"{value:.{digits}g}")
