"""Columns that merely restate the target, such as a price in another currency or a class under another name.

Strength alone is no sign of that: a calibration has an R² of 0.9999 and is honest. A measurement has noise, though,
and a restatement has only rounding. Short of such proof, the column's name must point at the target too.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.support.arrays import Floats
from core.tables import column_kind

_MOST_ROWS = 5_000
_FEWEST_ROWS = 12  # with fewer, or fewer distinct numbers, a perfect match may be chance or design
_LEAST_CORRELATION = 0.9995
_ROUNDING_SLACK = 1.5  # the line through rounded values is itself a little off
_SINGLE_PRECISION = 1e-5  # of the largest value: what six printed digits leave
_CHANCE = 0.01  # that columns of noise seem related to the target
_ON_A_LINE = "on a scale with another zero"
_SHORTEST_STEM = 4  # a shorter name is part of too many others, unless it stands as a word


def restating_columns(frame: pd.DataFrame, target: str, names: Iterable[str]) -> dict[str, str]:
    """Each of `names` that restates the target, with a sentence that says so. None, if no other would be left."""
    names = list(names)
    rows = frame.iloc[:: max(len(frame) // _MOST_ROWS, 1)]
    wanted, found = _values(rows[target]), {}
    for name in names:
        column, own = _where_both(_values(rows[name]), wanted)
        if len(own.values) < _FEWEST_ROWS or "date" in (column.kind, wanted.kind):
            continue
        if how := _restatement(column, own, _is_named_after(name, target)):
            found[name] = how
    others = [name for name in names if name not in found]
    # y = 3 + 2·x beside columns that say nothing of y is a law to be found, and not a thermometer's other scale.
    is_law = list(found.values()) == [_ON_A_LINE] and not any(
        _are_related(*_where_both(_values(rows[name]), wanted), _CHANCE / len(others)) for name in others
    )
    if is_law or not others:
        return {}
    remedy = "To use it, name it as a feature."
    return {name: f"{name!r} was left out, because it is {target!r} {how}. {remedy}" for name, how in found.items()}


@dataclass(frozen=True, eq=False)
class _Column:
    kind: str
    values: Floats  # a number, or a label's code

    def at(self, rows: np.ndarray) -> "_Column":
        return _Column(self.kind, self.values[rows])


def _values(column: pd.Series) -> _Column:
    if (kind := column_kind(column)) == "number":
        return _Column(kind, column.to_numpy(np.float64, na_value=np.nan))
    codes = pd.factorize(column, sort=kind == "date")[0]
    return _Column(kind, np.where(codes < 0, np.nan, codes))


def _where_both(column: _Column, target: _Column) -> tuple[_Column, _Column]:
    both = np.isfinite(column.values) & np.isfinite(target.values)
    return column.at(both), target.at(both)


def _are_related(column: _Column, target: _Column, chance: float) -> bool:
    """By Kruskal and Wallis's test, over the column's labels or the quarters of its values."""
    from scipy.special import chdtrc

    x, ranks = pd.Series(column.values), pd.Series(target.values).rank()
    groups = np.ceil(4 * x.rank(pct=True)) if column.kind in ("number", "date") else x
    if not ranks.var() > 0:
        return False
    statistic = (len(ranks) - 1) * ranks.groupby(groups).transform("mean").var() / ranks.var()
    return bool(groups.nunique() > 1 and chdtrc(groups.nunique() - 1, statistic) < chance)


def _restatement(column: _Column, target: _Column, is_named_after: bool) -> str:
    x, y = column.values, target.values
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return ""
    if target.kind != "number" or np.all((y == y.min()) | (y == y.max())):
        if _count(x) == _count(y) and _are_bands(y, x):
            return "under other labels"
        is_cut = is_named_after and column.kind == "number" and _are_bands(y, x)
        return "before it was cut into classes" if is_cut else ""
    if column.kind == "number" and (how := _of_numbers(x, y, is_named_after)):
        return how
    return "in bands" if is_named_after and _are_bands(x, y) else ""


def _of_numbers(x: Floats, y: Floats, is_named_after: bool) -> str:
    if is_named_after:
        if _correlation(x, y) > _LEAST_CORRELATION:
            return "in other units"
        if _correlation(*(pd.Series(each).rank().to_numpy() for each in (x, y))) > 1 - 1e-6:
            return "on another scale"
    if not _correlation(x, y) > _LEAST_CORRELATION or not _is_line_but_for_rounding(x, y, x.mean(), y.mean()):
        return "as a logarithm" if _is_logarithm(x, y) and not _is_by_design(x) else ""
    if _is_by_design(x):
        return ""
    return "in other units" if is_named_after or _is_line_but_for_rounding(x, y, 0.0, 0.0) else _ON_A_LINE


def _is_logarithm(x: Floats, y: Floats) -> bool:
    if y.min() <= 0 or not _correlation(x, np.log(y)) > _LEAST_CORRELATION:
        return False
    slack = _rounding(x) + _rounding(y) / y
    return any(np.all(np.abs(x - log(y)) <= _ROUNDING_SLACK * slack) for log in (np.log, np.log10))


def _is_line_but_for_rounding(x: Floats, y: Floats, through_x: float, through_y: float) -> bool:
    across, up = x - through_x, y - through_y
    slope = (across @ up) / (across @ across)
    return bool(np.abs(up - slope * across).max() <= _ROUNDING_SLACK * (abs(slope) * _rounding(x) + _rounding(y)))


def _rounding(values: Floats) -> float:
    """How far a value may be from the one that it was rounded from."""
    for decimals in range(9):
        if np.array_equal(values, values.round(decimals)):
            return 0.5 * 10.0**-decimals
    return _SINGLE_PRECISION * float(np.ptp(values))


def _correlation(x: Floats, y: Floats) -> float:
    with np.errstate(all="ignore"):
        return float(abs(np.corrcoef(x, y)[0, 1]))


def _is_by_design(values: Floats) -> bool:
    """Whether they look like the settings of an experiment, or a counter."""
    steps = np.diff(np.unique(values))
    return len(steps) < _FEWEST_ROWS or bool(np.ptp(steps) <= 1e-6 * steps.max())


def _count(values: Floats) -> int:
    return len(pd.unique(values))


def _are_bands(labels: Floats, numbers: Floats) -> bool:
    """Whether each label has several rows, and a range of the numbers to itself."""
    order = np.lexsort((labels, numbers))
    changes = np.diff(labels[order]) != 0
    are_apart = np.count_nonzero(changes) + 1 == _count(labels) and np.diff(numbers[order])[changes].all()
    return bool(are_apart) and 4 * _count(labels) <= len(labels)


def _is_named_after(name: str, target: str) -> bool:
    """As `price_eur` and `logprice` are after `price`, and `price` after `price_eur`."""
    shorter, longer = sorted((re.findall(r"[^\W_]+", each.casefold()) for each in (name, target)), key=_letters)
    stem = "".join(shorter)
    return bool(stem) and (set(shorter) <= set(longer) or (len(stem) >= _SHORTEST_STEM and stem in "".join(longer)))


def _letters(words: list[str]) -> int:
    return sum(map(len, words))
