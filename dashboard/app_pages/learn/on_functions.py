"""Lessons on plain functions."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.explain.lessons import PLANE, SQUARES, TWO_VALLEYS, nudged_slopes, several_starts
from core.support.wording import counted
from dashboard.charts.lessons import walk_on_curve, walks_on_surface
from dashboard.session.current import chart
from dashboard.widgets.results import show_numbers


def slope(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "To find the bottom of J = x² without seeing it, feel the slope where you stand: 2x. Then step the other "
            "way, by α times the slope. The slope fades near the bottom, so the steps shorten by themselves."
        )
        st.latex(r"x \leftarrow x - \alpha \cdot 2x")
        start = st.slider("Start", -3.0, 3.0, 2.0, 0.25)
        rate = st.slider("Learning rate α", 0.05, 1.1, 0.25, 0.05)
        shortest = st.slider("Stop after a step shorter than", 0.01, 1.0, 0.26, 0.01)
    walk = SQUARES.walk([start], rate, 30, shortest)
    with picture:
        step = st.slider("Draw the tangent at step", 0, walk.steps, 0)
        here = walk.thetas[step]
        chart(walk_on_curve(SQUARES, walk, here[0]), "Steps down a parabola, with a tangent")
        places = " → ".join(f"{x:.4g}" for x in walk.thetas[:8, 0]) + " → …" * (walk.steps > 7)
        st.markdown(
            f"{places}: **{counted(walk.steps, 'step')}**. The slope at step {step} is {SQUARES.gradient(here)[0]:.4g}."
        )


def gradient(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "With several coefficients there is one slope for each. Together they are the **gradient**, a vector that "
            "points straight uphill. On the bowl J = θ₀² + θ₁² it is (2θ₀, 2θ₁), and each step moves both at once."
        )
        start = [st.slider(name, -4.0, 4.0, value, 0.5) for name, value in (("Start θ₀", 1.0), ("Start θ₁", 3.0))]
        rate = st.slider("Learning rate α", 0.05, 1.05, 0.1, 0.05, key="bowl-rate")
        st.markdown(
            "A flat, tilted surface has the same gradient everywhere. Try J = 2 − (−θ₁ + 2θ₂ + 0.5θ₃) at any point:"
        )
        with st.container(horizontal=True, wrap=False):
            point = [st.number_input(name, -1e3, 1e3, 1.0, 1.0) for name in ("θ₁", "θ₂", "θ₃")]
        measured = ", ".join(f"{value:.4g}" for value in nudged_slopes(PLANE, point))
        st.markdown(f"Nudging each θ in turn measures **∇J = ({measured})**.")
    walk = SQUARES.walk(start, rate, 100)
    with picture:
        chart(walks_on_surface(SQUARES, [walk], 4.2), "Steps down a bowl")
        steps = pd.DataFrame(walk.thetas, pd.Index(walk.iterations, name="step"), ["θ₀", "θ₁"]).assign(J=walk.costs)
        show_numbers(steps[(steps.index < 4) | (steps.index == walk.steps)], 4)


def local_minima(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "Descent only ever goes downhill, so it ends in whichever valley it starts above. This surface has two, "
            "and one is deeper. The usual cure is to start several times and keep the lowest ending.\n\n"
            "A polynomial's squared error is a single bowl, so no fit in this app can be trapped like this."
        )
        st.latex(r"J = (\theta_0^2 - 1)^2 + 0.3\,\theta_0 + \theta_1^2")
        starts = [
            st.slider(name, -1.6, 1.6, value, 0.1)
            for name, value in (("First start θ₀", 0.4), ("Second start θ₀", -0.3))
        ]
        several = st.toggle("Try six random starts")
    walks = [TWO_VALLEYS.walk([start, 1.4], 0.05, 150) for start in starts]
    if several:
        walks = several_starts(TWO_VALLEYS, 6, 1.6, 0.05, 150)
    lowest = min(walks, key=lambda walk: walk.costs[-1])
    with picture:
        chart(walks_on_surface(TWO_VALLEYS, walks, 1.7), "Descents on a surface with two valleys")
        st.markdown(f"The lowest ending is **J = {lowest.costs[-1]:.4g}**, at θ₀ = {lowest.thetas[-1, 0]:.4g}.")
