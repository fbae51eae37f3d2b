"""Classes, counts and outliers on the pages."""

import json

import plotly.graph_objects as go
import pytest

from dashboard.samples import sample_project
from tests.dashboard.running import control, errors, start, upload, widget


def opened(sample, page="fit", **settings):
    app = start()
    app.session_state["visit"].open(sample_project(sample, **settings))
    app.switch_page(f"app_pages/{page}/page.py").run()
    assert not app.exception and not errors(app)
    return app


def figures(app):
    specs = [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]
    for spec in specs:
        go.Figure(spec["data"], spec["layout"])  # raises on anything that Plotly does not know
    return specs


def kinds(spec):
    return [trace["type"] for trace in spec["data"]]


def metric(app, label):
    return float(next(each.value for each in app.metric if each.label == label))


@pytest.mark.parametrize(("sample", "regions"), [("exam", 0), ("rings", 1), ("species", 3)])
def test_a_classifier_is_drawn_with_its_held_out_scores(sample, regions):
    app = opened(sample)
    picture, _, confusion, *curves = figures(app)
    assert kinds(picture).count("contour") == regions
    assert kinds(confusion) == ["heatmap"] and len(curves) == 3
    assert metric(app, "Accuracy") > metric(app, "Baseline accuracy") + 0.2
    assert "odds ratio" in app.dataframe[0].value


def test_the_threshold_trades_precision_for_recall_and_goes_into_the_model():
    app = opened("faults", degree=1)
    before, problem = metric(app, "Recall"), app.session_state["visit"].results.shown_fit.problem
    control(app, "threshold").set_value(0.1).run()
    fit = app.session_state["visit"].results.shown_fit
    assert metric(app, "Recall") > before + 0.3
    assert fit.problem is problem and fit.model.loss.threshold == 0.1


def test_underfit_fit_and_overfit_are_three_boundaries():
    app = opened("moons")
    widget(app, "view-fit").set_value("Underfit, fit, overfit").run()
    assert [kinds(spec)[0] for spec in figures(app)[2:]] == ["contour"] * 3
    assert any(each.value.startswith("**Overfit**") for each in app.markdown)


def test_the_boundary_moves_with_the_descent():
    (film,) = figures(opened("rings", "descent", degree=2))
    first, last = (film["frames"][place]["data"][0]["z"] for place in (1, -1))
    assert first != last


@pytest.mark.parametrize("section", ["Error by degree", "Morph the curve", "Folds"])
def test_three_classes_that_separate_can_be_validated(section):
    app = opened("species", "validate", degree=1)
    widget(app, "view-validate").set_value(section).run()
    assert not app.exception and not errors(app) and figures(app)


def test_a_category_alone_is_drawn_by_its_levels():
    app = start()
    upload(app, ("ward,ill\n" + "a,yes\na,yes\na,no\nb,no\nb,no\nb,no\nb,yes\n" * 9).encode())
    assert not errors(app)
    assert figures(app)[0]["layout"]["xaxis"]["type"] == "category"


def test_huber_is_one_click_away_and_drawn_beside_least_squares():
    app = opened("slips", degree=1)
    next(each for each in app.button if each.label == "Use the Huber loss").click().run()
    assert {"fitted curve", "least squares"} <= {trace["name"] for trace in figures(app)[0]["data"]}
    assert app.session_state["visit"].results.shown_fit.model.coefficients[1] == pytest.approx(2.5, abs=0.15)
