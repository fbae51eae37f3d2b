import numpy as np
import pandas as pd
import pytest

import core
from core.export import FORMATS
from tests.dashboard.running import errors, start, upload, widget

X = np.arange(40) % 20 + 1.0
NOISE = np.random.default_rng(0).normal(size=len(X))
KIND = np.resize(["a", "b", "b"], len(X))


def on_page(page, model, **view):
    app = start()
    visit = app.session_state["visit"]
    visit.open_model(model)
    visit.view.update(view)
    assert not app.switch_page(f"app_pages/{page}/page.py").run().exception
    return app


def model_of(columns, **settings):
    return core.fit(pd.DataFrame(columns), target="y", **settings).model


def metrics(app):
    return {each.label.replace("\u2060", "").replace("\\", ""): each.value.replace("\u2060", "") for each in app.metric}


def test_a_typed_value_is_read_as_the_models_file_was_and_kept_for_links():
    table = core.read_table(b"mass;y\n1.000,5 kg;2001\n2.000,5 kg;4001\n4.000,5 kg;8001\n3.000,5 kg;6001\n")
    app = on_page("predict", core.fit(table, target="y", degree=1).model)
    widget(app, "view-predict-mass").set_value("1.200").run()
    assert metrics(app)["Predicted y"] == "2,400"
    assert app.session_state["visit"].view["predict-mass"] == "1.200"
    widget(app, "view-predict-mass").set_value("44 lb").run()
    assert "is in lb" in errors(app)
    assert widget(app, "view-predict-mass").value == "44 lb"


def test_a_class_comes_with_its_probability():
    model = model_of({"x": X, "y": np.where(X + 4 * NOISE > 10, "yes", "no")}, degree=1, threshold=0.9)
    shown = metrics(on_page("predict", model, **{"predict-x": "12"}))
    probability = model.predict_proba({"x": [12]})[0, 1]
    assert 0.5 < probability < 0.9
    assert (shown["Predicted y"], shown["Probability of yes"]) == ("no", f"{probability:.1%}")


def test_a_prediction_from_several_features_is_shown_as_a_sum():
    app = on_page("predict", model_of({"x": X, "kind": KIND, "y": X + 5 * (KIND == "a") + NOISE}, degree=1))
    assert any("Adding the bars gives" in each.value for each in app.caption)


def test_a_curve_that_turns_has_both_its_answers_shown():
    model = model_of({"x": X, "y": (X - 10) ** 2}, degree=2)
    app = on_page("predict", model, **{"predict": "Solve for x", "solve-y": "16"})
    assert [each.value for each in app.metric] == ["6", "14"]


def test_standards_and_then_unknowns_give_concentrations_and_recoveries():
    app = start()
    visit = upload(app, pd.DataFrame({"conc": X, "signal": 0.1 * X + 0.001 * NOISE}).to_csv(index=False).encode())
    visit.view["predict"] = "Upload rows"
    app.switch_page("app_pages/predict/page.py").run()
    app.file_uploader[-1].set_value(("unknowns.csv", b"sample,signal\nA,0.55\nB,2.1\n", "text/csv")).run()
    found, standards = (each.value for each in app.dataframe)
    assert list(found["conc"]) == pytest.approx([5.5, 21], abs=0.02)
    assert list(found["flag"]) == ["", "above the standards"]
    assert list(standards["recovery, %"]) == pytest.approx([100] * 20, abs=2)


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        ({"x": X, "y": np.array(["p", "q", "r"])[(X + 3 * NOISE).argsort().argsort() // 14]}, {}),
        ({"kind": KIND, "y": (KIND == "a") + NOISE}, {"degree": 1}),
        ({"x": X - 1, "y": X / (3 + X) + 0.01 * NOISE}, {"curve": "sigmoid"}),
        ({"x": pd.date_range("2024-01-01", periods=len(X)), "y": np.arange(40) + NOISE}, {"degree": 1}),
    ],
)
def test_both_pages_serve_any_model(columns, settings):
    model = model_of(columns, **settings)
    app = on_page("predict", model, predict="Type values")
    assert "Predicted y" in metrics(app)
    app.switch_page("app_pages/export/page.py").run()
    for form in FORMATS:
        widget(app, "view-form").set_value(form).run()
        assert app.code[1].value.strip() == core.export.export(model, form).strip()
