"""Lessons on classes."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import core
from core import explain
from core.objective.metrics import ClassScores
from dashboard import pictures
from dashboard.app_pages.learn.on_tables import fit_sample, offer_sample
from dashboard.charts.base import GREY, line
from dashboard.charts.class_scores import confusion_chart
from dashboard.charts.classes import class_chart
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import choice, number


def probability(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    fit = fit_sample("exam", degree=1)
    table = fit.dataset.table.frame
    straight = core.fit(table.assign(passed=table.passed == "yes"), fit.settings, loss="squared").model
    assert fit.model and straight
    with words:
        st.markdown(
            "Write *no* as 0 and *yes* as 1, and a line through the points looks like a chance of passing. But "
            "nothing keeps it between 0 and 1. So let the line give the **log-odds** z, and bend it into a probability:"
        )
        st.latex(r"z = \theta_0 + \theta_1 x \qquad p = \frac1{1 + e^{-z}}")
        st.markdown("The loss is −log of the probability given to what really happened. Descent works as before.")
        hours = number(st.slider, "Hours of study", "lesson-hours", 13.5, 0.0, 14.0, 0.5)
        at, (_, slope) = {"hours": hours}, fit.model.coefficients
        ratios = explain.ratio_table(fit)
        assert ratios is not None
        st.markdown(
            f"At {hours:g} hours the line says **{straight.predict(at)[0]:.0%}**, and the logistic curve "
            f"**{fit.model.predict_proba(at)[0, 1]:.1%}**. Each hour adds {slope:.2f} to the log-odds, which "
            f"multiplies the odds by {ratios['odds ratio'][0]:.2f}: the **odds ratio**."
        )
        offer_sample("Descent", "exam", degree=1)
    view = pictures.classes_seen(fit.problem, {})
    (x,) = view.axes
    beside = [
        line(x, straight.predict({"hours": x}), "a straight line", GREY, "dash", 1.8),
        line([hours] * 2, [-1, 2], "", GREY, "solid", 0.8, hoverinfo="skip"),
    ]
    with picture:
        drawn = class_chart(view, fit.run.theta, under=beside, reach=0.3)
        chart(drawn, "Passes and fails, with a straight line and the logistic curve")


def boundary(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "With two features, the **decision boundary** is where the probability is one half. At degree 1 it is "
            "straight, and cannot follow the moons. Powers and products let it bend. With too many, it makes detours "
            "round single points: it gets more of its own rows right, and is sure and wrong about new ones."
        )
        degree = number(st.slider, "Degree", "lesson-boundary-degree", 3, 1, 9)
        is_held = choice(st.radio, "Penalty", "lesson-boundary-penalty", ["none", "ridge"], horizontal=True) == "ridge"
        settings = {"degree": degree} | ({"penalty": "ridge", "lambda_": 0.3} if is_held else {})
        fit = fit_sample("moons", **settings)
        train, validation = fit.train, fit.validation
        assert isinstance(train, ClassScores) and isinstance(validation, ClassScores)
        st.markdown(
            f"Degree {degree} is right on **{train.accuracy:.1%}** of its own rows and **{validation.accuracy:.1%}** "
            f"of held-out ones. Its log loss is {train.log_loss:.2f} and {validation.log_loss:.2f}."
        )
        offer_sample("Fit", "moons", "Underfit, fit, overfit", **settings)
    with picture:
        chart(pictures.data_picture(fit, {}), "Two moons and the decision boundary")


def recall(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "Few of these machines fail, so a rule that says *none will* is nearly always right, and useless. "
            "**Recall** asks what share of the failures were caught, and **precision** what share of the alarms were "
            "real. Lower the threshold: accuracy falls, and the model starts to earn its keep."
        )
        threshold = number(
            st.slider, "Raise the alarm from a probability of", "lesson-threshold", 0.5, 0.01, 0.99, 0.01
        )
        fit = fit_sample("faults", degree=1, threshold=threshold)
        scores = fit.validation
        assert isinstance(scores, ClassScores)
        st.markdown(
            f"On held-out rows the accuracy is **{scores.accuracy:.1%}**, and that of never raising the alarm "
            f"{scores.baseline_accuracy:.1%}. Recall is **{scores.recall:.0%}**, and precision {scores.precision:.0%}. "
            "The right threshold depends on what a missed failure costs, beside a false alarm."
        )
        offer_sample("Fit", "faults", "Right and wrong", degree=1, threshold=threshold)
    with picture:
        chart(pictures.data_picture(fit, {}), "Machines that failed or not, with the probability curve")
        chart(confusion_chart(explain.held_out_classes(fit)[0], fit.dataset.classes), "Confusion matrix")
