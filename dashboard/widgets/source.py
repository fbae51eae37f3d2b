"""Where the table comes from, and how much of it is in use."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core import InputError
from core.dataset.overview import left_out_rows
from core.dataset.samples import CURVE_SPECS
from core.storage.model_file import FORMAT as MODEL_FORMAT
from core.storage.project import SUFFIX, TYPED_NAMES, Absent, Sample, Upload, open_project
from core.support.wording import counted
from dashboard.app_pages.data.typing_in import new_table
from dashboard.hosting import limits, turn_to_read
from dashboard.samples import GENERATED, OFFERS, sample_project
from dashboard.session.actions import act
from dashboard.session.current import literal, loaded, visit
from dashboard.widgets import kept
from dashboard.widgets.inputs import bound, for_spec, uploader
from dashboard.widgets.reading import reading_form


def source_bar() -> None:
    project = visit().project
    source = project.source if project else None
    upload, samples = st.columns([3, 2], vertical_alignment="top")
    with upload:
        uploader("Upload your table: CSV, text, a workbook or a project file", "table", _take, help=kept.TERMS)
    with samples, st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        bound(
            st.selectbox,
            "Or try a sample",
            "sample",
            source.name if isinstance(source, Sample) else None,
            lambda name: visit().open(sample_project(name)) if name else None,
            of_table=False,
            options=list(OFFERS),
            format_func=lambda name: OFFERS[name].title,
            placeholder="Choose a sample",
        )
        if isinstance(source, Sample) and source.name == GENERATED:
            with st.popover("Adjust", key="adjust", on_change="rerun") as adjust:
                if adjust.open:
                    _curve_controls(source)


def _take(upload: Upload) -> None:
    if SUFFIX in upload.name.lower():
        with turn_to_read(upload):
            project = open_project(upload.content, limits())
        visit().open(project)
    elif MODEL_FORMAT.encode() in upload.content[:100]:
        raise InputError("This is a model file and holds no rows. Open it on the Predict page.")
    else:
        visit().upload(upload)


def _curve_controls(sample: Sample) -> None:
    def redraw(name: str, value: Any) -> None:
        project = visit().project
        if project and isinstance(source := project.source, Sample) and source.name == GENERATED:
            changed = Sample(GENERATED, replace(source.curve, **{name: value}))
            visit().open(
                replace(sample_project(GENERATED), source=changed, settings=project.settings, view=visit().view)
            )

    for name, spec in CURVE_SPECS.items():
        for_spec(spec, f"curve-{name}", getattr(sample.curve, name), partial(redraw, name), of_table=False)


def messages() -> None:
    state = visit()
    if state.screen.error:
        st.error(literal(state.screen.error), icon=":material/error:")
    if state.screen.notice:
        st.warning(literal(state.screen.notice), icon=":material/warning:")
    if state.project and state.project.edits_lost and state.page != "Learn":
        st.warning(
            "**Edits are not in this link.** Its sender had edited the table, so their numbers may differ from these. "
            "Ask for the project file, which holds the edits.",
            icon=":material/warning:",
        )
    if state.page in ("Fit", "Data"):
        kept.warn_if_not_kept()
        _offer_to_exclude_hidden_rows()
    rejected = state.screen.rejected
    if state.screen.error and rejected and isinstance(upload := rejected.source, Upload):
        with st.expander("Say how to read this file", expanded="ambiguous" in state.screen.error):
            reading_form("rejected", rejected.reading, None, lambda reading: visit().upload(upload, reading))


def _offer_to_exclude_hidden_rows() -> None:
    state = visit()
    hidden = state.loaded.table.hidden_rows if state.loaded else ()
    if hidden and (included := set(hidden) - set(state.edits.excluded)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                f"The fit includes {counted(len(included), 'row')} that the sheet hides.",
                icon=":material/visibility_off:",
            )
            st.button("Exclude the hidden rows", on_click=act(lambda: state.edit(state.edits.excluding(included))))


def ask_for_table() -> None:
    project = visit().project
    if project and project.source.name in TYPED_NAMES:
        st.info("The settings are here, but not the rows. Enter the table again to carry on.", icon=":material/edit:")
        new_table()
    elif project and isinstance(project.source, Absent):
        wanted = f"Upload **{literal(project.source.name)}** to carry on. Its settings are here, but not its rows."
        st.info(wanted, icon=":material/upload_file:")
    else:
        st.info("This page needs a table. Upload one, or choose a sample.", icon=":material/upload_file:")


def rows_in_use() -> None:
    """The count is always in sight, and the reasons are one click away."""
    state, table = visit(), loaded().table
    assert state.project
    try:
        dataset = loaded().prepare(state.settings) if state.settings.features else None
    except InputError:
        dataset = None  # the page says why
    total = len(table.frame)
    used = dataset.rows_used if dataset else len(loaded().frame)
    count = counted(total, "row") if used == total else f"{used:,} of {total:,} rows used"
    st.markdown(f"**{literal(table.name)}** · {count}", width="content")
    if dataset and used < total:
        with st.popover(f"{total - used:,} left out", type="tertiary", key="left-out", on_change="rerun") as why:
            if why.open:
                listed = left_out_rows(dataset.columns, state.project.edits.excluded)
                st.dataframe(listed, hide_index=True, width=420)
                if len(listed) < total - used:
                    st.caption(f"The first {len(listed):,} are listed.")
    if table.unread_note and state.page != "Data":  # which lists every note
        st.caption(table.unread_note, width="content")
