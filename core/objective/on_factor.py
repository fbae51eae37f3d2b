"""The objective of least squares on a linear curve. A QR factor stands in for the rows, however many they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.objective.objective import Objective
from core.objective.penalty import Penalty
from core.objective.qr_factor import residual_sum
from core.support.arrays import Floats


def squared_gradient(X: Floats, y: Floats, theta: Floats) -> Floats:
    """Σ (ŷ − y)·x"""
    return (X.dot(theta) - y).dot(X)


@dataclass(frozen=True, eq=False)
class FactorObjective(Objective):
    factor: Floats  # [X | y], with the same squared error and gradient as the m rows themselves
    m: int
    penalty: Penalty

    is_quadratic = True

    @cached_property
    def X(self) -> Floats:
        return self.factor[:, :-1].copy()

    @cached_property
    def y(self) -> Floats:
        return self.factor[:, -1].copy()

    def total_loss(self, theta: Floats) -> Floats:
        return residual_sum(self.X, self.y, theta) / 2

    def total_gradient(self, theta: Floats) -> Floats:
        return squared_gradient(self.X, self.y, theta)

    def quadratic(self, theta: Floats) -> Floats:
        return self.factor

    def excess(self, theta: Floats, optimum: Floats, optimum_cost: float) -> float:
        """Without subtracting two nearly equal numbers."""
        offset, penalty = theta - optimum, self.penalty
        moved = self.X.dot(offset)
        twice = moved.dot(moved)
        if penalty.has_ridge:
            twice += (offset * offset).dot(penalty.ridge)
        if penalty.has_lasso:
            twice += 2 * (self.m * self.gradient(optimum) @ offset + (np.abs(theta) - np.abs(optimum)) @ penalty.lasso)
        return max(float(twice), 0.0) / (2 * self.m)
