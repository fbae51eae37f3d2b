"""Version 1 names a cell by its row's place and its column's name, as the file was read then.

Then, a merged cell was one cell, a header was one row, a total on top had to say so, and a table of over 5,000 rows
kept its subtotals. A line of the file and a column's place in it have not changed, so they lead from the cell as it was
to the cell as it is.
"""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from core.dataset.edits import Edits
from core.errors import InputError
from core.limits import Limits
from core.settings import Settings
from core.tables import ReadOptions, Table, column_kind, level_codes, read_values
from core.tables.reader import Untyped, read_untyped, typed_table
from core.tables.trimming import MENTIONS_SUM

_SUBTOTALS_UP_TO = 5_000
_HEADERS_TRIED = 5


def upgrade_cells(
    content: bytes, settings: Settings, reading: ReadOptions, edits: Edits, limits: Limits
) -> tuple[Settings, ReadOptions, Edits]:
    """Under today's names and places. An edit to a row that is no longer taken for data goes with its row."""
    then = read_untyped(content, reading, limits, follow_spans=False)
    if reading.header_line is None and not {settings.target, *settings.features} <= then.places.keys():
        reading = (
            _with_header_as_then(content, settings, replace(reading, sheet=then.detected.sheet), then, limits)
            or reading
        )
        then = read_untyped(content, reading, limits, follow_spans=False)
    now = read_untyped(content, replace(reading, sheet=then.detected.sheet), limits)
    name_at = {place: name for name, place in now.places.items()}
    names = {name: name_at[place] for name, place in then.places.items() if place in name_at}

    def renamed(name: str) -> str:
        return names.get(name, name)

    settings = replace(settings, target=renamed(settings.target), features=tuple(map(renamed, settings.features)))
    reading = replace(reading, kinds=tuple((renamed(name), kind) for name, kind in reading.kinds))
    if not edits:
        return settings, reading, edits

    table = typed_table(replace(now, detected=replace(now.detected, kinds=reading.kinds)), {})
    lines = then.grid.lines if len(then.grid.lines) > _SUBTOTALS_UP_TO else typed_table(then, {}).lines
    if not re.search(MENTIONS_SUM, (top := then.grid.rows([0])[0]).text, re.IGNORECASE):
        lines = np.union1d([top.line], lines)
    places = pd.Index(table.lines).get_indexer(lines)
    named = (*edits.excluded, *(row for row, _, _ in edits.cells))
    rows = {row: int(places[row]) for row in named if 0 <= row < len(places) and places[row] >= 0}
    cells = tuple(
        (rows[row], renamed(name), _as_typed_now(value, table, renamed(name)))
        for row, name, value in edits.cells
        if row in rows
    )
    return settings, reading, Edits(cells, tuple(rows[row] for row in edits.excluded if row in rows))


def _with_header_as_then(
    content: bytes, settings: Settings, reading: ReadOptions, read: Untyped, limits: Limits
) -> ReadOptions | None:
    """Version 1 may have taken another line for the header. It is the one that has the project's columns."""
    lines = [each.line for each in read.skipped if settings.target in each.text][:_HEADERS_TRIED]
    for line in [*lines, 0]:
        with suppress(InputError):
            tried = replace(reading, header_line=line)
            if {settings.target, *settings.features} <= read_untyped(
                content, tried, limits, follow_spans=False
            ).places.keys():
                return tried
    return None


def _as_typed_now(value: float | str | None, table: Table, name: str) -> float | str | None:
    """The column may have changed its type: 02134 was a number, 440K was text, and 3:45 a time on 1 January 1970."""
    kind = column_kind(table.frame[name]) if name in table.frame else None
    if kind == "category" and isinstance(value, float):
        levels = list(table.frame[name].cat.categories)
        place = level_codes(pd.Series([value]), levels)[0]
        return levels[place] if place >= 0 else f"{value:.15g}"
    if kind == "number" and isinstance(value, str):
        if value.startswith("1970-01-"):
            return (pd.Timestamp(value) - pd.Timestamp(0)) / pd.Timedelta(hours=1)
        number = read_values([value], kind, table.formats[name])[0]
        return None if pd.isna(number) else float(number)
    return value
