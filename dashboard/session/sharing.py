"""The Share button."""

from dataclasses import replace
from urllib.parse import urlsplit, urlunsplit

import streamlit as st

from core import InputError, Model
from core.storage import link
from core.storage.project import SUFFIX, Project, Sample, Upload, save_project
from dashboard.hosting import is_loopback
from dashboard.samples import GENERATED, sample_project
from dashboard.session.current import current_fit, loaded, showing_errors, visit

_SETTINGS, _MODEL, _ROWS = "The settings", "The model", "The settings and the table"
_CONSEQUENCES = {
    _SETTINGS: "It holds the names of the file and its columns, what you typed, and no rows. Whoever opens it is asked "
    "for the file.",
    _MODEL: "It holds the model, what you typed, and no rows.",
    _ROWS: "**Anyone who has this link has your whole table, and so has anyone who can read the host's logs.**",
}


def share_button() -> None:
    with st.popover("Share", icon=":material/share:", key="share", on_change="rerun") as share:
        if not share.open:
            return
        if model := visit().model_on_page:
            st.caption(_CONSEQUENCES[_MODEL])
            with showing_errors():
                _show_model_link(model)
        else:
            _share_project(visit().as_seen())


def _share_project(project: Project) -> None:
    carried = [_SETTINGS, _MODEL, _ROWS] if isinstance(project.source, Upload) else [_SETTINGS, _MODEL]
    what = st.radio("What the link carries", carried, key="share-what")
    is_sample = isinstance(project.source, Sample) and what == _SETTINGS
    st.caption("It opens this page with the same sample, settings and numbers." if is_sample else _CONSEQUENCES[what])
    with showing_errors():
        if what == _MODEL:
            _show_model_link(current_fit().model)
        else:
            _show_project_link(project, with_rows=what == _ROWS)
    st.download_button(
        "Download the project file",
        lambda: save_project(project),
        file_stem() + SUFFIX,
        "application/octet-stream",
        on_click="ignore",
        icon=":material/download:",
        help="The table, your edits, the settings and this page, for any size of table. Upload it to open it.",
    )


def _show_project_link(project: Project, *, with_rows: bool) -> None:
    project = link.without_workbook(project, loaded().table) if with_rows else project
    parameters = link.project_parameters(project, with_rows=with_rows)
    _show_address(parameters, project.page)
    if "edits_lost" in parameters:
        st.caption("Your edits to the table are not all in this link. The project file has them.")


def _show_model_link(model: Model | None) -> None:
    if model is None:
        raise InputError("The descent diverged, so there is no model to share.")
    state = visit()
    unused = set(state.loaded.frame if state.loaded else ()) - {feature.name for feature in model.features}
    unused.discard(model.target)
    # A chart's colours or an earlier feature's typed value would give away the names of other columns.
    view = {name: value for name, value in state.view.items() if not unused & {value, name.partition("-")[2]}}
    _show_address(link.model_parameters(model, view), "Export" if state.page == "Export" else "Predict")


def share_lesson(title: str) -> None:
    """The link names no table of the user's."""
    view = {name: value for name, value in visit().view.items() if name.startswith("lesson")}
    with st.popover("Share", icon=":material/share:"):
        lesson = replace(sample_project(GENERATED), view=view | {"lesson": title})
        _show_address(link.project_parameters(lesson), "Learn")


def _show_address(parameters: link.Parameters, page: str) -> None:
    here = urlsplit(st.context.url or "http://localhost:8501")
    root = here.path.rstrip("/").removesuffix(_path(visit().page))
    url = link.address(urlunsplit((here.scheme, here.netloc, root + (_path(page) or "/"), "", "")), parameters)
    st.code(url, language=None, width=420)
    if is_loopback(here.hostname):
        st.caption("This link opens only on this machine, while Descent Lab runs. For others, send the project file.")


def _path(page: str) -> str:
    return "" if page == "Fit" else f"/{page.lower()}"


def file_stem() -> str:
    """An opened model is not of the loaded table, so it does not take its name."""
    state = visit()
    if model := state.model_on_page:
        name = model.target
    else:
        name = state.loaded.table.name.rsplit(".", 1)[0] if state.loaded else ""
    return "".join(letter if letter.isalnum() else "-" for letter in name).strip("-")[:60] or "descentlab"
