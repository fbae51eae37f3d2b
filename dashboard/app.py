"""Navigation, and what every page shares."""

import sys
from pathlib import Path

import streamlit as st

# `streamlit run` puts only this folder on the path.
if (root := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.insert(0, root)

from dashboard.session import internals, sharing
from dashboard.session.actions import carry_out_pending
from dashboard.session.address import follow_address, keep_address
from dashboard.session.current import showing_errors, taking_turn
from dashboard.session.leaving import free_on_leaving
from dashboard.session.visit import Visit
from dashboard.session.work import PAGES
from dashboard.widgets import kept, source
from dashboard.widgets.browser import add_style_and_scripts, exchange_news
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
    can_do_without = page.title == "Learn" or state.model_on_page or (page.title == "Predict" and not state.project)
    uses_table, lacks_table = not can_do_without and bool(state.loaded), not (can_do_without or state.loaded)
    controls = Controls() if uses_table else None
    offers_source = page.title in ("Fit", "Data") or lacks_table

    add_style_and_scripts(offers_source=offers_source)
    with st.container():
        with st.container(key="source"):
            source.source_bar()
        source.messages()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        named = st.container(horizontal=True, vertical_alignment="center")
        shared = st.container(width="content")
    with named:
        if uses_table:
            source.rows_in_use()
        if page.title != "Learn":
            kept.way_back()
            kept.kept_button()
        st.session_state["progress"] = st.empty()
    if uses_table or state.model_on_page:
        with shared:
            sharing.share_button()

    if lacks_table:
        source.ask_for_table()
    else:
        with showing_errors():
            page.run()
    if controls and state.results.shown_fit:
        controls.show_choices(state.results.shown_fit)


with taking_turn() as state:
    free_on_leaving(state)
    follow_address(state)
    carry_out_pending()
    arrive(state)
    keep_address(state)
    messenger = st.container(key="messenger")
    if state.keeper.awaited:
        st.caption("Looking for your work in this browser…")
    else:
        draw(state)
    with messenger:  # last, so that a large table on its way to the browser does not hold up the page
        exchange_news(state)
