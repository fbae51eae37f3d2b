"""The sections of the Validate page."""

import numpy as np
import streamlit as st

import core
from core import Fit, Settings
from core.explain import studies
from core.explain.panels import HIGHEST_DEGREE_SHOWN
from core.explain.section import Section
from core.explain.verdict import survey
from core.settings import AUTO
from core.support.watch import Watch
from core.support.wording import figure
from core.validation.held_out import fold_curve
from core.validation.sweep import auto_degrees, auto_lambdas
from dashboard.charts import validation as charts
from dashboard.session.current import visit
from dashboard.widgets import results
from dashboard.widgets.chart import chart, clickable_chart
from dashboard.widgets.inputs import choice

_POINTS = 300
_MOST_FOLD_CURVES = 30


def by_degree(fit: Fit, watch: Watch) -> None:
    search = survey(fit.problem, fit.settings, watch)
    chart(
        charts.error_by_degree(search, search.candidate(fit.problem.degree, fit.problem.lambda_)),
        "Training and validation error against degree",
    )
    rule = "The simplest model that is about as good as the best is recommended."
    if search.scheme == "forward":
        rule = (
            "The rows are in time order, so each fold predicts its future from its past, and the best is recommended."
        )
    st.caption(
        "Training error can only fall as the degree rises. Validation error is measured on rows that the fit did not "
        f"see, by {search.description}, and rises again once the curve follows noise. {rule}"
    )
    results.show_numbers(fit.score_table)
    with st.expander("Every candidate", key="candidates", on_change="rerun") as fold:
        if fold.open:
            results.show_numbers(search.scores, hide_index=True)


def _penalised(fit: Fit) -> Settings:
    """These sections need a penalty. Without one in use, the visitor picks one to look at."""
    if fit.settings.penalty != "none":
        return fit.settings
    penalty = choice(st.radio, "Penalty to look at", "penalty", ["ridge", "lasso", "elastic-net"], horizontal=True)
    return fit.settings.but(penalty=penalty, lambda_=AUTO, update="plain")


def degree_by_lambda(fit: Fit, watch: Watch) -> None:
    settings, in_use = _penalised(fit), None
    if settings is fit.settings:
        search = survey(fit.problem, settings, watch)
        in_use = search.candidate(fit.problem.degree, fit.problem.lambda_)
    else:
        search = core.sweep(fit.dataset, settings, degree=AUTO, watch=watch)

    def apply(x: float, y: float) -> None:
        visit().change(penalty=settings.penalty, degree=y, lambda_=search.lambdas[int(x)])

    description = "Validation error for each degree and λ"
    clickable_chart(charts.heat_map(search, in_use), description, apply)
    rule = (
        ""
        if search.scheme == "forward"
        else " Of those that the folds cannot tell from the best, the simplest is recommended."
    )
    st.caption(f"Lighter is better.{rule} Click a cell to use its degree and λ.")


def morphs(fit: Fit, watch: Watch) -> None:
    dataset, problem = fit.dataset, fit.problem
    with st.container(horizontal=True):
        section = Section.of(problem, results.along_picker(fit), most_points=_POINTS)
        penalised = _penalised(fit)
    degrees = tuple(sorted({*auto_degrees(dataset, fit.settings, HIGHEST_DEGREE_SHOWN), problem.degree}))
    lambdas = tuple(sorted({*auto_lambdas(dataset, penalised, problem.degree, watch), problem.lambda_}))
    left, right = st.columns(2)
    for column, settings, tried, prefix, active in (
        (left, fit.settings, (degrees, (problem.lambda_,)), "degree ", degrees.index(problem.degree)),
        (right, penalised, ((problem.degree,), lambdas), "λ = ", lambdas.index(problem.lambda_)),
    ):
        curves = studies.curves(dataset, settings, tried[0], tried[1], section.grid(), watch)
        search = core.sweep(dataset, settings, degrees=tried[0], lambdas=tried[1], watch=watch)
        values = degrees if column is left else lambdas
        names = [
            f"{value:g}, validation RMSE {figure(rmse)}"
            for value, rmse in zip(values, search.scores.validation_rmse, strict=True)
        ]
        with column:
            drawn = charts.morph(section, curves.reshape(len(values), -1), names, active, prefix)
            chart(drawn, f"The curve for each {prefix.strip(' =')}")
    st.caption("Drag the sliders under the charts. They only preview: the settings stay as they are.")
    results.held_caption(section)


def path(fit: Fit, watch: Watch) -> None:
    thetas = studies.regularization_path(fit.problem, _penalised(fit), watch)
    chart(charts.path_chart(thetas, fit.problem.lambda_), "Coefficients against λ")
    st.caption(
        "A stronger penalty pulls the coefficients in as a whole, though one may grow while others give way. "
        "Lasso takes them to exactly zero, one by one; ridge never does."
    )


def more_rows(fit: Fit, watch: Watch) -> None:
    curve = studies.learning_curve(fit.problem, fit.settings, watch)
    chart(charts.learning_chart(curve, fit.search.baseline_mse), "Error against the number of training rows")
    st.markdown(curve.advice)


def folds(fit: Fit, watch: Watch) -> None:
    dataset, plan = fit.dataset, fit.dataset.plan
    section = Section.of(fit.problem, results.along_picker(fit), most_points=_POINTS)
    places = section.places[np.argsort(section.rows.x[section.along], kind="stable")]
    left, right = st.columns(2)
    with left:
        roles = studies.fold_roles(dataset, places)
        chart(charts.fold_map(roles, section.feature.name, len(dataset.training)), "Which rows each fold holds out")
    with right:
        drawn = range(min(len(plan.splits), _MOST_FOLD_CURVES))
        curves = [fold_curve(fit.problem, fit.settings, number, section.grid()) for number in drawn]
        chart(charts.fold_curves(section, curves), "Each fold's curve")
    remark = " Leave-one-out holds out single rows; it is drawn here in groups." if plan.by_leverage else ""
    if len(drawn) < len(plan.splits):
        remark += f" The first {len(drawn)} curves are drawn."
    st.caption(f"Where the folds' curves fan out, the fit depends on which rows it happened to get.{remark}")
    results.held_caption(section)


def schemes(fit: Fit, watch: Watch) -> None:
    results.show_numbers(studies.compare_schemes(fit.problem, fit.settings, watch), 4, hide_index=True)
    st.caption(
        "The same degree and λ, scored four ways. Forward-chaining must predict beyond the rows that it has seen, "
        "so it scores worse on a sorted table: it is the honest test only where you mean to forecast."
    )
