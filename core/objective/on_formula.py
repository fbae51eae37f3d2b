"""The objective for a formula, whose Jacobian may lose rank, as it does where the data cannot fix a parameter."""

from typing import Self

import numpy as np

from core.curves.expression import evaluate
from core.curves.formula import Formula, close_gaps
from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.objective.on_rows import RowObjective
from core.objective.penalty import Penalty
from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats

_MANY_ROWS = 100_000
_NO_DISTANCE = 1e-8  # squared, as a share of the loss


class FormulaObjective(RowObjective):
    """θ is the formula's parameters, and there is no penalty."""

    curve: Formula

    @classmethod
    def for_rows(cls, curve: Formula, loss: Loss, rows: Rows) -> Self:
        return cls(rows, curve, loss, np.eye(curve.size), Penalty(np.zeros(curve.size), np.zeros(curve.size)))

    def loss_and_quadratic(self, theta: Floats) -> tuple[float, Floats]:
        if known := self._recall(theta):
            return known
        total, factor = self._factorised(theta)
        with np.errstate(all="ignore"):
            factor[:, -1] += factor[:, :-1] @ theta
        self._latest[:] = [(theta.copy(), total, factor)]
        return total, factor

    def tangent(self, theta: Floats) -> tuple[float, Floats]:
        """The total loss, or ∞, and the QR factor of [Jacobian | residuals], weighted as Newton's method has them."""
        total, factor = self.loss_and_quadratic(theta)
        with np.errstate(all="ignore"):
            return total, np.column_stack([factor[:, :-1], factor[:, -1] - factor[:, :-1] @ theta])

    def _recall(self, theta: Floats) -> tuple[float, Floats] | None:
        """On very many rows the last step is a small part of a standard error, and its end needs no pass of its own."""
        for known, total, factor in self._latest if theta.ndim == 1 else ():
            if (theta == known).all():
                return total, factor
            if self.m > _MANY_ROWS and np.isfinite(total):
                moved, miss = factor[:, :-1] @ (theta - known), factor[:, :-1] @ known - factor[:, -1]
                if moved @ moved <= _NO_DISTANCE * total:
                    return total + float(moved @ (miss + moved / 2)), factor
        return None

    def _factorised(self, theta: Floats) -> tuple[float, Floats]:
        curve, size = self.curve, self.curve.size + 1
        total, factors = 0.0, [np.zeros((size, size))]
        for block in curve.blocks(self.m):
            rows = self.rows[block]
            table = np.empty((size, len(rows)))
            for row, values in zip(table, evaluate([*curve.slopes, curve.tree], rows.x, theta), strict=True):
                row[:] = values
            with np.errstate(all="ignore"):
                if not self.loss.is_least_squares:
                    total += float(rows.weighted(self.loss.value(table[-1], rows.y)).sum())
                table[-1], weights = working_residuals(self.loss, table[-1], rows)
                close_gaps(table[:-1])
                if weights is not None:
                    table *= np.sqrt(weights)
                factors.append(triangular_factor(table.T))
        with np.errstate(all="ignore"):
            factor = triangular_factor(np.vstack(factors))
            if self.loss.is_least_squares:
                total = float(factor[:, -1] @ factor[:, -1]) / 2
        return total if np.isfinite(total) and np.isfinite(factor).all() else np.inf, factor


def working_residuals(loss: Loss, raw: Floats, rows: Rows) -> tuple[Floats, Floats | None]:
    """The residuals and weights of the least-squares problem that matches the loss near `raw`."""
    if loss.is_least_squares:
        return loss.response(rows.y) - raw, rows.weights
    gradient, hessian = loss.gradient_hessian(raw, rows.y)
    hessian = np.maximum(hessian, 1e-30)
    return -gradient / hessian, rows.weighted(hessian)
