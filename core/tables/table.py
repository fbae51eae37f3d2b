"""What the reader hands back."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.tables.options import ReadOptions

MAX_LISTED = 1_000  # skipped lines in a table, and unreadable cells in a column
MAX_QUOTED = 200  # characters of each


@dataclass(frozen=True)
class SkippedLine:
    """A line that is not a row of the table."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns, and how they were read.

    `frame.attrs["ambiguous"]` maps each column that was left as text for want of a decimal mark or a date order to
    the message to show when that column is used.
    """

    name: str
    frame: pd.DataFrame
    lines: np.ndarray | pd.RangeIndex  # each row's line in the file or sheet, counted from 1
    detected: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    skipped: tuple[SkippedLine, ...] = ()
    unreadable: dict[str, dict[int, str]] = field(default_factory=dict)  # column → row position → the cell's text


def shortened(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else text[: MAX_QUOTED - 1] + "…"
