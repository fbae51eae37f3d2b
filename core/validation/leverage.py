"""Leave-one-out errors without refitting: row i's is its residual / (1 − its leverage).

This is exact with no penalty. With ridge it holds the scaling fixed at that of all the rows.
"""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats
from core.exact import inverse, ridge_factor
from core.prepared import Prepared
from core.problem import design_for, weights_on
from core.rows import Rows
from core.settings import Settings
from core.watch import Watch

_CELLS_PER_BLOCK = 2**16
_LEAST_SUPPORT = 1e-10  # 1 − leverage: below it, the other rows do not determine this one's prediction


class LeaveOneOut:
    def __init__(
        self, prepared: Prepared, settings: Settings, degrees: tuple[int, ...], lambdas: tuple[float, ...], watch: Watch
    ) -> None:
        self._summary = summary = prepared.whole(max(degrees), watch)
        self._terms = summary.terms.up_to(max(degrees))
        size = len(self._terms)
        weights = weights_on(summary, prepared, settings, degrees, lambdas, watch).transpose(1, 0, 2)
        self._weights = np.concatenate([weights, np.full((*weights.shape[:2], 1), -1.0)], axis=2)
        self._weights[..., 0] -= summary.y_centre

        # A row's leverage is the sum of squares of its orthonormal terms, and a lower degree sums fewer of them.
        self._orthonormal = np.zeros((len(lambdas), size, size))
        self._within = np.zeros((len(lambdas), len(degrees), size))
        designs = {
            penalised: design_for(prepared, summary, settings, max(degrees), penalised=penalised)
            for penalised in {lambda_ > 0 for lambda_ in lambdas}
        }
        for place, lambda_ in enumerate(lambdas):
            design = designs[lambda_ > 0]
            sizes = np.array([design.size_at(degree) for degree in degrees])
            if used := int(sizes[np.isfinite(weights[place, :, 0])].max(initial=0)):
                root = design.to_summary[:, :used] @ inverse(ridge_factor(design, lambda_)[:used, :used])
                self._orthonormal[place, :used] = root.T
            self._within[place] = np.arange(size) < sizes[:, None]

    def errors(self, rows: Rows) -> Iterator[Floats]:
        """(lambdas, degrees, rows), a block of rows at a time."""
        lambdas, degrees, size = self._within.shape
        step = min(max(_CELLS_PER_BLOCK // (lambdas * max(size, degrees)), 128), 8_192)
        for block in self._terms.blocks(len(rows)):
            y = rows.y[block]
            matrix = np.empty((size + 1, len(y)))
            self._terms.values(self._summary.scaling.apply(rows.x[:, block]), out=matrix[:-1])
            matrix[-1] = y - self._summary.y_centre
            for start in range(0, len(y), step):
                columns = matrix[:, start : start + step]
                orthonormal = self._orthonormal @ columns[:-1]
                support = self._within @ np.square(orthonormal, out=orthonormal)
                np.subtract(1.0, support, out=support)
                if support.min() < _LEAST_SUPPORT:
                    support[support < _LEAST_SUPPORT] = np.nan
                yield np.divide(self._weights @ columns, support, out=support)
