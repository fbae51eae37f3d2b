import json
import random
from pathlib import Path

import pytest
from pytest import approx

import core
from core import InputError
from core.export import equation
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
    assert {key: again[key] for key in stored} == stored


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer Descent Lab"),
        ({"format": "other"}, "format is 'other'"),
        ({"weights": [1.0]}, "damaged"),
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
