"""Array types, named once."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

EPSILON = float(np.finfo(np.float64).eps)


def rounded(value: float, digits: int = 3) -> float:
    """The value to a few significant digits, so that a person can type it again."""
    return float(f"{value:.{digits}g}")


def finite_list(values: Floats) -> list[float | None]:
    """JSON has no infinity."""
    return [value + 0.0 if math.isfinite(value) else None for value in values.tolist()]
