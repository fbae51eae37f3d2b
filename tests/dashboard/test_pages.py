"""Fit, Descent, Validate and Learn, run without a browser."""

import numpy as np
import plotly.graph_objects as go
import pytest

from tests.dashboard.looking import check, figures, press, show, with_sample, with_table, words
from tests.dashboard.running import control, start, widget


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"features": ["size"], "curve": "spline", "log": ["size"]},
        {"features": ["x", "kind", "b"], "per_level": True, "test_share": 0.2, "penalty": "lasso", "degree": 2},
        {"features": ["x", "kind", "b", "day"]},
        {"features": ["x", "kind"], "curve": "peak", "sd": "size"},
        {"features": ["x", "b"], "formula": "c + a*x*b"},
        {"features": ["day"], "curve": "seasonal"},
        {"features": ["kind"], "cv": "leave-one-out"},
        {"features": ["x"], "degree": 0, "optimizer": "sgd", "cv": "holdout"},
        {"features": ["x"], "degree": 1, "intercept": False, "textbook": True},
        {"features": ["x"], "learning_rate": 1e60},
    ],
    ids=str,
)
def test_every_section_draws(settings):
    app = with_table(**settings)
    app.session_state["visit"].view.update(bands="True", surface=str(len(settings) % 2 == 0))
    for page in ("fit", "descent", "validate"):
        pickers = show(app, page, "").main.button_group
        for section in pickers[0].options if pickers else []:
            for figure in figures(show(app, page, section)):
                go.Figure(figure | {"frames": figure.get("frames", [])[:1]})  # the validation that the app leaves out
            is_meant_to_diverge = "learning_rate" in settings
            assert [each.value for each in app.error if not (is_meant_to_diverge and "Diverged" in each.value)] == []


def test_every_lesson_shows_the_textbooks_numbers():
    app = start().switch_page("app_pages/learn/page.py").run()
    expected = {
        "A model": "price = 2·size",
        "Loss and cost": "absolute error of **30**",
        "Following the slope": "2 → 1 → 0.5 → 0.25: **3 steps**",
        "The gradient": "∇J = (1, -2, -0.5)",
        "Descent finds the line": "8,572 steps",
        "Step size": "0.0200503",
        "Local minima": "θ₀ = -1.036",
        "Overfitting": "**Overfit** · degree 4",
        "Regularization": "parabola",
        "Validation": "these folds choose **degree",
    }
    for lesson, wanted in expected.items():
        app.session_state["visit"].view["lesson"] = lesson
        assert wanted in words(check(app.run()))


def test_a_lesson_says_that_it_diverged_and_its_slider_is_in_the_view():
    app = start()
    app.session_state["visit"].view["lesson"] = "Following the slope"
    widget(show(app, "learn", ""), "view-lesson-slope-rate").set_value(1.1)
    assert "Diverged" in words(app.run())
    assert app.session_state["visit"].view["lesson-slope-rate"] == "1.1"


def test_the_lesson_on_penalties_opens_on_a_model_that_beats_the_mean():
    app = start()
    app.session_state["visit"].view["lesson"] = "Regularization"
    press(show(app, "learn", ""), "Open this")
    assert app.main.metric[0].value == "4"
    assert "No better" not in words(app)


def test_a_lesson_opens_on_the_section_that_it_describes():
    app = start()
    app.session_state["visit"].view.update(lesson="Step size", descent="Race: scaling")
    press(show(app, "learn", ""), "Open this")
    assert app.main.button_group[0].value == "Watch"


def test_descent_shows_the_last_steps_whole_theta_and_cost():
    app = show(
        with_sample("five-points", degree=4, textbook=True, learning_rate=1e-6, max_iterations=30), "descent", ""
    )
    terms, y = np.vander(np.arange(1.0, 6), increasing=True), np.array([11, 27, 42, 44, 45])
    theta = np.zeros(5)
    for _ in range(30):
        theta -= 1e-6 * terms.T @ (terms @ theta - y) / 5
    shown = [float(each.split(" = ")[1]) for each in app.main.code[0].value.split(", ")]
    assert shown == pytest.approx([np.mean((terms @ theta - y) ** 2) / 2, *theta], rel=1e-6)


def test_a_race_names_who_sat_out_and_how_each_runner_ended():
    said = words(show(with_sample("prices", penalty="lasso", lambda_=1), "descent", "Race: scaling"))
    assert "Preconditioned sits out" in said
    assert "Standardised reached the optimum" in said


def test_a_runner_up_is_one_click_from_use_and_the_others_stay():
    app = with_sample("standards")
    assert app.dataframe[0].value.parameter.tolist() == ["bottom", "top", "EC50", "slope"]
    before = figures(app)[2:]
    press(app, "Use this curve")
    assert app.session_state["visit"].settings.curve == "saturation"
    assert figures(app)[2:] == before


def test_a_new_learning_rate_changes_only_the_cost_chart():
    app = start()
    before = figures(app)
    control(app, "typed-learning_rate").set_value("0.5").run()
    assert [old == new for old, new in zip(before, figures(app), strict=True)] == [True, False, True, True, True]


def test_one_click_goes_to_the_best_column_and_one_back_to_all():
    app = with_table(features=["x", "b", "kind"])
    visit = press(app, "Use only the best column").session_state["visit"]
    assert len(visit.settings.features) == 1
    press(app, ("Use all", "Try all"))
    assert {"x", "b", "kind"} <= set(visit.settings.features)


def test_simpler_drops_the_columns_that_count_for_nothing():
    app = press(with_sample("houses"), "Simpler: drop")
    assert set(app.session_state["visit"].settings.features) == {"area", "age", "km to station", "district", "garden"}
