"""The little that has to run in the browser."""

from importlib.resources import files

import streamlit as st

_FOLDER = files("dashboard.widgets")
_STYLE = "".join(_FOLDER.joinpath(name).read_text() for name in ("page.css", "chart.css"))
_SCRIPTS = "".join(
    f"<script>{_FOLDER.joinpath(name).read_text()}</script>" for name in ("keyboard.js", "focus.js", "chart.js")
)


def add_style_and_scripts(*, offers_source: bool) -> None:
    # The upload box is only hidden, since taking it away would cancel a file that is on its way.
    unseen = ".st-key-scripts" + ("" if offers_source else ", .st-key-source")
    with st.container(key="scripts"):
        st.html(_SCRIPTS, unsafe_allow_javascript=True)
    st.html(f"<style>{_STYLE} div:has(> :is({unseen})) {{ display: none; }}</style>")
