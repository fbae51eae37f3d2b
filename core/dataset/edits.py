"""A user's corrections and exclusions, kept apart from the table so that each can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import ReadOptions, column_kind

Cell = tuple[int, str, float | str | None]  # row, column and value; a date is ISO text


@dataclass(frozen=True)
class Edits:
    cells: tuple[Cell, ...] = ()
    excluded: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.cells or self.excluded)

    def correcting(self, row: int, column: str, value: float | str | None) -> "Edits":
        others = (cell for cell in self.cells if cell[:2] != (row, column))
        return replace(self, cells=(*others, (row, column, value)))

    def excluding(self, rows: Iterable[int]) -> "Edits":
        return replace(self, excluded=tuple(sorted({*self.excluded, *rows})))

    def restoring(self, rows: Iterable[int]) -> "Edits":
        return replace(self, excluded=tuple(sorted(set(self.excluded) - set(rows))))

    def corrected(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Every row, with the corrections made."""
        rows = [*self.excluded, *(cell[0] for cell in self.cells)]
        if not all(0 <= row < len(frame) for row in rows) or any(cell[1] not in frame for cell in self.cells):
            raise InputError("The corrections and exclusions belong to another table.")
        frame = frame.copy(deep=False)
        for row, name, value in self.cells:
            frame[name] = _with_value(frame[name], row, value)
        return frame

    def included(self, corrected: pd.DataFrame) -> pd.DataFrame:
        """The rows to fit. The index still gives each one's place in the whole table."""
        return corrected.drop(index=list(self.excluded)) if self.excluded else corrected

    def as_json(self) -> dict[str, Any]:
        return {"cells": self.cells, "excluded": self.excluded}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Edits":
        cells = tuple(
            (int(row), str(name), value if value is None or isinstance(value, str) else float(value))
            for row, name, value in stored["cells"]
        )
        return cls(cells, tuple(sorted(set(map(int, stored["excluded"])))))


def as_written(frame: pd.DataFrame) -> ReadOptions:
    """How to read an edited table back from the CSV that it was saved as, with nothing left to detection."""
    kinds = tuple((name, column_kind(column)) for name, column in frame.items())
    return ReadOptions(separator=",", decimal=".", header_line=1, kinds=kinds)


def _with_value(column: pd.Series, row: int, value: Any) -> pd.Series:
    column, kind = column.copy(), column_kind(column)
    try:
        if value is None or value == "":
            value = np.nan
        elif kind == "number":
            value = float(value)
        elif kind == "date":
            value = pd.to_datetime(value, format="ISO8601", utc=True).tz_convert(None).as_unit(column.dt.unit)
        else:
            value = str(value)
            if kind == "category" and value not in column.cat.categories:
                column = column.cat.add_categories([value])
    except ValueError as error:
        raise InputError(f"{value!r} is not a {kind}, which the column {column.name!r} needs.") from error
    column.iloc[row] = value
    return column
