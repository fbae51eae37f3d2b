"""The last digits of a least-squares fit: iterative refinement in double-double arithmetic.

A number is a pair (high, low) of doubles whose exact sum it is, which gives 32 digits on every platform.
"""

import math
from dataclasses import dataclass

import numpy as np

from core.curves.polynomial import Polynomial
from core.support.arrays import EPSILON, Floats

MOST_CELLS = 30_000  # rows × terms; larger tables keep the plain solution
_ROUNDS = 2

Pair = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Refined:
    parameters: Floats
    remainders: Floats | None  # what float64 cannot hold of each
    total_loss: float


def refine(curve: Polynomial, x: Floats, y: Floats, parameters: Floats, root: Floats) -> Refined:
    """`root`·`root`ᵀ is the inverse of termsᵀ·terms."""
    terms = _term_values(curve, x)
    solution = parameters, np.zeros_like(parameters)
    for _ in range(_ROUNDS):
        residuals = _residuals(terms, solution, y)
        high, low = _multiply(terms, residuals)
        gradient = np.array([math.fsum(row) for row in high.tolist()]) + low.sum(axis=1)
        solution = _add(solution, (root @ (gradient @ root), np.zeros_like(parameters)))
    errors = _residuals(terms, solution, y)[0]
    squared_error = float(errors @ errors)
    # Residuals below the rounding of y itself are no residuals.
    return Refined(*solution, squared_error / 2 if squared_error > EPSILON**2 * (y @ y) else 0.0)


def _term_values(curve: Polynomial, x: Floats) -> Pair:
    scales = curve.scaling.scales[:, None]
    centred, error = _exact_sum(x, -curve.scaling.centres[:, None])
    z = centred / scales
    product, product_error = _exact_product(z, scales)
    z_low = ((centred - product) - product_error + error) / scales
    high, low = np.ones((len(curve.terms), x.shape[1])), np.zeros((len(curve.terms), x.shape[1]))
    for index, (earlier, feature, level) in enumerate(curve.terms.recipes, 1):
        if level:
            high[index] = x[feature] == level
        else:
            high[index], low[index] = _multiply((high[earlier], low[earlier]), (z[feature], z_low[feature]))
    return high, low


def _residuals(terms: Pair, parameters: Pair, y: Floats) -> Pair:
    total = y, np.zeros_like(y)
    for product in zip(*_multiply(terms, (-parameters[0][:, None], -parameters[1][:, None])), strict=True):
        total = _add(total, product)
    return total


def _add(a: Pair, b: Pair) -> Pair:
    total, error = _exact_sum(a[0], b[0])
    return _exact_sum(total, error + a[1] + b[1])


def _multiply(a: Pair, b: Pair) -> Pair:
    product, error = _exact_product(a[0], b[0])
    return product, error + a[0] * b[1] + a[1] * b[0]


def _exact_sum(a: Floats, b: Floats) -> Pair:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _exact_product(a: Floats, b: Floats) -> Pair:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(a: Floats) -> Pair:
    """26 bits each, so that products of halves are exact."""
    stretched = a * (2**27 + 1)
    high = stretched - (stretched - a)
    return high, a - high
