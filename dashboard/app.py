"""Navigation, and what every page shares."""

import sys
from pathlib import Path

import streamlit as st

# `streamlit run` puts only this folder on the path.
if (root := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.insert(0, root)

from dashboard.session import internals, sharing
from dashboard.session.actions import carry_out_pending
from dashboard.session.current import showing_errors, taking_turn
from dashboard.session.leaving import free_on_leaving
from dashboard.session.visit import Visit
from dashboard.session.work import PAGES
from dashboard.widgets import source
from dashboard.widgets.browser import add_style_and_scripts
from dashboard.widgets.sidebar import Controls

internals.keep_uploads_in_memory()
# A Material icon in the browser's tab would be fetched from Google.
logo, icon = (str(Path(__file__).with_name(name)) for name in ("logo.svg", "icon.svg"))
st.set_page_config("Descent Lab", icon, layout="wide")
st.logo(logo, size="large", icon_image=icon)
pages = {name: st.Page(f"app_pages/{name.lower()}/page.py", title=name, url_path=name.lower()) for name in PAGES}
page = st.navigation(list(pages.values()), position="top")


def arrive(state: Visit) -> None:
    screen = state.screen
    if screen.next_page in pages and screen.next_page != page.title:
        st.switch_page(pages[screen.next_page])
    if screen.page not in ("", page.title):
        screen.error = ""  # it was about something on the page that was left
    screen.page, screen.next_page, state.results.shown_fit = page.title, "", None


def draw(state: Visit) -> None:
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
    if controls and state.results.shown_fit:
        controls.show_choices(state.results.shown_fit)


with taking_turn() as state:
    free_on_leaving(state)
    sharing.begin_visit()
    carry_out_pending()
    arrive(state)
    sharing.keep_address()
    draw(state)
