"""CSV that a spreadsheet can open without running any of it."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.model.predictions import Predictions
from core.support.threads import in_threads
from core.tables.strings import BATCH, as_bytes, from_bytes
from core.tables.table import Dialect

# Some spreadsheets trim a cell before they look at it.
_STARTS_A_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
_PLAIN_NUMBER = r"^ *[+-]?(?:\d[\d.,' \x{a0}\x{202f}]*|[.,]\d+)(?:[eE][+-]?\d+)? *%? *$"
_PLAIN = Dialect()
_BLOCKS_AT_ONCE = 4


def safe_csv(frame: pd.DataFrame, dialect: Dialect = _PLAIN) -> str:
    """Without the index. Text that would run as a formula gets a leading apostrophe, and numbers stay as they are."""
    if not len(frame.columns):
        return "\n"
    blocks = [frame.iloc[start : start + BATCH] for start in range(0, len(frame), BATCH)]
    return b"".join([_header(frame, dialect), *in_threads(lambda rows: _rows(rows, dialect), blocks)]).decode()


def prediction_csv(predictions: Predictions, for_excel: bool = True) -> Iterator[bytes]:
    """Piece by piece, in the dialect of the user's file. Excel needs a byte-order mark to read more than ASCII."""
    dialect, cells = predictions.dialect, predictions.cells
    header = _header(predictions.block(slice(0, 1)), dialect)
    texts = (pa.array(column) for _, column in cells.items() if column.dtype.kind in "UO")
    is_ascii = header.isascii() and "".join(predictions.flags.categories).isascii()
    if for_excel and not (is_ascii and all(pc.all(pc.string_is_ascii(text)).as_py() for text in texts)):
        header = codecs.BOM_UTF8 + header
    yield header
    starts = range(0, len(predictions), BATCH)
    for first in range(0, len(starts), _BLOCKS_AT_ONCE):
        blocks = [slice(start, start + BATCH) for start in starts[first : first + _BLOCKS_AT_ONCE]]
        yield from in_threads(lambda rows: _rows(predictions.block(rows), dialect), blocks)


def _header(frame: pd.DataFrame, dialect: Dialect) -> bytes:
    names = _guarded(pa.array(list(map(str, frame.columns)), pa.string()), dialect).to_pylist()
    return (dialect.separator.join(names) or '""').encode() + b"\n"


def _rows(frame: pd.DataFrame, dialect: Dialect) -> bytes:
    """In UTF-8."""
    *others, last = (_cells(column, dialect) for _, column in frame.items())
    if not others:
        last = pc.if_else(pc.equal(last.fill_null(""), ""), '""', last)  # readers skip an empty line
    return as_bytes(_joined(*others, _joined(last, "\n"), by=dialect.separator))[0].tobytes()


def _cells(column: pd.Series, dialect: Dialect) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = _cells(column.cat.categories.to_series(), dialect)
        return levels.take(pa.array(codes := column.cat.codes.to_numpy(), mask=codes < 0))
    if column.dtype.kind in "iuf":
        return _numbers(column, dialect)
    if column.dtype.kind == "M" and column.dt.tz is None:
        return _shortest_moments(_array(column)).cast(pa.string())
    return _guarded(_array(column if column.dtype.kind == "U" else column.astype("str")).cast(pa.string()), dialect)


def _numbers(column: pd.Series, dialect: Dialect) -> pa.Array:
    """The shortest digits that read back exactly. msgspec finds them several times faster than Arrow."""
    if column.dtype != np.float64 or not len(column) or np.isinf(column).any():
        return _quoted(pc.replace_substring(_array(column).cast(pa.string()), ".", dialect.decimal), dialect)
    text, values = msgspec.json.encode(column.tolist())[1:-1] + b",", column.to_numpy()
    if np.isnan(values).any() or (values == np.rint(values)).any():
        text = text.replace(b".0,", b",").replace(b"null", b"")
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(",")) - np.arange(len(column))
    digits = text.translate(bytes.maketrans(b".", dialect.decimal.encode()), b",")
    cells = from_bytes(np.frombuffer(digits, np.uint8), np.append(0, ends).astype(np.int32))
    return _quoted(cells, dialect) if dialect.separator in (dialect.decimal, "-") else cells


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


def _guarded(cells: pa.Array, dialect: Dialect) -> pa.Array:
    if as_bytes(cells)[0].tobytes().translate(None, b"0123456789.,"):  # most columns have only digits
        suspect = pc.match_substring_regex(cells, _STARTS_A_FORMULA)
        if pc.any(suspect).as_py():
            runs = pc.and_not(suspect, pc.match_substring_regex(cells, _PLAIN_NUMBER))
            cells = pc.if_else(runs.fill_null(False), _joined("'", cells), cells)
    return _quoted(cells, dialect)


def _quoted(cells: pa.Array, dialect: Dialect) -> pa.Array:
    """A spreadsheet may take another separator than the file's, and start a new cell there. Not so for 1,5."""
    text, marks = as_bytes(cells)[0].tobytes(), f'";\t\r\n{dialect.separator}'
    if not any(mark.encode() in text for mark in marks) and not re.search(rb",\D", text):
        return cells
    needs = pc.match_substring_regex(cells, f"[{re.escape(marks)}]|,\\D").fill_null(False)
    return pc.if_else(needs, _joined('"', pc.replace_substring(cells, '"', '""'), '"'), cells)


def _joined(*parts: pa.Array | str, by: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*parts, by, null_handling="replace")
