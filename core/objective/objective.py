"""The cost that every optimizer lowers: J(θ) = 1/m · [ Σ wᵢ · loss(yᵢ, f(xᵢ; θ)) + penalty(θ) ]."""

from abc import ABC, abstractmethod

import numpy as np

from core.objective.penalty import Penalty
from core.support.arrays import Floats


class Objective(ABC):
    """All that an optimizer sees. The sum over rows is taken on the rows themselves, or on their QR factor."""

    m: int
    penalty: Penalty
    is_quadratic = False  # whether the Hessian is the same everywhere

    @abstractmethod
    def total_loss(self, theta: Floats) -> Floats:
        """Σ w · loss, at one θ or at many: (..., θ)."""

    @abstractmethod
    def total_gradient(self, theta: Floats) -> Floats:
        """Of `total_loss`."""

    @abstractmethod
    def quadratic(self, theta: Floats) -> Floats:
        """The least-squares problem that matches `total_loss` near θ: an upper triangular [R | z].

        ½‖R·θ′ − z‖² has the same gradient at θ, and RᵀR is the (Gauss–Newton) Hessian. It is (θ + 1, θ + 1).
        """

    def value(self, theta: Floats) -> Floats:
        return (self.total_loss(theta) + self.penalty.value(theta)) / self.m

    def gradient(self, theta: Floats) -> Floats:
        """Of the smooth part: all but an L1 penalty."""
        return (self.total_gradient(theta) + self.penalty.gradient(theta)) / self.m

    def shrink(self, theta: Floats, rate: float) -> Floats:
        return self.penalty.shrink(theta, rate / self.m)

    def steepest_slope(self, theta: Floats) -> Floats:
        """The gradient or, with L1, the smallest subgradient. It is zero at a minimum."""
        gradient = self.gradient(theta)
        if not self.penalty.has_lasso:
            return gradient
        return np.where(theta == 0, self.shrink(gradient, 1.0), gradient + np.sign(theta) * self.penalty.lasso / self.m)

    def excess(self, theta: Floats, optimum: Floats, optimum_cost: float) -> float:
        """J(θ) − J(optimum)"""
        return max(float(self.value(theta)) - optimum_cost, 0.0)

    def curvatures(self, theta: Floats) -> Floats:
        """The Hessian's eigenvalues, largest (L) first. A plain batch step is stable for rates below 2/L."""
        stacked = np.vstack([self.quadratic(theta)[:-1, :-1], np.diag(np.sqrt(self.penalty.ridge))])
        return np.linalg.svd(stacked, compute_uv=False) ** 2 / self.m
