"""The sections of the Predict page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core import Model
from core.dataset.features import Feature
from core.export import safe_csv
from core.model.intervals import reach_of_x
from core.model.predictions import predict_file, predict_rows
from core.model.roots import solve_for_x
from core.settings import Spec
from core.storage.project import Project, Upload
from core.support.arrays import rounded
from core.support.wording import figure
from core.tables import ReadOptions
from dashboard.charts.fit import model_curve
from dashboard.hosting import admit, limits
from dashboard.session.current import literal, visit
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import parsed, uploader
from dashboard.widgets.reading import reading_form
from dashboard.widgets.results import show_numbers

_PREVIEW_ROWS = 1_000


def typed_values(model: Model, level: float) -> None:
    with st.container(horizontal=True):
        frame = pd.DataFrame({feature.name: [_ask(feature)] for feature in model.features})
    row = predict_rows(model, frame, level).table.iloc[0]
    with st.container(horizontal=True, gap="large"):
        st.metric(f"Predicted {literal(model.target)}", figure(row.prediction, 7), width="content")
        for name, meaning in (("prediction", "A new point"), ("confidence", "The curve itself")):
            if f"{name}_low" in row:
                span = f"{figure(row[f'{name}_low'], 5)} to {figure(row[f'{name}_high'], 5)}"
                st.metric(f"{meaning} ({level:.0%} {name})", span, width="content")
    if row.flag:
        st.warning(
            literal(f"{row.flag[0].upper()}{row.flag[1:]}. Treat the result with care."), icon=":material/warning:"
        )
    if np.isfinite(row.prediction):
        chart(model_curve(model, model.encode(frame), level), "The model's curve, with your value marked")


def _ask(feature: Feature) -> Any:
    common: dict[str, Any] = {"key": f"predict-{feature}", "persist_state": "session", "width": 200}
    label, middle = literal(feature.name), (feature.low + feature.high) / 2
    if feature.is_category:
        return st.selectbox(label, feature.levels, **common)
    low, start, high = (_shown(feature, value) for value in (feature.low, middle, feature.high))
    hint = f"Trained from {low} to {high}."
    if feature.kind == "date":
        start = start[:10] if feature.unit == "days" else start
        return st.text_input(label, start, help=f"{hint} Type the year first.", **common)
    places = 1 - int(np.floor(np.log10(feature.high - feature.low)))
    return _number(feature.name, round(middle, places), help=hint, **common)


def _number(name: str, start: float, **more: Any) -> float:
    """A number field would drop a decimal comma, and read 0,45 as 45."""
    text = st.text_input(literal(name), f"{start:.15g}", **more)
    return parsed(Spec(name, "", float), text) if text.strip() else np.nan


def _shown(feature: Feature, value: float, digits: int = 10) -> str:
    if feature.kind == "date":
        in_days = feature.unit == "days" and feature.high - feature.low > 100
        return str(pd.Timestamp(feature.decode(np.array([value]))[0]).round("D" if in_days else "s")).removesuffix(
            " 00:00:00"
        )
    return f"{value:.{digits}g}"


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


def solve(model: Model, level: float) -> None:
    feature = model.features[0]
    middle = rounded(float(model.evaluate(np.array([[(feature.low + feature.high) / 2]]))[0]), 4)
    wanted = _number(model.target, middle, width=200, key=f"solve-{model.target}-{middle}", persist_state="session")
    roots = solve_for_x(model, wanted)
    if not len(roots):
        span = f"{_shown(feature, feature.low)} and {_shown(feature, feature.high)}"
        st.warning(
            f"The curve does not reach {wanted:g} between {span}, the range that it was fitted on.",
            icon=":material/warning:",
        )
        return
    digits = 5 + int(
        np.log10(max(-feature.low, feature.high, feature.high - feature.low) / (feature.high - feature.low))
    )
    with st.container(horizontal=True, gap="large"):
        for root, reach in zip(roots, reach_of_x(model, roots, level), strict=True):
            interval = (
                f"± {figure(reach, 2)} {feature.unit}".strip() + f" ({level:.0%})" if np.isfinite(reach) else None
            )
            st.metric(
                literal(feature.name),
                _shown(feature, root, digits),
                interval,
                delta_color="off",
                delta_arrow="off",
                width="content",
            )
    st.caption(
        "The ± is for one new reading: the prediction interval divided by the slope. It is left out where "
        "the curve is too flat."
    )
    chart(model_curve(model, roots[None], level), "The model's curve, with each solution marked")
