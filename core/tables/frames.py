"""A DataFrame, typed as a file is."""

import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.tables.columns import type_column
from core.tables.grid import Cells
from core.tables.options import ReadOptions
from core.tables.table import ColumnFormat, Table, column_kind


def as_table(data: Table | pd.DataFrame) -> Table:
    if isinstance(data, Table):
        return data
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"Give a DataFrame or a table from read_table, not a {type(data).__name__}.")
    frame = data.rename(columns=str)
    if frame.columns.has_duplicates:
        raise InputError("Two columns have the same name. Rename one of them.")
    doubts = dict(frame.attrs.get("ambiguous", {}))
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "OMm" and not isinstance(dtype, pd.CategoricalDtype) and name not in doubts:
            column = plain_column(frame[name])
            if column_kind(column) == "text":
                text = pa.chunked_array([pa.array(column.astype("str").fillna("").tolist(), pa.string())])
                column = type_column(name, Cells(text), ReadOptions()).values
            frame[name] = column
    formats = dict.fromkeys(frame, ColumnFormat())
    return Table("table", frame, pd.RangeIndex(1, len(frame) + 1), formats=formats, doubts=doubts)


def plain_column(column: pd.Series) -> pd.Series:
    """pandas' many ways to hold a number or a moment, as the two that a fit knows. Moments are in UTC."""
    held = pd.api.types.infer_dtype(column)
    if held in ("floating", "integer", "mixed-integer-float", "decimal") and column.dtype.kind == "O":
        return column.astype("Float64")
    if held == "period":
        return column.infer_objects().dt.to_timestamp()
    if held in ("timedelta", "timedelta64"):
        return pd.to_timedelta(column).dt.total_seconds()
    if held in ("date", "datetime", "datetime64") and not pd.api.types.is_datetime64_dtype(column.dtype):
        return pd.to_datetime(column.astype(object), utc=True).dt.tz_convert(None)
    return column
