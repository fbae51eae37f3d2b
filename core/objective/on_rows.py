"""The objective for any curve and any loss, summed over the rows a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.curves.curve import Curve
from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.objective.objective import Objective
from core.objective.penalty import Penalty
from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats

_MOST_CELLS_KEPT = 2_000_000  # of the term matrix


@dataclass(frozen=True, eq=False)
class RowObjective(Objective):
    """With several outputs, θ is one output's coefficients after another's."""

    rows: Rows
    curve: Curve
    loss: Loss
    to_parameters: Floats  # (the curve's parameters, one output's θ)
    penalty: Penalty

    @property
    def m(self) -> int:  # type: ignore[override]
        return len(self.rows)

    def parameters(self, theta: Floats) -> Floats:
        """(..., parameters), or (..., outputs, parameters)."""
        if self.loss.outputs > 1:
            theta = theta.reshape(*theta.shape[:-1], self.loss.outputs, -1)
        return theta @ self.to_parameters.T

    def total_loss(self, theta: Floats) -> Floats:
        parameters = self.parameters(theta)
        total = np.zeros(theta.shape[:-1])
        for rows, terms in self._blocks():
            raw = self.curve.raw(parameters, rows.x) if terms is None else parameters @ terms
            total += rows.weighted(self.loss.value(raw, rows.y)).sum(axis=-1)
        return total

    def total_gradient(self, theta: Floats) -> Floats:
        total = sum(
            rows.weighted(self.loss.gradient(raw, rows.y)) @ jacobian.T for rows, raw, jacobian in self._tangents(theta)
        )
        return np.ravel(total @ self.to_parameters)

    def quadratic(self, theta: Floats) -> Floats:
        factor = np.zeros((len(theta) + 1, len(theta) + 1))
        for rows, raw, jacobian in self._tangents(theta):
            gradient, hessian = self.loss.gradient_hessian(raw, rows.y)
            hessian = np.maximum(hessian, 1e-30)
            terms = jacobian.T @ self.to_parameters
            block = np.column_stack([terms, terms @ theta - gradient / hessian])
            factor = triangular_factor(np.vstack([factor, block * np.sqrt(rows.weighted(hessian))[:, None]]))
        return factor

    def _tangents(self, theta: Floats) -> Iterator[tuple[Rows, Floats, Floats]]:
        """Each block's rows, with the curve's value and Jacobian on them."""
        parameters = self.parameters(theta)
        for rows, terms in self._blocks():
            if terms is None:
                yield rows, self.curve.raw(parameters, rows.x), self.curve.jacobian(parameters, rows.x)
            else:
                yield rows, parameters @ terms, terms

    def _blocks(self) -> Iterator[tuple[Rows, Floats | None]]:
        """Each block's rows, with a linear curve's terms."""
        if self._kept_terms is not None:
            yield self.rows, self._kept_terms
            return
        for block in self.curve.blocks(self.m):
            rows = self.rows[block]
            yield rows, self.curve.jacobian(None, rows.x) if self.curve.is_linear else None

    @cached_property
    def _kept_terms(self) -> Floats | None:
        is_small = self.curve.is_linear and self.m * self.curve.size <= _MOST_CELLS_KEPT
        return self.curve.jacobian(None, self.rows.x) if is_small else None
