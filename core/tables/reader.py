"""The one way in for tables: source → grid of cells → rows of data → typed columns."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.limits import LOCAL, Limits
from core.tables.columns import Column, proven_values, type_column
from core.tables.delimited import read_delimited
from core.tables.grid import Cells, Grid
from core.tables.names import unique_names
from core.tables.options import ReadOptions, options_from
from core.tables.source import as_utf8, load_bytes
from core.tables.table import MAX_LISTED, ColumnFormat, SkippedLine, Table, shortened
from core.tables.trimming import trim_rows
from core.tables.workbook import is_workbook, read_workbook

WHERE = "on the command line, or on the Data page"
DOUBTS = {
    "decimal": f"could have a decimal mark or a thousands separator. Set the decimal mark (--decimal {WHERE}).",
    "date_order": f"could have the day or the month first. Set the date order (--date-order {WHERE}).",
    "day_or_year": "could be a day with no year, or a month and its year. For days, add the year in the file. "
    f"For months, set the column's type to date (--type {WHERE}).",
    "year": "has no year. Save the file with its dates in full.",
}


@dataclass(frozen=True)
class _Untyped:
    grid: Grid  # the rows of data, under their final names
    detected: ReadOptions
    sheets: tuple[str, ...]
    skipped: tuple[SkippedLine, ...]
    ready_decimal: str | None  # the mark of the cells that were parsed on the way


def read_table(source: str | Path | bytes, *, name: str | None = None, limits: Limits = LOCAL, **options: Any) -> Table:
    """Read delimited text or an xlsx workbook, from a path or as bytes. The options are the fields of ReadOptions."""
    untyped = _read_untyped(source, options_from(options), limits, keep_text=False)
    grid, misfits = _without_misfits(untyped.grid)
    columns, detected = _typed_columns(grid, untyped.detected, untyped.ready_decimal)

    frame = pd.DataFrame({title: column.values for title, column in columns.items()}, copy=False)
    frame.attrs["ambiguous"] = {
        title: f'Column "{title}" is ambiguous: "{shortened(column.values[column.doubtful])}" on line '
        f"{grid.lines[column.doubtful]} {DOUBTS[column.depends_on]}"
        for title, column in columns.items()
        if column.doubtful is not None
    }
    unreadable = {
        title: dict(sorted((column.unreadable | misfits).items())[:MAX_LISTED])
        for title, column in columns.items()
        if column.unreadable or misfits
    }
    name = name or (Path(source).name if isinstance(source, str | Path) else "table")
    return Table(
        name,
        frame,
        grid.lines,
        detected,
        untyped.sheets,
        untyped.skipped,
        unreadable,
        dict.fromkeys(frame, ColumnFormat()),
        frame.attrs["ambiguous"],
    )


def read_cells(
    source: str | Path | bytes, *, name: str | None = None, limits: Limits = LOCAL, **options: Any
) -> pd.DataFrame:
    """The rows and columns that `read_table` gives, with each cell as the text that it had in the file."""
    grid = _read_untyped(source, options_from(options), limits, keep_text=True).grid
    return pd.DataFrame(
        {title: pd.array(cells.as_text(), dtype="str") for title, cells in zip(grid.header, grid.columns, strict=True)}
    )


def _read_untyped(source: str | Path | bytes, options: ReadOptions, limits: Limits, keep_text: bool) -> _Untyped:
    data = load_bytes(source, limits)
    if is_workbook(data):
        grid, layout, sheet, sheets = read_workbook(data, options, limits)
        detected, decimal = replace(options, sheet=sheet, encoding=None, separator=None), None
    else:
        data, encoding = as_utf8(data, options.encoding)
        grid, layout, separator, decimal = read_delimited(data, options, limits, keep_text)
        detected, sheets = replace(options, sheet=None, encoding=encoding, separator=separator), ()
    del data  # as large as the table itself

    grid, skipped = trim_rows(grid, layout)
    # Trailing separators and a sheet's margins leave columns with neither a name nor a value.
    kept = [place for place, title in enumerate(grid.header) if title or not grid.columns[place].holding("").all()]
    names = unique_names([grid.header[place] for place in kept])
    grid = replace(grid, header=names, columns=[grid.columns[place] for place in kept])
    listed = sorted(layout.skipped + skipped, key=lambda entry: entry.line)[:MAX_LISTED]
    return _Untyped(grid, replace(detected, header_line=layout.header_line), sheets, tuple(listed), decimal)


def _without_misfits(grid: Grid) -> tuple[Grid, dict[int, str]]:
    """Empty the rows whose fields miss the columns, since any of their cells may be under the wrong name."""
    if not grid.misfits:
        return grid, {}
    is_misfit = np.isin(grid.lines, list(grid.misfits))
    columns = [
        cells if cells.text is None else Cells(pc.if_else(pa.array(is_misfit), "", cells.text), cells.numbers)
        for cells in grid.columns
    ]
    listed = {int(place): grid.misfits[grid.lines[place]] for place in np.flatnonzero(is_misfit)[:MAX_LISTED]}
    return replace(grid, columns=columns), listed


def _typed_columns(
    grid: Grid, options: ReadOptions, ready_decimal: str | None
) -> tuple[dict[str, Column], ReadOptions]:
    """Type each column by its own cells, then settle the doubtful ones by what the rest of the file shows."""
    cells = dict(zip(grid.header, grid.columns, strict=True))
    columns = {title: type_column(title, cells[title], options) for title in cells}

    marks = proven_values(columns.values(), "decimal") | ({ready_decimal} if ready_decimal else set())
    orders = proven_values(columns.values(), "date_order")
    doubtful = {title: column for title, column in columns.items() if column.doubtful is not None}
    two_way_numbers = [column for column in doubtful.values() if column.depends_on == "decimal"]
    # With no sign of a decimal comma, not even the semicolons that go with it, 1.234 is what it seems.
    if not marks and all(column.looks_decimal and options.separator != ";" for column in two_way_numbers):
        marks = {"."}
    settled = replace(
        options,
        decimal=options.decimal or (marks.pop() if len(marks) == 1 else None),
        date_order=options.date_order or (orders.pop() if len(orders) == 1 else None),
    )
    answers = {"decimal": settled.decimal, "date_order": settled.date_order}
    for title, column in doubtful.items():
        if answers.get(column.depends_on):
            columns[title] = type_column(title, cells[title], settled)
    return columns, settled
