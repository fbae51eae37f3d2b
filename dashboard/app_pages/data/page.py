"""How the file was read, what it holds, and changes to it."""

import pandas as pd
import streamlit as st

from core.dataset.overview import correlations
from core.storage.project import Upload
from core.support.wording import counted
from dashboard.app_pages.data import editing, excluding, typing_in
from dashboard.charts.fit import correlation_chart
from dashboard.session.current import literal, loaded, visit
from dashboard.widgets import kept
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import section_picker
from dashboard.widgets.reading import reading_form, reading_summary

state, table = visit(), loaded().table
assert state.project

doubts = table.doubts.values()
for message in doubts:
    st.warning(literal(message), icon=":material/help:")
if isinstance(state.project.source, Upload):
    with st.expander(
        literal(reading_summary(table)),
        expanded=bool(doubts),
        key=f"reading-{state.widgets.uploads}",
        icon=":material/tune:",
    ):
        reading_form("reading", state.project.reading, table, state.reread)
for note in table.notes:
    st.caption(literal(note))
if table.skipped:
    with st.expander(f"{counted(len(table.skipped), 'line')} skipped, such as titles and notes"):
        st.dataframe(pd.DataFrame(table.skipped).rename(columns=str.capitalize), hide_index=True)

shown = section_picker("data", ["Rows", "Columns", "Correlations", "Exclude points", "Type or paste a table"])
if shown == "Rows":
    editing.cells()
elif shown == "Columns":
    editing.columns()
elif shown == "Correlations":
    st.caption(
        "The target comes first, then the columns that follow it most closely. Near 1 or −1 is a straight-line "
        "relation; a curved one can score near 0. Two features close to each other add little together."
    )
    chart(correlation_chart(correlations(loaded().frame, state.settings.target)), "Correlations between columns")
elif shown == "Exclude points":
    excluding.exclusions()
else:
    typing_in.new_table()

if state.work.is_worth_keeping:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(kept.TERMS)
        kept.forget_button("forget-on-data")
