import numpy as np
import pandas as pd
import pytest

from core.dataset.suggest import suggest_columns
from core.errors import InputError
from core.tables import read_table

COUNT = 5_000
A, B, NOISE = np.random.default_rng(0).normal(size=(3, COUNT))
ROW = np.arange(1, COUNT + 1)


@pytest.mark.parametrize(
    ("columns", "pair"),
    [
        ({"size": [1, 2, 3, 4, 5, 6], "price": [2, 4, 6, 8, 10, 12]}, ("price", "size")),
        ({"n": ROW, "a": A, "b": A + ROW}, ("b", "a")),
        ({"a": A, "b": A + B, "customer_id": 7 * ROW}, ("b", "a")),
        ({"a": A, "b": A + B, "flat": 1.0, "sparse": np.where(ROW % 9, np.nan, A)}, ("b", "a")),
        ({"a": A, "noise": NOISE, "b in feet": 3.28 * (A + B), "b": A + B}, ("b", "a")),
        ({"anomaly": [0.1, 0.3, 0.2, 0.5], "year": [2001, 2002, 2003, 2004]}, ("anomaly", "year")),
        ({"a": A, "day": pd.date_range("2000", periods=COUNT)}, ("a", "day")),
        ({"y": A + B, "x": A}, ("y", "x")),
    ],
)
def test_suggestions(columns, pair):
    assert suggest_columns(pd.DataFrame(columns)) == pair


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nx,y\nz,w\n", "no column of numbers"),
        ("a,b\n1,2\n", "only one row"),
        ("a,b\nx,1\ny,2\n", 'Only the column "b"'),
        ("a,b\n7,1\n7,2\n", 'same value in "a"'),
        ("a;b\n1;1,234\n2;2,345\n", "--decimal"),
        ("a,b\n2020-01-01,2020-01-05\n2020-01-02,2020-01-07\n", "must be a number"),
    ],
)
def test_a_table_with_nothing_to_fit_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        suggest_columns(read_table(text.encode()).frame)


def test_a_valley_beats_a_weaker_trend():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    assert suggest_columns(pd.DataFrame({"a": a, "b": b, "out": a**2 + 0.6 * b + 0.5 * noise})) == ("out", "a")


@pytest.mark.parametrize(
    ("name", "classes", "target"),
    [
        ("admitted", [0, 1], "admitted"),
        ("passed", ["no", "yes"], "passed"),
        ("species", "pq", "species"),
        ("smoker", ["no", "yes"], "b"),
        ("site", "pq", "b"),
    ],
)
def test_a_last_column_of_classes_is_the_target_where_it_plainly_is_the_outcome(name, classes, target):
    frame = pd.DataFrame({"a": A, "b": A + B, name: np.where(A > 0, *classes)})
    assert suggest_columns(frame) == (target, "a")
