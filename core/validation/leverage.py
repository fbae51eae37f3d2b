"""Leave-one-out errors without refitting: row i's is its residual / (1 − its leverage).

This is exact with no penalty. With ridge it holds the scaling fixed at that of all the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import lapack

from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.design import Design
from core.optimizers.least_squares import inverse, ridge_factor
from core.optimizers.problem import design_for
from core.settings import Settings
from core.support.arrays import Floats
from core.support.threads import side_by_side
from core.support.watch import Watch

_TASK = "Leaving out each row"
_ERRORS_AT_ONCE = 100_000  # few enough for the processor's cache, and enough that threads seldom wait for Python
_LEAST_SUPPORT = 1e-10  # 1 − leverage: below it, the other rows do not determine this one's prediction


@dataclass(frozen=True, eq=False)
class _Group:
    """One degree with several λ. In the right coordinates u, a row's leverage is Σ uⱼ² / (1 + Δλ·σⱼ²) for each."""

    degree: int  # places in the sweep
    lambdas: np.ndarray
    to_coordinates: Floats  # (u, terms); the first u is the constant 1
    to_support: Floats  # (lambdas, u): from u² to 1 − leverage
    to_residuals: Floats  # (lambdas, 1 + terms): from y and the terms


class LeaveOneOut:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        degrees: tuple[int, ...],
        lambdas: tuple[float, ...],
        weights: Floats,
        watch: Watch,
    ) -> None:
        """`weights` are each candidate's on all the rows: (degrees, lambdas, terms)."""
        self._summary = summary = dataset.whole(max(degrees), watch)
        self._terms = summary.terms.up_to(max(degrees))
        self._parts = [dataset.training[part] for part in dataset.plan.parts]
        self._shape = weights.shape[:2]
        self._groups = []
        strengths = np.array(lambdas)
        for penalised in {lambda_ > 0 for lambda_ in lambdas}:
            design = design_for(dataset, summary, settings, max(degrees), penalised=penalised)
            for place, degree in enumerate(degrees):
                among = np.flatnonzero(((strengths > 0) == penalised) & np.isfinite(weights[place, :, 0]))
                if len(among):
                    count = self._terms.count(degree)
                    to_residuals = np.column_stack([np.full(len(among), -1.0), weights[place, among, :count]])
                    to_residuals[:, 1] -= summary.y_centre
                    coordinates, support = _leverage_maps(design, design.size_at(degree), count, strengths[among])
                    self._groups.append(_Group(place, among, coordinates, support, to_residuals))

    def totals(self, power: int, watch: Watch) -> list[Floats]:
        """Σ |error|^power, with power 1 or 2, in each part of the rows: (degrees, lambdas)."""
        return side_by_side(partial(self._totals, power), self._parts, self._summary.rows, _TASK, watch)

    def _totals(self, power: int, rows: Rows, watch: Watch) -> Floats:
        sums = [np.zeros(len(group.lambdas)) for group in self._groups]
        for matrix in self._blocks(rows, watch):
            for group, total in zip(self._groups, sums, strict=True):
                count = group.to_coordinates.shape[1]
                u = group.to_coordinates @ matrix[1 : count + 1]
                support = group.to_support @ np.square(u, out=u)
                if support[0].min() < _LEAST_SUPPORT:  # the weakest λ has the highest leverages
                    support[support < _LEAST_SUPPORT] = np.nan
                errors = np.divide(group.to_residuals @ matrix[: count + 1], support, out=support)
                total += np.vecdot(errors, errors) if power == 2 else np.abs(errors).sum(axis=1)
        totals = np.full(self._shape, np.nan)
        for group, total in zip(self._groups, sums, strict=True):
            totals[group.degree, group.lambdas] = total
        return totals

    def _blocks(self, rows: Rows, watch: Watch) -> Iterator[Floats]:
        """y above the terms, so that a lower degree is a leading block."""
        size = min(max(_ERRORS_AT_ONCE // max(self._shape[1], len(self._terms)), 1_024), 8_192)
        for start in range(0, len(rows), size):
            watch.tick(_TASK, start / len(rows))
            block = rows[start : start + size]
            matrix = np.empty((len(self._terms) + 1, len(block)))
            np.subtract(block.y, self._summary.y_centre, out=matrix[0])
            self._terms.values(self._summary.scaling.apply(block.x), out=matrix[1:])
            yield matrix


def _leverage_maps(design: Design, size: int, count: int, lambdas: Floats) -> tuple[Floats, Floats]:
    """Make the terms orthonormal at the weakest λ, then turn them so that more λ only shrinks each."""
    first = int(design.intercept)
    root = inverse(ridge_factor(design, lambdas[0])[:size, :size])[:, first:]
    shrinking = np.ones((len(lambdas), size - first))
    if len(lambdas) > 1 and size > first:
        # Jacobi's SVD keeps the small singular values of raw powers, which the usual one loses.
        singular, turn, _, scale, *_ = lapack.dgejsv(root[first:].T, joba=0, jobv=3, jobr=0)
        root = root @ turn
        with np.errstate(over="ignore"):
            shrinking /= 1 + np.outer(lambdas - lambdas[0], (singular * scale[0] / scale[1]) ** 2)
    coordinates = np.vstack([np.eye(1, count), (design.to_summary[:count, :size] @ root).T])
    return coordinates, np.column_stack([np.full(len(lambdas), 1 - first / design.rows), -shrinking])
