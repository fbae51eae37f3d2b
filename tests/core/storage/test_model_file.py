import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.stats import t

import core
from core import InputError
from core.export import equation
from core.model.intervals import bands
from core.model.predictions import predict_rows
from tests.oracles import noisy_table

FIXTURE = Path(__file__).parents[2] / "fixtures" / "model-v1.json"


def test_a_saved_model_predicts_identically_and_holds_no_rows(tmp_path):
    frame = noisy_table(features=("a", "b")).assign(kind=list("xy") * 40)
    model = core.fit(frame, target="y", features=["a", "kind", "b"], degree=3, per_level=True).model
    model.save(tmp_path / "model.json")
    loaded = core.load_model(tmp_path / "model.json")
    assert predict_rows(loaded, frame).table.equals(predict_rows(model, frame).table)
    assert loaded.to_json() == model.to_json()
    assert not any(repr(value) in model.to_json() for value in frame.y)


def test_a_version_1_file_opens_whole():
    """It was fitted to y = 1 + 2·dose + 0.5·days + 3·[site = b], plus a little noise."""
    model = core.load_model(FIXTURE)
    assert model.predict({"dose": [2], "day": ["2024-01-11"], "site": ["b"]}) == approx([13], abs=0.05)
    stored, again = json.loads(FIXTURE.read_text(encoding="utf-8")), json.loads(model.to_json())
    kept = ("target", "degree", "terms", "coefficients", "y_spread", "lambda", "rows", "status", "iterations", "cost")
    assert {key: again[key] for key in kept} == {key: stored[key] for key in kept}
    assert {name: again["settings"][name] for name in stored["settings"]} == stored["settings"]
    assert (model.settings.curve, model.settings.loss, model.settings.groups) == ("polynomial", "squared", "none")
    assert model.scores["validation"].mse == stored["scores"]["validation"]["mse"]


def test_a_version_1_file_keeps_its_intervals():
    stored, model = json.loads(FIXTURE.read_bytes()), core.load_model(FIXTURE)
    dose, day, _ = stored["features"]
    terms = np.array([1, (2 - dose["centre"]) / dose["scale"], (10 - day["centre"]) / day["scale"], 1])
    leverage = np.sum((terms @ stored["uncertainty"]["root"]) ** 2)
    reach = t.ppf(0.975, 20) * stored["uncertainty"]["sd"] * np.sqrt(1 + leverage)
    low, high = bands(model, np.array([[2.0], [10.0], [1.0]])).prediction
    assert (low[0], high[0]) == approx(
        (terms @ stored["weights"] - reach, terms @ stored["weights"] + reach), rel=1e-12
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"curve": "spline"},
        {"curve": "saturation"},
        {"loss": "huber"},
        {"log": ["x", "y"]},
        {"features": ["x", "b"]},
    ],
    ids=str,
)
def test_every_kind_of_model_comes_back_whole(settings):
    frame = noisy_table(features=("x", "b"))
    model = core.fit(frame, target="y", **{"features": ["x"]} | settings).model
    loaded = core.load_model(model.to_json().encode())
    assert loaded.to_json() == model.to_json()
    assert predict_rows(loaded, frame).table.equals(predict_rows(model, frame).table)


def test_any_changed_digit_is_refused_and_a_new_layout_is_not():
    text = core.fit(noisy_table(), target="y", degree=2).model.to_json()
    assert core.load_model(json.dumps(json.loads(text), indent=4, sort_keys=True).replace(".0,", ",").encode())
    for found in re.finditer(r"\d\.(\d)", text):
        digit = str((int(found[1]) + 1) % 10)
        with pytest.raises(InputError, match=r"damaged|cannot be opened"):
            core.load_model((text[: found.start(1)] + digit + text[found.end(1) :]).encode())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer Descent Lab"),
        ({"format": "other"}, "format is 'other'"),
        ({"weights": [1.0]}, "damaged"),
        ({"weights": [11.7, 3.2, 3.5, 3.0]}, "damaged"),
        ({"y_spread": 1e300}, "damaged"),
        ({"weights": [1, 2, 3, float("nan")]}, "damaged"),
        ({"powers": [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 1, 0]]}, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_error(change, message):
    with pytest.raises(InputError, match=message):
        core.load_model(json.dumps(json.loads(FIXTURE.read_bytes()) | change).encode())


def test_any_damage_gives_the_products_own_error_or_a_working_model():
    content, draw, refused = FIXTURE.read_bytes(), random.Random(0), 0
    for _ in range(400):
        place = draw.randrange(len(content))
        try:
            assert equation(
                core.load_model(
                    content[:place]
                    + draw.choice([b"", b"9", b"-", b"e9"])
                    + content[place + draw.choice([1, 3, 9999]) :]
                )
            ).text
        except InputError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("name", "row", "truth"),
    [
        ("curve", {"x": 2}, 5),  # 10·x / (2 + x)
        ("additive", {"x": 1.57, "site": "b"}, 8),  # 5 + 2·sin x + [site = b]
        ("classes", {"x": 5}, "yes"),  # the log-odds are 2·(x − 3)
        ("series", {"x": "2024-04-01"}, 111),  # 50 + months + 10·sin(months·π/6)
    ],
)
def test_version_2_files_open_whole(name, row, truth):
    path = FIXTURE.with_name(f"{name}-v2.json")
    model = core.load_model(path)
    assert model.predict(row)[0] == (truth if model.classes else approx(truth, rel=0.03))
    assert json.loads(model.to_json())["uncertainty"] == json.loads(path.read_bytes())["uncertainty"]
