"""Small textbook tables, and generated curves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.support.arrays import Floats
from core.support.spec import Spec

_TEXTBOOK = {
    "exact-line": {"size": [1, 2, 3, 4, 5, 6], "price": [2, 4, 6, 8, 10, 12]},
    "prices": {"size": [7, 9, 8, 10, 17, 16, 11, 5, 2, 1], "price": [46, 39, 38, 49, 84, 80, 45, 37, 13, 16]},
    "five-points": {"x": [1, 2, 3, 4, 5], "y": [11, 27, 42, 44, 45]},
}

# Links name these, so a shape must never change.
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "wave": lambda x: 10 + 0.6 * x + 4 * np.sin(0.75 * x),
    "line": lambda x: 3 + 1.2 * x,
    "parabola": lambda x: 4 + 0.35 * (x - 4) ** 2,
    "cubic": lambda x: 10 + 0.12 * (x - 1) * (x - 5) * (x - 9),
    "saturating": lambda x: 2 + 12 * (1 - np.exp(-0.6 * x)),
    "flat": lambda x: np.full_like(x, 10.0),
}

CURVE_SPECS = {
    "shape": Spec("Shape", "The true curve behind the points.", str, tuple(SHAPES)),
    "rows": Spec("Rows", "How many points to draw.", int, low=3, high=1_000_000),
    "noise": Spec("Noise", "The standard deviation of the points about the true curve.", float, low=0, high=100),
    "draw": Spec("Sample seed", "Another number draws other points.", int, low=0, high=2**32 - 1),
}


def textbook_table(name: str) -> pd.DataFrame:
    return pd.DataFrame(_TEXTBOOK[name], dtype=np.float64)


@dataclass(frozen=True)
class Curve:
    shape: str = "wave"
    rows: int = 40
    noise: float = 1.0
    draw: int = 1

    def __post_init__(self) -> None:
        for name, spec in CURVE_SPECS.items():
            object.__setattr__(self, name, spec.check(getattr(self, name)))

    def truth(self, x: Floats) -> Floats:
        return SHAPES[self.shape](x)

    def table(self) -> pd.DataFrame:
        random = np.random.RandomState(self.draw)  # frozen by NumPy, so that a link keeps its points
        x = random.uniform(0, 10, self.rows)
        return pd.DataFrame({"x": x, "y": self.truth(x) + self.noise * random.standard_normal(self.rows)})
