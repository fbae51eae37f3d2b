"""A table's rows as points to pick from: the target against a feature, or against the model's prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.model import Model
from core.support.arrays import Indices
from core.tables import column_kind

_MOST_POINTS = 1_000
_EXTREMES = 10  # at each end of each axis
_CURVE_POINTS = 160


@dataclass(frozen=True, eq=False)
class Points:
    """Numbers or dates. A label is given as its level's number."""

    rows: Indices
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, eq=False)
class Scatter:
    frame: pd.DataFrame  # with the excluded rows
    target: str
    along: str  # empty for the prediction
    model: Model | None

    @staticmethod
    def choices(frame: pd.DataFrame, target: str, features: Sequence[str], model: Model | None) -> list[str]:
        """With several features, no curve along one of them shows which rows are off. The prediction does."""
        drawable = [name for name in features if column_kind(frame[name]) != "text"]
        if column_kind(frame[target]) == "text":
            return []
        predicts_number = model and not model.classes and len(features) > 1
        return ["", *drawable] if predicts_number else drawable

    def levels(self, name: str) -> list[str]:
        is_label = name and column_kind(self.frame[name]) == "category"
        return [str(level) for level in self.frame[name].astype("category").cat.categories] if is_label else []

    def included(self, excluded: Indices) -> Points:
        """Of a large table, a sample with the extremes."""
        is_included = np.ones(len(self.frame), dtype=bool)
        is_included[excluded] = False
        rows = np.flatnonzero(is_included)
        if len(rows) <= _MOST_POINTS:
            return self._points(rows)
        drawn = [_sample(rows)]
        for name in filter(None, (self.target, self.along)):
            values = _positions(self.frame[name])
            known = np.flatnonzero(is_included & ~pd.isna(values))
            if len(known) > 2 * _EXTREMES and not self.levels(name):
                order = np.argpartition(values[known], [_EXTREMES, -_EXTREMES])
                drawn += [known[order[:_EXTREMES]], known[order[-_EXTREMES:]]]
        return self._points(np.unique(np.concatenate(drawn)))

    def excluded(self, excluded: Indices) -> Points:
        return self._points(_sample(excluded))

    def within(self, x_ends: Sequence[float | str], y_ends: Sequence[float | str]) -> Indices:
        """Every row in a box, drawn or not."""
        points = self._points(np.arange(len(self.frame)))
        inside = np.ones(len(points.rows), dtype=bool)
        for values, ends in ((points.x, x_ends), (points.y, y_ends)):
            low, high = np.sort(np.array(ends, dtype="datetime64[us]" if values.dtype.kind == "M" else float))
            inside &= (low <= values) & (values <= high)
        return points.rows[inside]

    def curve(self, drawn: Points) -> tuple[np.ndarray, np.ndarray] | None:
        """Where a row that fits would lie, if one line can show that."""
        if not self.model or not len(drawn.rows) or self.levels(self.target) or self.levels(self.along):
            return None
        ends = np.array([drawn.x.min(), drawn.x.max()])
        if not self.along:
            return ends, ends
        if self.model.classes or [feature.name for feature in self.model.features] != [self.along]:
            return None
        x = np.linspace(ends[0].astype(float), ends[1].astype(float), _CURVE_POINTS).astype(ends.dtype)
        return x, self.model.predict({self.along: x})

    def _points(self, rows: Indices) -> Points:
        frame = self.frame.iloc[rows]
        if not self.along:
            assert self.model
            x = np.asarray(self.model.predict(frame), dtype=float)
        else:
            x = _positions(frame[self.along])
        y = _positions(frame[self.target])
        known = ~(pd.isna(x) | pd.isna(y))
        return Points(rows[known], x[known], y[known])


def _sample(rows: Indices) -> Indices:
    return rows if len(rows) <= _MOST_POINTS else np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False)


def _positions(column: pd.Series) -> np.ndarray:
    kind = column_kind(column)
    if kind == "category":
        codes = column.astype("category").cat.codes.to_numpy()
        return np.where(codes < 0, np.nan, codes)
    return column.to_numpy() if kind == "date" else column.to_numpy(dtype=float, na_value=np.nan)
