import pandas as pd
import pytest

import core
from core.export import equation, repeat_script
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
    expected = core.fit(core.read_table(FILE, **reading).frame, settings).model
    exec(repeat_script(settings, FILE, ReadOptions(**reading)), {})
    assert core.load_model("model.json").to_json() == expected.to_json()
    assert equation(expected).text in capsys.readouterr().out


def test_defaults_are_left_out():
    script = repeat_script(core.Settings(target="y", seed=3), "a.csv", ReadOptions())
    assert "core.read_table('a.csv')" in script
    assert "core.fit(table.frame, target='y', seed=3)" in script


def test_a_diverged_run_ends_with_a_message():
    settings = core.Settings(target="y\\", features=('x "1"',), degree=1, learning_rate=100)
    with pytest.raises(SystemExit, match="diverged"):
        exec(repeat_script(settings, FILE, ReadOptions()), {})
