"""Intervals for predictions and coefficients, each only where it is valid."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.model.model import Model, Uncertainty
from core.support.arrays import Floats

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Bands:
    """Half-widths about the curve."""

    confidence: Floats | None  # for the curve itself
    prediction: Floats | None  # for a new point


def bands(model: Model, x: Floats, level: float = LEVEL) -> Bands:
    """At encoded features (features, rows)."""
    uncertainty = model.uncertainty
    if uncertainty is None:
        return Bands(None, None)
    width = _critical_value(uncertainty, level) * uncertainty.sd
    if uncertainty.root is None:
        return Bands(None, np.full(x.shape[1], width))
    leverage = model.terms.squared_lengths(uncertainty.root, model.scaling, x)
    return Bands(width * np.sqrt(leverage), width * np.sqrt(1 + leverage))


def reach_of_x(model: Model, x: Floats, level: float = LEVEL) -> Floats:
    """Half-widths for x found from one new y, to first order. NaN where that says nothing about the range."""
    width, span = bands(model, x[None], level).prediction, model.features[0].high - model.features[0].low
    if width is None:
        return np.full(len(x), np.nan)
    nudge = 1e-5 * span
    slopes = (model.evaluate(x[None] + nudge) - model.evaluate(x[None] - nudge)) / (2 * nudge)
    return width / np.where(np.abs(slopes) * span / 2 > width, np.abs(slopes), np.nan)


def coefficient_table(model: Model, level: float = LEVEL) -> pd.DataFrame:
    """In the user's units."""
    from scipy.special import stdtr

    estimates, errors, uncertainty = model.coefficients, model.std_errors, model.uncertainty
    table = pd.DataFrame({"term": model.term_names, "coefficient": estimates})
    if errors is None or uncertainty is None:
        return table
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = _critical_value(uncertainty, level) * errors
        p_values = 2 * stdtr(uncertainty.degrees_of_freedom, -np.abs(estimates) / np.where(errors > 0, errors, np.nan))
        return table.assign(std_error=errors, low=estimates - reach, high=estimates + reach, p_value=p_values)


def _critical_value(uncertainty: Uncertainty, level: float) -> float:
    from scipy.special import stdtrit  # slow to import, and a plain fit does not need it

    if not 0 < level < 1:
        raise InputError(f"The interval level must lie between 0 and 1, such as 0.95, not {level:g}.")
    return float(stdtrit(uncertainty.degrees_of_freedom, (1 + level) / 2))
