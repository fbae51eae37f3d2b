"""The landing page: the curve, the descent that found it, and whether to trust it."""

from collections.abc import Callable

import streamlit as st

from core import Fit, explain
from dashboard.app_pages.fit import (
    classes,
    coefficients,
    features,
    main_charts,
    other_curves,
    outliers,
    residuals,
    series,
)
from dashboard.session.current import current_fit, literal
from dashboard.widgets import results
from dashboard.widgets.inputs import section_picker

LONGEST_ABOVE_THE_CHARTS = 400  # characters of remarks, or they would push the charts out of sight


def sections_of(fit: Fit) -> dict[str, Callable[[Fit], None]]:
    """Those that have something to say about this fit. The first is open at first."""
    sections: dict[str, Callable[[Fit], None]] = {}
    if explain.is_seasonal(fit.model):
        sections[series.title(fit)] = series.show
    if fit.dataset.classes:
        sections["Right and wrong"] = classes.right_and_wrong
    has_one_curve, is_polynomial = explain.has_one_curve(fit.dataset), fit.problem.degree is not None
    if len(fit.dataset.features) > 1 and not has_one_curve:
        sections["What matters"] = features.show
    if is_polynomial:
        sections["Underfit, fit, overfit"] = other_curves.three_fits
    if has_one_curve and not explain.is_seasonal(fit.model):
        sections["Other curves"] = other_curves.runners_up
    return sections | {
        "Underfit, fit, overfit": other_curves.three_fits,
        **({} if fit.dataset.classes else {"Residuals": residuals.show}),
        "Coefficients and scores": coefficients.show,
    }


fit = current_fit()
verdict = results.verdict_of(fit)
results.show_verdict(verdict)
above = st.container()
left, right = st.columns([3, 2])
with left:
    (classes if fit.dataset.classes else main_charts).data_chart(fit)
with right:
    main_charts.descent_chart(fit)
with above:  # after the charts, so that the browser draws them meanwhile
    outliers.offer_remedies(fit)
is_plain = fit.problem.degree is not None and len(fit.dataset.features) == 1  # the verdict has said it all
story = "" if is_plain else fit.search.story
if remarks := " ".join([story, *fit.notes]).strip():
    (above if len(remarks) <= LONGEST_ABOVE_THE_CHARTS else st).caption(literal(remarks))
with above:
    features.offer_other_columns(fit, verdict)

if model := fit.model:
    results.show_equation(model)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        results.show_headline_scores(model)
        st.space("stretch")
        results.download_model(model)
    if explain.has_parameters(model):
        coefficients.parameters(model)
    coefficients.ratios(fit)
    sections = sections_of(fit)
    sections[section_picker("fit", list(sections))](fit)
