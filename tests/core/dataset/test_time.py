import numpy as np
import pandas as pd
import pytest

import core
from core.dataset.serial import has_serial_errors
from tests.series import OF_MONTH, daily, monthly, noise, walk

STEPS = np.arange(1.0, 201)
DATES = daily(200).date
WEATHER = {f"reading {number}": noise(480, number) for number in range(1, 8)}


def time_of(columns, y=None, **settings):
    frame = pd.DataFrame(columns)
    frame = frame.assign(y=noise(len(frame)) if y is None else y)
    return core.prepare(frame, target="y", features=list(columns), **settings).time_columns


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"date": DATES}, ("date",)),
        ({"date": DATES.repeat(3)}, ("date",)),
        ({"year": np.arange(2015, 2021)}, ("year",)),
        ({"timestamp": 1.7e9 + 60 * STEPS}, ("timestamp",)),
        ({"price": noise(200, 1), "date": DATES}, ("date",)),
        ({"date": DATES.repeat(2), "shop": ["a", "b"] * 200}, ("date",)),
        ({"month": np.tile(np.arange(1, 13), 3), "year": np.repeat([2020, 2021, 2022], 12)}, ("year", "month")),
        ({"year": np.repeat(np.arange(2010, 2020), 2), "when": ["Jan", "Jul"] * 10}, ("year", "when")),
        ({"date": DATES[:9].repeat(24), "hour": np.tile(np.arange(24), 9)}, ("date", "hour")),
        ({"year": np.repeat([2019, 2020, 2021], 50)}, ()),
        ({"year": np.repeat(np.arange(1990, 2020), 10), "x": noise(300, 1)}, ()),
        ({"sold": DATES.sample(300, replace=True, random_state=0).to_numpy(), "area": noise(300, 1)}, ()),
        ({"day": STEPS}, ()),
        ({"date": DATES[:20].repeat(24), "hour": np.tile(np.arange(24), 20)} | WEATHER, ()),
    ],
)
def test_which_columns_tell_the_time(columns, expected):
    assert time_of(columns) == expected


def test_the_textbooks_validation_goes_by_the_column_alone():
    textbook = {"groups": "none", "curve": "polynomial"}
    assert time_of({"year": np.repeat([2019, 2020, 2021], 50), "x": noise(150, 1)}, **textbook) == ("year",)
    assert time_of({"step": STEPS}, walk().y, **textbook) == ()


def test_a_counter_is_time_where_its_errors_carry_over_or_it_repeats():
    assert time_of({"x": STEPS}, walk().y) == ("x",)
    assert time_of({"month": STEPS[:120]}, monthly().y) == ("month",)
    assert time_of({"t": STEPS[:120]}, np.resize(OF_MONTH**2, 120) + noise(120)) == ("t",)
    assert time_of({"t": STEPS}, 9 * np.sin(2 * np.pi * STEPS / 12) + noise(200)) == ()


@pytest.mark.parametrize(
    "curve",
    [
        100 * np.exp(-STEPS / 15),
        100 / (1 + np.exp((100 - STEPS) / 8)),
        100 * np.exp(-(((STEPS - 90) / 10) ** 2)),
        30 * np.sin(STEPS / 3),
        0 * STEPS,
    ],
)
def test_a_smooth_curve_does_not_pass_for_serial_errors(curve):
    assert not has_serial_errors(curve)
    assert sum(has_serial_errors(curve + noise(200, seed)) for seed in range(40)) <= 2


@pytest.mark.parametrize(("steps", "found"), [(200, 38), (60, 30)])
def test_random_walks_are_found(steps, found):
    assert sum(has_serial_errors(noise(steps, seed).cumsum()) for seed in range(40)) >= found


@pytest.mark.parametrize(
    ("name", "period", "turns"), [("month", 12, 2), ("week", 52, 3), ("quarter", 4, 3), ("t", 12, 3)]
)
def test_a_few_turns_of_a_season_make_a_counter_time(name, period, turns):
    steps = STEPS[: period * turns]
    y = 20 * steps / len(steps) + 12 * np.sin(2 * np.pi * steps / period) + noise(len(steps))
    assert time_of({name: steps}, y) == (name,)


@pytest.mark.parametrize("name", ["month", "day", "t"])
@pytest.mark.parametrize("spread", [0, 0.1, 3])
def test_a_short_smooth_curve_does_not_pass_for_a_season(name, spread):
    steps = STEPS[:25]
    for curve in (np.exp(-steps / 4), 1 / (1 + np.exp(6 - steps / 2)), np.exp(-(((steps - 12) / 3) ** 2)), steps / 25):
        assert time_of({name: steps}, 100 * curve + spread * noise(25)) == ()
