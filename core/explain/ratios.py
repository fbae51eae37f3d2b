"""Odds ratios and rate ratios: by what factor each feature multiplies the odds, or the expected count."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.dataset.cache import remembered
from core.dataset.features import Feature
from core.explain.section import typical_row
from core.model.fitted import Fitted
from core.model.intervals import LEVEL, critical_value
from core.model.model import Model
from core.support.arrays import Floats
from core.support.wording import figure

_ROWS_FOR_QUARTILES, _ROWS_TO_COMPARE = 2_000, 40
_READABLE_SPREADS = 0.3, 30  # beyond these, a ratio for one unit is all but 1, or absurd


@remembered
def ratio_table(fit: Fitted) -> pd.DataFrame | None:
    """None for a loss with no logarithmic link.

    A feature that acts as a line has one ratio for every step. For any other, the ratio is from its lower quartile to
    its upper one, with the other features at typical values.
    """
    model = fit.model
    if model is None or not model.loss.ratio_name:
        return None
    names = [feature.name for feature in fit.dataset.features]
    places = [names.index(feature.name) for feature in model.features]
    x, typical = fit.dataset.training.sample(_ROWS_FOR_QUARTILES).x[places], typical_row(fit.dataset)[places]
    lines = []
    for place, feature in enumerate(model.features):
        for change, ends in _changes(model, place, x):
            rows = np.repeat(typical[:, None], 2, axis=1)
            rows[place] = ends
            lines += [(feature.name, change, *each) for each in _ratios(model, rows)]
    table = pd.DataFrame(lines, columns=["feature", "change", "class", model.loss.ratio_name, "low", "high"])
    table = table.dropna(axis="columns", how="all")
    return table if len(table) else None


def ratio_words(fit: Fitted) -> str:
    """How to read `ratio_table`."""
    classes, uncertainty = fit.dataset.classes, fit.model and fit.model.uncertainty
    quantity = f"odds of {classes[1]!r}" if len(classes) == 2 else "odds" if classes else "expected count"
    sentences = [f"Each change multiplies the {quantity} by its ratio, so 1 means no effect."]
    if len(fit.dataset.features) > 1:
        sentences.append("The other features stay as they are.")
    if uncertainty and not classes:
        sentences.append(f"The intervals allow for a variance of {figure(uncertainty.sd**2, 3)} times the mean.")
    if fit.problem.lambda_:
        sentences.append("The penalty pulls the ratios and their intervals towards 1.")
    return " ".join(sentences)


def _changes(model: Model, place: int, x: Floats) -> Iterator[tuple[str, tuple[float, float]]]:
    """In words, and as the encoded values before and after."""
    feature, values = model.features[place], x[place]
    if feature.is_category:
        for number, level in enumerate(feature.levels[1:], 1):
            yield f"{level}, against {feature.levels[0]}", (0, number)
        return
    values = values[values != feature.fill]
    low, high = np.quantile(values, [0.25, 0.75], method="nearest") if len(values) else (0.0, 0.0)
    if low == high:
        low, high = feature.low, feature.high
    words, step = _step(feature, float(values.std()) if len(values) else 1.0)
    if _acts_as_a_line(model, place, x[:, x[place] != feature.fill][:, :_ROWS_TO_COMPARE], step):
        yield words, (low, low + step)
    else:
        yield f"from {_written(feature, low)} to {_written(feature, high)}", (low, high)


def _step(feature: Feature, spread: float) -> tuple[str, float]:
    if feature.log:
        return "each doubling", math.log(2)
    smallest, largest = _READABLE_SPREADS
    is_yes_or_no = feature.high - feature.low == 1
    is_readable = smallest <= spread <= largest or is_yes_or_no or not spread
    step = 1.0 if is_readable else 10.0 ** math.floor(math.log10(spread / smallest))
    return f"each +{figure(step)} {feature.unit}".strip(), step


def _acts_as_a_line(model: Model, place: int, x: Floats, step: float) -> bool:
    moved = x.copy()
    moved[place] += step
    rises = model.raw(moved) - model.raw(x)
    return bool(rises.size and np.allclose(rises, rises[..., :1], rtol=1e-7, atol=1e-10))


def _written(feature: Feature, value: float) -> str:
    (known,) = feature.decode(np.array([value]))
    return str(known)[:16].replace("T", " ").removesuffix(" 00:00") if feature.kind == "date" else figure(known)


def _ratios(model: Model, rows: Floats) -> Iterator[tuple[str | None, float, float, float]]:
    """From the first row to the second, for each output. Nothing for a feature that the curve does not use."""
    uncertainty, classes = model.uncertainty, model.loss.classes
    rises = np.diff(np.atleast_2d(model.raw(rows)))[:, 0]
    if not rises.any():
        return
    reaches = np.full(len(rises), np.nan)
    if uncertainty and uncertainty.root is not None:
        contrast = np.diff(model.curve.jacobian(model.parameters, rows))[:, 0]
        errors = np.linalg.norm(contrast @ uncertainty.root.reshape(len(rises), len(contrast), -1), axis=-1)
        reaches = critical_value(uncertainty.degrees_of_freedom, LEVEL) * errors
    for output, (rise, reach) in enumerate(zip(rises, reaches, strict=True)):
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp([rise, rise - reach, rise + reach]).tolist()
        yield f"{classes[output + 1]} : {classes[0]}" if len(classes) > 2 else None, ratio, low, high
