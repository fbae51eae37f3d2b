"""Counts: the curve is the logarithm of the expected count."""

from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from core.curves.expression import Expression, call
from core.dataset.rows import Rows
from core.errors import InputError
from core.objective.losses.loss import Loss
from core.objective.metrics import Scores
from core.support.arrays import Floats

_TINY, _ROUNDING = 1e-300, 1e-13


class Poisson(Loss, frozen=True, kw_only=True, tag="poisson"):
    """Half the deviance: y·log(y/ŷ) − y + ŷ, with ŷ = exp(raw)."""

    name: ClassVar[str] = "poisson"
    latex: ClassVar[str] = r"y\log\tfrac{y}{\hat y} - y + \hat y"
    error_key: ClassVar[str] = "deviance"
    error_name: ClassVar[str] = "deviance"
    ratio_name: ClassVar[str] = "rate ratio"
    why_no_optimum: ClassVar[str] = "the curve can single out some rows whose counts are all 0"

    @classmethod
    def of(cls, rows: Rows, target: str) -> "Poisson":
        if (lowest := rows.y.min()) < 0:
            raise InputError(
                f"The Poisson loss is for counts, and {target!r} has values below 0, such as {lowest:g}. "
                "Use the squared or the Huber loss."
            )
        if not rows.y.any():
            raise InputError(f"Every count in {target!r} is 0, so there is no rate to fit. Choose another target.")
        return cls()

    def value(self, raw: Floats, y: Floats) -> Floats:
        return self.expansion(raw, y)[0]

    def gradient_hessian(self, raw: Floats, y: Floats) -> tuple[Floats, Floats]:
        expected = self.predict(raw)
        return expected - y, expected

    def expansion(self, raw: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        miss, expected = self.gradient_hessian(raw, y)
        return y * (_log(y) - raw) + miss, miss, expected

    def predict(self, raw: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(raw)

    def link_expressions(self, raw: list[Expression]) -> list[Expression]:
        return [call("exp", raw[0])]

    def baseline(self, y: Floats, weights: Floats | None) -> Floats:
        return _log(np.array([np.average(y, weights=weights)]))

    def error(self, predicted: Floats, y: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            deviance = 2 * (y * (_log(y) - _log(predicted)) + (predicted - y))
            return np.where(deviance < _ROUNDING * y, 0.0, deviance)  # so that exact fits tie

    def readable(self, mean_error: Floats | float) -> Floats | float:
        return mean_error

    def scores(self, predicted: Floats, y: Floats, weights: Floats | None = None) -> Scores:
        deviance = float(np.average(self.error(predicted, y), weights=weights))
        return replace(Scores.of_rows(predicted, y, weights), deviance=deviance)


def _log(values: Floats) -> Floats:
    """Finite at 0, so that 0·log 0 is 0."""
    return np.log(np.maximum(values, _TINY))
