"""Fit, Descent, Validate and Learn, run without a browser."""

import json

import plotly.graph_objects as go
import pytest

from core.settings import SPECS
from dashboard.samples import sample_project
from tests.dashboard.running import control, errors, start, upload, widget
from tests.oracles import noisy_table

TABLE = noisy_table(70, features=("x", "b")).assign(
    kind=list("uv") * 35, day=[f"2024-{1 + n // 20:02}-{1 + n % 20:02}" for n in range(70)], size=range(71, 1, -1)
)
FOLDS = ("Logs, weights and terms", "Optimizer", "Validation")


def with_table(**settings):
    app = start()
    upload(app, TABLE.to_csv(index=False).encode()).change(target="y", **settings)
    return app.run()


def with_sample(name, **settings):
    app = start()
    app.session_state["visit"].open(sample_project(name, **settings))
    return app.run()


def show(app, page, section):
    app.session_state["visit"].view[page] = section
    return check(app.switch_page(f"app_pages/{page}/page.py").run())


def check(app):
    assert not app.exception, f"{app.exception[0].message} {app.exception[0].stack_trace[-3:]}"
    return app


def figures(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def words(app):
    texts = [*app.markdown, *app.caption, *app.success, *app.warning, *app.info, *app.error, *app.code]
    return " ".join(each.value for each in texts).replace("\\", "").replace("\u2060", "")


def press(app, label):
    next(each for each in app.button if each.label.replace("\\", "").startswith(label)).click()
    return check(app.run())


@pytest.mark.parametrize(
    "settings",
    [
        {"features": ["x"]},
        {"features": ["x", "kind", "b"], "per_level": True, "test_share": 0.2, "penalty": "lasso", "degree": 2},
        {"features": ["x", "kind", "b", "day"]},
        {"features": ["x", "kind"], "curve": "peak", "sd": "size"},
        {"features": ["x", "b"], "formula": "c + a*x*b", "loss": "huber"},
        {"features": ["size"], "curve": "spline", "log": ["size"]},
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
