"""x from y: one typed reading, and how well the standards themselves come back."""

import numpy as np
import streamlit as st

from core import Fit, Model
from core.dataset.features import as_numbers
from core.model.calibration import answers, reading_feature, standards
from core.model.profile import Profile
from dashboard.app_pages.predict.fields import ask, shown, typed_value
from dashboard.charts.prediction import profile_chart
from dashboard.session.current import literal
from dashboard.widgets.chart import chart
from dashboard.widgets.results import show_numbers

_MOST_STANDARDS = 100


def solve(model: Model, level: float) -> None:
    feature, target = model.features[0], reading_feature(model)
    reading = as_numbers(typed_value(target, ask(target, f"solve-{model.target}")))
    if np.isnan(reading[0]):
        return
    found = [each for each in answers(model, reading, level) if np.isfinite(each.x[0])]
    found = [each for each in found if feature.low <= each.x[0] <= feature.high] or found
    found = list({each.x[0]: each for each in found}.values())  # a turn belongs to both its sides
    if not found:
        span = f"{shown(feature, feature.low)} to {shown(feature, feature.high)}"
        sentence = f"The curve does not reach {reading[0]:g} in or near {span}, the range that it was fitted on."
        st.warning(literal(sentence), icon=":material/warning:")
        return
    with st.container(horizontal=True, gap="large"):
        for each in found:
            low, high = (
                shown(feature, end[0], 4) if np.isfinite(end[0]) else "no limit" for end in (each.low, each.high)
            )
            interval = f"{level:.0%}: {low} to {high}" if np.isfinite([each.low, each.high]).any() else None
            value = shown(feature, each.x[0])
            st.metric(literal(feature.name), value, interval, delta_color="off", delta_arrow="off", width="content")
    for flag in dict.fromkeys(each.flags[0] for each in found if each.flags[0]):
        st.warning(f"{flag.capitalize()}. Treat the result with care.", icon=":material/warning:")
    profile = Profile.of(model, np.array([[each.x[0] for each in found]]), 0, level)
    chart(profile_chart(profile, level, "your reading"), "The model's curve, with each solution marked")
    st.caption("The interval is for one new reading. For many readings, use **Upload rows**.")


def recoveries(model: Model, fit: Fit) -> None:
    rows = fit.dataset.training
    if len(rows.x) > 1 or model.features[0].kind != "number" or len(np.unique(rows.x[0][:10_000])) > _MOST_STANDARDS:
        return  # these are no standards
    st.markdown("**Recovery of the standards**")
    st.caption("Each standard's mean reading, taken back through the curve. Near 100%, the curve serves at that level.")
    show_numbers(standards(model, rows.x[0], rows.y), digits=4, hide_index=True)
