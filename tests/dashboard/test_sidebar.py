"""Each setting has a control, which shows only where it acts."""

import pytest

from core.settings import SPECS
from tests.dashboard.looking import TABLE, check, figures, press, show, with_sample, with_table
from tests.dashboard.running import control, errors, start

FOLDS = ("Loss, weights and terms", "Optimizer", "Validation")


def labels(app):
    return {each.label for each in app.sidebar if hasattr(each, "label")}


@pytest.mark.slow
def test_every_setting_has_a_control_that_sets_it():
    values = {
        "target": "y",
        "features": ["x", "size", "kind"],
        "degree": 2,
        "per_level": True,
        "scaling": "none",
        "products": False,
        "optimizer": "mini-batch",
        "batch_size": 7,
        "update": "momentum",
        "momentum": 0.5,
        "precondition": False,
        "schedule": "decaying",
        "start": "random",
        "max_iterations": 20,
        "learning_rate": 0.001,
        "gradient_tolerance": "0.5",
        "step_tolerance": "0.25",
        "cost_tolerance": "0.125",
        "folds": 4,
        "cv": "holdout",
        "holdout_share": 0.3,
        "repeats": 2,
        "groups": "none",
        "test_share": 0.1,
        "seed": 5,
        "penalty": "elastic-net",
        "lambda_": 3.0,
        "l1_ratio": 0.25,
        "empty_cells": "drop",
        "loss": "squared",
        "log": ["size"],
        "textbook": True,
    }
    with_tests_of_their_own = {"curve", "formula", "parameters", "rung", "season", "intercept"}
    with_tests_of_their_own |= {"weights", "sd", "weighting", "positive", "threshold"}
    assert {*values, *with_tests_of_their_own} == set(SPECS)
    app = with_table(features=["x"])
    for name, value in values.items():
        control(unfolded(app), name).set_value(value)
        assert getattr(check(app.run()).session_state["visit"].settings, name) == SPECS[name].check(value)


def unfolded(app):
    for fold in FOLDS:
        app.session_state[f"fold-{fold}"] = True
    return app.run()


def test_one_list_sets_the_three_kinds_of_weights():
    app = with_table(features=["size"], degree=1)
    for name, value in (("sd", "size"), ("weights", "size"), ("weighting", "1/x2"), ("weighting", "none")):
        control(unfolded(app), "weights").set_value((name, value)).run()
        expected = {"weights": "", "sd": "", "weighting": "none"} | {name: value}
        assert app.session_state["visit"].settings.pick(expected) == expected
    control(unfolded(app), "intercept").set_value(True).run()
    assert not app.session_state["visit"].settings.intercept


def test_a_column_of_sds_leaves_the_features_and_gives_error_bars():
    app = with_table(features=["x", "size"], degree=1)
    control(unfolded(app), "weights").set_value(("sd", "size")).run()
    assert app.session_state["visit"].settings.features == ("x",)
    assert sorted(figures(app)[0]["data"][1]["error_y"]["array"]) == pytest.approx(sorted(TABLE["size"]))


def test_a_formula_begins_as_a_line_and_a_typo_stays_in_its_box():
    app = with_sample("prices")
    control(app, "curve").set_value("formula").run()
    assert control(app, "formula").value == "b0 + b1*size"
    control(app, "parameters").set_value("b0 = 0").run()
    assert app.dataframe[0].value.parameter.tolist() == ["b1", "b0 (fixed)"]
    control(app, "formula").set_value("a*exq(size)").run()
    assert "exq" in errors(app)
    assert control(app, "formula").value == "a*exq(size)"


def test_moving_the_degree_selects_the_polynomial_and_steering_keeps_the_curve():
    app = with_sample("clearance")
    control(app, "textbook").set_value(True).run()
    assert control(app, "curve").value == "exponential-to-zero"
    assert "Degree" not in labels(app)
    press(app, "Reset the settings")
    control(app, "degree").set_value(2).run()
    assert control(app, "curve").value == "polynomial"


def test_a_control_shows_only_where_it_acts():
    app = start()
    pages = ("fit", "data", "descent", "validate", "predict", "export")
    assert [page for page in pages if "Learning rate" in labels(show(app, page, ""))] == ["fit", "descent"]
    assert "Season" not in labels(app)
    assert "Season" in labels(with_sample("visitors"))
    assert "Terms" in labels(with_table(features=["x", "b"], curve="additive"))


def test_a_mistyped_value_is_refused_and_the_old_one_stays():
    app = start()
    control(app, "typed-learning_rate").set_value("fast").run()
    assert "Learning rate must be" in errors(app)
    assert control(app, "typed-learning_rate").value == "auto"
