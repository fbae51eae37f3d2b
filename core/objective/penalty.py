"""λ · ( (1 − r)/2 · Σ θ² + r · Σ |θ| ): ridge at r = 0, lasso at r = 1, and elastic net between."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Penalty:
    ridge: Floats  # λ(1 − r) for each θ
    lasso: Floats  # λr for each θ

    @classmethod
    def of(cls, penalised: np.ndarray, lambda_: float, l1_share: float) -> "Penalty":
        """`penalised` is false for an intercept."""
        return cls(lambda_ * (1 - l1_share) * penalised, lambda_ * l1_share * penalised)

    def value(self, theta: Floats) -> Floats | float:
        if not (self.has_ridge or self.has_lasso):
            return 0.0
        return theta**2 @ self.ridge / 2 + np.abs(theta) @ self.lasso

    def gradient(self, theta: Floats) -> Floats | float:
        """Of the smooth part. The L1 part is handled by `shrink`."""
        return self.ridge * theta if self.has_ridge else 0.0

    def shrink(self, theta: Floats, step: float) -> Floats:
        """The proximal step for L1: move each θ towards zero, and stop there."""
        return np.sign(theta) * np.maximum(np.abs(theta) - step * self.lasso, 0.0)

    @cached_property
    def has_ridge(self) -> bool:
        return bool(self.ridge.any())

    @cached_property
    def has_lasso(self) -> bool:
        return bool(self.lasso.any())
