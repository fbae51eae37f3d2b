"""Predictions for the rows of a file."""

from dataclasses import replace

import streamlit as st

from core import Fit, Model
from core.export.table import prediction_csv
from core.model.readings import FromReadings, predict_or_calibrate
from core.model.roots import why_not_one_x
from core.storage.project import Project, Upload
from core.tables import ReadOptions
from dashboard.app_pages.predict.backwards import recoveries
from dashboard.hosting import admit, limits
from dashboard.session.current import literal, visit
from dashboard.widgets.inputs import choice, uploader
from dashboard.widgets.reading import reading_form
from dashboard.widgets.results import show_numbers

_PREVIEW_ROWS = 1_000
_MOST_NAMES = 12


def uploaded_rows(model: Model, fit: Fit | None, level: float) -> None:
    state = visit()

    def take(upload: Upload) -> None:
        admit(upload, state.work.rows_to_predict)
        state.work.rows_to_predict = Project(upload)

    def reread(reading: ReadOptions) -> None:
        state.work.rows_to_predict = state.work.rows_to_predict and replace(state.work.rows_to_predict, reading=reading)

    names = [feature.name for feature in model.features]
    wanted = ", ".join(names) if len(names) <= _MOST_NAMES else f"the model's {len(names)} features"
    if not why_not_one_x(model):
        wanted += f", or with readings of {model.target}"
    uploader("A table with " + literal(wanted), "rows", take)
    rows = state.work.rows_to_predict
    if rows is None or not isinstance(rows.source, Upload):
        return
    with st.expander(f"How {literal(rows.source.name)} is read"):
        reading_form("predict", rows.reading, None, reread)
    asked = None
    if not why_not_one_x(model):
        ways = {"auto": "As the file suggests", "forwards": model.target, "inverse": model.features[0].name}
        way = choice(st.selectbox, "Find", "predict-way", list(ways), format_func=ways.get, width=260)
        asked = None if way == "auto" else way == "inverse"
    key = (model, level, rows, asked)
    if state.results.predictions is None or state.results.predictions[0] != key:
        made = predict_or_calibrate(
            model, rows.source.content, asked, level=level, limits=limits(), **vars(rows.reading)
        )
        state.results.predictions = key, made
    predictions = state.results.predictions[1]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the predictions",
            lambda: b"".join(prediction_csv(predictions)),
            "predictions.csv",
            "text/csv",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        st.markdown(literal(predictions.summary))
    show_numbers(predictions.block(slice(_PREVIEW_ROWS)), hide_index=True)
    if len(predictions) > _PREVIEW_ROWS:
        st.caption(f"The first {_PREVIEW_ROWS:,} rows are shown. The download has all.")
    if fit and isinstance(predictions, FromReadings):
        recoveries(model, fit)
