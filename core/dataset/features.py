"""The encoder: a column as the model sees it. That is numbers, days since an origin, or level numbers."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.errors import InputError
from core.limits import MAX_LEVELS, MAX_POOLED_LEVELS
from core.support.arrays import Floats
from core.tables import ColumnFormat, column_kind, level_codes, read_values, unreadable_values

SECONDS_IN = {"days": 86_400, "hours": 3_600, "seconds": 1}
EMPTY, OTHER = "(empty)", "(other)"

_FEW_LEVELS = 12  # are never pooled
_FEWEST_ROWS_OF_A_LEVEL = 3
_BESIDE_THE_MEDIAN = 1.2345e-9  # of the range
_ROWS_FOR_A_MEDIAN = 50_000


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str  # number, date or category
    low: float = 0.0  # the training range, encoded
    high: float = 0.0
    levels: tuple[str, ...] = ()  # the first is the reference
    origin: str = ""  # a date counts `unit`s from this ISO moment
    unit: str = ""
    log: bool = False  # a number is encoded as its natural logarithm
    fill: float | None = None  # the encoded value of an empty cell; None leaves such a row without a prediction
    other: int | None = None  # the level that an unseen or pooled one counts as
    pooled: tuple[str, ...] = ()  # levels that were too rare for a term of their own
    format: ColumnFormat = field(default_factory=ColumnFormat)  # how new values are read

    @property
    def is_category(self) -> bool:
        return self.kind == "category"

    @property
    def symbol(self) -> str:
        """What a term calls it."""
        return f"log({self.name})" if self.log else self.name

    def encode(self, column: pd.Series) -> Floats:
        """NaN where a value is unreadable, or is empty or an unseen level and the model has nothing for that."""
        if self.is_category:
            codes = level_codes(column, self.levels)
            read = pd.Series(np.where(codes >= 0, codes, np.nan), column.index)
            values = read.to_numpy(copy=True)
        elif self.kind == "date":
            read = read_values(column, "date", self.format)
            values = (read - pd.Timestamp(self.origin)).to_numpy() / np.timedelta64(SECONDS_IN[self.unit], "s")
        else:
            read = read_values(column, "number", self.format)
            values = np.log(as_numbers(read.where(read > 0))) if self.log else as_numbers(read)
        if (self.fill is None and self.other is None) or not read.hasnans:
            return values
        is_unknown = unreadable_values(column, read)
        values = np.where(read.isna().to_numpy() & ~is_unknown, np.nan if self.fill is None else self.fill, values)
        return values if self.other is None else np.where(is_unknown, self.other, values)

    def decode(self, values: Floats) -> np.ndarray:
        """Encoded values as a person knows them."""
        if self.is_category:
            return np.array(self.levels, dtype=object)[values.astype(int)]
        if self.kind == "date":
            elapsed = np.round(values * SECONDS_IN[self.unit] * 1e3).astype("timedelta64[ms]")
            return np.datetime64(self.origin, "ms") + elapsed
        return np.exp(values) if self.log else values

    def with_range(self, values: Floats, *, fills: bool) -> "Feature":
        """From its encoded training values. A number is filled just beside the median, so that a term can tell."""
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if not fills or self.is_category:
            return replace(self, low=low, high=high)
        some = values[np.isfinite(values)][:_ROWS_FOR_A_MEDIAN]
        median = float(np.median(some)) if len(some) else 0.0
        nudge = max(_BESIDE_THE_MEDIAN * (high - low), np.spacing(abs(median)))
        return replace(self, low=low, high=high, fill=median + nudge if median < high else median - nudge)


def date_feature(name: str, column: pd.Series) -> Feature:
    first, last = column.min(), column.max()
    span = (last - first).total_seconds()
    unit = next((unit for unit, seconds in SECONDS_IN.items() if span >= 2 * seconds), "seconds")
    return Feature(name, "date", origin=first.floor("s" if unit == "seconds" else "D").isoformat(), unit=unit)


def category_feature(name: str, column: pd.Series, *, fills: bool, pools: bool) -> Feature:
    counted = column.value_counts()
    counts = {str(level): count for level, count in counted[counted > 0].items()}  # the commonest first
    if len(counts) > MAX_LEVELS and not pools:
        raise InputError(
            f"{name!r} is text with {len(counts):,} different values, and for this curve a category may have "
            f"{MAX_LEVELS}. Leave the curve automatic, which pools rare ones, or choose another column."
        )
    if column_kind(column) == "text" and len(counts) == len(column) > 2:
        raise InputError(
            f"{name!r} is text that differs in every row, such as {next(iter(counts))[:40]!r}, so it tells nothing "
            "about a new one. Choose a column of numbers, dates or categories."
        )
    kept = list(counts)
    if pools and len(counts) > _FEW_LEVELS:
        common = [level for level in kept[:MAX_POOLED_LEVELS] if counts[level] >= _FEWEST_ROWS_OF_A_LEVEL]
        is_worth_it = len(common) < len(kept) - 1 and (len(common) > 1 or len(kept) > MAX_LEVELS)
        kept = common if is_worth_it else kept
    pooled = tuple(sorted(counts.keys() - kept))
    levels = sorted(kept)
    for extra, is_needed in ((OTHER, bool(pooled)), (EMPTY, fills and column.hasnans)):
        if is_needed and extra not in levels:
            levels.append(extra)
    if not (pools and counts):
        return Feature(name, "category", levels=tuple(levels))
    other = levels.index(OTHER if pooled else kept[0])
    fill = float(levels.index(EMPTY) if EMPTY in levels else other) if fills else None
    return Feature(name, "category", levels=tuple(levels), fill=fill, other=other, pooled=pooled)


def is_empty(column: pd.Series) -> np.ndarray:
    """True for each cell that holds nothing, or a mark for that."""
    return ~unreadable_values(column, pd.Series(np.nan, column.index))


def as_numbers(column: pd.Series) -> Floats:
    if column_kind(column) != "number":
        column = pd.to_numeric(column.astype(object), errors="coerce")
    return column.to_numpy(dtype=np.float64, na_value=np.nan)
