"""The model's curve as it is written down: on plain or centred variables, with no more digits than it needs."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.curves.terms import Scaling
from core.dataset.features import Feature
from core.errors import InputError
from core.model import Model
from core.support.arrays import Floats

_DUST = 1e-12  # of y's spread: a weight that moves the curve less is the solver's rounding
_WIDEST_EXPONENT = 100  # past 1e±100, a power of x leaves its coefficient too little room in float64
_WORTH_CENTRING = 10  # centring must shrink the terms this much, or it is only clutter


@dataclass(frozen=True)
class Precision:
    """Both are in units of y's spread."""

    tolerance: float  # how far rounding may move the curve, anywhere in the training range
    cancellation: float  # how large the expanded terms may grow before the centred form is used


READABLE = Precision(tolerance=2e-7, cancellation=1e4)
FIFTEEN_DIGITS = Precision(tolerance=3e-11, cancellation=1e3)
FULL = Precision(tolerance=1e-14, cancellation=1e3)


@dataclass(frozen=True)
class Variable:
    """(x − centre) / scale, where x is the encoded feature."""

    feature: Feature
    centre: float = 0.0
    scale: float = 1.0

    @property
    def is_moved(self) -> bool:
        return (self.centre, self.scale) != (0, 1)


@dataclass(frozen=True)
class Monomial:
    coefficient: float
    factors: tuple[tuple[int, int], ...]  # a variable's place, and its power or level


@dataclass(frozen=True)
class Polynomial:
    variables: tuple[Variable, ...]
    monomials: tuple[Monomial, ...]  # one for each of the model's terms, zeros included
    tolerance: float  # in y's unit


def polynomial(model: Model, precision: Precision) -> Polynomial:
    with np.errstate(all="ignore"):
        reach = _reach(model, model.scaling)
        yardstick = model.y_spread or float(np.abs(model.weights) @ reach)
        # A constant y has no spread to be measured against, so it keeps all its digits.
        tolerance = (precision if model.y_spread else FULL).tolerance * yardstick
        share = tolerance / len(model.terms)
        real = np.abs(model.weights) * reach > min(_DUST * yardstick, share / 2)
        model = replace(model, weights=model.weights * real, remainders=model.remainders * real)

        form = _best_form(model, precision.cancellation * yardstick, tolerance / 4)
        if not math.isfinite(form.size + tolerance):
            raise InputError("This model's numbers overflow in its own training range. Fit it again, in other units.")
        allowed = share / 2 / form.reach
    if model.lambda_:
        # Only a true zero may look like one: ridge shrinks, and lasso removes.
        allowed[1:] = np.minimum(allowed, np.abs(form.coefficients) / 100)[1:]

    coefficients = map(shortest, form.coefficients.tolist(), allowed.tolist())
    factors = (tuple(each for each in enumerate(term) if each[1]) for term in model.terms.powers)
    variables = map(Variable, model.features, form.scaling.centres.tolist(), form.scaling.scales.tolist())
    return Polynomial(tuple(variables), tuple(map(Monomial, coefficients, factors)), tolerance)


def shortest(value: float, allowed: float) -> float:
    """A number with few digits that is within `allowed` of the value."""
    if abs(value) <= allowed:
        return 0.0
    if not allowed > 0:
        return value
    decimals = math.ceil(-math.log10(2 * allowed))
    shorter = round(value, decimals - 1)
    return shorter if abs(shorter - value) <= allowed else round(value, decimals)


@dataclass(frozen=True, eq=False)
class _Form:
    scaling: Scaling
    coefficients: Floats
    reach: Floats  # each term's largest size in the training range

    @classmethod
    def about(cls, model: Model, centres: Floats) -> "_Form":
        exponents = np.floor(np.log10(_farthest(model, centres))).tolist()
        scales = [
            1.0 if feature.is_category or abs(exponent) * model.degree <= _WIDEST_EXPONENT else float(10**exponent)
            for feature, exponent in zip(model.features, np.clip(exponents, -300, 300).tolist(), strict=True)
        ]
        scaling = Scaling(centres, np.array(scales))
        return cls(scaling, model.weights_on(scaling), _reach(model, scaling))

    @property
    def size(self) -> float:
        """What the terms add up to without their signs. Rounding errors are in proportion to it."""
        return float(np.abs(self.coefficients) @ self.reach)


def _best_form(model: Model, largest_size: float, centre_tolerance: float) -> _Form:
    if model.lambda_ and model.scaling.centres.any():
        # On any other centre, lasso's zeros would mix with the higher terms.
        return _with_short_centres(model, _Form.about(model, model.scaling.centres), centre_tolerance)
    expanded = _Form.about(model, np.zeros(len(model.features)))
    if expanded.size <= largest_size:
        return expanded
    centred = _Form.about(model, np.array(list(map(_round_centre, model.features, model.scaling.centres.tolist()))))
    return expanded if expanded.size <= _WORTH_CENTRING * centred.size else centred


def _round_centre(feature: Feature, mean: float) -> float:
    if feature.is_category:
        return 0.0
    centre = mean if mean and feature.low < mean < feature.high else feature.low / 2 + feature.high / 2
    return shortest(centre, min(centre - feature.low, feature.high - centre) / 20)


def _with_short_centres(model: Model, form: _Form, tolerance: float) -> _Form:
    """The same coefficients, on centres that are rounded as far as the curve's steepest slope allows."""
    centres = form.scaling.centres
    farthest = _farthest(model, centres)
    slopes = (np.abs(form.coefficients) * form.reach) @ model.terms.table / farthest
    allowed = np.fmin(tolerance / len(centres) / slopes, farthest / 1000)
    short = np.array(list(map(shortest, centres.tolist(), allowed.tolist())))
    return replace(form, scaling=Scaling(short, form.scaling.scales))


def _farthest(model: Model, centres: Floats) -> Floats:
    ranges = np.array([(feature.low, feature.high) for feature in model.features], dtype=np.float64)
    return np.abs(ranges - centres[:, None]).max(axis=1)


def _reach(model: Model, scaling: Scaling) -> Floats:
    farthest = np.where(model.terms.categorical, 1.0, _farthest(model, scaling.centres) / scaling.scales)
    return np.prod(farthest**model.terms.table, axis=1)
