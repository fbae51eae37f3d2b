"""Predictions for the rows of a file."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core import Fit, Model
from core.export.table import prediction_csv
from core.model.predictions import Predictions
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
_FEW_COLUMNS = 3


def uploaded_rows(model: Model, fit: Fit | None, level: float) -> None:
    state = visit()

    def take(upload: Upload) -> None:
        admit(upload, state.work.rows_to_predict)
        state.work.rows_to_predict = Project(upload)
        state.view.pop("direction", None)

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
    bar, asked = st.container(horizontal=True, vertical_alignment="bottom"), None
    if not why_not_one_x(model):
        ways = {"auto": "what the file lacks", "forwards": model.target, "inverse": model.features[0].name}
        with bar:
            way = choice(st.selectbox, "Find", "direction", list(ways), format_func=ways.get, width=220)
        asked = None if way == "auto" else way == "inverse"
    key = (model, level, rows, asked)
    if state.results.predictions is None or state.results.predictions[0] != key:
        made = predict_or_calibrate(
            model, rows.source.content, asked, level=level, limits=limits(), **vars(rows.reading)
        )
        state.results.predictions = key, made
    predictions = state.results.predictions[1]
    bar.download_button(
        "Download the predictions",
        lambda: b"".join(prediction_csv(predictions)),
        "predictions.csv",
        "text/csv",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
    st.markdown(literal(predictions.summary))
    show_numbers(_preview(predictions, model), hide_index=True)
    if len(predictions) > _PREVIEW_ROWS:
        st.caption(f"The first {_PREVIEW_ROWS:,} rows are shown. The download has all.")
    if fit and isinstance(predictions, FromReadings):
        recoveries(model, fit)


def _preview(predictions: Predictions, model: Model) -> pd.DataFrame:
    """With the results in sight: ahead of the user's columns where those are many, and under short headings."""
    table, own = predictions.block(slice(_PREVIEW_ROWS)), predictions.cells.shape[1]
    if own > _FEW_COLUMNS:
        table = table[[*table.columns[own:], *table.columns[:own]]]
    ends = {f"{model.features[0].name}_{end}": end for end in ("low", "high") if end not in table}
    return table.rename(columns=ends) if isinstance(predictions, FromReadings) else table
