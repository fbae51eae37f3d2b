"""The lower half of the Fit page."""

import numpy as np
import pandas as pd
import streamlit as st

from core import Fit, Model
from core.explain.diagnostics import diagnose, lone_outlier
from core.explain.landscape import theta_names
from core.explain.panels import SMALL_SAMPLE, Panels, small_sample, three_fits
from core.model.intervals import LEVEL, coefficient_table
from core.objective.on_factor import COST_LATEX
from core.support.wording import counted, figure
from dashboard.charts.fit import panel_chart, quantile_chart, residual_chart
from dashboard.session.actions import act
from dashboard.session.current import literal, loaded, visit, working
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import switch
from dashboard.widgets.results import show_numbers

_MOST_NAMED = 20


def panels(fit: Fit, along: str) -> None:
    with working() as watch:
        found = three_fits(fit.dataset, fit.settings, watch)
        rows = len(fit.dataset.training)
        if not found.overfits and rows > 2 * SMALL_SAMPLE:
            offer = f"With {rows:,} rows nothing overfits. Show the effect on {SMALL_SAMPLE} of them"
            if switch(offer, "small-sample"):
                found = three_fits(small_sample(fit.dataset), fit.settings, watch)
    show_panels(found, along)
    if fit.settings.penalty != "none":
        st.caption("These three have no penalty, so that the degree alone makes the difference.")


def show_panels(found: Panels, along: str) -> None:
    for column, panel in zip(st.columns(3), found.panels, strict=False):
        candidate = panel.candidate
        validation = figure(candidate.validation_mse**0.5) if candidate.scored else "none (too few rows)"
        with column, st.container(gap=None):
            st.markdown(f"**{panel.title}** · " + (f"degree {candidate.degree}" if candidate.degree else "the mean"))
            st.caption(f"RMSE: training {figure(candidate.train_mse**0.5)}, validation {validation}")
            chart(panel_chart(panel, along), f"{panel.title}: the data with this degree's curve")
            if panel.remark:
                st.caption(panel.remark)


def residuals(fit: Fit, model: Model) -> None:
    found = diagnose(fit.problem, fit.run.theta, model)
    lines = np.asarray(loaded().table.lines[loaded().frame.index[found.positions]])
    left, right = st.columns(2)
    with left:
        chart(residual_chart(found, lines, model.rows), "Residuals against fitted values")
        st.caption("A shapeless cloud is good. A bend asks for another degree; a funnel makes the bands unreliable.")
    with right:
        chart(quantile_chart(found), "Normal Q-Q plot of the residuals")
        st.caption("Points near the line mean normal errors, which the intervals assume.")
    if found.cook is None:
        st.caption("Influence is measured only for an unpenalised fit at its optimum that leaves residuals.")
        return
    remarks = [
        f"{meaning}: line {', '.join(map(str, np.sort(lines[which])[:_MOST_NAMED]))}."
        for which, meaning in (
            (found.outlying, "Further from the curve than chance explains"),
            (found.influential, f"Influential, with Cook's distance above {found.threshold:.2g}"),
        )
        if which.any()
    ]
    st.caption(
        " ".join([*remarks, "The Data page can exclude a point."])
        if remarks
        else "No row is an outlier, and none sways the fit."
    )


def offer_to_exclude(fit: Fit) -> None:
    if (position := lone_outlier(fit)) is not None:
        rows = [int(loaded().frame.index[position])]
        sentence = f"line {loaded().table.lines[rows[0]]} lies further from the curve than chance explains. Check it."
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"**Outlier:** {sentence}", icon=":material/warning:")
            st.button("Exclude it", on_click=act(lambda: visit().edit(visit().edits.excluding(rows))))


def numbers(fit: Fit, model: Model) -> None:
    headings = {"std_error": "standard error", "low": f"{LEVEL:.0%} low", "high": f"{LEVEL:.0%} high", "p_value": "p"}
    show_numbers(coefficient_table(model).rename(columns=headings), hide_index=True)
    if model.std_errors is None or not model.uncertainty:
        method = "Standard errors need an unpenalised fit at its optimum, with more rows than terms."
    else:
        method = f"Intervals: {model.uncertainty.method}."
    if model.std_errors is not None and fit.settings.degree == "auto":
        method += " They take the degree as given, though it was chosen on these rows."
    if model.std_errors is not None and fit.dataset.columns.time_feature:
        method += " Neighbours in time often err alike, which makes the true intervals wider."
    st.caption(f"Coefficients are in your units. {method}")
    show_numbers(fit.score_table)
    st.caption(
        f"Validation is by {fit.search.description}, at the optimum. The model is fitted on "
        f"{counted(model.rows, 'row')}."
    )


def mathematics(fit: Fit) -> None:
    problem, settings = fit.problem, fit.settings
    st.latex(COST_LATEX)
    scaled = "standardised terms" if settings.standardised else "the raw powers of x"
    st.caption(
        f"Here m = {problem.cost.m:,}, λ = {problem.lambda_:g} and r = {settings.l1_share:g}. The intercept is never "
        f"penalised. θ multiplies {scaled}. " + literal(f"The descent stopped because {fit.run.reason}.")
    )
    thetas = {
        "": theta_names(problem),
        "term": problem.term_names,
        "descent": fit.run.history.thetas[-1],
        "optimum": problem.optimum,
    }
    show_numbers(pd.DataFrame(thetas), 9, hide_index=True)
