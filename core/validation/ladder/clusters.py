"""Rows of one subject share their errors, so they hold less evidence than their number suggests."""

import numpy as np

from core.support.arrays import Floats, Indices

_FEWEST_ROWS = 1.5  # in a group, on average; below that, the groups are a few repeated rows


class Clusters:
    """Moulton's design effect: 1 + (the errors' correlation within a group) · (a column's overlap within groups)."""

    def __init__(self, groups: Indices) -> None:
        self._order = np.argsort(groups, kind="stable")
        _, self._starts, sizes = np.unique(groups[self._order], return_index=True, return_counts=True)
        self._partners = float(sizes @ (sizes - 1) / len(groups))

    @classmethod
    def among(cls, groups: Indices | None, rows: Indices) -> "Clusters | None":
        if groups is None or len(rows) < _FEWEST_ROWS * len(np.unique(groups[rows])):
            return None
        return cls(groups[rows])

    def overlap(self, columns: Floats) -> float:
        """0 for columns that vary freely within a group, and its size less 1 for those that are constant there."""
        sums = np.add.reduceat(columns.take(self._order, axis=1), self._starts, axis=1)
        return max(float(np.vdot(sums, sums) / (np.vdot(columns, columns) or 1.0)) - 1, 0.0)

    def correlation(self, residuals: Floats) -> float:
        return min(self.overlap(residuals) / self._partners, 1.0)
