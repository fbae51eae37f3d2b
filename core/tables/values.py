"""New values for a known column: typed, pasted, or given to a model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.columns import type_columns
from core.tables.dates import NOT_A_DATE
from core.tables.frames import as_text, plain_column, record_of
from core.tables.grid import Cells
from core.tables.options import ReadOptions
from core.tables.spelling import MISSING_LOWERCASE, match_number
from core.tables.table import ColumnFormat, column_kind, shortened


def read_values(values: Iterable[Any], kind: str, written: ColumnFormat) -> pd.Series:
    """Missing where a value cannot be read, or is in another unit. What is already a number or a date stays so."""
    column = plain_column(values if isinstance(values, pd.Series) else pd.Series(list(values)))
    name, record = str(column.name or ""), record_of(column)
    options = ReadOptions(kinds=((name, kind),))
    if kind == column_kind(column) == "number":
        if written.decimal == "," and name in record.get("assumed", ()):
            raise InputError(
                f"{name!r} was read with decimal points, but the model's file had decimal commas. Read it with "
                'decimal="," if 1.200 is over a thousand, or else with decimal=".".'
            )
        unit = record.get("formats", {}).get(name, {}).get("unit")  # where the column came from another file
        if written.unit is None or unit in (None, written.unit) or not (unit or written.unit == "%"):
            return column
        column, options = column.astype("str") + unit, replace(options, decimal=".")
    elif kind not in ("number", "date") or column_kind(column) == kind:
        return column
    read = np.full(len(column), np.nan if kind == "number" else NOT_A_DATE)
    if len(column):
        typed, _ = type_columns([Cells(name, as_text(column), written)], options)
        if not typed[name].doubt:
            read = typed[name].values
        elif len(column) > 1 and (cells := column.astype("str")).nunique() <= 1_000:  # only some may be doubtful
            read = cells.map({cell: read_values([cell], kind, written)[0] for cell in cells.unique()}).to_numpy()
    return pd.Series(read, column.index, name=column.name)


def unreadable_values(given: pd.Series, read: pd.Series) -> np.ndarray:
    """Which values `read_values` made nothing of, though they were not empty and no missing mark."""
    is_bad = (read.isna() & given.notna()).to_numpy(copy=True)
    if column_kind(given) in ("category", "text"):
        codes, cells = pd.factorize(given[is_bad])
        is_bad[is_bad] = np.array([str(cell).strip().lower() not in MISSING_LOWERCASE for cell in cells], bool)[codes]
    return is_bad


def why_unreadable(text: str, kind: str, written: ColumnFormat, name: str = "") -> str:
    """A sentence, or nothing where the text is read or stands for no value."""
    text = text.strip()
    if text.lower() in MISSING_LOWERCASE or read_values(pd.Series([text], name=name), kind, written).notna().all():
        return ""
    number, quoted = match_number(text), f'"{shortened(text)}"'
    if kind == "date":
        return f"{quoted} is no date, or could be more than one. Write it with the year first, such as 2024-04-15."
    if not number:
        return f"{quoted} is not a number."
    if any(number.dress):
        wanted = f"is in {written.unit}" if written.unit else "has no unit"
        return f"{quoted} is in {''.join(number.dress).strip()}, but the column {wanted}. Convert it first."
    if written.unit == "%":
        return f"{quoted} could be a fraction or a percentage. Write it with its % sign."
    return f"{quoted} could have a decimal mark or a thousands separator. Write it with no separator, and a point."
