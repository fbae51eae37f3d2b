"""One candidate on some rows: its objective, and the optimum of that objective."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.curves.curve import Curve
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.objective.objective import Objective
from core.optimizers.least_squares import inverse, with_ridge
from core.support.arrays import Floats

_DAMPING = 1e-12  # of each curvature, so that a flat direction gets a long step and no endless one


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset
    candidate: Candidate
    rows: Rows  # with the weights that the fit gives them
    curve: Curve  # the candidate's, scaled for these rows and without what they cannot determine
    loss: Loss  # the candidate's, with any scale that it takes from the fit
    to_parameters: Floats  # (outputs × the curve's parameters, θ)
    objective: Objective
    optimum: Floats
    start: Floats  # where a descent sets out, unless it is told otherwise
    notes: tuple[str, ...] = ()  # on the terms that were dropped

    @property
    def size(self) -> int:
        return len(self.optimum)

    @property
    def degree(self) -> int | None:
        return self.curve.degree

    @property
    def lambda_(self) -> float:
        return self.candidate.lambda_

    @cached_property
    def optimum_cost(self) -> float:
        return float(self.objective.value(self.optimum))

    def excess(self, theta: Floats) -> float:
        return self.objective.excess(theta, self.optimum, self.optimum_cost)

    @cached_property
    def y_spread(self) -> float:
        """The root of twice the cost of the best constant: under least squares, y's standard deviation."""
        rows = self.rows.sample(20_000)
        constant = self.loss.baseline(rows.y, rows.weights) * self.candidate.intercept
        cost = np.average(self.loss.value(constant + np.zeros(len(rows)), rows.y), weights=rows.weights)
        return math.sqrt(2 * max(cost, 0.0))

    @cached_property
    def curvatures(self) -> Floats:
        """The Hessian's eigenvalues at the optimum, largest (L) first."""
        return self.objective.curvatures(self.optimum)

    @cached_property
    def whitener(self) -> Floats:
        return self.whitener_at(self.optimum)

    @cached_property
    def inverse_root(self) -> Floats:
        """S with S·Sᵀ the inverse of m·Hessian. An L1 penalty counts as the ridge that pulls as hard at the optimum."""
        penalty = self.objective.penalty
        if not penalty.has_lasso:
            return self.whitener / math.sqrt(self.objective.m)
        typical = np.abs(self.optimum[penalty.lasso > 0]).mean() or self.y_spread or 1.0
        factor = with_ridge(self.objective.quadratic(self.optimum), penalty.ridge + penalty.lasso / typical)
        return inverse(factor[:-1, :-1])

    def leverages(self, rows: Rows) -> Floats:
        """How much each of these training rows' own y moves its fitted value, under least squares."""
        root = self.to_parameters @ self.inverse_root
        return rows.weighted(self.curve.squared_lengths(root, self.parameters(self.optimum), rows.x))

    def whitener_at(self, theta: Floats) -> Floats:
        """W with Wᵀ·Hessian·W = I."""
        factor, ridge = self.objective.quadratic(theta), self.objective.penalty.ridge
        if not self.objective.is_quadratic:
            ridge = ridge + _DAMPING * np.square(factor[:, :-1]).sum(axis=0) + 1e-290
        return inverse(with_ridge(factor, ridge)[:-1, :-1]) * math.sqrt(self.objective.m)

    @cached_property
    def term_names(self) -> list[str]:
        """What each θ multiplies, before scaling. Where θ mixes the terms, the last that it touches names it."""
        names = self.curve.names(self.dataset.features)
        if self.loss.outputs > 1:
            names = [f"{label}: {name}" for label in self.loss.classes[1:] for name in names]
        return [names[int(np.flatnonzero(column).max(initial=0))] for column in self.to_parameters.T]

    def parameters(self, theta: Floats) -> Floats:
        """The curve's, from one θ or from many: (..., parameters), or (..., outputs, parameters)."""
        flat = theta @ self.to_parameters.T
        return flat if self.loss.outputs == 1 else flat.reshape(*theta.shape[:-1], self.loss.outputs, -1)

    def raw(self, theta: Floats, x: Floats) -> Floats:
        return self.curve.raw(self.parameters(theta), x)

    def predict(self, theta: Floats, x: Floats) -> Floats:
        """At encoded features (features, rows)."""
        return self.loss.predict(self.raw(theta, x))
