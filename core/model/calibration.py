"""Calibration: the x behind each new reading of y, with an interval.

The interval is the stretch of x over which the reading stays inside the prediction band: an inversion interval. So it
is lopsided where the curve bends, and open where the curve levels off.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from core.dataset.features import Feature
from core.model.intervals import LEVEL, bands
from core.model.model import Model
from core.model.roots import crossings, fine_grid, rounding_in_y, turning_points, why_not_one_x
from core.support.arrays import Floats

# Both in widths of the training range, beyond either of its ends.
_JUST_OUTSIDE = 0.5  # how far a reading is followed
_FARTHEST_LIMIT = 3  # how far the end of an interval is looked for

_FLAGS = (
    "",
    "missing or unreadable",
    "too far outside the standards",
    "below the standards",
    "above the standards",
    "more than one answer",
    "the curve is too flat here for an interval",
)
_NONE, _MISSING, _FAR, _BELOW, _ABOVE, _SEVERAL, _OPEN = range(len(_FLAGS))


@dataclass(frozen=True, eq=False)
class Calibration:
    """One entry for each reading, in the feature's encoded unit. NaN stands for no number, or no limit."""

    x: Floats
    low: Floats
    high: Floats
    flags: pd.Categorical

    def columns(self, feature: Feature) -> dict[str, np.ndarray]:
        """In the user's own units."""
        ends = {"": self.x, "_low": self.low, "_high": self.high}
        return {feature.name + suffix: feature.decode(values) for suffix, values in ends.items()}


class _Stretch:
    """A part of the curve that only rises or only falls, followed past the training range for as long as it does."""

    def __init__(self, model: Model, start: float, end: float, level: float) -> None:
        feature, self.model, self.start, self.end = model.features[0], model, start, end
        ends = np.array([start, end])
        self.sign = 1.0 if np.diff(model.evaluate(ends[None]))[0] >= 0 else -1.0
        self.slack = rounding_in_y(model, ends).max()
        reach = _FARTHEST_LIMIT * (feature.high - feature.low)
        before = self._onward(start, start - reach)[::-1] if start == feature.low else np.empty(0)
        after = self._onward(end, end + reach) if end == feature.high else np.empty(0)
        self.x = np.concatenate([before, fine_grid(start, end), after])
        self.heights = np.maximum.accumulate(self._height(self.x))
        self.band = bands(model, self.x[None], level).prediction

    def _height(self, x: Floats) -> Floats:
        """The curve, turned over if need be so that it rises."""
        return self.sign * self.model.evaluate(x[None])

    def _onward(self, edge: float, far: float) -> Floats:
        # Many curves end at 0, so that is a point of its own.
        x = np.append(fine_grid(edge, 0.0), fine_grid(0.0, far)[1:]) if edge * far < 0 else fine_grid(edge, far)
        heights = self._height(x) * np.sign(far - edge)
        goes_on = np.logical_and.accumulate(heights >= np.maximum.accumulate(heights) - self.slack)
        return x[goes_on][1:]

    def solve(self, readings: Floats) -> Floats:
        heights, x = self.sign * readings, np.full(len(readings), np.nan)
        reached = (heights >= self.heights[0]) & (heights <= self.heights[-1])
        right = self.heights.searchsorted(heights[reached]).clip(1, None)
        found = crossings(self._height, self.x[right - 1], self.x[right], heights[reached])
        x[reached] = np.where(np.isnan(found), self.x[right], found)  # level to the last digit
        for end in (self.start, self.end):
            x[np.abs(heights - self._height(np.array([end]))) <= self.slack] = end
        return x

    def limits(self, readings: Floats) -> tuple[Floats, Floats]:
        if self.band is None:
            return np.full(len(readings), np.nan), np.full(len(readings), np.nan)
        under, over = np.sort(self.sign * np.array(self.band), axis=0)
        # Where the curve itself ends at 0, so does the interval.
        least = 0.0 if self.x[0] == 0 else np.nan
        low = np.interp(self.sign * readings, np.fmin.accumulate(over[::-1])[::-1], self.x, left=least, right=np.nan)
        high = np.interp(self.sign * readings, np.fmax.accumulate(under), self.x, left=np.nan, right=np.nan)
        return low, high


def reading_feature(model: Model) -> Feature:
    """The target as an input, with the range that the curve covers."""
    heights = model.evaluate(turning_points(model)[None])
    return Feature(model.target, "number", float(heights.min()), float(heights.max()), format=model.target_format)


def answers(model: Model, readings: Floats, level: float = LEVEL) -> list[Calibration]:
    """What each stretch between the curve's turns makes of the readings, from the lowest x up."""
    feature, knots = model.features[0], turning_points(model)
    rises = np.sign(np.diff(model.evaluate(knots[None])))
    turns = knots[np.concatenate([[True], rises[:-1] * rises[1:] < 0, [True]])]
    margin, found = _JUST_OUTSIDE * (feature.high - feature.low), []
    for start, end in pairwise(turns):
        stretch = _Stretch(model, start, end, level)
        x, (low, high) = stretch.solve(readings), stretch.limits(readings)
        is_far = ~((x >= feature.low - margin) & (x <= feature.high + margin))
        x[is_far] = low[is_far] = high[is_far] = np.nan
        is_open = np.isnan(low + high) & (stretch.band is not None)
        faults = [np.isnan(readings), is_far, x < feature.low, x > feature.high, is_open]
        codes = np.select(faults, [_MISSING, _FAR, _BELOW, _ABOVE, _OPEN], _NONE)
        found.append(Calibration(x, low, high, pd.Categorical.from_codes(codes, _FLAGS)))
    return found


def calibrate(model: Model, readings: Floats, level: float = LEVEL) -> Calibration:
    """One answer for each reading: inside the training range if there is one, and then the best determined."""
    found, feature = answers(model, readings, level), model.features[0]
    if len(found) == 1:
        return found[0]
    x, low, high, codes = (
        np.array(each) for each in zip(*((a.x, a.low, a.high, a.flags.codes) for a in found), strict=True)
    )
    inside = (x >= feature.low) & (x <= feature.high)
    best = np.lexsort([high - low, np.isnan(x), ~inside], axis=0)[0], np.arange(len(readings))
    codes = np.where((inside & (x != x[best])).any(axis=0), _SEVERAL, codes[best])
    return Calibration(x[best], low[best], high[best], pd.Categorical.from_codes(codes, _FLAGS))


def recovery(found: Floats, known: Floats) -> Floats:
    """In percent. A blank has none."""
    return 100 * found / np.where(known == 0, np.nan, known)


def standards(model: Model, x: Floats, y: Floats) -> pd.DataFrame:
    """Each standard's mean reading, taken back through the curve."""
    feature = model.features[0]
    readings = pd.Series(y).groupby(x).agg(["size", "mean"])
    known = feature.decode(readings.index.to_numpy())
    found = feature.decode(calibrate(model, readings["mean"].to_numpy()).x)
    return pd.DataFrame(
        {
            "standard": known,
            "readings": readings["size"].to_numpy(),
            "mean reading": readings["mean"].to_numpy(),
            "found": found,
            "recovery, %": recovery(found, known),
        }
    )


def are_readings(model: Model, values: Floats) -> bool:
    """Whether numbers with no heading are plainly y and not x: they suit y's range, and miss or barely fill x's."""
    feature, values = model.features[0], values[np.isfinite(values)]
    if why_not_one_x(model) or feature.kind != "number" or not len(values):
        return False
    grid = fine_grid(feature.low, feature.high)
    x, y = feature.decode(grid), model.evaluate(grid[None])

    def share_near(known: Floats) -> float:
        return float(np.mean(np.abs(values - (known.min() + known.max()) / 2) <= 0.75 * np.ptp(known)))

    fills_only_y = np.ptp(y) / 2 <= np.ptp(values) <= np.ptp(x) / 4
    return share_near(y) >= 0.8 and bool(share_near(x) < 0.5 or fills_only_y)
