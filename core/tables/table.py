"""What the reader hands back."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.tables.options import ReadOptions

MAX_LISTED = 1_000  # skipped lines in a table, and unreadable cells in a column
MAX_QUOTED = 200  # characters of each
OTHER_TABLE = "under the table"


@dataclass(frozen=True)
class SkippedLine:
    """A line that is not a row of the table."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns, and how they were read.

    `frame.attrs["ambiguous"]` maps each column that was left as text, because it reads two ways, to the message to
    show when that column is used.
    """

    name: str
    frame: pd.DataFrame
    lines: np.ndarray | pd.RangeIndex  # each row's line in the file or sheet, counted from 1
    detected: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    skipped: tuple[SkippedLine, ...] = ()
    unreadable: dict[str, dict[int, str]] = field(default_factory=dict)  # column → row position → the cell's text

    @property
    def unread_note(self) -> str:
        """Empty, unless the file goes on with another table."""
        line = next((each.line for each in self.skipped if each.reason == OTHER_TABLE), None)
        remedy = "To use it, set the header line to where its names are."
        return f"Another table starts on line {line}, and was not read. {remedy}" if line else ""


def shortened(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else text[: MAX_QUOTED - 1] + "…"
