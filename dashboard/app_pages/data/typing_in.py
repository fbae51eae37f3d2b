"""A table that never was a file. Both kinds go to the reader as text."""

import pandas as pd
import streamlit as st

from core.storage.project import PASTED, TYPED, Upload
from core.tables import ReadOptions
from dashboard.session.actions import act
from dashboard.session.current import visit


def new_table() -> None:
    state = visit()
    typing, pasting = st.columns(2)
    with typing:
        st.markdown("Type the points")
        blank = pd.DataFrame({"x": [None] * 5, "y": [None] * 5}, dtype="str")
        key = f"typed-{state.widgets.token}"
        typed = st.data_editor(blank, num_rows="dynamic", hide_index=True, key=key, placeholder="")
        points = Upload(TYPED, typed.dropna(how="all").to_csv(sep="\t", index=False).encode())
        reading = ReadOptions(separator="\t", header_line=1)
        st.button("Use these points", on_click=act(lambda: state.upload(points, reading)))
    with pasting, st.form("paste", border=False):
        box = f"pasted-{state.widgets.token}"
        st.text_area("Or paste cells from a spreadsheet, with or without their headings", key=box, height=240)
        use = act(lambda: state.upload(Upload(PASTED, st.session_state[box].encode())))
        st.form_submit_button("Use the pasted cells", on_click=use)
