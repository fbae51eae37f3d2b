"""How firmly the rows hold a curve between the settings, where no fold can look."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from core.dataset.rows import Rows
from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats

_WIDEST = 32


@dataclass(frozen=True, eq=False)
class Gaps:
    """The middle of each of the widest gaps along one feature, within the same level."""

    rows: Rows
    x: Floats  # the rows' own x, and then the middles
    weights: Floats  # that a row at each middle would have

    @classmethod
    def of(cls, rows: Rows, place: int) -> "Gaps":
        others = np.delete(rows.x, place, axis=0)
        order = np.lexsort([rows.x[place], *others])
        widths = np.diff(rows.x[place, order]) * ~np.diff(others[:, order]).any(axis=0)
        widest = np.argsort(-widths)[: min(_WIDEST, np.count_nonzero(widths))]
        left, right, weights = order[widest], order[widest + 1], rows.weighted(np.ones(len(rows)))
        middles = (rows.x[:, left] + rows.x[:, right]) / 2
        return cls(rows, np.hstack([rows.x, middles]), np.minimum(weights[left], weights[right]))

    def leverages(self, terms: Floats, ridge: Floats | float = 0.0) -> Floats:
        """The fit's largest variance in a gap, as a multiple of one reading's, for each leading run of terms at `x`."""
        count = len(self.rows)
        on_rows = terms[:, :count] * np.sqrt(self.rows.weighted(np.ones(count)))
        with np.errstate(all="ignore"):
            floor = np.diag(np.sqrt(ridge) + 1e-12 * np.abs(terms).max(axis=1) + 1e-150)
            inverse = lapack.dtrtri(triangular_factor(np.hstack([on_rows, floor]).T))[0]
            variances = np.cumsum((inverse.T @ terms[:, count:]) ** 2, axis=0) * self.weights
        return variances.max(axis=1, initial=0.0)
