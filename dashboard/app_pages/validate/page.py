"""Which model to trust, and why."""

import streamlit as st

from core import explain
from core.settings import AUTO
from dashboard.app_pages.validate import candidates, folds
from dashboard.session.current import current_fit, literal, working
from dashboard.widgets import results
from dashboard.widgets.inputs import section_picker

fit = current_fit()
results.show_verdict(results.verdict_of(fit))
if fit.search.story:
    st.caption(literal(fit.search.story))

is_polynomial = fit.problem.degree is not None
is_auto = fit.settings.shape == AUTO
sections = {}
if not is_polynomial or (is_auto and len(fit.dataset.features) > 1):
    sections["Models compared"] = candidates.compared
if is_polynomial or explain.has_one_curve(fit.dataset):
    sections |= {"Error by degree": candidates.by_degree, "Degree × λ": candidates.degree_by_lambda}
if is_polynomial:
    sections |= {"Morph the curve": candidates.morphs, "Coefficient path": candidates.path}
sections |= {"More rows?": folds.more_rows, "Folds": folds.show, "Compare schemes": folds.schemes}
draw = sections[section_picker("validate", list(sections))]
with working() as watch:
    draw(fit, watch)
