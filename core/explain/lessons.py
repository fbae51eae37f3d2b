"""The textbook's plain functions, walked down by the same loop as a fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.optimizers.descent.loop import History, Stops, descend
from core.optimizers.descent.steps import Stepper
from core.optimizers.descent.updates import Rate
from core.support.arrays import Floats


@dataclass(frozen=True)
class Function:
    """Both take θ with its components first, so that a grid of points works too."""

    value: Callable[[Floats], Floats]
    gradient: Callable[[Floats], Floats]

    def walk(self, start: Sequence[float], rate: float, steps: int, shortest_step: float = 0.0) -> History:
        stops = Stops(steps, step=shortest_step, ceiling=1e6)
        theta = np.array(start, dtype=np.float64)
        return descend(self.value, self.gradient, theta, Stepper(self.gradient, Rate(rate)), stops)

    def curve(self, reach: float) -> tuple[Floats, Floats]:
        """For a function of one θ."""
        theta = np.linspace(-reach, reach, 200)
        return theta, self.value(theta[None])

    def surface(self, reach: float) -> tuple[Floats, Floats]:
        """For a function of two: the axis that both share, and the values (up, across)."""
        axis = np.linspace(-reach, reach, 60)
        return axis, self.value(np.array(np.meshgrid(axis, axis)))

    def tangent(self, at: float, reach: float = 0.7) -> tuple[Floats, Floats]:
        """The two ends of the line that touches a function of one θ."""
        point, ends = np.array([at]), np.array([at - reach, at + reach])
        return ends, self.value(point) + self.gradient(point)[0] * (ends - at)


# θ² in one dimension, and the bowl θ₀² + θ₁² in two.
SQUARES = Function(lambda theta: (theta**2).sum(axis=0), lambda theta: 2 * theta)

_TILT = np.array([-1.0, 2.0, 0.5])
PLANE = Function(lambda theta: 2 - _TILT @ theta, lambda theta: -_TILT)

TWO_VALLEYS = Function(
    lambda theta: (theta[0] ** 2 - 1) ** 2 + 0.3 * theta[0] + theta[1] ** 2,
    lambda theta: np.array([4 * theta[0] * (theta[0] ** 2 - 1) + 0.3, 2 * theta[1]]),
)


def nudged_slopes(function: Function, at: Sequence[float], nudge: float = 1e-4) -> Floats:
    """The gradient as one would measure it: move each θ a little, and see how the value changes."""
    point, nudges = np.array(at, dtype=np.float64)[:, None], nudge * np.eye(len(at))
    return (function.value(point + nudges) - function.value(point - nudges)) / (2 * nudge)


def several_starts(function: Function, count: int, reach: float, rate: float, steps: int) -> list[History]:
    """From random starts, the lowest ending first."""
    starts = np.random.RandomState(1).uniform(-reach, reach, (count, 2))
    return sorted((function.walk(start.tolist(), rate, steps) for start in starts), key=lambda each: each.costs[-1])


def line_errors(x: Floats, y: Floats, slope: float, intercept: float) -> tuple[Floats, Floats]:
    """A line's predictions, and each point's absolute error."""
    predicted = intercept + slope * x
    return predicted, np.abs(predicted - y)


def with_charges(thetas: pd.DataFrame) -> pd.DataFrame:
    """Columns of coefficients, above what ridge and lasso charge each column for."""
    charges = pd.DataFrame({"Σ θ²": (thetas**2).sum(), "Σ |θ|": thetas.abs().sum()})
    return pd.concat([thetas, charges.T])
