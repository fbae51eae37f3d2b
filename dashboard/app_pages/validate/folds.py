"""The model in use, under other rows: fewer of them, each fold's, and other ways of holding them out."""

import streamlit as st

from core import Fit
from core.explain import studies
from core.support.watch import Watch
from dashboard import pictures
from dashboard.charts import validation as charts
from dashboard.session.current import literal, visit
from dashboard.widgets import results
from dashboard.widgets.chart import chart

_MOST_FOLD_CURVES = 30


def more_rows(fit: Fit, watch: Watch) -> None:
    curve, search = studies.learning_curve(fit, watch), fit.search
    chart(charts.learning_chart(curve, search.loss, search.baseline_error), "Error against the number of training rows")
    st.markdown(curve.advice)


def show(fit: Fit, watch: Watch) -> None:
    dataset, section = studies.studied_rows(fit), pictures.one_curve_section(fit.problem, visit().view)
    plan = dataset.plan
    results.along_picker(section)
    left, right = st.columns(2)
    with left:
        roles = studies.fold_roles(dataset, section.along)
        chart(charts.fold_map(roles, section.feature.name, len(dataset.training)), "Which rows each fold holds out")
    drawn = range(min(len(plan.splits), _MOST_FOLD_CURVES))
    with right:
        curves = [studies.fold_curve(fit, number, section.grid, watch) for number in drawn]
        chart(charts.fold_curves(section.backdrop, curves), "Each fold's curve")
    remarks = ["Where the folds' curves fan out, the fit depends on which rows it happened to get."]
    if dataset.groups is not None:
        remarks.append(f"Rows that have {dataset.sharing} are held out together.")
    if plan.by_leverage:
        remarks.append("Leave-one-out holds out single rows; it is drawn here in groups.")
    if len(drawn) < len(plan.splits):
        remarks.append(f"The first {len(drawn)} curves are drawn.")
    st.caption(literal(" ".join(remarks)))
    results.held_caption(section)


def schemes(fit: Fit, watch: Watch) -> None:
    results.show_numbers(studies.compare_schemes(fit, watch), 4, hide_index=True)
    st.caption(
        "The same model, scored four ways. Forward-chaining must predict beyond the rows that it has seen, "
        "so it scores worse on a sorted table: it is the honest test only where you mean to forecast."
    )
