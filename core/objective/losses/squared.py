"""Least squares, on y or on its logarithm."""

from typing import ClassVar

import numpy as np

from core.curves.expression import Expression, call
from core.objective.losses.loss import Loss
from core.objective.metrics import Scores
from core.support.arrays import Floats


class Squared(Loss, frozen=True, kw_only=True, tag="squared"):
    """½(ŷ − y)²"""

    name: ClassVar[str] = "squared"
    latex: ClassVar[str] = r"\tfrac12(\hat y - y)^2"
    is_least_squares: ClassVar[bool] = True
    never_negative: bool = False  # a prediction below 0 is raised to it

    def value(self, raw: Floats, y: Floats) -> Floats:
        return (raw - self.response(y)) ** 2 / 2

    def gradient_hessian(self, raw: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.gradient(raw, y), np.ones_like(raw)

    def gradient(self, raw: Floats, y: Floats) -> Floats:
        return raw - self.response(y)

    def predict(self, raw: Floats) -> Floats:
        return np.maximum(raw, 0.0) if self.never_negative else raw

    def link_expressions(self, raw: list[Expression]) -> list[Expression]:
        return [call("max", raw[0], 0)] if self.never_negative else raw

    def baseline(self, y: Floats, weights: Floats | None) -> Floats:
        return np.array([np.average(self.response(y), weights=weights)])


class SquaredLog(Squared, frozen=True, kw_only=True, tag="squared-log"):
    """½(log ŷ − log y)², which counts misses as shares of y."""

    latex: ClassVar[str] = r"\tfrac12(\log\hat y - \log y)^2"
    error_name: ClassVar[str] = "RMSE of the logarithm"
    smearing: float = 1.0  # exp(raw) is the median of y, and this times it the mean

    def response(self, y: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(y)

    def predict(self, raw: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.smearing * np.exp(raw)

    def link_expressions(self, raw: list[Expression]) -> list[Expression]:
        return [self.smearing * call("exp", raw[0])]

    def error(self, predicted: Floats, y: Floats) -> Floats:
        return (self.response(predicted) - self.response(y)) ** 2

    def scores(self, predicted: Floats, y: Floats, weights: Floats | None = None) -> Scores:
        return Scores.of_rows(self.response(predicted), self.response(y), weights)
