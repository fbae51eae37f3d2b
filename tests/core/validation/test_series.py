import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import Ridge

import core
from core.model.forecast import forecast
from core.support.watch import Watch
from core.validation.cross_validation import held_out_predictions
from tests.outside import outside
from tests.series import OF_MONTH, OF_WEEKDAY, daily, growing, hourly, monthly, noise, rmse, walk


def fit(frame, **settings):
    return core.fit(frame, target="y", features=[name for name in frame if name != "y"], **settings)


def miss(frame, last, **settings):
    """Of the last rows, from those before them."""
    model = fit(frame[:-last], **settings).model
    return model, rmse(model.predict(frame[-last:]), frame.y[-last:])


@pytest.mark.parametrize(
    ("frame", "last", "seasons"),
    [
        (monthly(), 24, "a yearly season"),
        (monthly(freq="ME"), 24, "a yearly season"),
        (monthly(freq="BME"), 24, "a yearly season"),
        (monthly(48), 12, "a yearly season"),
        (monthly(200).query("5 <= date.dt.month <= 9"), 10, "a yearly season"),
        (daily(), 100, "weekly and yearly seasons"),
        (daily(freq="B"), 100, "weekly and yearly seasons"),
        (daily().sample(500, random_state=0).sort_index(), 40, "weekly and yearly seasons"),
        (pd.concat([daily(), daily()]).sort_values("date"), 100, "weekly and yearly seasons"),
        (hourly(), 168, "daily and weekly seasons"),
        (hourly(800), 168, "daily and weekly seasons"),
        (hourly().query("9 <= date.dt.hour < 18"), 63, "daily and weekly seasons"),
    ],
)
def test_the_forecast_misses_by_little_more_than_the_noise(frame, last, seasons):
    model, error = miss(frame, last)
    assert model.label.endswith(seasons)
    assert error < 1.5


@pytest.mark.parametrize(
    "written",
    [
        lambda d: {"year": d.year, "month": d.month},
        lambda d: {"Month": d.month_name(), "Year": d.year},
        lambda d: {"year": d.year + (d.month - 1) / 12},
        lambda d: {"month": 12 * (d.year - 2000) + d.month},
        lambda d: {"t": 12 * (d.year - 2000) + d.month},
        lambda d: {"timestamp": (d.normalize() - pd.Timestamp(0)).dt.total_seconds()},
    ],
)
def test_however_time_is_written_the_forecast_is_the_same(written):
    frame = growing()
    other = pd.DataFrame(written(frame.date.dt)).assign(y=frame.y).sample(frac=1, random_state=0)
    assert forecast(fit(other).model, 12).predicted == approx(forecast(fit(frame).model, 12).predicted, rel=2e-3)


def test_a_season_that_grows_with_the_level_is_fitted_on_logarithms():
    assert "grows with the level" in fit(growing()).search.story
    assert "grows with the level" not in fit(monthly()).search.story


def test_a_season_that_changes_is_learnt_from_the_latest_years():
    frame = monthly(240)
    frame["y"] += np.linspace(-1.5, 1.5, 240) * np.roll(OF_MONTH, 3)[frame.date.dt.month - 1]
    assert "half as much for every 2 years" in fit(frame).search.story
    assert miss(frame, 12)[1] < 0.5 * 1.5 * OF_MONTH.std()  # half of what the mean shape would miss by


def test_the_model_is_a_weighted_ridge_regression():
    result = fit(growing().assign(y=lambda rows: rows.y * (1 + (rows.date.dt.month == 3) * rows.index / 300)))
    candidate, rows = result.problem.candidate, result.dataset.training
    design = (candidate.coordinates.to_parameters.T @ candidate.curve.jacobian(None, rows.x)).T[:, 1:]
    oracle = Ridge(alpha=candidate.lambda_).fit(design, np.log(rows.y), sample_weight=candidate.reweigh(rows))
    assert result.model.raw(rows.x) == approx(oracle.predict(design), abs=1e-7)
    refitted = held_out_predictions(candidate, result.dataset, Watch())
    assert result.held_out[1] == approx(refitted, rel=1e-6)


def test_the_verdict_compares_with_repeating_last_year():
    frame = monthly().assign(y=lambda rows: rows.y - 0.5 * rows.index)
    result = fit(frame)
    assert (result.verdict.kind, result.search.baseline_name) == ("good fit", "repeating last year")
    y = frame.y.to_numpy()
    assert result.search.baseline_error == approx(np.mean((y[40:] - y[28:-12]) ** 2))  # folds of 8 months


def test_a_random_walk_goes_on_from_where_it_is():
    fits = [fit(walk(seed=seed)) for seed in range(12)]
    assert sum(each.verdict.kind == "no better than repeating the last value" for each in fits) >= 9
    for seed, each in enumerate(fits):
        assert forecast(each.model, 20).predicted == approx(walk(seed=seed).y.iloc[-1], abs=6)


def test_errors_that_pass_do_not_bend_the_trend_or_make_a_season():
    frame = daily()
    errors = pd.Series(noise(len(frame), 3)).ewm(alpha=0.25, adjust=False).mean()
    assert fit(frame.assign(y=errors)).model.curve.size <= 2


def test_other_features_act_beside_the_season():
    frame = daily().assign(offer=lambda rows: np.where(noise(len(rows), 1) > 1, "yes", "no"), heat=noise(1_200, 2))
    model, error = miss(frame.assign(y=frame.y + 12 * (frame.offer == "yes") + 3 * frame.heat**2), 100)
    assert error < 1.3
    assert dict(zip(model.term_names, model.coefficients, strict=True))["offer=yes"] == approx(12, abs=0.4)
    assert dict(zip(model.term_names, model.coefficients, strict=True))["Sunday"] == approx(OF_WEEKDAY[6], abs=0.4)


@pytest.mark.parametrize(
    ("truth", "label"),
    [
        (lambda t: 3 + 2 * t, "degree 1"),
        (lambda t: (t - 20) ** 2 / 4, "degree 2"),
        (lambda t: 100 / (1 + np.exp((25 - t) / 5)), "logistic growth"),
    ],
)
def test_a_series_that_follows_a_curve_gets_that_curve(truth, label):
    years = np.arange(60)
    assert fit(pd.DataFrame({"year": 1960 + years, "y": truth(years) + noise(60, 1)})).model.label == label


def test_growth_is_not_compounded_for_ever():
    frame = growing()
    assert 1 < forecast(fit(frame).model, 1_200).predicted[-12:].mean() / frame.y[-12:].mean() < 30


def test_the_season_can_be_named_or_left_out():
    assert fit(daily(), season="week").model.label.endswith("a weekly season")
    assert fit(monthly(14), season="year").model.label.endswith("a yearly season")
    without = fit(growing(), season="none")
    assert without.verdict.kind == "underfit"
    assert without.verdict.remedy.changes["season"] == "auto"


@pytest.mark.parametrize(
    ("frame", "settings", "cause"),
    [
        (monthly(), {"season": "day"}, "A daily season needs"),
        (monthly(5), {"curve": "seasonal"}, "8 different times"),
        (monthly().assign(y=lambda rows: rows.y > 130), {"curve": "seasonal"}, "classes"),
    ],
)
def test_a_season_that_the_rows_cannot_show_is_refused(frame, settings, cause):
    with pytest.raises(core.InputError, match=cause):
        fit(frame, **settings)


def test_the_real_series_beat_holt_winters():
    ratios, covered = [], []
    for case in json.loads(outside("series/series.json").read_text(encoding="utf-8")):
        frame, last = core.read_table(outside(f"series/{case['file']}")).frame, case["horizon"]
        ahead, actual = forecast(core.fit(frame[:-last], target="value").model, last), frame.value[-last:]
        ratios.append(rmse(ahead.predicted, actual) / case["holt_winters"])
        covered += list(actual.between(*ahead.band))
    assert np.exp(np.mean(np.log(ratios))) < 1
    assert np.mean(covered) >= 0.85


def test_the_choices_that_are_about_time():
    def chosen(name):
        return core.fit(core.read_table(outside(f"choices/{name}.csv")), target="y")

    wandering = chosen("random-walk")
    assert wandering.verdict.kind == "no better than repeating the last value"
    assert forecast(wandering.model, 50).predicted == approx(103, abs=4)
    assert forecast(chosen("s-curve-years").model, 30).predicted == approx(100, abs=2)
    assert chosen("year-and-parabola").search.scheme == "k-fold"


@pytest.mark.parametrize("steps", [(60,), (3, 60)], ids=["together", "each its own way"])
def test_each_shop_is_compared_with_its_own_last_value(steps):
    walks = np.random.default_rng(0).normal(size=steps).cumsum(axis=-1) + np.array([[100], [500], [900]])
    days = pd.date_range("2024", periods=60)
    frame = pd.DataFrame({"day": np.tile(days, 3), "shop": np.repeat(list("abc"), 60), "y": walks.ravel()})
    search = core.fit(frame, target="y").search
    assert search.baseline_name == "repeating the last value"
    assert search.baseline_error**0.5 < 4


def test_a_short_series_is_not_told_to_use_a_parabola():
    years = [63.0, 65.5, 68.7, 71.4, 73.4, 75.4, 77.1, 78.7, 79.4, 80.7, 82.0, 82.6]
    fit = core.fit(pd.DataFrame({"year": range(1952, 2008, 5), "y": years}), target="y")
    assert (fit.verdict.kind, fit.verdict.remedy) == ("good fit", None)
