"""The landing page: the curve, the descent that found it, and whether to trust it."""

import streamlit as st

from core.explain.section import Section
from core.storage.project import Sample
from dashboard.app_pages.fit import details
from dashboard.charts.descent import cost_chart
from dashboard.charts.fit import fitted_curve, predicted_against_actual
from dashboard.samples import GENERATED
from dashboard.session.current import current_fit, literal, visit
from dashboard.widgets import results
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import section_picker, switch

fit, project = current_fit(), visit().project
model, settings = fit.model, fit.settings
results.show_verdict(results.verdict_of(fit))
details.offer_to_exclude(fit)
if fit.notes:
    st.caption(literal(" ".join(fit.notes)))

left, right = st.columns([3, 2])
with left:
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        along = results.along_picker(fit)
        colour_by = results.colour_picker(fit, along)
        with_bands = switch("Confidence and prediction bands", "bands")
    section = Section.of(fit.problem, along, colour_by)
    sample = project.source if project and isinstance(project.source, Sample) else None
    truth = sample.curve.truth if sample and sample.name == GENERATED and settings.target == "y" else None
    with picture:
        chart(fitted_curve(fit, section, colour_by, with_bands, truth), "The data with the fitted curve")
    results.held_caption(section)
    if with_bands and model:
        st.caption(f"Bands: {model.uncertainty.method}." if model.uncertainty else "There are too few rows for bands.")
with right:
    picture = st.container()
    log = switch("Log scale", "log-cost", default=fit.status == "diverged")
    with picture:
        chart(cost_chart(fit, log), "Cost against iteration")

if model:
    results.show_equation(model)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        results.show_headline_scores(model)
        st.space("stretch")
        results.download_model(model)
    if len(fit.dataset.features) > 1:
        chart(predicted_against_actual(fit, section), "Predicted against actual values")

    shown = section_picker("fit", ["Underfit, fit, overfit", "Residuals", "Coefficients and scores", "The cost"])
    if shown == "Residuals":
        details.residuals(fit, model)
    elif shown == "Coefficients and scores":
        details.numbers(fit, model)
    elif shown == "The cost":
        details.mathematics(fit)
    else:
        details.panels(fit, along)
