import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from core.model.forecast import forecast
from core.model.predictions import predict_rows
from tests.series import daily, growing, hourly, monthly, noise, walk


def model_of(frame, **settings):
    """By way of its file."""
    fitted = core.fit(frame, target="y", features=[name for name in frame if name != "y"], **settings).model
    return core.load_model(fitted.to_json().encode())


def in_columns(frame, **parts):
    return pd.DataFrame({name: part(frame.date.dt) for name, part in parts.items()}).assign(y=frame.y)


@pytest.mark.parametrize(
    "frame",
    [
        monthly(),
        monthly(freq="ME"),
        monthly(freq="QS"),
        monthly(60, freq="YE"),
        monthly(freq="W"),
        monthly(freq="250ms"),
        monthly(200).query("5 <= date.dt.month <= 9"),
        daily(freq="B"),
        hourly().query("9 <= date.dt.hour < 18 and date.dt.day_of_week < 6"),
        in_columns(monthly(), year=lambda d: d.year, month=lambda d: d.month_name()),
        in_columns(monthly(freq="QS"), year=lambda d: d.year, quarter=lambda d: "Q" + d.quarter.astype(str)),
        in_columns(daily(435), year=lambda d: d.year, month=lambda d: d.month, day=lambda d: d.day),
        in_columns(hourly(), date=lambda d: d.normalize(), hour=lambda d: d.hour + 1),
        walk(),
    ],
)
def test_the_next_periods_keep_the_tables_own_calendar(frame):
    expected = frame[-26:].drop(columns="y")
    assert forecast(model_of(frame[:-26]), 26).columns.to_numpy().tolist() == expected.to_numpy().tolist()


def test_any_model_of_time_can_be_continued():
    frame = pd.DataFrame({"week": [1, 2, 3, 4, 5], "y": [3, 5, 7, 9, 11]})
    table = forecast(model_of(frame, degree=1), 2).table
    assert list(table) == ["week", "prediction", "prediction_low", "prediction_high"]
    assert table[["week", "prediction"]].to_numpy() == approx(np.array([[6, 13], [7, 15]]))


def test_a_walks_band_widens_as_the_root_of_time_and_holds():
    inside, widths = [], []
    for seed in range(30):
        frame = walk(240, seed)
        low, high = forecast(model_of(frame[:200]), 40).band
        inside += list(frame.y[200:].between(low, high))
        widths.append(high - low)
    assert np.mean(inside) >= 0.88
    assert np.median(widths, axis=0)[[9, 39]] == approx(2 * 1.96 * np.sqrt([10, 40]), rel=0.35)


def test_predict_gives_future_dates_the_forecasts_band():
    model = model_of(growing())
    ahead = forecast(model, 24, level=0.8).table
    predicted = predict_rows(model, ahead[["date"]], 0.8).table
    for name in ("prediction", "prediction_low", "prediction_high"):
        assert predicted[name].to_numpy() == approx(ahead[name].to_numpy())


def test_the_band_of_counts_is_in_counts():
    frame = monthly().assign(y=lambda rows: np.random.default_rng(0).poisson(10 * rows.y))
    ahead = forecast(model_of(frame[:-12], loss="poisson"), 12)
    assert frame.y[-12:].between(*ahead.band).mean() >= 0.75
    assert ahead.band[1] == approx(ahead.predicted, rel=0.2)


@pytest.mark.parametrize(
    ("frame", "periods", "cause"),
    [
        (monthly(), 0, "from 1 to"),
        (monthly(), 99_999, "year 9999"),
        (monthly().assign(price=noise(120, 1)), 3, "future values of 'price'"),
        (pd.DataFrame({"size": noise(30), "y": noise(30, 1)}), 3, "Use predict"),
    ],
)
def test_what_cannot_be_forecast_is_refused(frame, periods, cause):
    with pytest.raises(core.InputError, match=cause):
        forecast(model_of(frame), periods)


@pytest.mark.parametrize("damage", [{"step": 0}, {"places": [3]}, {"day_of_month": 40}])
def test_a_damaged_horizon_is_refused(damage):
    stored = json.loads(model_of(monthly()).to_json())
    stored["horizon"] |= damage
    with pytest.raises(core.InputError):
        core.load_model(json.dumps(stored).encode())
