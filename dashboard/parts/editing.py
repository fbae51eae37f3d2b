"""Correcting cells, setting column types, excluding points, and typing a table."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core.section import MOST_POINTS, Section
from core.sharing.project import PASTED, TYPED, Project, Upload
from core.tables.edits import as_written
from core.tables.options import KINDS
from core.wording import counted
from dashboard.charts.fit import with_exclusions
from dashboard.parts import results
from dashboard.parts.actions import act, on_change
from dashboard.parts.session import chart, current_fit, loaded, visit
from dashboard.parts.widgets import switch

_CELLS_PER_PAGE = 10_000


def _project() -> Project:
    project = visit().project
    assert project
    return project


def cells() -> None:
    table, frame, edits = loaded().table, loaded().corrected, visit().edits
    size, first = max(50, _CELLS_PER_PAGE // frame.shape[1]), 0
    if len(frame) > size:
        line = st.number_input("Show from line", int(table.lines[0]), int(table.lines[-1]), step=size, width=200)
        first = int(table.lines.searchsorted(line))
    page = frame.iloc[first : first + size].set_axis(pd.Index(table.lines[first : first + size], name="line"))
    # The editor keeps its own list of changes, so it starts afresh whenever they have been taken over.
    key = f"cells-{first}-{visit().tables_held}"
    names = list(frame)
    # Columns are edited under their places: a user's names could clash with the editor's own.
    titles = {str(place): st.column_config.Column(name) for place, name in enumerate(names)}
    titles["exclude"] = st.column_config.CheckboxColumn("exclude", width=90, pinned=True)
    shown = page.set_axis(list(titles)[:-1], axis="columns")
    shown.insert(0, "exclude", frame.index[first : first + size].isin(edits.excluded))

    def correct(edited: Any) -> None:
        corrected = visit().edits
        for row, changes in edited["edited_rows"].items():
            for place, value in changes.items():
                if place == "exclude":
                    corrected = (corrected.excluding if value else corrected.restoring)([first + int(row)])
                else:
                    corrected = corrected.correcting(first + int(row), names[int(place)], value)
        visit().edit(corrected)

    st.data_editor(
        shown,
        column_config=titles,
        disabled=["_index"],
        key=key,
        on_change=on_change(f"cells-{first}", key, correct),
        placeholder="–",
    )
    st.caption(
        "Double-click a cell to correct it, or tick a row to exclude it. The fit follows, and your file is not changed."
    )
    if edits.cells:
        undo = act(lambda: visit().edit(replace(visit().edits, cells=())))
        st.button(f"Undo {counted(len(edits.cells), 'correction')}", on_click=undo, icon=":material/undo:")


def columns() -> None:
    described, reading = loaded().description, _project().reading
    key = f"kinds-{visit().tables_held}-{bool(visit().error)}"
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
    key = f"exclude-{visit().tables_held}"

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
