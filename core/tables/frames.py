"""A DataFrame, typed as a file is."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.tables.account import account, without_codes
from core.tables.columns import type_columns
from core.tables.grid import Cells
from core.tables.options import ReadOptions
from core.tables.strings import Strings
from core.tables.table import ColumnFormat, Table, column_kind

RECORD = "descentlab"


def with_record(table: Table, assumed: Sequence[str] = ()) -> Table:
    """Let formats and notes go wherever the frame goes. pandas copies `attrs` at each step, so they are one string."""
    first, last = table.lines[[0, -1]].tolist()
    record = {
        "formats": {name: vars(written) for name, written in table.formats.items()},
        "assumed": assumed,  # columns such as 1.200 whose point was taken for decimal
        "options": asdict(table.detected),
        "first_line": first if last - first + 1 == len(table.lines) else None,
        "notes": table.notes,
        "encoding_hint": table.encoding_hint,
    }
    table.frame.attrs[RECORD] = json.dumps(record)
    return table


def record_of(data: pd.DataFrame | pd.Series) -> dict[str, Any]:
    return json.loads(data.attrs.get(RECORD, "{}"))


def as_table(data: Table | pd.DataFrame) -> Table:
    """The index is kept. A column that already has a type costs next to nothing."""
    if isinstance(data, Table):
        return data
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"Give a DataFrame or a table from read_table, not a {type(data).__name__}.")
    frame, record = data.set_axis(list(map(str, data.columns)), axis="columns"), record_of(data)
    if frame.columns.has_duplicates:
        raise InputError("Two columns have the same name. Rename one of them.")
    formats = {name: ColumnFormat(**record.get("formats", {}).get(name, {})) for name in frame}
    texts, notes = [], list(record.get("notes", ()))
    for name, dtype in frame.dtypes.items() if len(frame) else ():
        if dtype.kind in "OMmU" and not (isinstance(dtype, pd.CategoricalDtype) or _is_naive(dtype)):
            frame[name] = column = plain_column(frame[name])
            if column_kind(column) == "text":
                texts.append(Cells(name, as_text(column)))
        elif isinstance(dtype, np.dtype) and dtype.kind in "if" and not record:
            values, note = without_codes(name, frame[name].to_numpy())
            if note:
                frame[name], notes = values, notes + note

    options, first = ReadOptions(**record.get("options", {})), record.get("first_line")
    lines = pd.RangeIndex(first or 1, (first or 1) + len(frame))
    hint = record.get("encoding_hint", "")
    # What the reader left as text it could not settle, with more to go by.
    columns, settled = type_columns(texts, options, may_assume=not record)
    typed = account(texts, columns, lines, settled, "line" if first else "row")
    for name in columns:
        frame[name] = typed.frame[name].array
    formats |= typed.formats
    return replace(typed, frame=frame, formats=formats, notes=(*notes, *typed.notes), encoding_hint=hint)


def _is_naive(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind == "M"


def as_text(column: pd.Series) -> Strings:
    return pa.chunked_array(pa.table({"text": column.astype("str")})["text"].cast(pa.string()).fill_null(""))


def plain_column(column: pd.Series) -> pd.Series:
    """pandas' many ways to hold a number or a moment, as the two that a fit knows. Moments are in UTC."""
    held = pd.api.types.infer_dtype(column)
    if held in ("floating", "integer", "mixed-integer-float", "decimal") and column.dtype.kind == "O":
        return column.astype("Float64")
    if held == "period":
        return column.infer_objects().dt.to_timestamp()
    if held in ("timedelta", "timedelta64"):
        return pd.to_timedelta(column).dt.total_seconds()
    if held in ("date", "datetime", "datetime64") and not _is_naive(column.dtype):
        moments = column.astype(object) if isinstance(column.dtype, pd.ArrowDtype) else column
        return pd.to_datetime(moments, utc=True, errors="coerce").dt.tz_convert(None)
    return column
