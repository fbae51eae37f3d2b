"""From a table to the arrays that a fit uses."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.dataset.features import Feature, as_numbers, plain_frame
from core.errors import InputError
from core.limits import MAX_DEGREE
from core.support.arrays import EPSILON, Floats, Indices
from core.tables import column_kind, find_column
from core.tables.suggest import all_features
from core.tables.years import holds_time

_LARGEST_VALUE = 1e100  # squares of squares must stay finite


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats  # (features, rows), encoded
    y: Floats  # in the target's own units, or the number of each row's class
    positions: Indices  # where each row stands in the table
    weights: Floats | None = None  # with mean 1 over the training rows

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, which: slice | Indices) -> "Rows":
        x = self.x[:, which] if isinstance(which, slice) else self.x.take(which, axis=1)
        return Rows(x, self.y[which], self.positions[which], None if self.weights is None else self.weights[which])

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns in use, and the rows that have a value in each."""

    frame: pd.DataFrame
    target: str
    features: tuple[str, ...]

    @classmethod
    def of(cls, frame: pd.DataFrame, target: str, features: tuple[str, ...]) -> "Columns":
        """With no features named, every other usable column is one."""
        frame = plain_frame(frame)
        if not target:
            raise InputError("Choose a target: the column to predict.")
        target = usable_column(frame, target)
        if column_kind(frame[target]) != "number":
            raise InputError(_why_no_target(target, frame[target]))
        names = tuple(dict.fromkeys(usable_column(frame, name) for name in features or all_features(frame, target)))
        if not names:
            raise InputError("Choose at least one feature: a column to predict from.")
        if target in names:
            raise InputError(f"{target!r} is the target, so it cannot also be a feature. Choose another column.")
        return cls(frame, target, names)

    def gaps(self, name: str) -> np.ndarray:
        column = self.frame[name]
        return ~np.isfinite(as_numbers(column)) if column_kind(column) == "number" else column.isna().to_numpy()

    @cached_property
    def left_out(self) -> np.ndarray:
        """True for each row that lacks a value in a column in use."""
        left_out = self.gaps(self.target)
        for name in self.features:
            left_out |= self.gaps(name)
        return left_out

    def count_usable(self) -> int:
        count = len(self.frame) - int(np.count_nonzero(self.left_out))
        if count < 2:
            emptiest = max((self.target, *self.features), key=lambda name: self.gaps(name).sum())
            gaps = f" {emptiest!r} has the most gaps." if self.left_out.any() else ""
            raise InputError(
                f"{'Only one row has' if count else 'No row has'} a value in every column in use, and a fit needs "
                f"at least two.{gaps} Add rows, or choose other columns."
            )
        return count

    def positions(self, order: Indices) -> Indices:
        """From places among the usable rows to places in the table."""
        return np.flatnonzero(~self.left_out)[order] if self.left_out.any() else order

    @cached_property
    def time_feature(self) -> str | None:
        """The feature that puts the rows in time order: dates, years or Unix times."""
        kinds = {name: column_kind(self.frame[name]) for name in self.features}
        numeric = [name for name in self.features if kinds[name] == "number"]
        dates = (name for name in self.features if kinds[name] == "date")
        years = (name for name in numeric if holds_time(name, as_numbers(self.frame[name]), len(numeric) == 1))
        return next(dates, None) or next(years, None)

    def encode(self, positions: Indices, training: int) -> tuple[tuple[Feature, ...], Rows, tuple[str, ...]]:
        """The features, the rows at `positions`, and the names of constant features, which are dropped.

        Only the first `training` rows decide anything; the rest are the test set.
        """
        features: list[Feature] = []
        constant = []
        x = np.empty((len(self.features), len(positions)))
        for name in self.features:
            column = self.frame[name]
            seen = column if column_kind(column) == "number" else column.iloc[positions[:training]]
            feature = Feature.describing(name, seen)
            values = x[len(features)]
            feature.encode(column).take(positions, out=values, mode="clip")
            # A level that only the test set has is scored as the reference level.
            np.nan_to_num(values[training:], copy=False)
            low, high = _checked_range(name, values[:training])
            if high - low <= 4 * EPSILON * max(abs(low), abs(high)):
                constant.append(name)
            else:
                features.append(replace(feature, low=low, high=high))
        if not features:
            subject = "the only feature is" if len(constant) == 1 else "every feature is"
            raise InputError(
                f"No slope can be fitted, because {subject} constant: {constant[0]!r} has the same value in every row. "
                "Choose a column that varies."
            )
        y = as_numbers(self.frame[self.target]).take(positions)
        _checked_range(self.target, y)
        return tuple(features), Rows(x[: len(features)], y, positions), tuple(constant)


def usable_column(frame: pd.DataFrame, wanted: str) -> str:
    """The column's real name. A column whose format the reader could not settle is refused once it is used."""
    name = find_column(list(frame.columns), wanted)
    if message := frame.attrs.get("ambiguous", {}).get(name):
        raise InputError(message)
    return name


def _why_no_target(name: str, column: pd.Series) -> str:
    held, remedy = "text", "Choose a numeric target."
    if column_kind(column) == "date":
        held = "dates or times"
        remedy += " To predict a duration, write it in seconds or minutes."
    else:
        cells = column.dropna().head(1_000).astype("str")
        is_number = cells.str.fullmatch(r"[-+]?[\d.,]*\d")
        if is_number.any() and not is_number.all():
            word = cells[~is_number].mode().iloc[0][:40]
            held = f"text such as {word!r} beside its numbers"
            remedy = f"If {word!r} means no value, list it as a missing-value mark (--missing, or on the Data page)."
    return f"The target {name!r} holds {held}. Descent Lab is a regression tool: it predicts a number. {remedy}"


def count_distinct(values: Floats) -> int:
    """Exact while it matters to a degree; beyond that, only "enough"."""
    enough = MAX_DEGREE + 2
    return enough if len(pd.unique(values[:500])) >= enough else min(len(pd.unique(values)), enough)


def _checked_range(name: str, values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    if max(-low, high) > _LARGEST_VALUE or 0 < high - low < 1 / _LARGEST_VALUE:
        raise InputError(f"The values of {name!r} are beyond 1e100 or vary by less than 1e-100. Use another unit.")
    return low, high
