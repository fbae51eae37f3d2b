"""The address bar, and the Share button."""

from dataclasses import replace
from urllib.parse import urlencode, urlsplit, urlunsplit

import streamlit as st

from core import InputError
from core.storage import link
from core.storage.project import SUFFIX, Project, Sample, Upload, save_project
from dashboard.hosting import is_loopback
from dashboard.samples import GENERATED, sample_project
from dashboard.session import internals
from dashboard.session.current import current_fit, loaded, showing_errors, visit
from dashboard.session.visit import Visit

_SETTINGS, _MODEL, _ROWS = "The settings", "The model", "The settings and the table"
_CONSEQUENCES = {
    _SETTINGS: "It holds the names of the file and its columns, and no rows. Whoever opens it is asked for the file.",
    _MODEL: "It holds the model and no rows, and opens on the Predict page.",
    _ROWS: "**Anyone who has this link has your whole table, and so has anyone who can read the host's logs.**",
}


def begin_visit() -> None:
    """A new session starts from its address, and Back and Forward return to an earlier one."""
    parameters = st.query_params.to_dict()
    state = visit()
    if not state.page:
        with state.action():
            if link.is_link(parameters):
                _open(state, link.open_link(parameters))
                state.screen.address = parameters
            else:
                state.open(sample_project(GENERATED))
    elif internals.came_by_back_or_forward() and link.is_link(parameters) and parameters != state.screen.address:
        _go_back(visit(), parameters)


def _open(state: Visit, opened: link.Link) -> None:
    if opened.project:
        state.open(opened.project)
        if state.settings != opened.project.settings:
            state.screen.notice = "The table lacks a column that the link names, so its settings were not applied."
    state.work.other_model, state.work.view = opened.model, opened.view
    if opened.edits_lost:
        state.screen.notice = (
            "The table had been edited, and an address does not hold those edits. A project file does."
        )


def _go_back(state: Visit, parameters: dict[str, str]) -> None:
    """To earlier settings, and to an earlier table if it is a sample or was put aside."""
    state.screen.address = parameters
    with state.action():
        opened = link.open_link(parameters)
        if not (earlier := opened.project):
            return
        if state.project and _same_table(earlier, state.project):
            state.work.project = replace(state.project, settings=earlier.settings)
        elif state.work.put_aside and _same_table(earlier, state.work.put_aside[0]):
            state.open(replace(state.work.put_aside[0], settings=earlier.settings))
        elif isinstance(earlier.source, Sample):
            state.open(earlier)
        state.work.view = opened.view


def _same_table(one: Project, other: Project) -> bool:
    a, b = one.source, other.source
    if isinstance(a, Sample) or isinstance(b, Sample):
        return a == b
    return (a.name, a.digest, one.reading) == (b.name, b.digest, other.reading)


def keep_address() -> None:
    """So that a reload keeps the settings."""
    state = visit()
    if state.project:
        parameters = link.project_parameters(state.project, state.view)
        if len(urlencode(parameters)) > link.LONGEST_LINK:
            parameters = link.project_parameters(Project(state.project.source), {})  # a reload still asks for the file
    else:
        parameters = state.screen.address if state.other_model else {}
    # A browser that is behind may have an address on its way that is neither.
    if not parameters == state.screen.address == st.query_params.to_dict():
        st.query_params.from_dict(parameters)
    state.screen.address = parameters


def share_button(page_path: str) -> None:
    with st.popover("Share", icon=":material/share:", key="share", on_change="rerun") as share:
        project = visit().project
        if not share.open or not project:
            return
        carried = [_SETTINGS, _MODEL] + [_ROWS] * isinstance(project.source, Upload)
        what = st.radio("What the link carries", carried, key="share-what")
        is_sample = isinstance(project.source, Sample) and what == _SETTINGS
        st.caption(
            "It opens this page with the same sample, settings and numbers." if is_sample else _CONSEQUENCES[what]
        )
        with showing_errors():
            _show_link(project, what, page_path)
        st.download_button(
            "Download the project file",
            lambda: save_project(project),
            file_stem() + SUFFIX,
            "application/octet-stream",
            on_click="ignore",
            icon=":material/download:",
            help="The table, your edits and the settings, for any size of table. Upload it to open it.",
        )


def _show_link(project: Project, what: str, page_path: str) -> None:
    destination = page_path
    if what == _MODEL:
        model = current_fit().model
        if model is None:
            raise InputError("The descent diverged, so there is no model to share.")
        parameters, destination = link.model_parameters(model), "predict"
    else:
        project = link.without_workbook(project, loaded().table) if what == _ROWS else project
        parameters = link.project_parameters(project, visit().view, with_rows=what == _ROWS)
    _show_address(parameters, page_path, destination)
    if "edits_lost" in parameters:
        st.caption("Your edits to the table are not all in this link. The project file has them.")


def share_lesson(title: str) -> None:
    """The link names no table of the user's."""
    with st.popover("Share", icon=":material/share:"):
        _show_address(link.project_parameters(sample_project(GENERATED), {"lesson": title}), "learn", "learn")


def _show_address(parameters: link.Parameters, page_path: str, destination: str) -> None:
    here = urlsplit(st.context.url or "http://localhost:8501")
    root = here.path.rstrip("/").removesuffix(f"/{page_path}")
    url = link.address(urlunsplit((here.scheme, here.netloc, f"{root}/{destination}", "", "")), parameters)
    st.code(url, language=None, width=420)
    if is_loopback(here.hostname):
        st.caption("This link opens only on this machine, while Descent Lab runs. For others, send the project file.")


def file_stem() -> str:
    name = loaded().table.name.rsplit(".", 1)[0] if visit().loaded else ""
    return "".join(letter if letter.isalnum() else "-" for letter in name).strip("-")[:60] or "descentlab"
