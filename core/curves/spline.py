"""The terms of a quadratic spline: a line, and a bend between each pair of neighbouring knots.

A bend is 0 before its first knot, a parabola up to its second, and a line of slope 1 from there on. So its coefficient
is how much the curve's slope changes between the two knots, and beyond the data the spline continues as a line.
"""

import math
from itertools import pairwise

import numpy as np

from core.curves.basis import Term
from core.curves.expression import Expression, call, input_at
from core.dataset.features import Feature
from core.support.arrays import Floats

_EVENNESS = 0.4  # how much the values' distances count beside their ranks, so that the tails get knots too
_NARROWEST_BEND = 1e-7  # of the range; a narrower one would lose its digits


def place_knots(values: Floats, bends: int) -> Floats:
    """At most `bends` + 1 short numbers that span the values, closer together where there are more of them."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > bends + 1:
        # The root keeps a value that most rows share, such as 0, from using up the knots.
        ranks = np.cumsum(np.sqrt(counts))
        ranks += _EVENNESS * ranks[-1] * (distinct - distinct[0]) / np.ptp(distinct)
        distinct = np.unique(distinct[ranks.searchsorted(np.linspace(ranks[0], ranks[-1], bends + 1))])
    apart = np.diff(distinct, prepend=-np.inf) > _NARROWEST_BEND * np.ptp(distinct)
    knots = distinct[apart]
    if len(knots) < 2:
        return knots
    gaps = np.diff(knots)
    room = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    return np.array([shortened(knot, gap / 10) for knot, gap in zip(knots.tolist(), room.tolist(), strict=True)])


def shortened(value: float, within: float) -> float:
    """The value without the digits that are smaller than `within`."""
    return round(float(value), -math.floor(math.log10(within))) + 0.0


def bend(x: Expression, start: float, end: float) -> Expression:
    return (call("max", x - start, 0) ** 2 - call("max", x - end, 0) ** 2) / shortened(
        2 * (end - start), 1e-9 * (end - start)
    )


def bend_terms(x: Expression, knots: Floats, name: str, part: str) -> list[Term]:
    return [
        Term(f"{name} bend {start:.12g} to {end:.12g}", bend(x, start, end), part)
        for start, end in pairwise(knots.tolist())
    ]


def input_name(feature: Feature) -> str:
    return f"log({feature.name})" if feature.log else feature.name


def line_term(feature: Feature, place: int) -> Term:
    return Term(input_name(feature), input_at(place), feature.name)


def level_terms(feature: Feature, place: int) -> list[Term]:
    """One for each level, the first included."""
    return [
        Term(f"{feature.name}={level}", call("equals", input_at(place), number), feature.name)
        for number, level in enumerate(feature.levels)
    ]


def empty_mark(feature: Feature, place: int) -> Term:
    assert feature.fill is not None
    return Term(f"{feature.name} is empty", call("is_empty", input_at(place), feature.fill), feature.name)
