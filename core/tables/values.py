"""New values for a known column: typed, pasted, or given to a model."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.tables.columns import type_column
from core.tables.frames import plain_column
from core.tables.grid import Cells
from core.tables.names import folded, tidied
from core.tables.options import ReadOptions
from core.tables.strings import strings
from core.tables.table import ColumnFormat, column_kind


def read_values(values: Iterable[Any], kind: str, written: ColumnFormat) -> pd.Series:
    """Missing where a value cannot be read, or is in another unit."""
    column = plain_column(values if isinstance(values, pd.Series) else pd.Series(list(values)))
    if kind not in ("number", "date") or column_kind(column) == kind:
        return column
    options = ReadOptions(decimal=written.decimal, date_order=written.date_order, kinds=(("v", kind),))
    read = type_column("v", Cells(strings(column.astype("str").fillna("").tolist())), options)
    blank = np.full(len(column), np.nan if kind == "number" else np.datetime64("NaT", "us"))
    return pd.Series(read.values if read.doubtful is None else blank, column.index, name=column.name)


def why_unreadable(text: str, kind: str, written: ColumnFormat) -> str:
    """A sentence, or nothing where the text is read or is empty."""
    return f'"{text}" is not a {kind}.' if text.strip() and read_values([text], kind, written).isna().all() else ""


def level_codes(column: pd.Series, levels: Sequence[str]) -> np.ndarray:
    """Each value's place among the levels, or -1. Case matters only where it tells two levels apart."""
    exact = {tidied(level): place for place, level in enumerate(levels)}
    loose: dict[str, int] = {}
    for place, level in enumerate(levels):
        loose[_loosely(level)] = -1 if _loosely(level) in loose else place
    codes, values = pd.factorize(column)
    return np.array([*(exact.get(tidied(str(value)), loose.get(_loosely(value), -1)) for value in values), -1])[codes]


def _loosely(label: object) -> str:
    """4.0 is the level 4, and 2134 is 02134 after a program has taken it for a number."""
    text = folded(str(label))
    whole = text.removesuffix(".0")
    return whole.lstrip("0") or "0" if whole.lstrip("-").isdecimal() else text
