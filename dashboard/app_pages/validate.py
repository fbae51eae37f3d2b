"""Which degree and λ to trust, and why."""

from dashboard.parts import results, validation
from dashboard.parts.session import current_fit, working
from dashboard.parts.widgets import section_picker

SECTIONS = {
    "Error by degree": validation.by_degree,
    "Degree × λ": validation.degree_by_lambda,
    "Morph the curve": validation.morphs,
    "Coefficient path": validation.path,
    "More rows?": validation.more_rows,
    "Folds": validation.folds,
    "Compare schemes": validation.schemes,
}

fit = current_fit()
results.show_verdict(results.verdict_of(fit))
draw = SECTIONS[section_picker("validate", list(SECTIONS))]
with working() as watch:
    draw(fit, watch)
