"""x from y: every place in the training range where the curve has a given value.

Between two roots of its derivative a polynomial only rises or only falls, so it has at most one root there, which
bisection cannot miss. A companion matrix would turn a double root into a complex pair, or into two.
"""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from core.curves.terms import Scaling
from core.errors import InputError
from core.model.model import Model
from core.support.arrays import EPSILON, Floats

FLAT = "The curve is flat, so y says nothing about x. Fit a model of degree 1 or more, with a weaker penalty if any."

_ROUNDING = 4 * EPSILON  # of the sum of the terms' sizes
_FIT_DUST = 1e-14  # of y's spread: what a fit leaves on data that lie exactly on a curve
_HALVINGS = 110


def why_not_one_x(model: Model) -> str:
    if len(model.features) > 1:
        return f"Solving for x needs a model with one feature, and this has {len(model.features)}. Fit one alone."
    if model.features[0].is_category:
        return f"{model.features[0].name!r} is a category, which has no x to solve for. Fit a number or a date."
    return ""


def solve_for_x(model: Model, y: float) -> Floats:
    """The roots in the training range, sorted and each once, in the feature's encoded unit."""
    if reason := why_not_one_x(model):
        raise InputError(reason)
    if not math.isfinite(y):
        raise InputError(f"x cannot be found for y = {y}. Give a finite number.")
    feature = model.features[0]
    # A model on raw powers of a year is centred on 0, far from its range, where its terms cancel.
    centre, scale = min(max(float(model.scaling.centres[0]), feature.low), feature.high), feature.high - feature.low
    curve = model.weights_on(Scaling(np.array([centre]), np.array([scale]))).tolist()
    ends = {(x - centre) / scale: x for x in (feature.low, feature.high)}
    knots = _knots(curve, *ends)

    # A y that came from `predict` carries the rounding of the model's own terms.
    own_z = model.scaling.apply(centre + scale * np.array([knots]))
    slack = _ROUNDING * (np.abs(model.weights) @ np.abs(model.terms.values(own_z))) + _FIT_DUST * model.y_spread
    heights = [_value(curve, z) for z in knots]
    if not max(heights) - min(heights) > slack.min():
        raise InputError(FLAT)
    roots = _roots([curve[0] - float(y), *curve[1:]], knots, slack.tolist())
    return np.unique(np.clip([ends.get(z, centre + scale * z) for z in roots], feature.low, feature.high))


def _knots(curve: Sequence[float], low: float, high: float) -> list[float]:
    """The ends, and the places between them where the curve is level."""
    slope = [power * coefficient for power, coefficient in enumerate(curve)][1:]
    if not any(slope[1:]):
        return [low, high]
    knots = _knots(slope, low, high)
    slack = _ROUNDING * _value([abs(coefficient) for coefficient in slope], min(-low, high))
    return sorted({low, high, *_roots(slope, knots, [slack] * len(knots))})


def _roots(curve: Sequence[float], knots: list[float], slack: Sequence[float]) -> list[float]:
    """A knot within its slack of zero is a root, and so is the crossing between two knots of opposite sign."""
    values = [_value(curve, z) for z in knots]
    signs = {z: (value > near) - (value < -near) for z, value, near in zip(knots, values, slack, strict=True)}
    roots = [_bisect(curve, left, right) for left, right in pairwise(knots) if signs[left] * signs[right] < 0]
    for sign, neighbours in groupby(knots, signs.get):
        if sign == 0:
            run = list(neighbours)  # the curve never leaves zero between them, so they are one root
            roots.append(next((z for z in run if z in (knots[0], knots[-1])), run[len(run) // 2]))
    return roots


def _bisect(curve: Sequence[float], left: float, right: float) -> float:
    rising = _value(curve, left) < 0
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        value = _value(curve, middle)
        if value == 0 or middle in (left, right):
            break
        left, right = (middle, right) if (value < 0) == rising else (left, middle)
    return middle


def _value(curve: Sequence[float], z: float) -> float:
    value = 0.0
    for coefficient in reversed(curve):
        value = value * z + coefficient
    return value
