"""A column as the model sees it: numbers, days since an origin, or level numbers."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.limits import MAX_LEVELS
from core.support.arrays import Floats
from core.tables import column_kind
from core.tables.names import folded

SECONDS_IN = {"days": 86_400, "hours": 3_600, "seconds": 1}
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0$")


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str  # number, date or category
    low: float = 0.0  # the training range, in the feature's own unit
    high: float = 0.0
    levels: tuple[str, ...] = ()  # the first is the reference
    origin: str = ""  # a date counts `unit`s from this ISO moment
    unit: str = ""
    log: bool = False  # a number is encoded as its natural logarithm, and so is its range
    fill: float | None = None  # the encoded value of an empty cell; None leaves such a row without a prediction
    other: int | None = None  # the level that an unseen or pooled one counts as
    pooled: tuple[str, ...] = ()  # levels that were too rare for a term of their own

    @classmethod
    def describing(cls, name: str, column: pd.Series) -> "Feature":
        """How to encode a column that has no missing values. The range is filled in once it is encoded."""
        kind = column_kind(column)
        if kind == "number":
            return cls(name, kind)
        if kind == "date":
            first, last = column.agg(["min", "max"])
            span = (last - first).total_seconds()
            unit = next((unit for unit, seconds in SECONDS_IN.items() if span >= 2 * seconds), "seconds")
            origin = first.floor("s" if unit == "seconds" else "D")
            return cls(name, kind, origin=origin.isoformat(), unit=unit)
        values = column.unique()
        if len(values) > MAX_LEVELS:
            raise InputError(
                f"{name!r} is text with {len(values):,} different values, and a category may have {MAX_LEVELS}. "
                "Choose a column of numbers or dates, or one with fewer values."
            )
        if kind == "text" and len(values) == len(column) > 2:
            raise InputError(
                f"{name!r} is text that differs in every row, such as {str(values[0])[:40]!r}, so it tells nothing "
                "about a new one. Choose a column of numbers, dates or categories."
            )
        spellings = {_level_key(value): str(value) for value in sorted(values, key=str, reverse=True)}
        return cls(name, "category", levels=tuple(sorted(spellings.values())))

    @property
    def is_category(self) -> bool:
        return self.kind == "category"

    def encode(self, column: pd.Series) -> Floats:
        """NaN where a value is missing, unreadable or an unseen level."""
        if self.is_category:
            number_of = {_level_key(level): number for number, level in enumerate(self.levels)}
            codes, values = pd.factorize(column)
            return np.array([*(number_of.get(_level_key(value), np.nan) for value in values), np.nan])[codes]
        if self.kind == "date":
            moments = column if column_kind(column) == "date" else _moments(column.astype("str"))
            elapsed = (moments - pd.Timestamp(self.origin)).to_numpy()
            return elapsed / np.timedelta64(SECONDS_IN[self.unit], "s")
        return as_numbers(column)

    def decode(self, values: Floats) -> np.ndarray:
        """Encoded values as a person knows them."""
        if self.is_category:
            return np.array(self.levels, dtype=object)[values.astype(int)]
        if self.kind == "date":
            elapsed = np.round(values * SECONDS_IN[self.unit] * 1e3).astype("timedelta64[ms]")
            return np.datetime64(self.origin, "ms") + elapsed
        return values


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Names as text, and pandas' many ways to hold a number or a moment as the two that a fit knows."""
    frame = frame.rename(columns=str)
    if frame.columns.has_duplicates:
        raise InputError("Two columns have the same name. Rename one of them.")
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "OMm" and not isinstance(dtype, pd.StringDtype | pd.CategoricalDtype):
            frame[name] = _plain_column(frame[name])
    return frame


def _plain_column(column: pd.Series) -> pd.Series:
    held = pd.api.types.infer_dtype(column)
    if held in ("floating", "integer", "mixed-integer-float", "decimal"):
        return column.astype("Float64")
    if held == "period":
        return column.infer_objects().dt.to_timestamp()
    if held in ("timedelta", "timedelta64"):
        return pd.to_timedelta(column).dt.total_seconds()
    if held in ("date", "datetime", "datetime64") and not (
        isinstance(column.dtype, np.dtype) and column.dtype.kind == "M"
    ):
        return _moments(column.astype(object) if isinstance(column.dtype, pd.ArrowDtype) else column)
    return column


def _moments(column: pd.Series) -> pd.Series:
    """In UTC, with no zone."""
    try:
        return pd.to_datetime(column, format="ISO8601", utc=True).dt.tz_convert(None)
    except (ValueError, TypeError) as error:
        raise InputError(f"{column.name!r} needs dates, or text with the year first, such as 2024-04-15.") from error


def as_numbers(column: pd.Series) -> Floats:
    if column_kind(column) != "number":
        column = pd.to_numeric(column.astype(object), errors="coerce")
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def _level_key(value: object) -> str:
    """Case and spaces do not matter, and 4.0 is the level 4."""
    return _WHOLE_NUMBER.sub(r"\1", folded(str(value)))
