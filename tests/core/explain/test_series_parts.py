import numpy as np
from pytest import approx

import core
from core import explain
from core.support.watch import Watch
from tests.series import OF_MONTH, OF_WEEKDAY, daily, hourly, monthly


def fit(frame, **settings):
    return core.fit(frame, target="y", **settings)


def test_the_trend_and_the_season_are_those_that_made_the_rows():
    result = fit(monthly(), test_share=0.1)
    timeline = explain.timeline(result.model, result.dataset.training, result.dataset.test)
    assert timeline.trend == approx(100 + 0.5 * np.arange(120), abs=0.6)
    assert timeline.is_test.tolist() == [False] * 108 + [True] * 12
    (year,) = explain.profiles(result.model, result.dataset.training)
    assert year.effects == approx(OF_MONTH, abs=1.2)
    assert year.ticks[year.places[year.effects.argmax()]] == "Jul"


def test_each_of_several_seasons_is_shown_by_itself():
    result = fit(daily())
    week, year = explain.profiles(result.model, result.dataset.training)
    assert week.effects == approx(OF_WEEKDAY, abs=0.3)
    assert year.effects == approx(8 * np.sin(2 * np.pi * year.places / 12), abs=0.5)


def test_a_long_history_is_thinned_without_losing_any_hour():
    result = fit(hourly(500))
    timeline = explain.timeline(result.model, result.dataset.training, result.dataset.test)
    assert timeline.is_thinned
    assert len(set(timeline.times.astype("datetime64[h]").astype(int) % 24)) == 24


def test_a_summer_peak_is_no_outlier():
    frame = monthly(36)
    frame["y"] += 40 * (frame.date.dt.month == 7)
    assert explain.lone_outlier(fit(frame), Watch()) is None
