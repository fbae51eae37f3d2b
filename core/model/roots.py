"""x from y: every place in the training range where the curve has a given value.

Between two roots of its slope a curve only rises or only falls, so it has at most one root there, which a bracketing
method cannot miss. A companion matrix would turn a polynomial's double root into a complex pair, or into two.
"""

import math
from collections.abc import Callable
from itertools import groupby

import numpy as np

from core.curves.expression import derivative, evaluate, input_at
from core.curves.polynomial import Polynomial
from core.curves.terms import Scaling
from core.errors import InputError
from core.model.model import Model
from core.support.arrays import EPSILON, Floats

FLAT = "The curve is flat, so y says nothing about x. Fit another curve, with a weaker penalty if any."

_ROUNDING = 4 * EPSILON  # of the sum of the terms' sizes
_FIT_DUST = 1e-14  # of y's spread: what a fit leaves on data that lie exactly on a curve
_AT_ONCE = 2**14  # the solver keeps some thirty numbers for each root
_CALENDAR = {"month", "mod", "floor"}
Function = Callable[[Floats], Floats]


def why_not_one_x(model: Model) -> str:
    if model.loss.classes:
        return f"{model.target!r} is a class, which does not lead back to one x. Fit a number."
    if len(model.features) > 1:
        return f"Solving for x needs a model with one feature, and this has {len(model.features)}. Fit one alone."
    if model.features[0].is_category:
        return f"{model.features[0].name!r} is a category, which has no x to solve for. Fit a number or a date."
    if any(node.op in _CALENDAR for node in model.curve.expression(model.parameters).walk()):
        return "The curve follows the calendar, so the same y comes round again and does not lead back to one date."
    return ""


def solve_for_x(model: Model, y: float) -> Floats:
    """The roots in the training range, sorted and each once, in the feature's encoded unit."""
    knots = turning_points(model)
    if not math.isfinite(y):
        raise InputError(f"x cannot be found for y = {y}. Give a finite number.")
    return _roots(lambda x: model.evaluate(x[None]) - y, knots, rounding_in_y(model, knots))


def turning_points(model: Model) -> Floats:
    """The ends of the training range, and the places between them where the curve is level."""
    if reason := why_not_one_x(model):
        raise InputError(reason)
    low, high = model.features[0].low, model.features[0].high
    if isinstance(model.curve, Polynomial):
        # A model on raw powers of a year is centred on 0, far from its range, where its terms cancel.
        centre, scale = np.clip(model.curve.centres[0], low, high), high - low
        weights = model.curve.rescaled(
            model.parameters, Scaling(np.array([centre]), np.array([scale])), model.remainders
        )
        knots = np.array([low, high])
        for order in range(len(weights) - 2, 0, -1):  # the roots of each derivative part those of the one before
            slope = np.polynomial.Polynomial(weights).deriv(order)
            slack = _ROUNDING * np.polynomial.polynomial.polyval(
                min(centre - low, high - centre) / scale, np.abs(slope.coef)
            )
            knots = np.union1d([low, high], _roots(lambda x, f=slope: f((x - centre) / scale), knots, slack))  # type: ignore[misc]
    else:
        tree = derivative(model.curve.expression(model.parameters), input_at(0))
        knots = np.union1d(
            [low, high], _roots(lambda x: next(evaluate([tree], [x])) + 0 * x, fine_grid(low, high), 0.0)
        )
    if not np.ptp(model.evaluate(knots[None])) > rounding_in_y(model, knots).min():
        raise InputError(FLAT)
    return knots


def fine_grid(start: float, end: float) -> Floats:
    """From start to end, and finer near each, where a dilution series is crowded."""
    near = np.geomspace(1e-9, 0.05, 600)
    shares = np.unique(np.concatenate([np.linspace(0, 1, 2_001), near, 1 - near]))
    return np.append(start + shares[:-1] * (end - start), end)


def rounding_in_y(model: Model, x: Floats) -> Floats:
    """A y that came from `predict` carries the rounding of the model's own terms."""
    with np.errstate(all="ignore"):
        sizes = np.nan_to_num(
            np.abs(model.parameters) @ np.abs(model.curve.jacobian(model.parameters, x[None])), posinf=0
        )
    raw, predict = model.raw(x[None]), model.loss.predict
    return predict(raw + _ROUNDING * (sizes + np.abs(raw)) + _FIT_DUST * model.y_spread) - predict(raw)


def crossings(function: Function, left: Floats, right: Floats, heights: Floats) -> Floats:
    """Where the function has each height, between a left and a right that bracket it."""
    from scipy.optimize.elementwise import find_root

    def miss(x: Floats, height: Floats) -> Floats:
        return function(x.ravel()).reshape(x.shape) - height

    blocks = (slice(start, start + _AT_ONCE) for start in range(0, len(left), _AT_ONCE))
    return np.concatenate([[], *(find_root(miss, (left[at], right[at]), args=(heights[at],)).x for at in blocks)])


def _roots(function: Function, knots: Floats, slack: Floats | float) -> Floats:
    """A knot within its slack of zero is a root, and so is the crossing between two knots of opposite sign."""
    values = function(knots)
    signs = np.where(np.abs(values) <= slack, 0, np.sign(values))
    changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    roots = crossings(function, knots[changes], knots[changes + 1], np.zeros(len(changes))).tolist()
    for sign, neighbours in groupby(range(len(knots)), signs.__getitem__):
        if sign == 0:
            run = list(neighbours)  # the curve never leaves zero between them, so they are one root
            roots.append(knots[next((place for place in run if place in (0, len(knots) - 1)), run[len(run) // 2])])
    return np.unique(roots)
