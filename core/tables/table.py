"""What the reader hands back."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.names import find_name
from core.tables.options import ReadOptions

MAX_LISTED = 1_000  # skipped lines in a table, and unreadable cells in a column
MAX_QUOTED = 200  # characters of each
OTHER_TABLE = "under the table"


@dataclass(frozen=True)
class ColumnFormat:
    """How a column was written, so that later values are read alike. None means "not known"."""

    unit: str | None = None  # such as kg, % or €, and empty for bare numbers; for dates, their zone
    decimal: str | None = None
    date_order: str | None = None  # also year-first, or weeks or seasons for the likes of 2021-05
    percent_as_fraction: bool = False  # a workbook held 0.04 where the table has 4
    abbreviated: bool = False  # 440K is 440,000


UNKNOWN = ColumnFormat()


@dataclass(frozen=True)
class Dialect:
    """How to write a CSV that opens as the user's own does."""

    separator: str = ","
    decimal: str = "."


@dataclass(frozen=True)
class SkippedLine:
    """A line that is not a row of the table."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns, and how they were read."""

    name: str
    frame: pd.DataFrame
    lines: np.ndarray | pd.RangeIndex  # each row's line in the file or sheet, counted from 1
    detected: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    skipped: tuple[SkippedLine, ...] = ()
    unreadable: dict[str, dict[int, str]] = field(default_factory=dict)  # column → row position → the cell's text
    formats: dict[str, ColumnFormat] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)  # why a column that reads two ways was left as text
    notes: tuple[str, ...] = ()  # what was left out or taken as missing, and why
    hidden_rows: tuple[int, ...] = ()  # positions of the rows that the sheet hides
    encoding_hint: str = ""  # for when a name is not found, if the encoding was a guess

    @property
    def unread_note(self) -> str:
        """Empty, unless the file goes on with another table."""
        line = next((each.line for each in self.skipped if each.reason == OTHER_TABLE), None)
        remedy = "To use it, set the header line to where its names are."
        return f"Another table starts on line {line}, and was not read. {remedy}" if line else ""

    def column_named(self, wanted: str) -> str:
        """The real name of a column that is about to be used. One that reads two ways is refused."""
        name = find_name(list(self.frame.columns), wanted, "column", self.encoding_hint)
        if name in self.doubts:
            raise InputError(self.doubts[name])
        return name


def column_kind(series: pd.Series) -> str:
    """One of "number", "date", "category" and "text"."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(dtype):
        return "category"
    if pd.api.types.is_datetime64_any_dtype(dtype):
        return "date"
    return "number" if pd.api.types.is_any_real_numeric_dtype(dtype) else "text"


def shortened(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else text[: MAX_QUOTED - 1] + "…"
