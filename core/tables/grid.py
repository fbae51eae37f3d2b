"""The cells of a table before they have types, which text files and workbooks have in common, and a column after."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.errors import InputError
from core.limits import MAX_COLUMNS, Limits
from core.tables.rows import Row
from core.tables.strings import Strings, cells_at, stripped, with_numbers
from core.tables.table import UNKNOWN, ColumnFormat


@dataclass(frozen=True)
class Grid:
    """The lines under the header."""

    header: list[str]  # empty where a column has no name
    columns: list[Strings]
    lines: np.ndarray | pd.RangeIndex
    misfits: dict[int, str] = field(default_factory=dict)  # line → text, of rows whose fields miss the columns
    remarks: tuple[int, ...] = ()  # lines that go on after the last column
    numbers: dict[int, np.ndarray] = field(default_factory=dict)  # column → each line's number, for its null cells
    hidden: tuple[int, ...] = ()  # lines that a sheet hides
    stored: np.ndarray | None = None  # (lines of the sheet, columns): where a workbook held a number
    fractions: frozenset[int] = frozenset()  # columns in which it held 0.04 for 4%

    def rows(self, positions: Sequence[int] | np.ndarray) -> list[Row]:
        """A few rows, as stripped text."""
        wanted = np.asarray(positions, np.int64)
        lines = np.asarray(self.lines[wanted])
        columns = [
            stripped(with_numbers(cells_at(text, wanted), self.numbers_on(lines, place))).to_pylist()
            for place, text in enumerate(self.columns)
        ]
        return [Row(int(line), cells) for line, *cells in zip(lines, *columns, strict=True)]

    def numbers_on(self, lines: np.ndarray | pd.RangeIndex, place: int) -> np.ndarray | None:
        rows = slice(lines.start, lines.stop, lines.step) if isinstance(lines, pd.RangeIndex) else np.asarray(lines)
        return self.numbers[place][rows] if place in self.numbers else None

    def positions(self, lines: Sequence[int]) -> np.ndarray:
        """Where those of the lines are that are rows."""
        return np.flatnonzero(np.isin(self.lines, lines)) if lines else np.zeros(0, int)

    def keeping(self, kept: np.ndarray) -> "Grid":
        count = np.count_nonzero(kept)
        if kept[:count].all():  # cutting off the end copies nothing
            return replace(self, columns=[column[:count] for column in self.columns], lines=self.lines[:count])
        return replace(self, columns=[column.filter(kept) for column in self.columns], lines=self.lines[kept])


@dataclass(frozen=True)
class Cells:
    """A column that is about to be typed."""

    name: str
    text: Strings
    known: ColumnFormat = UNKNOWN  # of the column that these are new values for
    stored: np.ndarray | None = None  # where a workbook held a number, which has a point whatever typed cells have
    numbers: np.ndarray | None = None  # for the cells whose text is null


@dataclass(frozen=True)
class Column:
    """Typed values, and what their cells showed."""

    values: np.ndarray | pd.api.extensions.ExtensionArray
    format: ColumnFormat = field(default_factory=ColumnFormat)
    doubt: str = ""  # what the cells leave open: a key of DOUBTS
    example: int = 0  # the position of a cell that shows the doubt
    is_assumed: bool = False  # it had the doubt "decimal", and nothing spoke against a point
    note: str = ""  # goes on from the column's name
    unreadable: dict[int, str] = field(default_factory=dict)


def check_shape(rows: int, columns: int, limits: Limits) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns you need, with one observation per row."
        )
    if rows * columns > limits.cells:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns, and the limit is {limits.cells:,} cells. "
            "Delete stray cells outside the table, or keep fewer rows or columns."
        )
