"""Navigation, and what every page shares."""

import sys
from pathlib import Path

import streamlit as st

# `streamlit run` puts only this folder on the path.
if (root := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.insert(0, root)

from dashboard.parts import sharing, source
from dashboard.parts.controls import Controls
from dashboard.parts.session import showing_errors, visit

PAGES = {
    "Fit": "show_chart",
    "Data": "table",
    "Descent": "trending_down",
    "Validate": "fact_check",
    "Predict": "calculate",
    "Export": "download",
    "Learn": "school",
}

st.set_page_config("Descent Lab", ":material/trending_down:", layout="wide", initial_sidebar_state="auto")
st.logo(str(Path(__file__).with_name("logo.svg")), size="large")
page = st.navigation(
    [st.Page(f"app_pages/{name.lower()}.py", title=name, icon=f":material/{icon}:") for name, icon in PAGES.items()],
    position="top",
)
sharing.begin_visit()
sharing.keep_address()
state = visit()
state.shown_fit = None
needs_table = page.title != "Learn" and not (page.title == "Predict" and (state.other_model or not state.project))
controls = Controls() if needs_table and state.loaded else None

with st.container():
    if page.title in ("Fit", "Data") or (needs_table and not state.loaded):
        source.source_bar()
    source.messages()
with st.container(horizontal=True, vertical_alignment="center"):
    named, busy, shared = (
        st.container(horizontal=True, vertical_alignment="center"),
        st.container(width=240),
        st.container(width="content"),
    )
    st.session_state["progress"] = busy.empty()
    if controls:
        with named:
            source.rows_in_use()
        with shared:
            sharing.share_button(page.url_path)

if needs_table and not state.loaded:
    source.ask_for_table()
else:
    with showing_errors():
        page.run()
if controls and state.shown_fit:
    controls.show_choices(state.shown_fit)
