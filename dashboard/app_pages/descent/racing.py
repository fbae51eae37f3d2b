"""Several descents side by side. What the captions say of the outcome comes from the runs that are drawn."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import Fit, explain
from core.explain import races
from dashboard.app_pages.descent.watching import pair_picker
from dashboard.charts.descent import race_costs, race_paths
from dashboard.session.current import literal, working
from dashboard.widgets.chart import chart


def rates(fit: Fit, options: DeltaGenerator) -> None:
    problem = fit.run.problem
    with options:
        pair = pair_picker(problem)
    with working() as watch:
        runners = races.race_rates(problem, fit.settings, watch)
    left, right = st.columns(2)
    with left:
        chart(race_costs(runners), "Cost against iteration for four learning rates")
    if problem.size > 1:
        paths = [each.run.history for each in runners if each.run.status != "diverged"]
        with right:
            chart(
                race_paths(runners, explain.landscape_of(problem, pair, paths)), "The four paths on the cost's contours"
            )
    where = "On this table" if problem.objective.is_quadratic else "Near the optimum"
    limit = f"{where}, plain batch steps are stable below 2/L = {runners[0].run.stable_rate:.6g}."
    st.caption(f"{limit} {explain.race_standings(runners)}")


def batch_sizes(fit: Fit, options: DeltaGenerator) -> None:
    with working() as watch:
        runners = races.race_methods(fit.run.problem, fit.settings, watch)
    for column, by in zip(st.columns(2), ("epoch", "update"), strict=True):
        with column:
            chart(race_costs(runners, by, log_x=True), f"Cost by {by} for three batch sizes")
    st.caption(
        "An epoch is one pass over the rows. A whole batch spends one on each update. Small batches make many "
        f"updates in that time, each of them noisy. {explain.race_standings(runners)}"
    )


def scalings(fit: Fit, options: DeltaGenerator) -> None:
    with working() as watch:
        runners, absent = races.race_scalings(fit.run.problem, fit.settings, watch)
    if runners:
        chart(race_costs(runners), "Cost against iteration for raw, standardised and preconditioned steps")
        st.caption(f"Each runs at its own automatic rate. {explain.race_standings(runners)}")
    for name, reason in absent.items():
        st.caption(f"**{name.capitalize()} sits out.** {literal(reason)}")
