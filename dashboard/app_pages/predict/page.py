"""Use a model: on typed values, on a file, or backwards."""

import streamlit as st

import core
from core.model.roots import why_not_one_x
from core.storage.project import Upload
from dashboard.app_pages.predict import backwards, forecasting, rows, typed
from dashboard.session.current import current_fit, literal, visit
from dashboard.widgets import results
from dashboard.widgets.inputs import choice, section_picker, uploader

state = visit()


def open_model(upload: Upload) -> None:
    state.open_model(core.load_model(upload.content))


with st.container(horizontal=True, vertical_alignment="center"):
    with st.popover("Use a model file", icon=":material/upload_file:"):
        uploader("A model downloaded from Descent Lab", "model", open_model)
    results.other_model_notice()

if state.other_model or state.loaded:
    fit = None if state.other_model else current_fit()
    model = state.other_model or results.model_of(current_fit())
    results.show_equation(model)
    sections = ["Type values", "Upload rows"]
    if not why_not_one_x(model):
        sections.append("Solve for x")
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = section_picker("predict", forecasting.with_section(model, sections))
        level = choice(
            st.selectbox,
            "Interval",
            "level",
            [0.95, 0.8, 0.9, 0.99],
            format_func="{:.0%} intervals".format,
            label_visibility="collapsed",
            width=160,
            disabled=model.uncertainty is None or model.loss.outputs > 1,
        )
    if shown == forecasting.SECTION:
        forecasting.next_periods(model, fit, level)
    elif shown == "Type values":
        typed.typed_values(model, level)
    elif shown == "Upload rows":
        rows.uploaded_rows(model, fit, level)
    else:
        backwards.solve(model, level)
        if fit:
            backwards.recoveries(model, fit)
    if shown == forecasting.SECTION and model.horizon and model.horizon.widening:
        st.caption("The band allows for noise, and for a trend that goes on changing as it has done.")
    elif model.uncertainty and model.loss.outputs == 1:
        st.caption(literal(f"Intervals: {model.uncertainty.method}."))
    elif not model.labels:
        st.caption("This model had too few rows for intervals.")
else:
    st.info("Open a model file here, or fit a table on the Fit page.", icon=":material/upload_file:")
