"""Navigation, and what every page shares."""

import sys
from pathlib import Path

import streamlit as st

# `streamlit run` puts only this folder on the path.
if (root := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.insert(0, root)

from dashboard.session import sharing
from dashboard.session.actions import carry_out_pending
from dashboard.session.current import showing_errors, visit
from dashboard.session.leaving import free_on_leaving
from dashboard.widgets import source
from dashboard.widgets.browser import add_style_and_scripts
from dashboard.widgets.sidebar import Controls

PAGES = ("Fit", "Data", "Descent", "Validate", "Predict", "Export", "Learn")

# A Material icon in the browser's tab would be fetched from Google.
logo, icon = (str(Path(__file__).with_name(name)) for name in ("logo.svg", "icon.svg"))
st.set_page_config("Descent Lab", icon, layout="wide")
st.logo(logo, size="large", icon_image=icon)
pages = [st.Page(f"app_pages/{name.lower()}/page.py", title=name, url_path=name.lower()) for name in PAGES]
page = st.navigation(pages, position="top")
sharing.begin_visit()
carry_out_pending()
sharing.keep_address()
state = visit()
free_on_leaving(state)
if state.page not in ("", page.title):
    state.error = ""  # it was about something on the page that was left
state.page, state.shown_fit = page.title, None
if page.title in ("Predict", "Export") and state.other_model:
    needs_table = False
else:
    needs_table = page.title != "Learn" and (page.title != "Predict" or bool(state.project))
controls = Controls() if needs_table and state.loaded else None

add_style_and_scripts(offers_source=page.title in ("Fit", "Data") or (needs_table and not state.loaded))
with st.container():
    with st.container(key="source"):
        source.source_bar()
    source.messages()
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    named = st.container(horizontal=True, vertical_alignment="center")
    shared = st.container(width="content")
with named:
    if controls:
        source.rows_in_use()
    st.session_state["progress"] = st.empty()
if controls:
    with shared:
        sharing.share_button(page.url_path)

if needs_table and not state.loaded:
    source.ask_for_table()
else:
    with showing_errors():
        page.run()
if controls and state.shown_fit:
    controls.show_choices(state.shown_fit)
