"""CSV that a spreadsheet can open without running any of it."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.support.threads import in_threads

# Some spreadsheets trim a cell before they look at it.
_STARTS_A_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
_PLAIN_NUMBER = r"^ *[+-]?(?:\d[\d.,' \x{a0}\x{202f}]*|[.,]\d+)(?:[eE][+-]?\d+)? *%? *$"
# A semicolon or a tab is the separator to some spreadsheets, and would start a new cell.
_NEEDS_QUOTES = r'[",;\t\r\n]'
_TEXT = pa.large_string()


def safe_csv(frame: pd.DataFrame) -> str:
    """Without the index. Text that would run as a formula gets a leading apostrophe, and numbers stay as they are."""
    if not len(frame.columns):
        return "\n"
    header = ",".join(_guarded(pa.array(map(str, frame.columns), _TEXT)).to_pylist())
    columns = [cells.fill_null("") for cells in in_threads(_cells, [column for _, column in frame.items()])]
    rows = _joined(*columns, by=",")
    if len(columns) == 1:
        rows = pc.if_else(pc.equal(rows, ""), '""', rows)  # readers skip an empty line
    lines = pa.concat_arrays([pa.array([header or '""'], _TEXT), rows, pa.array([""], _TEXT)])
    return pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("\n", _TEXT))[0].as_py()


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return _array(column).cast(_TEXT)  # the shortest digits that read back exactly
    if column.dtype.kind == "M" and column.dt.tz is None:
        return _shortest_moments(_array(column)).cast(_TEXT)
    return _guarded(_array(column.astype("str")).cast(_TEXT))


def _array(column: pd.Series) -> pa.Array:
    array = pa.array(column, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _shortest_moments(moments: pa.Array) -> pa.Array:
    """In the coarsest unit that loses nothing."""
    days = moments.cast(pa.date32())
    if days.cast(moments.type).equals(moments):
        return days
    for unit in ("s", "ms", "us"):
        with suppress(pa.ArrowInvalid):
            return moments.cast(pa.timestamp(unit))
    return moments


def _guarded(cells: pa.Array) -> pa.Array:
    suspect = pc.match_substring_regex(cells, _STARTS_A_FORMULA)
    if pc.any(suspect).as_py():
        runs = pc.and_not(suspect, pc.match_substring_regex(cells, _PLAIN_NUMBER))
        cells = pc.if_else(runs, _joined("'", cells), cells)
    quoted = pc.match_substring_regex(cells, _NEEDS_QUOTES)
    if pc.any(quoted).as_py():
        cells = pc.if_else(quoted, _joined('"', pc.replace_substring(cells, '"', '""'), '"'), cells)
    return cells


def _joined(*parts: pa.Array | str, by: str = "") -> pa.Array:
    return pc.binary_join_element_wise(
        *(pa.scalar(each, _TEXT) if isinstance(each, str) else each for each in (*parts, by))
    )
