import io
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import pytest

import core
from core.export import equation, repeat_script, repeat_script_for_rows, safe_csv
from core.tables import ReadOptions

FILE = "it's {a} file.csv"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(
        {'x "1"': [1, 2, 3, 4, 5, 6, 7], "y\\": [1.5, 4.5, -200, 15, 26, 35, 50], "n": [1, 2] * 3 + [1]}
    )
    frame.to_csv(FILE, sep=";", decimal=",", index=False)


def test_the_script_repeats_the_fit(capsys):
    reading = {"separator": ";", "decimal": ",", "missing": ["-200"], "kinds": {"n": "category"}}
    settings = core.Settings(target="y\\", features=('x "1"', "n"), degree=2, penalty="ridge", lambda_=0.5)
    expected = core.fit(core.read_table(FILE, **reading), settings).model
    exec(repeat_script(settings, FILE, ReadOptions(**reading)), {})
    assert Path("model.json").read_text(encoding="utf-8") == expected.to_json()
    assert equation(expected).text in capsys.readouterr().out


def test_defaults_are_left_out():
    script = repeat_script(core.Settings(target="y", seed=3), "a.csv", ReadOptions())
    assert "core.read_table('a.csv')" in script
    assert "core.Settings(target='y', seed=3)" in script


def test_a_diverged_run_ends_with_a_message():
    settings = core.Settings(target="y\\", features=('x "1"',), degree=1, learning_rate=100)
    with pytest.raises(SystemExit, match="diverged"):
        exec(repeat_script(settings, FILE, ReadOptions()), {})


@pytest.mark.parametrize(
    "settings",
    [
        {"learning_rate": 0.1, "max_iterations": 20},
        {"momentum": 0.5},
        {"curve": "spline"},
        {"formula": "a*exp(b*x)"},
        {"target": "n", "threshold": 0.7},
    ],
)
def test_any_model_is_repeated(settings):
    settings = core.Settings(**{"target": "y\\", "features": ('x "1"',)} | settings)
    exec(repeat_script(settings, FILE, ReadOptions(missing=("-200",))), {})
    expected = core.fit(core.read_table(FILE, missing=["-200"]), settings).model
    assert Path("model.json").read_text(encoding="utf-8") == expected.to_json()


def test_it_prints_where_the_output_is_not_unicode():
    printed = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    with redirect_stdout(printed):
        exec(repeat_script(core.Settings(target="y\\", features=('x "1"',), degree=4), FILE, ReadOptions()), {})
    assert "⁴" in printed.buffer.getvalue().decode()


def test_names_and_levels_that_look_like_formulas_come_back_as_they_were():
    rows = pd.DataFrame({"@site": pd.Categorical(["+", "@home", "-", "=a"] * 3), "+y": [1.0, 2.5, 3.0, 4.5] * 3})
    Path("rows.csv").write_text(safe_csv(rows))
    exec(repeat_script_for_rows(core.Settings(target="+y", features=("@site",), degree=1), "rows.csv", rows), {})
    model = core.load_model("model.json")
    assert model.features[0].levels == ("+", "-", "=a", "@home")
    assert model.predict(rows) == pytest.approx(rows["+y"])
