"""Correcting cells, and setting column types."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core import InputError
from core.dataset.edits import Edits
from core.storage.project import Project, Upload
from core.support.wording import counted
from core.tables import ColumnFormat, Table, column_kind, read_values, why_unreadable
from core.tables.options import KINDS
from dashboard.session.actions import act, on_change
from dashboard.session.current import loaded, visit
from dashboard.session.screen import CellGrid

_CELLS_PER_PAGE = 10_000
_DIGITS = 15  # as many as a spreadsheet shows


def _project() -> Project:
    project = visit().project
    assert project
    return project


def cells() -> None:
    state, table = visit(), loaded().table
    names, edits, widgets = list(table.frame), state.edits, state.widgets
    size, first = max(50, _CELLS_PER_PAGE // len(names)), 0
    if len(table.frame) > size:
        line = st.number_input("Show from line", int(table.lines[0]), int(table.lines[-1]), step=size, width=200)
        first = int(table.lines.searchsorted(line))
    grid = _grid(first, size)

    def correct(edited: Any) -> None:
        # A grid that has been replaced, or overtaken by an Undo, lists changes to other cells.
        if edited == st.session_state.get(grid.key) and grid.tables_held == widgets.tables_held:
            widgets.grid = None  # if the change is refused, the cells go back
            state.edit(_edits_in(grid, edited["edited_rows"], table))
            widgets.grid, grid.tables_held = grid, widgets.tables_held

    titles = {str(place): _text_column(name, table) for place, name in enumerate(names)}
    st.data_editor(
        grid.cells,
        column_config=titles | {"exclude": st.column_config.CheckboxColumn("exclude", width=90, pinned=True)},
        disabled=["_index"],
        key=grid.key,
        on_change=on_change("cells", grid.key, correct),
        placeholder="–",
    )
    st.caption(
        "Double-click a cell to correct it, or tick a row to exclude it. The fit follows, and your file is not changed."
    )
    if edits.cells:
        undo = act(lambda: visit().edit(replace(visit().edits, cells=())))
        st.button(f"Undo {counted(len(edits.cells), 'correction')}", on_click=undo, icon=":material/undo:")


def _edits_in(grid: CellGrid, edited_rows: dict[int, dict[str, Any]], table: Table) -> Edits:
    values = {(row, name): value for row, name, value in grid.edits_before.cells}
    ticks = {}
    for place, changes in edited_rows.items():
        row = grid.first + int(place)
        for column, entry in changes.items():
            if column == "exclude":
                ticks[row] = entry
                continue
            name = table.frame.columns[int(column)]
            if (name, entry) not in grid.read:
                grid.read[name, entry] = _read(entry, name, table)
            values[row, name] = grid.read[name, entry]
    edits = grid.edits_before.restoring(ticks).excluding(row for row, ticked in ticks.items() if ticked)
    return replace(edits, cells=tuple((row, name, value) for (row, name), value in values.items()))


def _grid(first: int, size: int) -> CellGrid:
    """The same one for as long as every edit comes from it. A new one would lose the focus and the place."""
    state, grid = visit(), visit().widgets.grid
    if grid and grid.key in st.session_state and (grid.first, grid.tables_held) == (first, state.widgets.tables_held):
        return grid
    page = loaded().corrected.iloc[first : first + size]
    # Columns are edited under their places: a user's names could clash with the editor's own.
    shown = pd.DataFrame({str(place): _as_text(page[name], loaded().table) for place, name in enumerate(page)})
    shown.insert(0, "exclude", page.index.isin(state.edits.excluded))
    shown.index = pd.Index(loaded().table.lines[first : first + size], name="line")
    state.widgets.grid = CellGrid(state.widgets.new_key("cells"), first, shown, state.edits, state.widgets.tables_held)
    return state.widgets.grid


def _text_column(name: str, table: Table) -> Any:
    """Every cell is text, since the editor's own parsing would take 21,5 for 215."""
    is_number = column_kind(table.frame[name]) == "number"
    return st.column_config.TextColumn(name, alignment="right" if is_number else "left")


def _format(name: str, table: Table) -> ColumnFormat:
    """A column of whole numbers shows no decimal mark, so it takes the table's."""
    written, found = table.formats.get(name, ColumnFormat()), table.detected
    return replace(written, decimal=written.decimal or found.decimal, date_order=written.date_order or found.date_order)


def _as_text(column: pd.Series, table: Table) -> pd.Series:
    """Each value as the reader would take it back, and an unreadable cell as the file has it."""
    name = str(column.name)
    texts, written = column.astype("str"), _format(name, table)  # dates lose their time of day where none has one
    if column_kind(column) == "number":
        digits = column.map(f"{{:.{_DIGITS}g}}".format, na_action="ignore").astype("str")
        texts = digits.str.replace(".", written.decimal or ".") + ("%" if written.unit == "%" else "")
    emptied = [row for row, edited, _ in visit().edits.cells if edited == name]
    return texts.fillna(pd.Series(table.unreadable.get(name, {}), dtype="str").drop(emptied, errors="ignore"))


def _read(entry: str | None, name: str, table: Table) -> float | str | None:
    """As the file's own cells were read, and by itself, so that a later entry cannot change its meaning."""
    text, kind, written = (entry or "").strip(), column_kind(table.frame[name]), _format(name, table)
    if kind not in ("number", "date"):
        return text or None
    value = read_values([text], kind, written).iloc[0]
    if pd.notna(value):
        return value.isoformat() if kind == "date" else float(value)
    if reason := why_unreadable(text, kind, written):
        raise InputError(f"{name}: {reason} The cells are as they were.")
    return None


def columns() -> None:
    described, reading = loaded().description, _project().reading
    key = f"kinds-{visit().widgets.tables_held}-{bool(visit().screen.error)}"
    from_file = isinstance(_project().source, Upload)

    def retype(edited: Any) -> None:
        changed = edited["edited_rows"].items()
        kinds = dict(reading.kinds) | {described.Column[int(row)]: change["Type"] for row, change in changed}
        if changed:
            visit().reread(replace(reading, kinds=tuple(kinds.items())))

    st.data_editor(
        described,
        hide_index=True,
        key=key,
        on_change=on_change("kinds", key, retype),
        disabled=["Column", "Range", "Missing"] if from_file else True,
        column_config={"Type": st.column_config.SelectboxColumn(options=KINDS, required=True)},
    )
    if from_file:
        st.caption("Double-click a type to change it: numbers that are really labels can be a category.")
