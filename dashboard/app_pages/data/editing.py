"""Correcting cells, setting column types, excluding points, and typing a table."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core.explain.section import MOST_POINTS, Section
from core.storage.project import PASTED, TYPED, Project, Upload
from core.support.wording import counted
from core.tables.edits import as_written
from core.tables.options import KINDS
from dashboard.charts.fit import with_exclusions
from dashboard.session.actions import act, on_change
from dashboard.session.current import current_fit, loaded, visit
from dashboard.session.screen import CellGrid
from dashboard.widgets import results
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import switch

_CELLS_PER_PAGE = 10_000


def _project() -> Project:
    project = visit().project
    assert project
    return project


def cells() -> None:
    state, table = visit(), loaded().table
    names, edits = list(table.frame), state.edits
    size, first = max(50, _CELLS_PER_PAGE // len(names)), 0
    if len(table.frame) > size:
        line = st.number_input("Show from line", int(table.lines[0]), int(table.lines[-1]), step=size, width=200)
        first = int(table.lines.searchsorted(line))
    grid = _grid(first, size)

    def correct(edited: Any) -> None:
        corrected = grid.edits_before
        for row, changes in edited["edited_rows"].items():
            for place, value in changes.items():
                if place == "exclude":
                    corrected = (corrected.excluding if value else corrected.restoring)([first + int(row)])
                else:
                    corrected = corrected.correcting(first + int(row), names[int(place)], value)
        # A grid that has been replaced, or overtaken by an Undo, lists changes to other cells.
        if edited == st.session_state.get(grid.key) and grid.tables_held == state.widgets.tables_held:
            state.widgets.grid = None  # if the change is refused, the cells go back
            state.edit(corrected)
            state.widgets.grid, grid.tables_held = grid, state.widgets.tables_held

    titles = {str(place): st.column_config.Column(name) for place, name in enumerate(names)}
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


def _grid(first: int, size: int) -> CellGrid:
    """The same one for as long as every edit comes from it. A new one would lose the focus and the place."""
    state, grid = visit(), visit().widgets.grid
    if grid and grid.key in st.session_state and (grid.first, grid.tables_held) == (first, state.widgets.tables_held):
        return grid
    page = loaded().corrected.iloc[first : first + size]
    # Columns are edited under their places: a user's names could clash with the editor's own.
    shown = page.set_axis([str(place) for place in range(page.shape[1])], axis="columns")
    shown.insert(0, "exclude", page.index.isin(state.edits.excluded))
    shown.index = pd.Index(loaded().table.lines[first : first + size], name="line")
    state.widgets.grid = CellGrid(state.widgets.new_key("cells"), first, shown, state.edits, state.widgets.tables_held)
    return state.widgets.grid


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


def exclusions() -> None:
    fit, edits = current_fit(), visit().edits
    section = Section.of(fit.problem, results.along_picker(fit))
    key = f"exclude-{visit().widgets.tables_held}"

    def toggle(event: Any) -> None:
        # Plotly can report one box twice, so what happens goes by the trace: dots are excluded, crosses restored.
        selected = event.selection.points
        dots, crosses = (
            [int(each["customdata"]) for each in selected if each["curve_number"] == trace] for trace in (0, 1)
        )
        visit().edit(visit().edits.excluding(dots).restoring(crosses))

    by_box = switch("Select several with a box", "by-box")
    st.caption(
        f"{'Drag a box round points' if by_box else 'Click a point'} to exclude. Do the same to a cross to restore it."
    )
    excluded = loaded().corrected.iloc[list(edits.excluded[:MOST_POINTS])]
    chart(
        with_exclusions(fit, section, excluded, by_box),
        "The data, with points to select",
        key=key,
        on_select=on_change("exclude", key, toggle),
    )
    if fit.model:
        results.show_equation(fit.model)
    if edits.excluded:
        restore = act(lambda: visit().edit(replace(visit().edits, excluded=())))
        st.button(f"Restore {counted(len(edits.excluded), 'point')}", on_click=restore, icon=":material/undo:")


def new_table() -> None:
    typing, pasting = st.columns(2)
    with typing:
        st.markdown("Type the points")
        blank = pd.DataFrame({"x": [None] * 5, "y": [None] * 5}, dtype=float)
        typed = st.data_editor(blank, num_rows="dynamic", hide_index=True, key="typed-table", placeholder="")
        content = typed.dropna(how="all").to_csv(index=False).encode()
        reading = as_written(typed)
        st.button("Use these points", on_click=act(lambda: visit().upload(Upload(TYPED, content), reading)))
    with pasting, st.form("paste", border=False):
        st.text_area("Or paste cells from a spreadsheet, with or without their headings", key="pasted", height=240)
        use = act(lambda: visit().upload(Upload(PASTED, st.session_state["pasted"].encode())))
        st.form_submit_button("Use the pasted cells", on_click=use)
    st.caption("A reload forgets such a table. To keep it, use Share: a link with the table, or the project file.")
