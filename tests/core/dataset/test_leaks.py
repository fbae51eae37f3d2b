import json

import numpy as np
import pandas as pd
import pytest

from core.dataset.leaks import restating_columns
from tests.outside import outside

random = np.random.default_rng(0)
AREA = random.uniform(30, 200, 300)
PRICE = (1000 * AREA + random.normal(0, 9000, 300)).round(2)
DEAR = PRICE > 120_000


def found(target, **columns):
    frame = pd.DataFrame({"price": target, "other": AREA[: len(target)], **columns})
    return list(restating_columns(frame, "price", frame.columns[1:]))


@pytest.mark.parametrize(
    ("target", "name", "column"),
    [
        (PRICE, "euros", (0.92 * PRICE).round(2)),
        (PRICE, "thousands", (PRICE / 1000).round()),
        (PRICE, "left", 5e5 - PRICE),
        (PRICE, "gappy", np.where(AREA > 60, 1.1 * PRICE, np.nan)),
        (PRICE, "scaled", np.log(PRICE).round(4)),
        (PRICE, "price_eur", PRICE * random.normal(0.92, 0.001, 300)),
        (PRICE, "rootprice", np.sqrt(PRICE)),
        (PRICE, "price band", pd.cut(PRICE, 4).astype(str)),
        (np.where(DEAR, "dear", "cheap"), "code", 1 * DEAR),
        (1 * DEAR, "label", np.where(DEAR, "yes", "no")),
        (np.where(DEAR, "dear", "cheap"), "price_usd", PRICE),
    ],
)
def test_a_restatement_is_found(target, name, column):
    assert found(target, **{name: column}) == [name]


@pytest.mark.parametrize(
    ("target", "name", "column"),
    [
        (3 * AREA + random.normal(0, 0.05, 300), "calibrated", AREA),
        (5 * AREA**2, "squared", AREA),
        (2.0 * np.arange(300) + 1, "step", np.arange(300)),
        (np.repeat([0.1, 0.2, 0.5, 1.0], 4), "dose", np.repeat([1, 2, 5, 10], 4)),
        (PRICE, "price_last_year", PRICE * random.normal(1, 0.05, 300)),
        (np.where(DEAR, "dear", "cheap"), "separating", PRICE),
    ],
)
def test_a_strong_predictor_is_kept(target, name, column):
    assert found(target, **{name: column}) == []


def test_the_only_feature_is_kept():
    frame = pd.DataFrame({"price": PRICE, "euros": 0.92 * PRICE})
    assert restating_columns(frame, "price", ["euros"]) == {}


@pytest.mark.parametrize("idle", [random.normal(size=300), random.choice(["a", "b", "c"], 300)])
def test_an_exact_line_is_kept_beside_columns_that_say_nothing(idle):
    frame = pd.DataFrame({"x": AREA, "idle": idle, "y": 3 + 2 * AREA})
    assert restating_columns(frame, "y", ["x", "idle"]) == {}
    assert list(restating_columns(frame.assign(y=2 * AREA), "y", ["x", "idle"])) == ["x"]


def test_only_the_leak_is_named_among_real_tables():
    leaked = pd.read_csv(outside("choices/leaked-target.csv"))
    assert list(restating_columns(leaked, "y", leaked.columns.drop("y"))) == ["y_eur"]
    for case in json.loads(outside("tables/tables.json").read_text(encoding="utf-8")):
        frame = pd.read_csv(outside("tables") / case["file"], nrows=300)
        assert not restating_columns(frame, case["target"], frame.columns.drop(case["target"])), case["file"]
