"""Leave-one-out errors without refitting: row i's is its residual / (1 − its leverage).

This is exact with no penalty. With ridge it holds the scaling fixed at that of all the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.design import Design, make_design
from core.objective.losses.loss import Loss
from core.objective.qr_factor import QRFactor
from core.optimizers.least_squares import inverse, with_ridge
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
    to_coordinates: Floats  # (u, terms)
    to_support: Floats  # (lambdas, 1 + u): from 1 and u² to 1 − leverage
    to_residuals: Floats  # (lambdas, 1 + terms): from y and the terms


class LeaveOneOut:
    def __init__(
        self,
        dataset: Dataset,
        whole: QRFactor,
        loss: Loss,
        settings: Settings,
        degrees: tuple[int, ...],
        lambdas: tuple[float, ...],
        parameters: Floats,
    ) -> None:
        """`parameters` are each candidate's on all the rows: (degrees, lambdas, terms)."""
        self._whole, self._loss, self._curve = whole, loss, whole.curve.up_to(max(degrees))
        self._parts = [dataset.training[part] for part in dataset.plan.parts]
        self._shape = parameters.shape[:2]
        self._groups = []
        strengths = np.array(lambdas)
        for penalised in {lambda_ > 0 for lambda_ in lambdas}:
            design = make_design(
                whole,
                dataset,
                max(degrees),
                intercept=settings.intercept,
                standardised=settings.standardised,
                penalised=penalised,
            )
            for place, degree in enumerate(degrees):
                among = np.flatnonzero(((strengths > 0) == penalised) & np.isfinite(parameters[place, :, 0]))
                if len(among):
                    count = self._curve.terms.count(degree)
                    to_residuals = np.column_stack([np.full(len(among), -1.0), parameters[place, among, :count]])
                    to_residuals[:, 1] -= whole.y_centre
                    coordinates, support = _leverage_maps(design, design.size_at(degree), count, strengths[among])
                    self._groups.append(_Group(place, among, coordinates, support, to_residuals))

    def squared_errors(self, watch: Watch) -> list[Floats]:
        """Their sum in each part of the rows: (degrees, lambdas)."""
        return side_by_side(self._totals, self._parts, self._whole.rows, _TASK, watch)

    def _totals(self, rows: Rows, watch: Watch) -> Floats:
        sums = [np.zeros(len(group.lambdas)) for group in self._groups]
        for matrix in self._blocks(rows, watch):
            space = np.ones_like(matrix)
            for group, total in zip(self._groups, sums, strict=True):
                count = group.to_coordinates.shape[1]
                u = space[: group.to_support.shape[1]]  # its first row stays 1
                np.matmul(group.to_coordinates, matrix[1 : count + 1], out=u[1:])
                support = group.to_support @ np.square(u, out=u)
                if support[0].min() < _LEAST_SUPPORT:  # the weakest λ has the highest leverages
                    support[support < _LEAST_SUPPORT] = np.nan
                errors = np.divide(group.to_residuals @ matrix[: count + 1], support, out=support)
                total += np.vecdot(errors, errors)
        totals = np.full(self._shape, np.nan)
        for group, total in zip(self._groups, sums, strict=True):
            totals[group.degree, group.lambdas] = total
        return totals

    def _blocks(self, rows: Rows, watch: Watch) -> Iterator[Floats]:
        """y above the terms, so that a lower degree is a leading block."""
        size = min(max(_ERRORS_AT_ONCE // max(self._shape[1], self._curve.size), 1_024), 8_192)
        for start in range(0, len(rows), size):
            watch.tick(_TASK, start / len(rows))
            block = rows[start : start + size]
            matrix = np.empty((self._curve.size + 1, len(block)))
            np.subtract(self._loss.response(block.y), self._whole.y_centre, out=matrix[0])
            self._curve.terms.values(self._curve.scaling.apply(block.x), out=matrix[1:])
            if block.weights is not None:
                matrix *= np.sqrt(block.weights)
            yield matrix


def _leverage_maps(design: Design, size: int, count: int, lambdas: Floats) -> tuple[Floats, Floats]:
    """One SVD serves every λ: its coordinates are orthonormal at the weakest, and more λ only shrinks them."""
    first = int(design.intercept)
    root = inverse(with_ridge(design.factor, lambdas[0] * design.penalised)[:size, :size])
    shrinking = np.ones((len(lambdas), size))
    if len(lambdas) > 1 and size > first:
        # Jacobi's SVD keeps the small singular values of raw powers, which the usual one loses.
        singular, turn, _, scale, *_ = lapack.dgejsv(root[first:, first:].T, joba=0, jobv=3, jobr=0)
        root[:, first:] = root[:, first:] @ turn
        with np.errstate(over="ignore"):
            shrinking[:, first:] /= 1 + np.outer(lambdas - lambdas[0], (singular * scale[0] / scale[1]) ** 2)
    return (design.to_source[:count, :size] @ root).T, np.column_stack([np.ones(len(lambdas)), -shrinking])
