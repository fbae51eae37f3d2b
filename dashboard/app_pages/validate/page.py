"""Which degree and λ to trust, and why."""

from dashboard.app_pages.validate import sections
from dashboard.session.current import current_fit, working
from dashboard.widgets import results
from dashboard.widgets.inputs import section_picker

SECTIONS = {
    "Error by degree": sections.by_degree,
    "Degree × λ": sections.degree_by_lambda,
    "Morph the curve": sections.morphs,
    "Coefficient path": sections.path,
    "More rows?": sections.more_rows,
    "Folds": sections.folds,
    "Compare schemes": sections.schemes,
}

fit = current_fit()
results.show_verdict(results.verdict_of(fit))
draw = SECTIONS[section_picker("validate", list(SECTIONS))]
with working() as watch:
    draw(fit, watch)
