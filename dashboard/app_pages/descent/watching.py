"""One descent: as a film, in numbers, and the cost that it lowers."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import Fit, explain
from core.explain import Problem, Remedy, Verdict
from core.settings import AUTO
from core.support.wording import counted, figure
from dashboard import pictures
from dashboard.app_pages.fit import classes
from dashboard.charts.animation import Walk, animation
from dashboard.session.current import literal, narrow, visit
from dashboard.widgets import results
from dashboard.widgets.chart import clickable_chart
from dashboard.widgets.inputs import choice, switch

_COST = (
    r"J(\theta) = \frac1m \Big[ \sum_i w_i \cdot %s"
    r" + \lambda \big( \tfrac{1 - r}2 \sum_j \theta_j^2 + r \sum_j |\theta_j| \big) \Big]"
)


def watch(fit: Fit, options: DeltaGenerator) -> None:
    problem, history, view = fit.run.problem, fit.run.history, visit().view
    section = pictures.section_seen(fit.problem, view)
    with options:
        pair = pair_picker(problem)
        if fit.dataset.classes:
            classes.axis_pickers(pictures.classes_seen(fit.problem, view))
        else:
            results.along_picker(section)
        surface = problem.size > 1 and switch("Cost as a 3D surface", "surface")
    _show_ending(fit)
    shown = explain.key_frames(history)
    thetas, walk, hints = history.thetas[shown], None, []
    if problem.size > 1:
        land, path = explain.landscape_of(problem, pair, [history]), thetas[:, pair]
        walk = Walk(land, path, explain.on_slice(problem, pair, path) if surface else None)
        if not surface:
            hints.append("Click the contours to start there. The star is the optimum.")
        if problem.size > 2:
            hints.append(
                f"This is a slice through {' and '.join(land.names)}, with the other coefficients at their optimum; "
                "the path is its shadow."
            )
    scene = pictures.moving_picture(fit.problem, view, thetas)
    film = animation(explain.progress_of(fit.run), shown, scene, walk, narrow=narrow())
    clickable_chart(film, "The descent, step by step", partial(_move_start, problem.optimum.tolist(), pair))
    st.caption(" ".join([*hints, _meaning_of_theta(fit)]))
    if fit.dataset.classes:
        classes.held_caption(pictures.classes_seen(fit.problem, view))
    else:
        results.held_caption(section)


def first_steps(fit: Fit, options: DeltaGenerator) -> None:
    run, settings = fit.run, fit.settings
    _show_ending(fit)
    results.show_numbers(explain.first_steps(run.problem, run.history), 7, height="content")
    rule = "The gradient shown is that of all rows."
    if run.steps_per_epoch == 1 and settings.update == "plain" and not (run.preconditioned or settings.l1_share):
        rule = "Each of the first lines is the one above less α times its gradient."
    st.caption(f"{_meaning_of_theta(fit)} {rule} The last line is the last step.")


def cost(fit: Fit, options: DeltaGenerator) -> None:
    run, problem = fit.run, fit.run.problem
    _show_ending(fit)
    st.latex(_COST % problem.loss.latex)
    weights = "Every row's weight w is 1." if problem.rows.weights is None else "The rows' weights w have mean 1."
    st.caption(
        f"Here m = {problem.objective.m:,}, λ = {problem.lambda_:g} and r = {problem.candidate.l1_share:g}. {weights} "
        f"An intercept is never penalised. {_meaning_of_theta(fit)} "
        + literal(f"The descent stopped because {run.reason}.")
    )
    thetas = {
        "": explain.theta_names(problem),
        "term": problem.term_names,
        "descent": run.history.thetas[-1],
        "optimum": problem.optimum,
    }
    results.show_numbers(pd.DataFrame(thetas), 9, hide_index=True)


def pair_picker(problem: Problem) -> tuple[int, int]:
    """The two coefficients that the landscape is drawn over."""
    if problem.size <= 2:
        return 0, 1
    titles = [f"{name} ({term})" for name, term in zip(explain.theta_names(problem), problem.term_names, strict=True)]
    places = [*range(1, problem.size), 0]
    across = choice(st.selectbox, "Across", "across", places, format_func=titles.__getitem__, width=150)
    # Odd and even powers hardly interact, so a polynomial's default pair is one that shows a real valley.
    partner = across + (1 if problem.degree is None else 2)
    places = sorted((place for place in places if place != across), key=lambda place: place != partner)
    return across, choice(st.selectbox, "Up", "up", places, format_func=titles.__getitem__, width=150)


def _move_start(start: list[float], pair: tuple[int, int], x: float, y: float) -> None:
    start[pair[0]], start[pair[1]] = x, y
    visit().change(start=[float(f"{value:.5g}") for value in start])


def _show_ending(fit: Fit) -> None:
    """How the descent itself ended, even where the exact solver stepped in."""
    run, optimum = fit.run, figure(fit.run.problem.optimum_cost, 6)
    steps, last = f"{counted(fit.iterations, 'step')} at α = {run.rate.initial:g}", figure(run.history.costs[-1], 6)
    if run.status != "converged":
        results.show_verdict(results.verdict_of(fit))
    elif run.solver_share and last != optimum:
        sentence = (
            f"after {steps} the cost is {last}, and the optimum is {optimum}. The exact solver finished the model."
        )
        quicker = Remedy("Precondition the steps", {"precondition": True, "optimizer": AUTO})
        cannot_help = run.preconditioned or fit.settings.why_no_preconditioning
        results.show_verdict(Verdict("not there yet", sentence, None if cannot_help else quicker, neutral=True))
    else:
        reason = "it reached the optimum" if run.solver_share else run.reason
        st.success(f"**Converged** after {steps}: {reason}, with cost {last}.", icon=":material/check_circle:")
    named = zip(explain.theta_names(run.problem), run.history.thetas[-1], strict=True)
    values = [f"J = {run.history.costs[-1]:.7g}", *(f"{name} = {value:.7g}" for name, value in named)]
    results.show_code(f"Step {fit.iterations:,}: {', '.join(values)}", most_lines=4)
    if isinstance(start := fit.settings.start, tuple) and len(start) not in (1, run.problem.size):
        st.caption(f"The start has {len(start)} values and this model has {run.problem.size}, so it was made to fit.")
    if visit().settings.preconditioned and not run.preconditioned and fit.settings.learning_rate != AUTO:
        st.caption("The other pages precondition the steps, so the same rate behaves differently there.")


def _meaning_of_theta(fit: Fit) -> str:
    if not fit.problem.curve.is_linear:
        return "θ is the curve's own parameters. Zero would be no curve at all, so that start is a rough guess."
    if fit.settings.standardised or fit.problem.degree is None:
        return "θ multiplies standardised terms."
    return "θ multiplies the raw powers of x."
