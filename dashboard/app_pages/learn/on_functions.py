"""Lessons on plain functions."""

import math

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.explain.lessons import PLANE, SQUARES, TWO_VALLEYS, nudged_slopes, several_starts
from core.optimizers.descent.loop import History
from core.support.wording import counted
from dashboard.charts.lessons import walk_on_curve, walks_on_surface
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import number, switch
from dashboard.widgets.results import show_numbers


def slope(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "To find the bottom of J = x² without seeing it, feel the slope where you stand: 2x. Then step the other "
            "way, by α times the slope. The slope fades near the bottom, so the steps shorten by themselves."
        )
        st.latex(r"x \leftarrow x - \alpha \cdot 2x")
        start = number(st.slider, "Start", "lesson-slope-start", 2.0, -3.0, 3.0, 0.25)
        rate = number(st.slider, "Learning rate α", "lesson-slope-rate", 0.25, 0.05, 1.1, 0.05)
        shortest = number(st.slider, "Stop after a step shorter than", "lesson-slope-stop", 0.26, 0.01, 1.0, 0.01)
    walk = SQUARES.walk([start], rate, 30, shortest)
    with picture:
        step = number(st.slider, "Draw the tangent at step", "lesson-slope-tangent", 0, 0, walk.steps)
        here = walk.thetas[step]
        chart(walk_on_curve(SQUARES, walk, here[0]), "Steps down a parabola, with a tangent")
        places = " → ".join(f"{x:.4g}" for x in walk.thetas[:8, 0]) + " → …" * (walk.steps > 7)
        st.markdown(
            f"{places}: **{counted(walk.steps, 'step')}**. The slope at step {step} is {SQUARES.gradient(here)[0]:.4g}."
        )
        _say_if_astray(walk)


def gradient(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "With several coefficients there is one slope for each. Together they are the **gradient**, a vector that "
            "points straight uphill. On the bowl J = θ₀² + θ₁² it is (2θ₀, 2θ₁), and each step moves both at once."
        )
        start = [
            number(st.slider, "Start θ₀", "lesson-bowl-start-0", 1.0, -4.0, 4.0, 0.5),
            number(st.slider, "Start θ₁", "lesson-bowl-start-1", 3.0, -4.0, 4.0, 0.5),
        ]
        rate = number(st.slider, "Learning rate α", "lesson-bowl-rate", 0.1, 0.05, 1.05, 0.05)
        st.markdown(
            "A flat, tilted surface has the same gradient everywhere. Try J = 2 − (−θ₁ + 2θ₂ + 0.5θ₃) at any point:"
        )
        with st.container(horizontal=True, wrap=False):
            point = [
                number(st.number_input, name, f"lesson-plane-{place}", 1.0, -1e3, 1e3, 1.0)
                for place, name in enumerate(("θ₁", "θ₂", "θ₃"))
            ]
        measured = ", ".join(f"{value:.4g}" for value in nudged_slopes(PLANE, point))
        st.markdown(f"Nudging each θ in turn measures **∇J = ({measured})**.")
    walk = SQUARES.walk(start, rate, 100)
    with picture:
        chart(walks_on_surface(SQUARES, [walk], 4.2), "Steps down a bowl")
        steps = pd.DataFrame(walk.thetas, pd.Index(walk.iterations, name="step"), ["θ₀", "θ₁"]).assign(J=walk.costs)
        show_numbers(steps[(steps.index < 4) | (steps.index == walk.steps)], 4)
        _say_if_astray(walk)


def _say_if_astray(walk: History) -> None:
    first, last = walk.costs[[0, -1]]
    if first and math.isclose(first, last):
        st.warning("**It never arrives:** each step lands as high on the other side. Any smaller α converges.")
    elif last > first:
        st.error(
            f"**Diverged:** each step overshoots by more than the last, and J grew from {first:.4g} to {last:.4g}. "
            "Here α must be below 1."
        )


def local_minima(words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with words:
        st.markdown(
            "Descent only ever goes downhill, so it ends in whichever valley it starts above. This surface has two, "
            "and one is deeper. The usual cure is to start several times and keep the lowest ending.\n\n"
            "A polynomial's squared error is a single bowl, so it cannot be trapped like this. A peak, a sinusoid or "
            "a typed formula can, which is why the app fits them from many starts."
        )
        st.latex(r"J = (\theta_0^2 - 1)^2 + 0.3\,\theta_0 + \theta_1^2")
        starts = [
            number(st.slider, "First start θ₀", "lesson-valleys-first", 0.4, -1.6, 1.6, 0.1),
            number(st.slider, "Second start θ₀", "lesson-valleys-second", -0.3, -1.6, 1.6, 0.1),
        ]
        several = switch("Try six random starts", "lesson-valleys-random")
    walks = [TWO_VALLEYS.walk([start, 1.4], 0.05, 150) for start in starts]
    if several:
        walks = several_starts(TWO_VALLEYS, 6, 1.6, 0.05, 150)
    lowest = min(walks, key=lambda walk: walk.costs[-1])
    with picture:
        chart(walks_on_surface(TWO_VALLEYS, walks, 1.7), "Descents on a surface with two valleys")
        st.markdown(f"The lowest ending is **J = {lowest.costs[-1]:.4g}**, at θ₀ = {lowest.thetas[-1, 0]:.4g}.")
