"""The models that were tried, and how each did on rows that it had not seen."""

import streamlit as st

import core
from core import Fit, Settings, explain
from core.explain import Search, studies
from core.settings import AUTO
from core.support.watch import Watch
from core.support.wording import figure
from dashboard import pictures
from dashboard.charts import validation as charts
from dashboard.session.current import literal, visit
from dashboard.widgets import results
from dashboard.widgets.chart import chart, clickable_chart
from dashboard.widgets.inputs import choice


def compared(fit: Fit, watch: Watch) -> None:
    search = explain.survey(fit, watch)
    chart(pictures.candidates_picture(fit, search), "Training and validation error of the models that were tried")
    words = f"Further left is better. Validation is by {search.description}."
    if search.honest:
        words += (
            " These errors did the choosing, which flatters them. The scores below are from rows that it did not see."
        )
    st.caption(literal(words))
    _tables(fit, search)


def by_degree(fit: Fit, watch: Watch) -> None:
    grid = explain.polynomial_grid(fit, watch)
    chart(pictures.degrees_picture(fit, watch), "Training and validation error against degree")
    rule = "The simplest polynomial that is about as good as the best is recommended."
    if grid.scheme == "forward":
        rule = (
            "The rows are in time order, so each fold predicts its future from its past, and the best is recommended."
        )
    st.caption(
        "Training error can only fall as the degree rises. Validation error is measured on rows that the fit did not "
        f"see, by {literal(grid.description)}, and rises again once the curve follows noise. {rule}"
    )
    _tables(fit, explain.survey(fit, watch))


def _tables(fit: Fit, search: Search) -> None:
    results.show_numbers(fit.score_table)
    with st.expander("Every candidate", key="candidates", on_change="rerun") as fold:
        if fold.open:
            results.show_numbers(search.scores.set_index("model"))


def _penalised(fit: Fit) -> Settings:
    """These sections need a penalty. Without one in use, the visitor picks one to look at."""
    settings = fit.settings.changed(curve="polynomial")
    if settings.penalty != "none":
        return settings
    penalty = choice(st.radio, "Penalty to look at", "penalty", ["ridge", "lasso", "elastic-net"], horizontal=True)
    return settings.changed(penalty=penalty)


def degree_by_lambda(fit: Fit, watch: Watch) -> None:
    settings, in_use = _penalised(fit), None
    if fit.settings.penalty == "none":
        grid = core.sweep(fit.dataset, settings, degree=AUTO, watch=watch)
    else:
        grid = explain.polynomial_grid(fit, watch)
        in_use = explain.place_in_grid(fit, grid)
    lambdas = grid.lambdas

    def apply(x: float, y: float) -> None:
        visit().change(curve="polynomial", penalty=settings.penalty, degree=y, lambda_=lambdas[int(x)])

    clickable_chart(charts.heat_map(grid, in_use), "Validation error for each degree and λ", apply)
    rule = " Of those that the folds cannot tell from the best, the simplest is recommended."
    st.caption(f"Lighter is better.{'' if grid.scheme == 'forward' else rule} Click a cell to use its degree and λ.")


def morphs(fit: Fit, watch: Watch) -> None:
    section = pictures.one_curve_section(fit.problem, visit().view)
    with st.container(horizontal=True):
        results.along_picker(section)
        penalised = _penalised(fit)
    for column, (name, sweep) in zip(st.columns(2), studies.morphs(fit, penalised, watch).items(), strict=True):
        values = sweep.degrees if name == "degree" else sweep.lambdas
        errors = [figure(float(sweep.loss.readable(error))) for error in sweep.validation_errors]
        names = [
            f"{value:g}, validation {sweep.loss.error_name} {error}"
            for value, error in zip(values, errors, strict=True)
        ]
        active = values.index(fit.problem.candidate.degree if name == "degree" else fit.problem.candidate.asked_lambda)
        curves = studies.curves(sweep.candidates, sweep.dataset, section.grid, watch)
        with column:
            chart(charts.morph(section.backdrop, curves, names, active, f"{name} "), f"The curve for each {name}")
    st.caption("Drag the sliders under the charts. They only preview: the settings stay as they are.")
    results.held_caption(section)


def path(fit: Fit, watch: Watch) -> None:
    thetas = studies.regularization_path(fit, _penalised(fit), watch)
    chart(charts.path_chart(thetas, fit.problem.lambda_), "Coefficients against λ")
    st.caption(
        "A stronger penalty pulls the coefficients in as a whole, though one may grow while others give way. "
        "Lasso takes them to exactly zero, one by one; ridge never does."
    )
