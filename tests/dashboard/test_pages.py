"""Every page and section, run without a browser."""

import gc
import json
import weakref

import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from core.settings import SPECS
from tests.driving import ROOT
from tests.oracles import noisy_table

PAGES = ["fit", "data", "descent", "validate", "predict", "export"]
TABLE = noisy_table(70, features=("x", "b")).assign(
    kind=list("uv") * 35, day=[f"2024-{1 + n // 20:02}-{1 + n % 20:02}" for n in range(70)]
)


def start():
    app = AppTest.from_file(str(ROOT / "dashboard" / "app.py"), default_timeout=60).run()
    assert not app.exception
    return app


def upload(app, content, name="table.csv"):
    app.file_uploader[0].set_value((name, content, "text/csv")).run()
    assert not app.exception
    return app.session_state["visit"]


def widget(app, name):
    return app.get_by_key(app.session_state["visit"].widgets.controls[name][0].key)


def control(app, name):
    return widget(app, f"setting-{name}")


def errors(app):
    return " ".join(each.value for each in app.error).replace("\\", "").replace("\u2060", "")


def check(app):
    assert not app.exception, app.exception[0].stack_trace
    for chart in app.get("plotly_chart"):
        go.Figure(json.loads(chart.proto.spec))  # the validation that the app leaves out


@pytest.mark.parametrize(
    "settings",
    [
        {"features": ["x"]},
        {"features": ["x", "kind", "b"], "per_level": True, "test_share": 0.2, "penalty": "lasso", "degree": 2},
        {"features": ["day"], "optimizer": "sgd", "cv": "holdout"},
        {"features": ["kind"], "cv": "leave-one-out"},
        {"features": ["x"], "degree": 0},
        {"features": ["x"], "degree": 1, "intercept": False, "textbook": True},
        {"features": ["x"], "learning_rate": 1e60},
        {"features": ["b"], "degree": 20, "penalty": "ridge", "lambda_": 0.5, "update": "adam", "max_iterations": 30},
    ],
    ids=str,
)
def test_every_section_draws(settings):
    app = start()
    visit = upload(app, TABLE.to_csv(index=False).encode())
    visit.change(target="y", **settings)
    visit.view.update(bands="True", surface=str(len(settings) % 2 == 0))
    for page in PAGES:
        app.switch_page(f"app_pages/{page}/page.py").run()
        for section in app.main.button_group[0].options if app.main.button_group and page != "export" else [None]:
            visit.view[page] = section
            check(app.run())
            if "learning_rate" in settings:
                assert all("diverged" in each.value.lower() for each in app.error), (page, section)
            elif section == "Solve for x" and visit.results.shown_fit.model.degree == 0:
                assert errors(app).startswith("The curve is flat")
            else:
                assert not errors(app), (page, section)


def test_every_setting_has_a_control_that_sets_it():
    app = start()
    upload(app, TABLE.to_csv(index=False).encode())
    values = {
        "target": "y",
        "features": ["x", "b", "kind"],
        "per_level": True,
        "degree": 2,
        "scaling": "none",
        "products": False,
        "optimizer": "mini-batch",
        "batch_size": 7,
        "update": "momentum",
        "momentum": 0.5,
        "precondition": False,
        "schedule": "decaying",
        "start": "random",
        "learning_rate": 0.001,
        "max_iterations": 20,
        "gradient_tolerance": "0.5",
        "step_tolerance": "0.25",
        "cost_tolerance": "0.125",
        "folds": 4,
        "cv": "holdout",
        "holdout_share": 0.3,
        "repeats": 2,
        "test_share": 0.1,
        "seed": 5,
        "penalty": "elastic-net",
        "lambda_": 3.0,
        "l1_ratio": 0.25,
        "intercept": True,
        "textbook": True,
    }
    assert set(values) == set(SPECS)
    for name, value in values.items():
        for fold in ("Terms and scaling", "Optimizer", "Validation"):
            app.session_state[f"fold-{fold}"] = True
        control(app.run(), name).set_value(value)
        check(app.run())
        expected = (
            not value if name == "intercept" else SPECS[name].check(value)
        )  # its switch says "through the origin"
        assert getattr(app.session_state["visit"].settings, name) == expected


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
    for lesson, words in expected.items():
        app.session_state["visit"].view["lesson"] = lesson
        check(app.run())
        assert words in " ".join(each.value for each in app.markdown).replace("\\", "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"name,town\nAl,Rome\nBo,Oslo\n", "no column of numbers"),
        (b"x,y\n1,2\n", "one row"),
        (b"x,y\n7,1\n7,2\n7,4\n", "same value"),
        (b'{"format": "descentlab-model"}', "Predict page"),
    ],
)
def test_a_bad_upload_names_its_cause_and_the_previous_table_stays(content, cause):
    app = start()
    upload(app, TABLE.to_csv().encode(), "good.csv")
    assert upload(app, content).loaded.table.name == "good.csv"
    assert cause in errors(app)
    assert app.get("plotly_chart")


def test_an_ambiguous_file_can_be_told_how_to_be_read():
    app = start()
    upload(app, b"x\ty\n1\t1,234\n2\t2,468\n3\t3,702\n")
    assert "ambiguous" in errors(app)
    widget(app, "rejected-decimal").set_value((",",)).run()
    assert app.main.code[0].value == "y = 1.234·x"


def test_a_new_table_resets_what_was_tuned_and_never_picks_a_row_number():
    app = start()
    control(app, "degree").set_value(7).run()
    control(app, "typed-learning_rate").set_value("0,05").run()
    assert app.session_state["visit"].settings.pick(["degree", "learning_rate"]) == {"degree": 7, "learning_rate": 0.05}
    settings = upload(app, noisy_table().to_csv(index_label="id").encode()).settings
    assert (settings.target, settings.features, settings.degree, settings.learning_rate) == (
        "y",
        ("x",),
        "auto",
        "auto",
    )


def test_a_table_is_freed_once_another_replaces_it():
    app = start()
    visit = upload(app, TABLE.to_csv(index=False).encode())
    visit.change(target="y", features=["x", "kind"])
    held = []
    for page in PAGES:
        app.switch_page(f"app_pages/{page}/page.py").run()
        for section in app.main.button_group[0].options:
            visit.view[page] = section
            check(app.run())
            held += map(weakref.ref, (visit.loaded.frame, visit.loaded.corrected, visit.loaded.dataset))
    visit.view.clear()
    upload(app.switch_page("app_pages/fit/page.py").run(), b"u,v\n1,2\n2,4\n3,7\n")
    gc.collect()
    assert {type(each()).__name__ for each in held} == {"NoneType"}


def test_a_mistyped_value_is_refused_and_the_old_one_stays():
    app = start()
    control(app, "typed-learning_rate").set_value("fast").run()
    assert "Learning rate must be" in errors(app)
    assert control(app, "typed-learning_rate").value == "auto"


def test_settings_that_clash_give_way():
    visit = start().session_state["visit"]
    visit.change(update="adam", penalty="ridge", lambda_=3, degree=1, start=[1, 2])
    visit.change(penalty="lasso", degree=2, target="x")
    assert visit.settings.pick(["update", "lambda_", "start", "features"]) == {
        "update": "plain",
        "lambda_": "auto",
        "start": "zero",
        "features": ("y",),
    }


def test_a_file_refused_for_its_short_years_can_be_settled():
    app = start()
    upload(app, b"end,sales\nDec-19,3\nDec-20,5\nDec-21,8\nDec-22,9\n")
    assert "could be a day with no year" in errors(app)
    widget(app, "rejected-date").set_value("End").run()
    assert not errors(app)
    assert list(app.session_state["visit"].loaded.frame["end"].dt.year) == [2019, 2020, 2021, 2022]
