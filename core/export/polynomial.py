"""A polynomial as it is written down: on plain or centred variables, with no more digits than it needs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.curves.expression import ONE, Expression, call, input_at, number
from core.curves.polynomial import Polynomial
from core.curves.terms import Scaling, Term
from core.dataset.features import Feature
from core.export.rounding import FULL, Precision, shortest
from core.model import Model
from core.support.arrays import Floats

_DUST = 1e-12  # of y's spread: a weight that moves the curve less is the solver's rounding
_WIDEST_EXPONENT = 100  # past 1e±100, a power of x leaves its coefficient too little room in float64
_WORTH_CENTRING = 10  # centring must shrink the terms this much, or it is only clutter


@dataclass(frozen=True, eq=False)
class Written:
    """Σ coefficient · term, on the variables (x − centre) / scale."""

    curve: Polynomial
    scaling: Scaling
    coefficients: Floats  # one for each of the curve's terms, zeros included
    reach: Floats  # each term's largest size in the training range

    @property
    def size(self) -> float:
        """What the terms add up to without their signs. Rounding errors are in proportion to it."""
        return float(np.abs(self.coefficients) @ self.reach)

    def variable(self, place: int) -> Expression:
        return (input_at(place) - self.scaling.centres[place]) / self.scaling.scales[place]

    def factors(self, term: Term) -> list[Expression]:
        return [
            call("equals", input_at(place), power) if self.curve.categorical[place] else self.variable(place) ** power
            for place, power in enumerate(term)
            if power
        ]

    def term_by_term(self, keeps_zeros: bool) -> Expression:
        return _sum(
            [
                _product(number(coefficient), *self.factors(term))
                for coefficient, term in zip(self.coefficients, self.curve.powers, strict=True)
                if coefficient or (keeps_zeros and any(term))
            ]
        )

    def horner(self) -> Expression:
        """Horner's rule in several variables: (a·x + b)·x + c.

        It needs no power function, and names x least often, which counts where x is a long expression. The brackets
        open on the left because SQLite's parser overflows at degree 20 when they open on the right.
        """
        return self._nested(
            {term: each for term, each in zip(self.curve.powers, self.coefficients, strict=True) if each}
        )

    def _nested(self, coefficients: dict[Term, float]) -> Expression:
        quotients: dict[tuple[int, int], dict[Term, float]] = defaultdict(dict)
        for term, coefficient in coefficients.items():
            if used := [place for place, power in enumerate(term) if power]:
                # A level is taken out first, so that it multiplies its whole curve once.
                place = max(used, key=self.curve.categorical.__getitem__)
                taken = term[place] if self.curve.categorical[place] else 1
                quotients[place, taken][*term[:place], term[place] - taken, *term[place + 1 :]] = coefficient
        summands = [
            _product(self._nested(quotient), *self.factors((0,) * place + (taken,)))
            for (place, taken), quotient in sorted(quotients.items(), key=lambda item: item[0])
        ]
        return _sum(summands + [number(each) for term, each in coefficients.items() if not any(term)])


def _product(first: Expression, *others: Expression) -> Expression:
    """Unlike `product`, it keeps a zero. Like `_sum`, it leaves each variable whole."""
    factors = others if first == ONE and others else (first, *others)
    return call("multiply", *factors) if len(factors) > 1 else factors[0]


def _sum(summands: list[Expression]) -> Expression:
    return call("add", *summands) if len(summands) > 1 else next(iter(summands), number(0))


def written(model: Model, curve: Polynomial, weights: Floats, precision: Precision, spread: float) -> Written:
    """The curve with one output's weights, where `spread` is that of its values."""
    features = model.features
    with np.errstate(all="ignore"):
        reach = _reach(curve, features, curve.scaling)
        yardstick = spread or float(np.abs(weights) @ reach)
        # A constant y has no spread to be measured against, so it keeps all its digits.
        tolerance = (precision if spread else FULL).tolerance * yardstick
        share = tolerance / curve.size
        real = np.abs(weights) * reach > min(_DUST * yardstick, share / 2)
        remainders = None if model.remainders is None else model.remainders * real

        def about(centres: Floats) -> Written:
            scaling = Scaling(centres, _scales(curve, features, centres))
            coefficients = curve.rescaled(weights * real, scaling, remainders)
            return Written(curve, scaling, coefficients, _reach(curve, features, scaling))

        if model.lambda_ and curve.scaling.centres.any():
            # On any other centre, lasso's zeros would mix with the higher terms.
            form = _with_short_centres(about(curve.scaling.centres), features, tolerance / 4)
        elif (form := about(np.zeros(len(features)))).size > precision.cancellation * yardstick:
            centred = about(np.array(list(map(_round_centre, features, curve.centres))))
            form = form if form.size <= _WORTH_CENTRING * centred.size else centred
        if not math.isfinite(form.size + tolerance):
            raise OverflowError
        allowed = share / 2 / form.reach
    if model.lambda_:
        # Only a true zero may look like one: ridge shrinks, and lasso removes.
        allowed[1:] = np.minimum(allowed, np.abs(form.coefficients) / 100)[1:]
    return replace(form, coefficients=np.array(list(map(shortest, form.coefficients.tolist(), allowed.tolist()))))


def _scales(curve: Polynomial, features: Sequence[Feature], centres: Floats) -> Floats:
    exponents = np.clip(np.floor(np.log10(_farthest(features, centres))), -300, 300)
    plain = np.array(curve.categorical) | (np.abs(exponents) * curve.degree <= _WIDEST_EXPONENT)
    return np.array([float(f"1e{exponent:.0f}") for exponent in np.where(plain, 0, exponents)])


def _round_centre(feature: Feature, mean: float) -> float:
    if feature.is_category:
        return 0.0
    centre = mean if mean and feature.low < mean < feature.high else feature.low / 2 + feature.high / 2
    return shortest(centre, min(centre - feature.low, feature.high - centre) / 20)


def _with_short_centres(form: Written, features: Sequence[Feature], tolerance: float) -> Written:
    """The same coefficients, on centres that are rounded as far as the curve's steepest slope allows."""
    centres = form.scaling.centres
    farthest = _farthest(features, centres)
    slopes = (np.abs(form.coefficients) * form.reach) @ form.curve.terms.table / farthest
    allowed = np.fmin(tolerance / len(centres) / slopes, farthest / 1000)
    short = np.array(list(map(shortest, centres.tolist(), allowed.tolist())))
    return replace(form, scaling=Scaling(short, form.scaling.scales))


def _farthest(features: Sequence[Feature], centres: Floats) -> Floats:
    ranges = np.array([(feature.low, feature.high) for feature in features], dtype=np.float64)
    return np.abs(ranges - centres[:, None]).max(axis=1)


def _reach(curve: Polynomial, features: Sequence[Feature], scaling: Scaling) -> Floats:
    farthest = np.where(curve.categorical, 1.0, _farthest(features, scaling.centres) / scaling.scales)
    return np.prod(farthest**curve.terms.table, axis=1)
