"""The two charts at the top of the Fit page, each with its own switches under it."""

from collections.abc import Callable

import streamlit as st

from core import Fit, explain
from core.storage.project import Sample
from core.support.arrays import Floats
from dashboard import pictures
from dashboard.charts.descent import cost_chart
from dashboard.samples import GENERATED
from dashboard.session.current import literal, visit
from dashboard.widgets import results
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import switch


def data_chart(fit: Fit) -> None:
    model, view = fit.model, visit().view
    if explain.is_seasonal(model):
        chart(pictures.data_picture(fit, view), "The history with the trend and the forecast")
        return
    section, picture = pictures.section_seen(fit.problem, view), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        results.along_picker(section)
        results.colour_picker(section)
        with_bands = not section.feature.is_category and switch("Bands round the curve", "bands")
        for name, is_offered, is_on in zip("xy", section.offers_logs, (section.log_x, section.log_y), strict=True):
            if is_offered:
                switch(f"Data on a log {name} axis", f"log-{name}", is_on)
    with picture:
        chart(pictures.data_picture(fit, view, with_bands, _truth(fit)), "The data with the fitted curve")
    results.held_caption(section)
    if with_bands and model:
        method = model.uncertainty and model.uncertainty.method
        st.caption(literal(f"Bands: {method}.") if method else "There are too few rows for bands.")


def descent_chart(fit: Fit) -> None:
    picture = st.container()
    log = switch("Cost on a log scale", "log-cost", default=fit.status == "diverged")
    with picture:
        chart(cost_chart(explain.progress_of(fit.run), log), "Cost against iteration")
    results.sample_caption(fit)


def _truth(fit: Fit) -> Callable[[Floats], Floats] | None:
    project = visit().project
    if project and isinstance(sample := project.source, Sample) and sample.name == GENERATED:
        return sample.curve.truth if fit.settings.target == "y" else None
    return None
