"""Excluding rows by a click or a box on a chart, and restoring them."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from core import InputError, Model
from core.explain.scatter import Scatter
from core.support.wording import counted
from dashboard.charts.exclusions import exclusion_chart
from dashboard.session.actions import act, on_change
from dashboard.session.current import current_fit, literal, loaded, visit
from dashboard.widgets import results
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import choice, switch


def exclusions() -> None:
    state, model = visit(), _model()
    settings, excluded = state.settings, state.edits.excluded
    with st.container(horizontal=True, vertical_alignment="bottom"):
        across = Scatter.choices(loaded().corrected, settings.target, settings.features, model)
        along = across[0] if across else ""
        if len(across) > 1:
            along = choice(st.selectbox, "Across", "exclude-along", across, format_func=_title, width=200)
        by_box = switch("Select several with a box", "by-box")
        restores = by_box and bool(excluded) and switch("The box restores", "box-restores")
        if excluded:
            restore = act(lambda: state.edit(replace(state.edits, excluded=())))
            st.button(f"Restore {counted(len(excluded), 'point')}", on_click=restore, icon=":material/undo:")
    if not across:
        return
    scatter = Scatter(loaded().corrected, settings.target, along, model)

    def take(event: Any) -> None:
        if by_box:
            # The chart may hold only a sample, so its box is laid over all the rows.
            rows = [row for box in event.selection.box for row in scatter.within(box["x"], box["y"]).tolist()]
            state.edit(state.edits.restoring(rows) if restores else state.edits.excluding(rows))
        else:
            dots, crosses = (
                [int(each["customdata"]) for each in event.selection.points if each["curve_number"] == trace]
                for trace in (0, 1)
            )
            state.edit(state.edits.excluding(dots).restoring(crosses))

    if by_box:
        st.caption(f"Drag a box to {'restore' if restores else 'exclude'} every row inside it, drawn or not.")
    else:
        st.caption("Click a point to exclude it, or a cross to restore it.")
    key = f"exclude-{state.widgets.token}-{state.widgets.tables_held}-{along}-{by_box}-{restores}"
    drawn = exclusion_chart(scatter, np.array(excluded, dtype=int), by_box)
    chart(drawn, "The data, with points to select", key=key, on_select=on_change("exclude", key, take))
    if not along:
        st.caption("Each row is drawn against what the model predicts for it, so an outlier is far from the line.")
    if model:
        results.show_equation(model)


def _model() -> Model | None:
    """The points are still drawn when too few are left to fit, so that they can be restored."""
    try:
        return current_fit().model
    except InputError as error:
        st.warning(literal(str(error)), icon=":material/warning:")
        return None


def _title(along: str) -> str:
    return along or "the prediction"
