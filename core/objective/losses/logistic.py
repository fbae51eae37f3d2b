"""Two classes: the curve is the log-odds of the positive one."""

from typing import ClassVar

import numpy as np

from core.curves.expression import Expression, call
from core.objective.losses.loss import Loss
from core.objective.metrics import ClassScores, surprise
from core.support.arrays import Floats, Indices

LARGEST_EXPONENT = 700.0  # exp overflows at 710, which some languages treat as an error


class ClassLoss(Loss, frozen=True, kw_only=True):
    """−log of the probability given to the row's own class."""

    name: ClassVar[str] = "logistic"
    error_key: ClassVar[str] = "log_loss"
    error_name: ClassVar[str] = "log loss"
    baseline_name: ClassVar[str] = "the classes' shares"
    ratio_name: ClassVar[str] = "odds ratio"
    why_no_optimum: ClassVar[str] = "the curve can separate the classes perfectly, on all rows or on some"
    labels: tuple[str, ...]

    @property
    def outputs(self) -> int:
        return len(self.labels) - 1

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labels

    def gradient_hessian(self, raw: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.expansion(raw, y)[1:]

    def baseline(self, y: Floats, weights: Floats | None) -> Floats:
        logs = np.log(np.maximum(np.bincount(y.astype(np.intp), weights, minlength=len(self.labels)), 1e-3))
        log_odds = logs[1:] - logs[0]
        return log_odds if self.outputs == 1 else log_odds[:, None]

    def readable(self, mean_error: Floats | float) -> Floats | float:
        return mean_error

    def scores(self, predicted: Floats, y: Floats, weights: Floats | None = None) -> ClassScores:
        log_loss = float(np.average(self.error(predicted, y), weights=weights))
        return ClassScores.of_rows(predicted, self.confusion(predicted, y, weights), log_loss, y, weights)

    def confusion(self, predicted: Floats, y: Floats, weights: Floats | None) -> Floats:
        """The rows' weight by (actual class, predicted class)."""
        count = len(self.labels)
        cells = y.astype(np.intp) * count + self.decide(predicted)
        return np.bincount(cells, weights, minlength=count**2).reshape(count, count).astype(np.float64)


class Logistic(ClassLoss, frozen=True, kw_only=True, tag="logistic"):
    """−y·log p − (1 − y)·log(1 − p), with p = 1 / (1 + exp(−raw))."""

    latex: ClassVar[str] = r"-y\log\hat p - (1 - y)\log(1 - \hat p)"
    threshold: float = 0.5

    def value(self, raw: Floats, y: Floats) -> Floats:
        against = raw * (1 - 2 * y)  # the log-odds of the class that the row does not have
        return np.maximum(against, 0.0) + np.log(1 + np.exp(-np.abs(against)))

    def gradient(self, raw: Floats, y: Floats) -> Floats:
        return self.predict(raw) - y

    def expansion(self, raw: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        # From the odds of the wrong class, since 1 − p has no digits left where the model is sure.
        sign = 1 - 2 * y
        against = raw * sign
        capped = np.minimum(against, LARGEST_EXPONENT)
        odds = np.exp(capped)
        right = 1 / (1 + odds)
        wrong = odds * right
        return against - capped - np.log(right), sign * wrong, wrong * right

    def predict(self, raw: Floats) -> Floats:
        # In place, since on a long table each fresh array costs as much as the arithmetic.
        values = np.negative(raw)
        np.exp(np.minimum(values, LARGEST_EXPONENT, out=values), out=values)
        return np.reciprocal(np.add(values, 1, out=values), out=values)

    def probabilities(self, predicted: Floats) -> Floats:
        return np.stack([1 - predicted, predicted], axis=-2)

    def decide(self, predicted: Floats) -> Indices:
        return (predicted >= self.threshold).astype(np.intp)

    def at_threshold(self, threshold: float) -> "Logistic":
        return Logistic(labels=self.labels, threshold=threshold)

    def link_expressions(self, raw: list[Expression]) -> list[Expression]:
        return [1 / (1 + call("exp", call("min", -raw[0], LARGEST_EXPONENT)))]

    def error(self, predicted: Floats, y: Floats) -> Floats:
        return surprise(np.abs((1 - y) - predicted))
