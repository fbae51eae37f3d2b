"""Predictions for the rows of a file."""

from dataclasses import replace

import streamlit as st

from core import Model
from core.export import safe_csv
from core.model.predictions import predict_file
from core.storage.project import Project, Upload
from core.tables import ReadOptions
from dashboard.hosting import admit, limits
from dashboard.session.current import literal, visit
from dashboard.widgets.inputs import uploader
from dashboard.widgets.reading import reading_form
from dashboard.widgets.results import show_numbers

_PREVIEW_ROWS = 1_000


def uploaded_rows(model: Model, level: float) -> None:
    state = visit()

    def take(upload: Upload) -> None:
        admit(upload, state.work.rows_to_predict)
        state.work.rows_to_predict = Project(upload)

    def reread(reading: ReadOptions) -> None:
        state.work.rows_to_predict = state.work.rows_to_predict and replace(state.work.rows_to_predict, reading=reading)

    uploader("A table with " + literal(", ".join(feature.name for feature in model.features)), "rows", take)
    rows = state.work.rows_to_predict
    if rows is None or not isinstance(rows.source, Upload):
        return
    with st.expander(f"How {literal(rows.source.name)} is read"):
        reading_form("predict", rows.reading, None, reread)
    key = (model, level, rows)
    if state.results.predictions is None or state.results.predictions[0] != key:
        state.results.predictions = (
            key,
            predict_file(model, rows.source.content, level=level, limits=limits(), **vars(rows.reading)),
        )
    predictions = state.results.predictions[1]
    table = predictions.table
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the predictions",
            lambda: safe_csv(table).encode("utf-8-sig"),
            "predictions.csv",
            "text/csv",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        st.markdown(literal(predictions.summary))
    show_numbers(table.head(_PREVIEW_ROWS), hide_index=True)
    if len(table) > _PREVIEW_ROWS:
        st.caption(f"The first {_PREVIEW_ROWS:,} rows are shown. The download has all.")
