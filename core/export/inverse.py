"""x from y in closed form, for a line or a parabola."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from core.dataset.features import Feature
from core.errors import InputError
from core.export.description import Description, Summand, Syntax
from core.export.polynomial import FIFTEEN_DIGITS, READABLE, Polynomial, Precision, Variable, polynomial, shortest
from core.export.text import mention, training_range, unused, value_of
from core.model import Model
from core.model.roots import FLAT, why_not_one_x
from core.support.arrays import rounded

BRANCHES = ("lower", "upper")
_AT_THE_END = 1e-9  # of the range: a turn this close to an end leaves one branch in the range


def why_no_inverse(model: Model) -> str:
    """Why x cannot be exported as a formula in y, or nothing where it can."""
    if reason := why_not_one_x(model):
        return reason
    degree = len(_coefficients(polynomial(model, FIFTEEN_DIGITS))) - 1
    if degree > 2:
        return (
            f"x from y has a closed form only up to degree 2, and this curve has degree {degree}. Lower the degree, "
            f"or swap the axes: fit {model.features[0].name!r} as the target, with {model.target!r} as the feature"
            + (", once the dates are written as numbers." if model.features[0].kind == "date" else ".")
        )
    return "" if len(_coefficients(polynomial(model, READABLE))) > 1 else FLAT


def describe_inverse(model: Model, precision: Precision) -> Description:
    """Solves y = c + b·u + a·u² for u = (x − centre) / scale, in a form that subtracts no nearly equal numbers."""
    if reason := why_no_inverse(model):
        raise InputError(reason)
    curve = polynomial(model, precision)
    x, feature = curve.variables[0], model.features[0]
    c, b, a = [*_coefficients(curve), 0.0][:3]
    width = feature.high - feature.low
    turn = x.centre - x.scale * b / (2 * a) if a else math.inf
    turns_inside = feature.low + _AT_THE_END * width < turn < feature.high - _AT_THE_END * width
    side = math.copysign(1.0, feature.low + width / 2 - turn)  # of the turn, where the training range lies

    reached = model.evaluate(np.array([[feature.low, feature.high, turn if turns_inside else feature.low]]))
    low, high = (shortest(float(end), READABLE.tolerance * np.ptp(reached)) for end in (reached.min(), reached.max()))
    y = Feature(model.target, "number", low, high)
    remarks = [f"Trust a result only from {training_range(feature)}, the training range of {mention(feature.name)}."]
    remarks += ["A value that the curve never reaches gives no number."] * bool(a)
    arithmetic: Callable[[Syntax], list[Summand]]

    if not a:
        inputs, arithmetic = [Variable(y, c, b)], partial(_line, x)
    elif not turns_inside and side * (x.centre - turn) > 0:
        bend = rounded(4 * a / b, 2 - math.floor(math.log10(precision.tolerance)))
        inputs, arithmetic = [Variable(y, c, b)], partial(_from_the_centre, x, bend)
    else:
        turn = shortest(turn, precision.tolerance * width / 8)
        inputs = [Variable(y, shortest(c - b / (4 * a) * b, curve.tolerance / 4), a)]
        arithmetic = partial(_from_the_turn, turn, x.scale * (1 if turns_inside else side), turns_inside)
    if turns_inside:
        branch = unused("branch", {model.target.lower()})
        inputs.append(Variable(Feature(branch, "category", levels=BRANCHES)))
        where = value_of(feature, shortest(turn, width / 1e6))
        remarks.append(
            f"The curve turns inside the training range, at {mention(feature.name)} = {where}, so there are two "
            "answers: 'lower' gives the one below the turn and 'upper' the one above it."
        )
    return Description("solve", tuple(inputs), feature, arithmetic, model.shortfall, tuple(remarks))


def _coefficients(curve: Polynomial) -> list[float]:
    """From the constant up to the highest power that is not zero."""
    return list(np.trim_zeros([monomial.coefficient for monomial in curve.monomials], "b"))


def _line(x: Variable, syntax: Syntax) -> list[Summand]:
    """u = r, with r = (y − c) / b"""
    return _placed(syntax, x.centre, x.scale, syntax.variable(0))


def _from_the_centre(x: Variable, bend: float, syntax: Syntax) -> list[Summand]:
    """u = 2r / (1 + √(1 + 4a/b · r)), with r = (y − c) / b. It stays exact as the parabola straightens."""
    one, r = syntax.product(1.0), syntax.variable(0)
    below = syntax.sum([one, (False, syntax.root(syntax.sum([one, syntax.product(bend, r)])))])
    return _placed(syntax, x.centre, 2 * x.scale, syntax.ratio(r, below))


def _from_the_turn(turn: float, stretch: float, both_sides: bool, syntax: Syntax) -> list[Summand]:
    """u = u at the turn ± √r, with r = (y − y at the turn) / a"""
    sign = syntax.either_sign(1) + syntax.times if both_sides else ""
    return _placed(syntax, turn, stretch, sign + syntax.root(syntax.variable(0)))


def _placed(syntax: Syntax, start: float, stretch: float, text: str) -> list[Summand]:
    step = (stretch < 0, text) if abs(stretch) == 1 else syntax.product(stretch, text)
    return [syntax.product(start), step] if start else [step]
