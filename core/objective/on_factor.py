"""The cost that every optimizer lowers, and its gradient."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.objective.design import Design
from core.support.arrays import Floats

COST_LATEX = (
    r"J(\theta) = \frac{1}{2m}\Big[\sum(\hat y - y)^2"
    r" + \lambda\Big((1 - r)\sum\theta_j^2 + 2r\sum|\theta_j|\Big)\Big]"
)


@dataclass(frozen=True, eq=False)
class Cost:
    """J(θ) = 1/(2m) · [ Σ (ŷ − y)² + λ · ( (1 − r) Σ θ² + 2r Σ |θ| ) ], with the intercept not penalised.

    X and y are the rows' summary, which has the same squared error and gradient as the m rows themselves.
    """

    X: Floats
    y: Floats
    m: int
    ridge: Floats  # λ(1 − r) for each θ
    lasso: Floats  # λr for each θ

    @classmethod
    def of(cls, design: Design, lambda_: float, l1_share: float) -> "Cost":
        strength = lambda_ * design.penalised
        X, y = design.factor[:, :-1].copy(), design.factor[:, -1].copy()
        return cls(X, y, design.rows, strength * (1 - l1_share), strength * l1_share)

    def value(self, theta: Floats) -> Floats:
        """J at one θ, or at many: (..., θ)."""
        total = self.squared_error(theta)
        if self.has_ridge or self.has_lasso:
            total = total + theta**2 @ self.ridge + 2 * np.abs(theta) @ self.lasso
        return total / (2 * self.m)

    def squared_error(self, theta: Floats) -> Floats:
        residuals = theta @ self.X.T - self.y
        return np.vecdot(residuals, residuals)

    def gradient(self, theta: Floats) -> Floats:
        """Of the smooth part: mean((ŷ − y)·x), plus ridge. The L1 part is handled by `shrink`."""
        gradient = (self.X.dot(theta) - self.y).dot(self.X)
        if self.has_ridge:
            gradient += self.ridge * theta
        return gradient / self.m

    def shrink(self, theta: Floats, rate: float) -> Floats:
        """The proximal step for L1: move each θ towards zero, and stop there."""
        return np.sign(theta) * np.maximum(np.abs(theta) - rate * self.lasso / self.m, 0.0)

    def steepest_slope(self, theta: Floats) -> Floats:
        """The gradient or, with L1, the smallest subgradient. It is zero at the optimum and nowhere else."""
        gradient = self.gradient(theta)
        if not self.has_lasso:
            return gradient
        return np.where(theta == 0, self.shrink(gradient, 1.0), gradient + np.sign(theta) * self.lasso / self.m)

    def excess(self, theta: Floats, optimum: Floats) -> float:
        """J(θ) − J(optimum), without subtracting two nearly equal numbers."""
        offset = theta - optimum
        moved = self.X.dot(offset)
        twice = moved.dot(moved)
        if self.has_ridge:
            twice += (offset * offset).dot(self.ridge)
        if self.has_lasso:
            twice += 2 * (self.m * self.gradient(optimum) @ offset + (np.abs(theta) - np.abs(optimum)) @ self.lasso)
        return max(float(twice), 0.0) / (2 * self.m)

    @cached_property
    def curvatures(self) -> Floats:
        """The Hessian's eigenvalues, largest (L) first. A plain batch step is stable for rates below 2/L."""
        return np.linalg.svd(np.vstack([self.X, np.diag(np.sqrt(self.ridge))]), compute_uv=False) ** 2 / self.m

    @cached_property
    def has_ridge(self) -> bool:
        return bool(self.ridge.any())

    @cached_property
    def has_lasso(self) -> bool:
        return bool(self.lasso.any())
