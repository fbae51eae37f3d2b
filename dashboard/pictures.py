"""Which chart shows a fit, for the pages and the report alike. `core` works out what is in it."""

from collections.abc import Callable, Mapping

from core import Fit, explain
from core.explain import ClassView, Problem, Search, Section
from core.support.arrays import Floats
from core.support.watch import Watch
from dashboard.charts import animation, classes, series, validation
from dashboard.charts import fit as fit_charts
from dashboard.charts.base import Figure

_POINTS_OF_A_SMALL_CHART = 150
_CELLS_OF_A_FRAME = 30


def section_seen(problem: Problem, view: Mapping[str, str], most_points: int = explain.MOST_POINTS) -> Section:
    """As the pickers and switches under the Fit page's chart have left it."""
    section = Section.of(problem, view.get("along", ""), view.get("colour"), most_points)
    log_x, log_y = (
        view.get(name, str(default)) == "True" for name, default in (("log-x", section.log_x), ("log-y", section.log_y))
    )
    return section.with_axes(log_x=log_x, log_y=log_y)


def one_curve_section(problem: Problem, view: Mapping[str, str]) -> Section:
    """For a chart of many models, where each has room for only one curve."""
    return section_seen(problem, {**view, "colour": ""})


def classes_seen(problem: Problem, view: Mapping[str, str], **sizes: int) -> ClassView:
    return ClassView.of(problem, view.get("along", ""), view.get("upward", ""), **sizes)


def data_picture(
    fit: Fit, view: Mapping[str, str], with_bands: bool = False, truth: Callable[[Floats], Floats] | None = None
) -> Figure:
    if fit.model and explain.is_seasonal(fit.model):
        ahead = None if explain.why_no_forecast(fit.model) else explain.forecast(fit.model)
        return series.history_chart(explain.timeline(fit.model, fit.dataset.training, fit.dataset.test), ahead)
    if fit.dataset.classes:
        seen, model = classes_seen(fit.problem, view), fit.model
        has_band = with_bands and seen.up is None and not seen.features[0].is_category
        under = classes.confidence_band(seen, seen.band(model)) if model and has_band else []
        return classes.class_chart(seen, fit.run.theta if model else None, fit.settings.threshold, under)
    section = section_seen(fit.problem, view)
    curves = section.curves(fit.run.theta) if fit.model else {}
    bands = section.bands(fit.model) if fit.model and with_bands and not section.feature.is_category else []
    beside = {"true curve": truth(section.backdrop.axis)} if truth else {}
    if plain := explain.least_squares_beside(fit.problem, fit.watch.afresh()):
        beside["least squares"] = plain.predict(plain.optimum, section.grid)
    return fit_charts.fitted_curve(section.backdrop, curves, bands, beside)


def small_picture(problem: Problem, view: Mapping[str, str]) -> Figure:
    """A candidate at its optimum."""
    if problem.loss.classes:
        seen = classes_seen(problem, view, most_points=2 * _POINTS_OF_A_SMALL_CHART)
        return classes.class_chart(seen, problem.optimum, is_small=True)
    section = section_seen(problem, view, _POINTS_OF_A_SMALL_CHART)
    return fit_charts.small_chart(section.backdrop, section.curves(problem.optimum))


def moving_picture(problem: Problem, view: Mapping[str, str], thetas: Floats) -> animation.Scene:
    if problem.loss.classes:
        seen = classes_seen(problem, view, most_points=2 * _POINTS_OF_A_SMALL_CHART, cells=_CELLS_OF_A_FRAME)
        return classes.class_scene(seen, thetas)
    section = section_seen(problem, view, _POINTS_OF_A_SMALL_CHART)
    curves = {level: problem.predict(thetas, grid) for level, grid in section.grids.items()}
    return animation.curve_scene(section.backdrop, curves, problem.predict(thetas, section.moved(section.rows.x)))


def predicted_picture(fit: Fit) -> Figure:
    training = fit.dataset.training
    rows = training[explain.shown_rows(fit.dataset)]
    predicted = fit.problem.predict(fit.run.theta, rows.x)
    return fit_charts.predicted_against_actual(rows.y, predicted, fit.settings.target, len(training))


def degrees_picture(fit: Fit, watch: Watch) -> Figure:
    grid = explain.polynomial_grid(fit, watch)
    return validation.error_by_degree(grid, explain.place_in_grid(fit, grid))


def candidates_picture(fit: Fit, search: Search) -> Figure:
    return validation.error_by_candidate(search, explain.contenders(search), search.find(fit.problem.candidate))
