"""How many digits a written number needs."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.curves.expression import Expression, call, number
from core.dataset.features import Feature
from core.support.arrays import Floats, rounded

STEP_FUNCTIONS = {"floor", "mod", "month", "greater", "equals", "is_empty"}
_PROBES = 256


@dataclass(frozen=True)
class Precision:
    """Both are in units of y's spread."""

    tolerance: float  # how far rounding may move the curve, anywhere in the training range
    cancellation: float  # how large a polynomial's expanded terms may grow before the centred form is used


READABLE = Precision(tolerance=2e-7, cancellation=1e4)
FIFTEEN_DIGITS = Precision(tolerance=3e-11, cancellation=1e3)
FULL = Precision(tolerance=1e-14, cancellation=1e3)


def shortest(value: float, allowed: float) -> float:
    """A number with few digits that is within `allowed` of the value."""
    if abs(value) <= allowed:
        return 0.0
    if not allowed > 0:
        return value
    decimals = math.ceil(-math.log10(2 * allowed))
    shorter = round(value, decimals - 1)
    return shorter if abs(shorter - value) <= allowed else round(value, decimals)


def shortened(tree: Expression, measure: Callable[[Expression], Floats], tolerance: float) -> Expression:
    """With the fewest digits that move what is measured of it by no more than the tolerance."""
    exact = measure(tree)

    def is_enough(digits: int) -> bool:
        return bool(np.all((np.abs(measure(_to_digits(tree, digits)) - exact) <= tolerance) | ~np.isfinite(exact)))

    return _to_digits(tree, bisect_left(range(17), True, lo=4, key=is_enough))


def _to_digits(node: Expression, digits: int) -> Expression:
    if node.op == "number":
        return number(rounded(node.value, digits))
    if node.op in STEP_FUNCTIONS or not node.operands:
        return node  # the least change could move a step past a row
    return call(node.op, *(_to_digits(operand, digits) for operand in node.operands))


def probes(features: Sequence[Feature]) -> Floats:
    """Encoded rows all over the training range, with every level, and crowded at the low end as dilutions are."""
    shares = np.concatenate([np.linspace(0, 1, _PROBES - 64), np.geomspace(1e-7, 0.1, 64)])
    columns = [
        np.arange(_PROBES) % len(each.levels) if each.is_category else each.low + shares * (each.high - each.low)
        for each in features
    ]
    x = np.random.default_rng(0).permuted(np.array(columns, dtype=np.float64), axis=1)
    fills = [row[0] if feature.fill is None else feature.fill for feature, row in zip(features, x, strict=True)]
    return np.column_stack([x, fills])
