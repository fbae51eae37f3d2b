"""Squared for small misses and linear for large ones, so that no row can pull without limit."""

from typing import ClassVar

import numpy as np

from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.support.arrays import Floats

BEND = 1.345  # in scales; with normal noise it keeps 95% of the precision of least squares
_MEDIAN_OF_NORMAL_SIZE = 0.6744897501960817
_SMALLEST_SCALE = 1e-6  # of the mean miss, for when most rows lie exactly on the curve


class Huber(Loss, frozen=True, kw_only=True, tag="huber"):
    """½r² up to |r| = δ, and δ·(|r| − ½δ) beyond, where r = ŷ − y and δ is 1.345 scales."""

    name: ClassVar[str] = "huber"
    latex: ClassVar[str] = r"\operatorname{huber}_\delta(\hat y - y)"
    # Each fit has its own scale, so fits are compared by an error that needs none.
    error_key: ClassVar[str] = "mae"
    error_name: ClassVar[str] = "MAE"
    baseline_name: ClassVar[str] = "the median"
    has_scale: ClassVar[bool] = True
    scale: float  # the noise's standard deviation, with outliers ignored

    @classmethod
    def of(cls, rows: Rows) -> "Huber":
        return cls(scale=robust_scale(rows.y - _median(rows.y, rows.weights), rows.weights))

    @property
    def delta(self) -> float:
        return BEND * self.scale

    def value(self, raw: Floats, y: Floats) -> Floats:
        pull = self.gradient(raw, y)
        return pull * (raw - y - pull / 2)

    def gradient(self, raw: Floats, y: Floats) -> Floats:
        return np.clip(raw - y, -self.delta, self.delta)

    def gradient_hessian(self, raw: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Beyond the bend the true curvature is 0. δ/|r| is that of the parabola that touches the loss from above."""
        return self.gradient(raw, y), self.delta / np.maximum(np.abs(raw - y), self.delta)

    def rescaled(self, raw: Floats, y: Floats, weights: Floats | None) -> "Huber":
        return Huber(scale=robust_scale(raw - y, weights))

    def dispersion(self, raw: Floats, rows: Rows, spare_rows: float) -> float:
        """Huber's estimate, with his correction for few rows. It goes with the Hessian of least squares."""
        inside = float(np.average(np.abs(raw - rows.y) <= self.delta, weights=rows.weights))
        correction = 1 + (1 - spare_rows / len(rows)) * (1 - inside) / inside
        return float(rows.weighted(self.gradient(raw, rows.y) ** 2).sum() / spare_rows * (correction / inside) ** 2)

    def baseline(self, y: Floats, weights: Floats | None) -> Floats:
        return np.array([_median(y, weights)])

    def error(self, predicted: Floats, y: Floats) -> Floats:
        return np.abs(predicted - y)

    def readable(self, mean_error: Floats | float) -> Floats | float:
        return mean_error


def robust_scale(residuals: Floats, weights: Floats | None = None) -> float:
    """From the median miss, so that it is the standard deviation where the noise is normal."""
    sizes = np.abs(residuals)
    return max(_median(sizes, weights) / _MEDIAN_OF_NORMAL_SIZE, _SMALLEST_SCALE * float(sizes.mean()), 1e-150)


def _median(values: Floats, weights: Floats | None) -> float:
    if weights is None:
        middle = [(len(values) - 1) // 2, len(values) // 2]
        return float(np.partition(values, middle)[middle].sum() / 2)  # several times quicker than np.median on few rows
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
