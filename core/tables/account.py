"""Typed columns → a Table that says what is doubtful, and what was left out and why."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.support.wording import counted
from core.tables.grid import Cells, Column, Grid
from core.tables.options import ReadOptions
from core.tables.scales import missing_codes
from core.tables.strings import stripped, with_numbers
from core.tables.table import OTHER_TABLE, Table, shortened

MOST_NAMED = 5  # lines in a note
WHERE = "on the command line, or on the Data page"
DOUBTS = {
    "decimal": f"could have a decimal mark or a thousands separator. Set the decimal mark (--decimal {WHERE}).",
    "date_order": f"could have the day or the month first. Set the date order (--date-order {WHERE}).",
    "day_or_year": "could be a day with no year, or a month and its year. For days, add the year in the file. "
    f"For months, set the column's type to date (--type {WHERE}).",
    "year": "has no year. Save the file with its dates in full.",
    "units": "is in one of several units that the column mixes. Write all its cells in one unit, or set its type to "
    f"text to leave it out (--type {WHERE}).",
    "zones": "is in one of several time zones, which are not all known. Give each time an offset such as +05:30.",
}


def account(
    table: list[Cells],
    columns: Mapping[str, Column],
    lines: np.ndarray | pd.RangeIndex,
    options: ReadOptions,
    noun: str = "line",
) -> Table:
    """A doubtful column stays text. Codes for a missing value go, unless the user set the column's type."""
    values, formats, doubts, notes = {}, {}, {}, []
    for cells in table:
        name, column = cells.name, columns[cells.name]
        values[name], formats[name] = column.values, column.format
        if column.doubt:
            values[name] = pd.array(stripped(with_numbers(cells.text, cells.numbers)), dtype="str")
            example = f'"{shortened(values[name][column.example])}" on {noun} {lines[column.example]}'
            doubts[name] = f'Column "{name}" is ambiguous: {example} {DOUBTS[column.doubt]}'
            continue
        if column.values.dtype == float:
            formats[name] = replace(column.format, decimal=column.format.decimal or options.decimal)
            if not options.kind_of(name):
                values[name], note = without_codes(name, column.values)
                notes += note
        if column.note:
            notes.append(f"{name!r} {column.note}.")
        if column.unreadable:
            named = _named(f'"{text[:40]}" on {noun} {lines[row]}' for row, text in column.unreadable.items())
            unit = f" in {column.format.unit}" if column.format.unit and column.values.dtype == float else ""
            kind = f"numbers{unit}" if column.values.dtype == float else "dates"
            notes.append(f"Cells of {name!r} that are not {kind} count as empty: {named}.")
    frame = pd.DataFrame(values, copy=False)
    return Table("table", frame, lines, options, formats=formats, doubts=doubts, notes=tuple(notes))


def without_codes(name: str, values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The values, with NaN for a code such as -999, and a note where there was one."""
    if not (codes := missing_codes(values)):
        return values, []
    is_code = np.isin(values, codes)
    return np.where(is_code, np.nan, values), [
        f"In {name!r}, {' and '.join(f'{code:.10g}' for code in codes)} lies far from the other values, and counts as "
        f"empty in {counted(int(is_code.sum()), 'row')}. To keep it, set the column's type to number."
    ]


def row_notes(table: Table, grid: Grid) -> list[str]:
    notes = [table.unread_note] if table.unread_note else []
    for reason in dict.fromkeys(each.reason for each in table.skipped if each.reason != OTHER_TABLE):
        own = (each for each in table.skipped if each.reason == reason)
        lines = _named(f'line {each.line} ({reason}) "{each.text[:40]}"' for each in own)
        notes.append(f"Skipped: {lines}.")
    for note, listed in (
        ("Rows whose fields do not match the columns count as empty", list(grid.misfits)),
        ("Remarks after the last column were not read", grid.remarks),
        (f"Included, though the sheet hides them: {counted(len(table.hidden_rows), 'hidden row')}", grid.hidden),
    ):
        if len(rows := grid.positions(listed)):
            notes.append(f"{note} ({_named(f'line {line}' for line in grid.lines[rows])}).")
    return notes


def _named(items: Iterable[str]) -> str:
    listed = list(items)
    return ", ".join(listed[:MOST_NAMED]) + (f" and {len(listed) - MOST_NAMED:,} more" if listed[MOST_NAMED:] else "")
