"""Lessons on the sample tables. Each can be carried into the main pages."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import core
from core import Fit, explain
from core.explain.lessons import line_errors, with_charges
from core.export import equation
from core.storage.project import Sample
from core.support.wording import figure
from dashboard import pictures
from dashboard.app_pages.fit.other_curves import show_panels
from dashboard.charts.descent import cost_chart
from dashboard.charts.lessons import forecasts, line_with_errors
from dashboard.samples import GENERATED, sample_project, sample_table
from dashboard.session.actions import act
from dashboard.session.current import literal, visit, working
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import choice, number, several
from dashboard.widgets.results import show_numbers

_SECTIONS = {"Fit": "Underfit, fit, overfit", "Descent": "Watch", "Validate": "Error by degree"}
_PLAIN = {"scaling": "none", "precondition": False}
_RATES = (0.0001, 0.001, 0.005, 0.01, 0.019, 0.02, 0.021, 0.03)
_LAMBDAS = (0.001, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


def fit_sample(name: str, **settings: Any) -> Fit:
    with working() as watch:
        return core.fit(sample_table(Sample(name)).frame, sample_project(name, **settings).settings, watch=watch)


def offer_sample(page: str, name: str, section: str = "", /, **settings: Any) -> None:
    project = replace(sample_project(name, **settings), page=page, view={page.lower(): section or _SECTIONS[page]})
    label = f"Open this on the {page} page"
    st.button(label, icon=":material/open_in_new:", on_click=act(lambda: visit().open(project)))


def _line_sliders(lesson: str, slope: float, intercept: float) -> tuple[float, float]:
    return (
        number(st.slider, "Slope", f"lesson-{lesson}-slope", slope, 0.0, 8.0, 0.1),
        number(st.slider, "Intercept", f"lesson-{lesson}-intercept", intercept, -10.0, 20.0, 0.5),
    )


def model(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    fit = fit_sample("exact-line")
    rows = fit.dataset.training
    with words:
        st.markdown(
            "A model is a rule with numbers to tune. Here the rule is price = intercept + slope · size. "
            "Move the two numbers until the line meets all six points. Fitting is doing that without your eyes."
        )
        predicted, errors = line_errors(rows.x[0], rows.y, *_line_sliders("model", 1.0, 3.0))
        assert fit.model
        st.markdown(
            f"Your line misses by up to {errors.max():.3g}. The fit finds **{literal(equation(fit.model).text)}**."
        )
        offer_sample("Fit", "exact-line")
    with picture:
        chart(line_with_errors(rows.x[0], rows.y, predicted, errors > 0), "Six points and your line")


def loss_and_cost(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    problem = fit_sample("prices", **_PLAIN).problem
    sizes, prices = problem.dataset.training.x[0], problem.dataset.training.y
    with words:
        st.markdown(
            "No line meets all of these points, so we need a score. One point's **loss** is how far the line passes "
            "from it. The **cost** J is half the mean of the squared losses: one number for the whole line."
        )
        slope, intercept = _line_sliders("cost", 2.0, 2.0)
        size = choice(
            st.select_slider,
            "Look at the point with size",
            "lesson-cost-point",
            sorted(sizes.tolist()),
            7.0,
            format_func="{:g}".format,
        )
        predicted, errors = line_errors(sizes, prices, slope, intercept)
        here = sizes == size
        st.markdown(
            f"There the line says {predicted[here][0]:.4g} and the price is {prices[here][0]:g}: an absolute error of "
            f"**{errors[here][0]:.4g}**. Your cost is **{problem.objective.value(np.array([intercept, slope])):.6g}**. "
            f"The lowest possible is {problem.optimum_cost:.8g}, at slope {problem.optimum[1]:.7g} and "
            f"intercept {problem.optimum[0]:.7g}."
        )
        offer_sample("Fit", "prices")
    with picture:
        chart(line_with_errors(sizes, prices, predicted, here), "Ten points, your line and one point's error")


def descent(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "Now walk down the cost of the ten prices. Start absurdly far away, and stop once both slopes of J are "
            "below a millionth. The start changes how long the walk takes, and never where it ends."
        )
        st.latex(r"\theta_j \leftarrow \theta_j - \alpha \cdot \operatorname{mean}\big((\hat y - y)\,x_j\big)")
        start = choice(
            st.select_slider,
            "Start both coefficients at",
            "lesson-descent-start",
            [0, 10, 100, 10_000, 1_000_000],
            10_000,
        )
        settings = _PLAIN | {"start": start, "learning_rate": 0.01, "gradient_tolerance": 1e-6, "max_iterations": 10**6}
        fit = fit_sample("prices", **settings)
        intercept, slope = fit.run.theta
        st.markdown(
            f"At α = 0.01 it takes **{fit.iterations:,} steps**, and ends at slope {slope:.6g} and intercept "
            f"{intercept:.6g}."
        )
        offer_sample("Descent", "prices", **settings)
    with picture:
        chart(cost_chart(explain.progress_of(fit.run), log=True), "Cost against iteration")


def step_size(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "A small α is safe and slow. A large one overshoots the valley, and past a limit each overshoot is worse "
            "than the last. The limit is 2/L, where L is the cost's sharpest curvature."
        )
        rate = choice(st.select_slider, "Learning rate α", "lesson-step-rate", _RATES, 0.021, format_func=str)
        settings = {"textbook": True, "learning_rate": rate, "max_iterations": 200}
        fit = fit_sample("prices", **settings)
        ending = (
            "**diverges**"
            if fit.status == "diverged"
            else f"is at cost **{figure(fit.run.history.costs[-1])}** after {fit.iterations} steps"
        )
        st.markdown(
            f"For the ten prices the limit is **{fit.run.stable_rate:.6g}**. At α = {rate:g} the descent {ending}."
        )
        offer_sample("Descent", "prices", **settings)
    with picture:
        chart(cost_chart(explain.progress_of(fit.run), log=True), "Cost against iteration")


def overfitting(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "A higher degree always comes closer to the points that it is given. Degree 4 passes through all five, "
            "noise and all. The trouble shows where there is no point: the data level off near 45, and yet at x = 6 "
            "degree 4 shoots up. The line is too stiff to bend at all."
        )
        degrees = several(st.pills, "Degrees to draw", "lesson-degrees", [1, 2, 3, 4], [1, 2, 4])
        offer_sample("Fit", "five-points", degree=4)
    fit, grid = fit_sample("five-points", curve="polynomial"), np.linspace(1, 6, 101)
    models = {degree: fit_sample("five-points", degree=degree).model for degree in sorted(degrees)}
    curves = {degree: model.predict({"x": grid}) for degree, model in models.items() if model}
    with picture:
        rows = fit.dataset.training
        chart(forecasts(rows.x[0], rows.y, grid, curves), "Five points, and each degree's prediction at x = 6")
    with working() as watch:
        show_panels(explain.three_fits(fit.dataset, fit.settings, watch), {})


def regularization(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "Instead of lowering the degree, charge for large coefficients. **Ridge** charges for their squares, and "
            "shrinks the sum of those, though one coefficient may grow while others give way. "
            "**Lasso** charges for their sizes, and drops the useless ones to exactly zero: "
            "at λ = 1 it turns degree 4 back into a parabola. With only five rows, validation still prefers "
            "asking for degree 2 outright."
        )
        lambda_ = choice(st.select_slider, "Strength λ", "lesson-lambda", _LAMBDAS, 1.0, format_func="{:g}".format)
        fits = {name: fit_sample("five-points", degree=4, penalty=name, lambda_=lambda_) for name in ("lasso", "ridge")}
        penalty = choice(st.radio, "Draw", "lesson-penalty", list(fits), horizontal=True)
        thetas = {"no penalty": fit_sample("five-points", degree=4).run.theta} | {
            name: fit.run.theta for name, fit in fits.items()
        }
        penalised = pd.DataFrame(thetas, explain.theta_names(fits[penalty].problem)).iloc[1:]
        show_numbers(with_charges(penalised).round(3), 5)
        offer_sample("Fit", "five-points", degree=4, penalty=penalty, lambda_=lambda_)
    with picture:
        chart(pictures.data_picture(fits[penalty], {}), "Five points and a penalised curve")


def validation(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "Training error cannot choose a degree, since it always favours the highest. So hide some rows, fit on "
            "the rest, and score on the hidden ones. Take turns until every row has been hidden once: that is "
            "**cross-validation**. Its error falls while the curve learns the shape, and rises once it "
            "learns the noise."
        )
        folds = number(st.slider, "Folds", "lesson-folds", 5, 2, 20)
        seed = number(st.slider, "Shuffle", "lesson-shuffle", 0, 0, 10)
        settings = {"curve": "polynomial", "cv": "k-fold", "folds": folds, "seed": seed}
        fit = fit_sample(GENERATED, **settings)
        st.markdown(f"On {fit.rows_used} noisy points, these folds choose **degree {fit.problem.degree}**.")
        offer_sample("Validate", GENERATED, **settings)
    with picture, working() as watch:
        chart(pictures.degrees_picture(fit, watch), "Error against degree")
