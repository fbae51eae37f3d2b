import io
import subprocess
import sys

import pandas as pd
from playwright.sync_api import expect
from pytest import approx

import core
from tests.driving import ROOT
from tests.oracles import noisy_table
from tests.outside import outside

OUTLIER = b"x,y\n1,2\n2,4\n3,6\n4,30\n5,10\n6,12\n7,14\n"


def test_upload_tune_wander_and_download(visitor, tmp_path):
    auto, app = outside("files/Auto.csv"), visitor()
    assert "Good fit" in app.text
    app.upload(auto)
    app.choose("Target", "mpg")
    app.set_features("horsepower")
    assert (app.metric("Degree"), app.metric("Training R²")) == ("2", "0.6876")
    assert "392 of 397 rows used" in app.text

    before = app.trace(1, 0)
    app.type("Learning rate, typed", "0.5")
    assert app.trace(1, 0)[1] < before[1]
    app.go("Validate")
    app.go("Fit")
    expect(app.page.get_by_label("Learning rate, typed")).to_have_value("0.5")
    assert app.metric("Training R²") == "0.6876"

    model = app.download("Download the model", tmp_path)
    printed = subprocess.check_output([sys.executable, "-m", "dashboard.cli", "predict", model, auto], cwd=ROOT)
    rows = pd.read_csv(io.BytesIO(printed), na_values="?").dropna(subset="horsepower")
    curve = pd.DataFrame({"horsepower": app.trace(0, 0, "x")})
    assert core.load_model(model).predict(curve) == approx(app.trace(0, 0), rel=1e-6)
    app.go("Predict")
    app.click("Upload rows")
    app.upload(auto)
    downloaded = pd.read_csv(app.download("Download the predictions", tmp_path)).prediction.dropna()
    assert downloaded.tolist() == rows.prediction.tolist()


def test_play_step_move_the_start_diverge_and_repair(visitor):
    app = visitor()
    app.choose("Or try a sample", "A line you cannot see")
    app.go("Descent")
    sent = app.exchange.sent
    step = app.chart().locator(".slider-label").first
    for expected in ("step 0,", "step 1,", "step 2,"):
        app.click("Step")
        expect(step).to_contain_text(expected)
    app.page.get_by_text("Cost as a 3D surface").focus()
    app.page.keyboard.press("Tab")
    app.chart().get_by_role("button").filter(has_text="Step").press("Enter")
    expect(step).to_contain_text("step 3,")
    for key, expected in (("ArrowLeft", "step 2,"), ("ArrowRight", "step 3,")):
        app.chart().get_by_role("slider").press(key)
        expect(step).to_contain_text(expected)
    assert app.chart().locator(".contourlevel path").count() > 5
    app.click("Play")
    app.click("Pause")
    paused = app.trace(0, 3)
    app.page.wait_for_timeout(400)
    assert app.trace(0, 3) == paused
    assert len(paused) > 4
    assert app.exchange.sent == sent, "frames play with no rerun"

    app.click_chart(0, 70, 35)
    assert (app.trace(0, 3, "x")[0], app.trace(0, 3)[0]) == (approx(70, abs=4), approx(35, abs=4))
    app.type("Learning rate, typed", "3")
    assert "Diverged" in app.text
    app.click("Use learning rate", exact=False)
    assert "Converged" in app.text


def test_a_long_run_shows_progress_and_gives_way(visitor):
    app = visitor()
    app.click("Textbook mode")
    field = app.page.get_by_label("Iterations, typed")
    field.fill("100000000")
    field.press("Enter")
    expect(app.page.get_by_text("Descending…")).to_be_visible()
    app.type("Iterations, typed", "7")
    assert "after 7 steps" in app.text


def test_the_heat_map_applies_a_cell_and_the_sliders_morph(visitor):
    app = visitor()
    app.go("Validate")
    app.click("Degree × λ")
    app.click_chart(0, 0, 3)
    assert "degree 3 with λ = 0.001" in app.text
    app.click("Morph the curve")
    before = app.trace(0, 0)
    app.chart().locator(".slider-rail-touch-rect").click()
    app.settle()
    assert app.trace(0, 0) != before


def test_a_control_that_is_drawn_anew_keeps_the_focus(visitor):
    app = visitor()
    app.type("Learning rate, typed", "fast")
    assert "Learning rate must be" in app.text
    expect(app.page.get_by_label("Learning rate, typed")).to_have_value("auto")
    expect(app.page.get_by_label("Learning rate, typed")).to_be_focused()


def test_each_level_gets_its_own_curve_with_no_setting_changed(visitor):
    app = visitor()
    app.upload(outside("files/insurance.csv"))
    app.set_features("bmi", "smoker")
    assert float(app.metric("Training R²")) > 0.73


def test_a_lesson_opens_in_the_main_pages_and_the_users_table_comes_back(visitor):
    app = visitor()
    app.upload("mine.csv", OUTLIER)
    app.go("Learn")
    app.click("The gradient", exact=False)
    app.click("Next: Descent finds the line")
    app.click("Open this on the Descent page")
    assert "Converged after 8,572 steps" in app.text
    app.click("Back to mine.csv")
    assert "mine.csv · 7 rows" in app.text


def test_an_engineer_finds_the_bad_standard_and_gets_x_from_y(visitor):
    app = visitor()
    app.upload("cal.csv", b"Run 7\nconc;signal\n0;0,01\n2;0,2\n4;0,62\n6;0,61\n8;0,8\n10;1,01\n12;1,2\n14;1,41\n")
    assert "Outlier: line 5" in app.text
    app.click("Exclude it")
    app.go("Predict")
    app.click("Solve for x")
    app.type("signal", "0,455")
    assert float(app.metric("conc")) == approx(4.5, abs=0.02)
    app.go("Export")
    app.click("x from y, for calibration")
    assert '=IF(A2<>"";' in app.text


def test_column_names_stay_text_everywhere(visitor, server, tmp_path):
    names = ["![x](y)", "<b>", "$a$", "=1+1", ":red[z]", "价格", ":up: www.a.org"]
    frame = noisy_table(60, features=names[:-1]).rename(columns={"y": names[-1]})
    frame["</script>"] = ["<i>u</i>", "*v*"] * 30
    app = visitor()
    app.upload("<u>.csv", frame.to_csv(index=False).encode())
    app.choose("Target", names[-1])
    app.set_features(*names[:-1], "</script>")
    app.choose("Curve along", "<b>")
    assert "<i>u</i>" in app.chart().locator(".legend").text_content()
    for page, section in (
        ("Fit", None),
        ("Data", "Correlations"),
        ("Validate", "Coefficient path"),
        ("Predict", None),
        ("Export", None),
    ):
        app.go(page)
        if section:
            app.click(section)
        shown = app.main.text_content().replace("\u2060", "")
        assert [name for name in names[: -1 if page == "Validate" else None] if name not in shown] == [], page
        assert "<u>.csv" in shown
        assert not app.main.locator("img, .katex, [data-testid=stMarkdownContainer] a").count()
    report = app.download("Report", tmp_path)
    assert all(url.startswith((server, "data:", "blob:")) and not url.endswith("/y") for url in app.requests)

    app.context.set_offline(True)
    app.page.goto(report.as_uri())
    expect(app.page.locator(".js-plotly-plot .main-svg").first).to_be_visible()
    assert app.page.locator(".js-plotly-plot").count() == 4
    assert all(name in app.page.locator("h1").inner_text() for name in [*names, "</script>"])


def test_no_page_is_wider_than_a_phone(visitor, server):
    app = visitor(width=390, height=800, color_scheme="dark")
    expect(app.page.get_by_test_id("stFileUploader")).to_be_in_viewport()
    for page in ("", "data", "descent", "validate", "predict", "export", "learn"):
        app.open(f"{server}/{page}")
        assert app.main.evaluate("main => main.scrollWidth <= main.clientWidth"), page


def test_a_model_file_predicts_and_exports_with_no_table(visitor):
    app = visitor()
    app.go("Predict")
    app.click("Use a model file")
    app.upload(ROOT / "tests/fixtures/model-v1.json")
    app.page.keyboard.press("Escape")
    app.type("dose", "2")
    app.type("day", "2024-01-11")
    app.choose("site", "b")
    assert float(app.metric("Predicted y")) == approx(13, abs=0.05)
    app.go("Export")
    assert "DATE(2024,1,1)" in app.text
