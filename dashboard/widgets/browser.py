"""The little that has to run in the browser."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

import streamlit as st

from core import InputError
from dashboard.session.address import take_kept
from dashboard.session.keeping import DAYS_KEPT
from dashboard.session.visit import Visit


def _source(name: str) -> str:
    return files("dashboard.widgets").joinpath(name).read_text(encoding="utf-8")


_STYLE = _source("page.css") + _source("chart.css")
_SCRIPTS = "".join(f"<script>{_source(name)}</script>" for name in ("keyboard.js", "focus.js", "labels.js", "chart.js"))
_messenger = st.components.v2.component("messenger", js=_source("store.js") + _source("messenger.js"))


def add_style_and_scripts(*, offers_source: bool) -> None:
    # The upload box is only hidden, since taking it away would cancel a file that is on its way.
    unseen = ".st-key-scripts, .st-key-messenger" + ("" if offers_source else ", .st-key-source")
    with st.container(key="scripts"):
        st.html(_SCRIPTS, unsafe_allow_javascript=True)
    st.html(f"<style>{_STYLE} div:has(> :is({unseen})) {{ display: none; }}</style>")


def exchange_news(state: Visit) -> None:
    """Hand the browser the work to keep, and hear what only it knows."""
    keeper, screen, key = state.keeper, state.screen, f"messenger-{state.widgets.token}"
    keeper.runs += 1
    data = {
        "session": state.widgets.token,
        "run": keeper.runs,  # so that the browser hears of every run, and repeats news that was lost
        "width": "narrow" if screen.narrow else "wide",
        "days": DAYS_KEPT,
        "awaited": keeper.awaited,
        "heard": keeper.heard,
        "forget": keeper.forgetting,
        "refused": keeper.refused,
        "record": keeper.record(state.work, screen.address),
        "contents": keeper.take_unsent(),
    }

    def hear(name: str) -> None:
        # What came with a change of page is lost, and the browser says it again.
        if news := st.session_state.get(key, {}).get(name):
            state.widgets.pending.append(partial(_NEWS[name], state, news))

    def note_upload() -> None:
        screen.before_upload = state.settings  # at once, ahead of the changes that came with this news

    callbacks: dict[str, Any] = {f"on_{name}_change": partial(hear, name) for name in _NEWS}
    _messenger(key=key, data=data, on_uploading_change=note_upload, **callbacks)


def _take_kept(state: Visit, answer: dict[str, Any]) -> None:
    try:
        take_kept(state, answer["record"])
    except InputError as error:
        state.screen.error = str(error)


def _note_width(state: Visit, width: str) -> None:
    state.screen.narrow = width == "narrow"


def _send_again(state: Visit, keys: list[str]) -> None:
    state.keeper.unsent.update(keys)


def _note_refusal(state: Visit, _: bool) -> None:
    state.keeper.refused = True


_NEWS: dict[str, Callable[[Visit, Any], None]] = {
    "kept": _take_kept,
    "width": _note_width,
    "missing": _send_again,
    "refused": _note_refusal,
}
