"""The cells of a table before they have types: what text files and workbooks have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError
from core.limits import MAX_COLUMNS, Limits
from core.tables.rows import Row
from core.tables.strings import Strings, among, stripped


@dataclass(frozen=True)
class Cells:
    """One column. A cell that the source gave as a number has it in `numbers` and null in `text`.

    Either may be None, where no cell needs it.
    """

    text: Strings | None = None
    numbers: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.numbers) if self.numbers is not None else len(self.text or ())

    def take(self, rows: np.ndarray | slice) -> "Cells":
        numbers = None if self.numbers is None else self.numbers[rows]
        if self.text is None:
            return Cells(None, numbers)
        if isinstance(rows, slice):
            return Cells(self.text[rows], numbers)
        # Arrow copies a column into one piece before it takes from it, so it gets only the stretch that is needed.
        start, stop = (rows.min(), rows.max() + 1) if len(rows) else (0, 0)
        return Cells(self.text[start:stop].take(rows - start), numbers)

    def as_text(self) -> Strings:
        if self.numbers is None:
            return self.text
        written = pa.chunked_array([pa.array(self.numbers, from_pandas=True).cast(pa.string())])
        return (written if self.text is None else pc.coalesce(self.text, written)).fill_null("")

    def holding(self, spelling: str) -> np.ndarray:
        """Which cells have this text. Numbers have none."""
        return np.zeros(len(self), bool) if self.text is None else among(stripped(self.text), [spelling])


@dataclass(frozen=True)
class Grid:
    """The lines under the header."""

    header: list[str]  # empty where a column has no name
    columns: list[Cells]
    lines: np.ndarray | pd.RangeIndex
    misfits: dict[int, str] = field(default_factory=dict)  # line → text, of rows whose fields miss the columns

    def rows(self, positions: Sequence[int] | np.ndarray) -> list[Row]:
        """A few rows, as stripped text."""
        wanted = np.asarray(positions, np.int64)
        columns = [stripped(column.take(wanted).as_text()).to_pylist() for column in self.columns]
        return [Row(int(line), cells) for line, *cells in zip(self.lines[wanted], *columns, strict=True)]

    def keeping(self, kept: np.ndarray) -> "Grid":
        if kept.all():
            return self
        count = np.count_nonzero(kept)
        rows = slice(count) if kept[:count].all() else np.flatnonzero(kept)  # cutting off the end copies nothing
        return Grid(self.header, [column.take(rows) for column in self.columns], self.lines[rows], self.misfits)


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
