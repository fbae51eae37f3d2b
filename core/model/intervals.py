"""Intervals for predictions and coefficients, each only where it is valid."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.curves.curve import Curve
from core.curves.formula import Formula, derived_figures, full_name
from core.errors import InputError
from core.model.model import Model
from core.model.uncertainty import NORMAL_SCORES, Uncertainty, compared_scale
from core.objective.losses.loss import Loss
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import SquaredLog
from core.settings import LEVEL
from core.support.arrays import Floats

Band = tuple[Floats, Floats]  # its low and its high end


@dataclass(frozen=True, eq=False)
class Bands:
    """In the target's own terms. They need not be symmetric about the curve."""

    confidence: Band | None  # for the curve itself
    prediction: Band | None  # for a new row


def bands(model: Model, x: Floats, level: float = LEVEL) -> Bands:
    """At encoded features (features, rows)."""
    uncertainty, loss = model.uncertainty, model.loss
    t = critical_value(uncertainty.degrees_of_freedom if uncertainty else None, level)
    if uncertainty is None or loss.outputs > 1:
        return Bands(None, None)
    raw, root = model.raw(x), uncertainty.root if uncertainty.band_root is None else uncertainty.band_root
    with np.errstate(over="ignore", invalid="ignore"):
        error = np.zeros(len(raw)) if root is None else _standard_error(model.curve, model.parameters, root, x)
        below, above = _allowance(model, x, t) if uncertainty.rival else (0.0, 0.0)
        of_curve = raw - t * error - below, raw + t * error + above
        if loss.classes:
            return Bands(_through(loss, of_curve), None)
        of_row = _for_a_new_row(uncertainty, loss, x, raw, error, of_curve, level)
        if model.horizon and model.horizon.widening:
            ahead = model.horizon.clock(model.features).times(x) - model.horizon.last
            later = ahead > 0
            widened = model.horizon.widening.bands(ahead[later], raw[later], level)
            of_curve[0][later], of_curve[1][later] = widened[0]
            if isinstance(loss, Poisson):  # a count's own scatter follows from its mean
                error[later] = (widened[0][1] - raw[later]) / t
                of_row = _for_a_new_row(uncertainty, loss, x, raw, error, of_curve, level)
            else:
                of_row[0][later], of_row[1][later] = widened[1]
        confidence = None if root is None else _through(loss, of_curve)
        prediction = _to_target(loss, of_row[0]), _to_target(loss, of_row[1])
    if uncertainty.never_negative:
        floor = np.where(loss.predict(raw) < 0, -np.inf, 0.0)
        prediction = np.maximum(prediction[0], floor), prediction[1]
        confidence = confidence and (np.maximum(confidence[0], floor), confidence[1])
    return Bands(confidence, prediction)


def _to_target(loss: Loss, values: Floats) -> Floats:
    if isinstance(loss, SquaredLog):
        return np.exp(values)  # a quantile needs no smearing
    return loss.predict(values) if loss.is_least_squares else values


def _through(loss: Loss, band: Band) -> Band:
    return loss.predict(band[0]), loss.predict(band[1])


def _standard_error(curve: Curve, parameters: Floats, root: Floats, x: Floats) -> Floats:
    return np.sqrt(curve.squared_lengths(root, parameters, x))


def _allowance(model: Model, x: Floats, t: float) -> Band:
    """How far the rival's band reaches below and above the model's own. Beyond the data, as far as at their edge."""
    assert model.uncertainty and model.uncertainty.rival
    uncertainty, rival = model.uncertainty, model.uncertainty.rival
    root = uncertainty.root if uncertainty.band_root is None else uncertainty.band_root
    inside = np.array(
        [values.clip(feature.low, feature.high) for feature, values in zip(model.features, x, strict=True)]
    )
    apart = rival.curve.raw(rival.parameters, inside) - model.raw(inside)
    wider = t * _standard_error(rival.curve, rival.parameters, rival.root, inside)
    if root is not None:
        wider -= t * _standard_error(model.curve, model.parameters, root, inside)
    return np.fmax(wider - apart, 0.0), np.fmax(wider + apart, 0.0)


def _for_a_new_row(
    uncertainty: Uncertainty, loss: Loss, x: Floats, raw: Floats, error: Floats, of_curve: Band, level: float
) -> Band:
    centre = compared_scale(loss, raw)
    sd = uncertainty.spread.at(x, centre) if uncertainty.spread else uncertainty.sd
    t = critical_value(uncertainty.degrees_of_freedom, level)
    down, up = -t, t
    if uncertainty.quantiles:
        low, middle, high = np.interp([-t, 0, t], NORMAL_SCORES, uncertainty.quantiles)
        down, up = middle + (np.array([low, high]) - middle) * max(1.0, t / NORMAL_SCORES[-1])
    of_centre = t * error if loss.is_least_squares else np.abs(compared_scale(loss, raw + t * error) - centre)
    low_end = np.minimum(centre - np.hypot(min(down, 0.0) * sd, of_centre), compared_scale(loss, of_curve[0]))
    high_end = np.maximum(centre + np.hypot(max(up, 0.0) * sd, of_centre), compared_scale(loss, of_curve[1]))
    return low_end, high_end


def coefficient_table(model: Model, level: float = LEVEL) -> pd.DataFrame:
    """In the user's units. A named curve's derived figures, such as a half-life, follow its parameters."""
    from scipy.special import ndtr, stdtr

    names, estimates, errors = model.term_names, model.coefficients, model.std_errors
    uncertainty, curve = model.uncertainty, model.curve
    if isinstance(curve, Formula) and curve.derived:
        values, gradients = derived_figures(curve, model.parameters)
        names, estimates = names + [full_name(each) for each in curve.derived], np.append(estimates, values)
        if errors is not None and uncertainty and uncertainty.root is not None:
            is_unfixed = gradients[:, list(uncertainty.without_error)].any(axis=1)
            with np.errstate(over="ignore", invalid="ignore"):
                of_derived = np.linalg.norm(gradients @ uncertainty.root, axis=1)
            errors = np.append(errors, np.where(is_unfixed, np.nan, of_derived))
    table = pd.DataFrame({"term": names, "coefficient": estimates})
    if errors is None or uncertainty is None:
        return table
    freedom = uncertainty.degrees_of_freedom
    with np.errstate(divide="ignore", invalid="ignore"):
        reach, score = (
            critical_value(freedom, level) * errors,
            -np.abs(estimates) / np.where(errors > 0, errors, np.nan),
        )
        p_values = 2 * (ndtr(score) if freedom is None else stdtr(freedom, score))
        return table.assign(std_error=errors, low=estimates - reach, high=estimates + reach, p_value=p_values)


def critical_value(degrees_of_freedom: float | None, level: float) -> float:
    from scipy.special import ndtri, stdtrit  # slow to import, and a plain fit does not need it

    if not 0 < level < 1:
        raise InputError(f"The interval level must lie between 0 and 1, such as 0.95, not {level:g}.")
    share = (1 + level) / 2
    return float(ndtri(share) if degrees_of_freedom is None else stdtrit(degrees_of_freedom, share))
