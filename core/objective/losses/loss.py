"""What every loss offers. The rest of the product asks no more than this of one."""

from typing import ClassVar

import numpy as np
from msgspec import Struct

from core.curves.expression import Expression
from core.dataset.rows import Rows
from core.objective.metrics import AnyScores, Scores
from core.support.arrays import Floats, Indices


class Loss(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """The price of one row's miss. The model file stores its fields.

    `raw` is the curve's value, f(x; θ), as (..., rows), or as (..., outputs, rows) where there are several outputs.
    A *prediction* is in the target's own terms: a number, the positive class's probability, or with more than two
    classes all their probabilities, as (..., classes, rows).
    """

    name: ClassVar[str]  # its word in the `loss` setting
    latex: ClassVar[str]
    is_least_squares: ClassVar[bool] = False  # ½(raw − response)², which a QR factor can stand in for
    error_key: ClassVar[str] = "mse"  # what the mean of `error` is called in tables
    error_name: ClassVar[str] = "RMSE"  # what `readable` makes of that mean
    baseline_name: ClassVar[str] = "the mean"
    ratio_name: ClassVar[str] = ""  # what exp(coefficient) is called, where it means something
    why_no_optimum: ClassVar[str] = ""  # for a loss that can fall for ever
    has_scale: ClassVar[bool] = False  # whether `rescaled` has to follow the fit

    @property
    def outputs(self) -> int:
        """How many curves it needs."""
        return 1

    @property
    def classes(self) -> tuple[str, ...]:
        """The label of each value 0, 1, … of y. Of two, the positive one is last. A number has none."""
        return ()

    def response(self, y: Floats) -> Floats:
        """y on the scale that the loss compares."""
        return y

    def value(self, raw: Floats, y: Floats) -> Floats:
        """(..., rows)"""
        raise NotImplementedError

    def gradient_hessian(self, raw: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The first and second derivative of each row's loss with respect to raw.

        With several outputs the second is a matrix for each row, diag(p) − p·pᵀ, and p stands in for it.
        """
        raise NotImplementedError

    def gradient(self, raw: Floats, y: Floats) -> Floats:
        return self.gradient_hessian(raw, y)[0]

    def expansion(self, raw: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """`value` and `gradient_hessian` at once, for a loss in which they share work."""
        return self.value(raw, y), *self.gradient_hessian(raw, y)

    def rescaled(self, raw: Floats, y: Floats, weights: Floats | None) -> "Loss":
        """With its scale estimated from these residuals."""
        return self

    def dispersion(self, raw: Floats, rows: Rows, spare_rows: float) -> float:
        """What turns the inverse Hessian into a covariance. `spare_rows` is the rows less the parameters."""
        gradient, curvature = self.gradient_hessian(raw, rows.y)
        return float(rows.weighted(gradient**2 / np.maximum(curvature, 1e-300)).sum() / spare_rows)

    def predict(self, raw: Floats) -> Floats:
        """The inverse of the link."""
        return raw

    def probabilities(self, predicted: Floats) -> Floats:
        """(..., classes, rows), where there are classes."""
        return predicted

    def decide(self, predicted: Floats) -> Indices:
        """The number of the class that each row is given."""
        return np.argmax(predicted, axis=-2)

    def at_threshold(self, threshold: float) -> "Loss":
        """The threshold plays no part in fitting, so it is set last, and moving it costs no refit."""
        return self

    def link_expressions(self, raw: list[Expression]) -> list[Expression]:
        """`predict`, for exports: from one tree for each output, one for each number predicted."""
        return raw

    def baseline(self, y: Floats, weights: Floats | None) -> Floats:
        """The best constant raw value, as (1,) or (outputs, 1)."""
        raise NotImplementedError

    def error(self, predicted: Floats, y: Floats) -> Floats:
        """What validation adds up for each row."""
        return (predicted - y) ** 2

    def readable(self, mean_error: Floats | float) -> Floats | float:
        return mean_error**0.5

    def scores(self, predicted: Floats, y: Floats, weights: Floats | None = None) -> AnyScores:
        return Scores.of_rows(predicted, y, weights)
