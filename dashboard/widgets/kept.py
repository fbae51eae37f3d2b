"""What this browser keeps, the ways back to earlier tables, and the way to forget it all."""

from functools import partial

import streamlit as st

from core.limits import MEGABYTE
from core.storage.project import Project
from dashboard.samples import GENERATED, OFFERS, sample_project
from dashboard.session.actions import act
from dashboard.session.current import literal, visit
from dashboard.session.keeping import DAYS_KEPT, MOST_KEPT, is_too_large

TERMS = (
    f"This browser keeps your tables, edits, settings and opened model for {DAYS_KEPT} days, up to "
    f"{MOST_KEPT // MEGABYTE} MB in all, and restores them when you come back. The server stores nothing."
)


def way_back() -> None:
    for project in visit().work.put_aside[:1]:
        _back_button(project, "back")


def kept_button() -> None:
    state = visit()
    if not state.work.is_worth_keeping:
        return
    title = "Not kept" if _why_not_kept() else "Kept in this browser"
    with st.popover(title, type="tertiary", key="kept", on_change="rerun") as about:
        if about.open:
            st.caption(TERMS, width=340)
            for place, project in enumerate(state.work.put_aside):
                _back_button(project, f"back-{place}")
            forget_button("forget")


def warn_if_not_kept() -> None:
    if reason := _why_not_kept():
        st.caption(f":material/warning: {reason} The project file, under Share, holds everything.")


def forget_button(key: str) -> None:
    hint = "Removes your tables, edits and model from this browser and from the server."
    st.button("Forget my data", key, hint, on_click=act(_forget), icon=":material/delete:")


def _why_not_kept() -> str:
    state = visit()
    if state.keeper.refused:
        return "This browser is not storing your work, so a reload would lose it."
    if state.project and is_too_large(state.project):
        return (
            f"This table is too large to keep (over {MOST_KEPT // MEGABYTE} MB). After a reload you will be asked "
            "for the file; your edits and settings are kept."
        )
    return ""


def _back_button(project: Project, key: str) -> None:
    state, name = visit(), project.source.name
    label = literal(OFFERS[name].title if name in OFFERS else name)
    if state.project and state.project.source.name == name:
        label += " as it was"
    st.button(f"Back to {label}", key, icon=":material/undo:", on_click=act(partial(state.go_back_to, project)))


def _forget() -> None:
    state = visit()
    narrow = state.screen.narrow
    state.clear()
    state.screen.begun, state.screen.narrow = True, narrow
    state.keeper.forgetting = True
    state.open(sample_project(GENERATED))
    state.screen.notice = "Your data is forgotten, in this browser and on the server."
