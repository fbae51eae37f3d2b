"""All that a set of rows has to say about a squared error: R, from the QR decomposition of [terms | y].

‖terms · w − y‖ = ‖R · [w, −1]‖ for every w, and R has no more rows than columns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from core.curves.terms import Scaling, Terms
from core.dataset.rows import Rows
from core.support.arrays import Floats
from core.support.watch import Watch

SUMMARISING = "Summarising the rows"
_FACTORS_BEFORE_MERGING = 16


@dataclass(frozen=True, eq=False)
class Summary:
    factor: Floats  # R: (at most terms + 1, terms + 1)
    rows: int
    terms: Terms
    scaling: Scaling
    y_centre: float  # taken off y first, so that a large offset costs no digits

    def up_to(self, degree: int) -> "Summary":
        """A lower degree is the leading block."""
        if degree >= self.terms.degree:
            return self
        terms = self.terms.up_to(degree)
        factor = triangular_factor(self.factor[:, [*range(len(terms)), -1]])
        return Summary(factor, self.rows, terms, self.scaling, self.y_centre)

    @property
    def y_mean(self) -> float:
        return self.y_centre + float(self.factor[0, -1] / self.factor[0, 0])

    @property
    def y_squares(self) -> float:
        """Σ (y − mean)²"""
        return float(self.factor[1:, -1] @ self.factor[1:, -1])

    def squared_error(self, weights: Floats) -> Floats:
        """Σ (ŷ − y)² for weights (..., terms) on the leading terms."""
        centred = weights.copy()
        centred[..., 0] -= self.y_centre
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = centred @ self.factor[:, : weights.shape[-1]].T - self.factor[:, -1]
            return np.einsum("...i,...i", residuals, residuals)

    def own_scaling(self) -> Scaling:
        """The mean and standard deviation of each feature over these rows."""
        centres, scales = self.scaling.centres.copy(), self.scaling.scales.copy()
        for term in self.terms.main_effects:
            _, feature, level = self.terms.recipes[term - 1]
            if not level:
                column = self.factor[:, term]
                centres[feature] += scales[feature] * column[0] / self.factor[0, 0]
                scales[feature] *= math.sqrt(column[1:] @ column[1:] / self.rows) or 1.0
        return Scaling(centres, scales)


def summarise(rows: Rows, terms: Terms, scaling: Scaling, y_centre: float, watch: Watch) -> Summary:
    """One pass over the rows, a block at a time, so that the whole term matrix never exists."""
    factors: list[Floats] = []
    for block in terms.blocks(len(rows)):
        watch.tick(SUMMARISING, block.start / len(rows))
        y = rows.y[block]
        matrix = np.empty((len(terms) + 1, len(y)))
        terms.values(scaling.apply(rows.x[:, block]), out=matrix[:-1])
        np.subtract(y, y_centre, out=matrix[-1])
        factors.append(triangular_factor(matrix.T))
        if len(factors) == _FACTORS_BEFORE_MERGING:
            factors = [_merged(factors)]
    return Summary(_merged(factors), len(rows), terms, scaling, y_centre)


def merge(summaries: Sequence[Summary]) -> Summary:
    first = summaries[0]
    factor = _merged([summary.factor for summary in summaries])
    return Summary(factor, sum(summary.rows for summary in summaries), first.terms, first.scaling, first.y_centre)


def _merged(factors: list[Floats]) -> Floats:
    return factors[0] if len(factors) == 1 else triangular_factor(np.concatenate(factors))


def triangular_factor(matrix: Floats) -> Floats:
    """R of a QR decomposition. The matrix may be overwritten."""
    columns = matrix.shape[1]
    top = lapack.dgeqrf(matrix, lwork=64 * columns, overwrite_a=True)[0][:columns]
    return top * _upper_triangle(columns)[: len(top)]


@lru_cache(maxsize=16)
def _upper_triangle(size: int) -> np.ndarray:
    return np.triu(np.ones((size, size), dtype=bool))
