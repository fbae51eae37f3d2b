"""Watch the descent on the loaded table."""

import streamlit as st

from core.explain import races
from core.explain.landscape import first_steps, landscape, theta_names
from core.explain.section import Section
from core.settings import AUTO, SPECS
from dashboard.charts.animation import ANIMATED_POINTS, animation
from dashboard.charts.descent import race_costs, race_paths
from dashboard.session.current import current_fit, narrow, visit, working
from dashboard.widgets import results
from dashboard.widgets.chart import chart, clickable_chart
from dashboard.widgets.inputs import choice, for_spec, section_picker, switch

state = visit()
shown = section_picker("descent", ["Watch", "First steps", "Race: rates", "Race: batch sizes", "Race: scaling"])
options = st.container(horizontal=True, vertical_alignment="bottom")
preconditioned = False
if state.settings.preconditioned and shown not in ("Race: rates", "Race: scaling"):
    with options:
        reason = "The Fit page does. This page opens without it, since it makes every path a straight line."
        preconditioned = switch("Precondition", "preconditioned", help=reason)
fit = current_fit(precondition=preconditioned)
problem, settings, run = fit.problem, fit.settings, fit.run

names, pair, size = theta_names(problem), (0, 1), problem.design.size
with options:
    if shown != "Race: scaling":
        for_spec(SPECS["start"], "start-here", state.settings.start, lambda start: state.change(start=start), width=220)
    if size > 2 and shown in ("Watch", "Race: rates"):
        titles = [f"{name} ({term})" for name, term in zip(names, problem.term_names, strict=True)]
        places = [*range(1, size), 0]
        across = choice(st.selectbox, "Across", "across", places, format_func=titles.__getitem__, width=160)
        # Odd and even powers hardly interact, so the default pair is one that shows a real valley.
        places = sorted((place for place in places if place != across), key=lambda place: place != across + 2)
        pair = across, choice(st.selectbox, "Up", "up", places, format_func=titles.__getitem__, width=160)

if shown in ("Watch", "First steps"):
    results.show_ending(fit)
    if state.settings.preconditioned and not preconditioned and settings.learning_rate != AUTO:
        st.caption("The other pages precondition the steps, so the same rate behaves differently there.")


def move_start(x: float, y: float) -> None:
    start = problem.optimum.copy()
    start[list(pair)] = x, y
    state.change(start=[float(f"{value:.5g}") for value in start])


with working() as watch:
    if shown == "Watch":
        with options:
            section = Section.of(problem, results.along_picker(fit), most_points=ANIMATED_POINTS)
            surface = size > 1 and switch("3D surface", "surface")
        land = landscape(problem, pair, [run.history]) if size > 1 else None
        drawn = animation(fit, section, land, surface=surface, stacked=narrow())
        clickable_chart(drawn, "The descent, step by step", move_start)
        hint = "Click the contours to start there. The star is the optimum. " if land and not surface else ""
        if size > 2:
            hint += (
                f"This is a slice through {names[pair[0]]} and {names[pair[1]]}, with the other coefficients at "
                "their optimum; the path is its shadow."
            )
        st.caption(hint + (" θ multiplies standardised terms." if settings.standardised else ""))
        results.held_caption(section)
    elif shown == "First steps":
        results.show_numbers(first_steps(problem, run.history), 7, height="content")
        terms = "standardised terms; textbook mode uses raw x" if settings.standardised else "raw x"
        by_hand = run.steps_per_epoch == 1 and settings.update == "plain" and not (preconditioned or settings.l1_share)
        rule = (
            "Each line is the one above less α times its gradient."
            if by_hand
            else "The gradient shown is that of all rows."
        )
        st.caption(f"θ multiplies {terms}. {rule}")
    elif shown == "Race: rates":
        runners = races.race_rates(problem, settings, watch)
        left, right = st.columns(2)
        with left:
            chart(race_costs(runners), "Cost against iteration for four learning rates")
        if size > 1:
            with right:
                land = landscape(problem, pair, [each.run.history for each in runners if each.run.status != "diverged"])
                chart(race_paths(runners, land), "The four paths on the cost's contours")
        st.caption(f"On this table, plain batch steps are stable below 2/L = {runners[0].run.stable_rate:.6g}.")
    elif shown == "Race: batch sizes":
        runners = races.race_methods(problem, settings, watch)
        for column, by in zip(st.columns(2), ("epoch", "update"), strict=True):
            with column:
                chart(race_costs(runners, by, log_x=True), f"Cost by {by} for three batch sizes")
        st.caption(
            "An epoch is one pass over the rows. Small batches gain more per pass, but jitter about the optimum. "
            "A whole batch spends a pass on each update, and settles."
        )
    else:
        runners = races.race_scalings(problem, settings, watch)
        chart(race_costs(runners), "Cost against iteration for raw, standardised and preconditioned steps")
        st.caption("Each runs at its own automatic rate. The rounder the bowl, the sooner the descent arrives.")
