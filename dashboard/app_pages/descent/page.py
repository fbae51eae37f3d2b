"""Watch the descent on the loaded table."""

import streamlit as st

from core.settings import SPECS
from dashboard.app_pages.descent import racing, watching
from dashboard.session.current import current_fit, visit
from dashboard.widgets import results
from dashboard.widgets.inputs import for_spec, section_picker, switch

SECTIONS = {
    "Watch": watching.watch,
    "First steps": watching.first_steps,
    "The cost": watching.cost,
    "Race: rates": racing.rates,
    "Race: batch sizes": racing.batch_sizes,
    "Race: scaling": racing.scalings,
}

state = visit()
shown = section_picker("descent", list(SECTIONS))
options = st.container(horizontal=True, vertical_alignment="bottom")
with options:
    if shown != "Race: scaling":
        start = state.settings.start
        for_spec(SPECS["start"], "start-here", start, lambda new: state.change(start=new), width=220, of_table=False)
fit = current_fit()
if state.settings.preconditioned and shown not in ("Race: rates", "Race: scaling"):
    with options:
        reason = "The Fit page does. On a bowl this page opens without it, since it makes every path a straight line."
        if not switch(
            "Precondition these steps", "preconditioned", not fit.problem.objective.is_quadratic, help=reason
        ):
            fit = current_fit(precondition=False)
SECTIONS[shown](fit, options)
results.sample_caption(fit)
