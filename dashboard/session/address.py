"""The address bar. It holds the link to a sample, and nothing of a user's own table: only a number for each step."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from core import InputError
from core.dataset.edits import Edits
from core.storage import link
from core.storage.project import Absent, Project, Sample
from dashboard.hosting import limits
from dashboard.samples import GENERATED, sample_project
from dashboard.session import internals
from dashboard.session.keeping import DAYS_KEPT
from dashboard.session.visit import Visit

_STEP = "work"
_STEPS_REMEMBERED = 50


def follow_address(state: Visit) -> None:
    """A new visit starts from its address, and Back and Forward return to an earlier one."""
    parameters, screen = st.query_params.to_dict(), state.screen
    if not screen.begun:
        screen.begun, screen.address, screen.came_by_link = True, parameters, link.is_link(parameters)
        with state.action():
            _begin(state, parameters)
    elif internals.came_by_back_or_forward() and parameters != screen.address:
        screen.address = parameters
        earlier = screen.steps.get(parameters.get(_STEP, ""), parameters)
        if link.is_link(earlier):
            with state.action():
                _go_back(state, link.open_link(earlier, limits()))


def _begin(state: Visit, parameters: dict[str, str]) -> None:
    if not link.is_link(parameters):
        state.keeper.awaited = _STEP in parameters
        if not state.keeper.awaited:
            state.open(sample_project(GENERATED))
        return
    opened = link.open_link(parameters, limits())
    if opened.project:
        state.open(opened.project)
        if state.settings != opened.project.settings:
            state.screen.notice = "The table lacks a column that the link names, so its settings were not applied."
    else:
        state.work.other_model, state.work.view = opened.model, opened.view


def _go_back(state: Visit, opened: link.Link) -> None:
    """To earlier settings, and to an earlier table if it is a sample or was put aside."""
    if not (earlier := opened.project):
        return
    aside = next((each for each in state.work.put_aside if _same_table(earlier, each)), None)
    if state.project and _same_table(earlier, state.project):
        state.work.project = replace(state.project, settings=earlier.settings)
        state.work.view = opened.view
    elif aside:
        state.open(replace(aside, settings=earlier.settings, view=opened.view))
    elif isinstance(earlier.source, Sample):
        state.open(earlier)


def _same_table(one: Project, other: Project) -> bool:
    return (one.without_rows().source, one.reading) == (other.without_rows().source, other.reading)


def take_kept(state: Visit, kept: dict[str, Any] | None) -> None:
    """The browser's answer to a new visit. If a link or an upload got here first, the kept tables are put aside."""
    keeper = state.keeper
    if keeper.heard:
        return
    awaited, keeper.awaited, keeper.heard = keeper.awaited, False, True
    if not kept:
        if awaited:
            state.screen.notice = (
                f"This address holds no table. One stays for {DAYS_KEPT} days in the browser where it was loaded, and "
                "there is none in this one. Upload it again, or ask its sender for a link from Share."
            )
        return
    work, address = keeper.restore(kept)
    other_link = state.screen.came_by_link and address != state.screen.address
    if other_link or state.work.shows_own or state.widgets.tables_opened > 1:
        for project in reversed([work.project, *work.put_aside]):
            if project:
                state.work.set_aside(replace(project, view=work.view) if project is work.project else project)
        return
    state.work.project, state.work.put_aside = None, work.put_aside
    state.results.hold(None)
    try:
        if work.project:
            state.open(work.project)
    except InputError:
        assert work.project
        state.work.set_aside(work.project)  # the server may have room for it later
        raise
    finally:
        state.work.other_model, state.work.view = work.other_model, work.view
        if work.rows_to_predict and not isinstance(work.rows_to_predict.source, Absent):
            state.work.rows_to_predict = work.rows_to_predict


def keep_address(state: Visit) -> None:
    if state.keeper.awaited:
        return
    if state.work.shows_own:
        parameters = {_STEP: _step(state)}
    elif state.project:
        parameters = link.project_parameters(state.as_seen())
        if len(urlencode(parameters)) > link.LONGEST_LINK:
            parameters = {_STEP: _step(state)}
    else:
        parameters = {}
    # A browser that is behind may have an address on its way that is neither.
    if not parameters == state.screen.address == st.query_params.to_dict():
        st.query_params.from_dict(parameters)
    state.screen.address = parameters


def _step(state: Visit) -> str:
    """A name for the settings as they now are, by which Back finds them."""
    steps, name = state.screen.steps, state.screen.address.get(_STEP, "")
    now = link.project_parameters(replace(state.as_seen(), edits=Edits())) if state.project else {}
    if name and steps.setdefault(name, now) == now:
        return name
    name = state.widgets.new_key("step").removeprefix("step-")
    steps[name] = now
    if len(steps) > _STEPS_REMEMBERED:
        del steps[next(iter(steps))]
    return name
