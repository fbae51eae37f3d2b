"""All that a set of rows has to say about a squared error: R, from the QR decomposition of √w · [terms | y].

Σ w · (terms · parameters − y)² = ‖R · [parameters, −1]‖² for any parameters, and R has no more rows than columns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from core.curves.polynomial import Polynomial
from core.curves.terms import Scaling
from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.support.arrays import Floats
from core.support.watch import Watch

FACTORISING = "Summarising the rows"
_FACTORS_BEFORE_MERGING = 16


@dataclass(frozen=True, eq=False)
class QRFactor:
    """Of a polynomial's terms. Its first row holds each column's mean, and the others its spread about that mean."""

    triangle: Floats  # R: (at most terms + 1, terms + 1)
    rows: int
    curve: Polynomial
    y_centre: float  # taken off y first, so that a large offset costs no digits

    def up_to(self, degree: int) -> "QRFactor":
        """A lower degree is the leading block."""
        if degree >= self.curve.degree:
            return self
        curve = self.curve.up_to(degree)
        return replace(self, triangle=triangular_factor(self.triangle[:, [*range(curve.size), -1]]), curve=curve)

    @property
    def total_weight(self) -> float:
        return float(self.triangle[0, 0] ** 2)

    @property
    def y_mean(self) -> float:
        return self.y_centre + float(self.triangle[0, -1] / self.triangle[0, 0])

    def y_variance(self, centred: bool = True) -> float:
        """R²'s denominator. Through the origin it is not `centred`, as is the convention."""
        about_the_mean = float(self.triangle[1:, -1] @ self.triangle[1:, -1]) / self.total_weight
        return about_the_mean if centred else about_the_mean + self.y_mean**2

    def squared_error(self, parameters: Floats) -> Floats:
        """For parameters (..., terms) on the leading terms."""
        centred = parameters.copy()
        centred[..., 0] -= self.y_centre
        with np.errstate(over="ignore", invalid="ignore"):
            return residual_sum(self.triangle[:, : parameters.shape[-1]], self.triangle[:, -1], centred)

    def own_scaling(self) -> Scaling:
        """The mean and standard deviation of each feature over these rows."""
        terms, scaling = self.curve.terms, self.curve.scaling
        centres, scales = scaling.centres.copy(), scaling.scales.copy()
        for term in terms.main_effects:
            _, feature, level = terms.recipes[term - 1]
            if not level:
                column = self.triangle[:, term]
                centres[feature] += scales[feature] * column[0] / self.triangle[0, 0]
                scales[feature] *= math.sqrt(column[1:] @ column[1:] / self.total_weight) or 1.0
        return Scaling(centres, scales)


def residual_sum(X: Floats, y: Floats, theta: Floats) -> Floats:
    """Σ (X·θ − y)², at one θ or at many: (..., θ)."""
    residuals = theta @ X.T - y
    return np.vecdot(residuals, residuals)


def factorise(rows: Rows, curve: Polynomial, loss: Loss, y_centre: float, watch: Watch) -> QRFactor:
    """One pass over the rows, a block at a time, so that the whole term matrix never exists."""
    triangles: list[Floats] = []
    for block in curve.blocks(len(rows)):
        watch.tick(FACTORISING, block.start / len(rows))
        y = loss.response(rows.y[block])
        matrix = np.empty((curve.size + 1, len(y)))
        curve.terms.values(curve.scaling.apply(rows.x[:, block]), out=matrix[:-1])
        np.subtract(y, y_centre, out=matrix[-1])
        if rows.weights is not None:
            matrix *= np.sqrt(rows.weights[block])
        triangles.append(triangular_factor(matrix.T))
        if len(triangles) == _FACTORS_BEFORE_MERGING:
            triangles = [_merged(triangles)]
    return QRFactor(_merged(triangles), len(rows), curve, y_centre)


def merge(factors: Sequence[QRFactor]) -> QRFactor:
    triangle = _merged([factor.triangle for factor in factors])
    return QRFactor(triangle, sum(factor.rows for factor in factors), factors[0].curve, factors[0].y_centre)


def _merged(triangles: list[Floats]) -> Floats:
    tallest, *others = sorted(triangles, key=len, reverse=True)
    if len(others) == 1 and len(tallest) == tallest.shape[1]:
        # This routine knows that both are triangles, which saves most of the work.
        return lapack.dtpqrt(len(others[0]), min(len(tallest), 32), tallest, others[0])[0]
    return triangular_factor(np.concatenate(triangles)) if others else tallest


def triangular_factor(matrix: Floats) -> Floats:
    """R of a QR decomposition. The matrix may be overwritten."""
    columns = matrix.shape[1]
    top = lapack.dgeqrf(matrix, lwork=64 * columns, overwrite_a=True)[0][:columns]
    return top * _upper_triangle(columns)[: len(top)]


@lru_cache(maxsize=16)
def _upper_triangle(size: int) -> np.ndarray:
    return np.triu(np.ones((size, size), dtype=bool))
