"""The visitor's state, and the plumbing between it and a page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from core import Fit, InputError
from core.support.watch import Watch
from dashboard.fair_time import CLOCK, new_watch
from dashboard.session.results import Loaded
from dashboard.session.visit import Visit

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes emoji, icons, links and arrows of these even when they are escaped.
_TRIGGERS = re.compile(r":(?=\S)|@|(?i:www)(?=\.)|(?<!\S)[<>~-](?=[->=]+(?!\S))")


def visit() -> Visit:
    return st.session_state["visit"]


@contextmanager
def taking_turn() -> Iterator[Visit]:
    """One run at a time. A host may start the next at once, and the last stops only at its next Streamlit call."""
    with st.session_state.setdefault("visit", Visit()).turn, CLOCK.running():
        yield visit()  # such a call, so a run that was overtaken while it waited stops here


def loaded() -> Loaded:
    """Pages that need a table are run only when there is one."""
    table = visit().loaded
    assert table
    return table


def literal(text: str) -> str:
    """Users' text, safe wherever Streamlit reads Markdown."""
    joined = _TRIGGERS.sub("\\g<0>\u2060", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.error(literal(str(error)), icon=":material/error:")


@contextmanager
def working() -> Iterator[Watch]:
    """Shows progress once work is slow. Each report is also Streamlit's chance to stop it for a newer change."""
    slot = st.session_state["progress"]
    reported = []

    def report(task: str, share: float) -> None:
        reported.append(task)
        slot.progress(share, f"{task}…", width=240)

    try:
        yield new_watch(report)
    finally:
        if reported:
            slot.empty()


def current_fit(**overrides: Any) -> Fit:
    with working() as watch:
        return visit().fit(watch, **overrides)


def narrow() -> bool:
    """Whether the page, beside any sidebar, is too narrow for two charts in a row."""
    return visit().screen.narrow
