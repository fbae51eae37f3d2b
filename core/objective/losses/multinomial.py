"""Three or more classes: a curve for the log-odds of each against the first."""

from functools import reduce
from typing import ClassVar

import numpy as np

from core.curves.expression import ZERO, Expression, call, total
from core.objective.losses.logistic import LARGEST_EXPONENT, ClassLoss
from core.objective.metrics import of_own_class, surprise
from core.support.arrays import Floats


class Multinomial(ClassLoss, frozen=True, kw_only=True, tag="multinomial"):
    """−log p of the row's class, where p is the softmax of (0, raw₁, raw₂, …)."""

    latex: ClassVar[str] = r"-\log\hat p_y"

    def value(self, raw: Floats, y: Floats) -> Floats:
        shifted = _shifted(raw)
        return np.log(np.exp(shifted).sum(axis=-2)) - of_own_class(shifted, y)

    def expansion(self, raw: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        shifted = _shifted(raw)
        odds = np.exp(shifted)
        sums = odds.sum(axis=-2)
        probabilities = odds[..., 1:, :] / sums[..., None, :]
        is_own = y == np.arange(1, len(self.labels))[:, None]
        return np.log(sums) - of_own_class(shifted, y), probabilities - is_own, probabilities

    def predict(self, raw: Floats) -> Floats:
        odds = np.exp(_shifted(raw))
        return odds / odds.sum(axis=-2, keepdims=True)

    def link_expressions(self, raw: list[Expression]) -> list[Expression]:
        largest = reduce(lambda a, b: call("max", a, b), raw, ZERO)
        odds = [call("exp", call("max", call("add", each, -largest), -LARGEST_EXPONENT)) for each in [ZERO, *raw]]
        return [each / total(odds) for each in odds]

    def error(self, predicted: Floats, y: Floats) -> Floats:
        return surprise(of_own_class(predicted, y))


def _shifted(raw: Floats) -> Floats:
    """Every class's log-odds against the likeliest, so that exp cannot overflow."""
    every = np.concatenate([np.zeros_like(raw[..., :1, :]), raw], axis=-2)
    return every - every.max(axis=-2, keepdims=True)
