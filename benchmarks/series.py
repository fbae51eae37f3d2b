"""Forecasts against repeating last year and against Holt–Winters: their errors, their bands and their time."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.holtwinters import ExponentialSmoothing

import core
from benchmarks.common import QUICK, check, finish, report, timed
from core.model.forecast import forecast

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "series"
MOST_ERROR, LEAST_COVERAGE, SPEED_UP = 0.85, 0.85, 10


def holt_winters(y, period):
    """With and without a trend, by an additive and a growing season; the lowest AICc wins."""
    with warnings.catch_warnings(action="ignore"):
        fits = [
            ExponentialSmoothing(y, trend=trend, seasonal=season, seasonal_periods=period).fit()
            for trend in (None, "add")
            for season in ("add", "mul")
        ]
    return min(fits, key=lambda fit: fit.aicc)


def rmse(predicted, actual):
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def forecast_of(frame, periods):
    """The forecast of the last rows from those before them, and the share of them that its band holds."""
    ahead = forecast(core.fit(frame[:-periods], target="value").model, periods)
    actual, (low, high) = frame.value[-periods:].to_numpy(), ahead.band
    return rmse(ahead.predicted, actual), (low <= actual) & (actual <= high)


def summarise(title, ratios, peer_ratios, covered, allowance=1.0):
    ours, peer = (float(np.exp(np.mean(np.log(each)))) for each in (ratios, peer_ratios))
    coverage = np.concatenate(covered).mean()
    is_met = ours <= min(MOST_ERROR, peer * allowance) and coverage >= LEAST_COVERAGE
    check(
        f"{title}: {ours:.2f}× the error of repeating last year (Holt–Winters {peer:.2f}×); "
        f"the 95% bands hold {coverage:.0%}",
        is_met,
    )


def real_series():
    ratios, peer_ratios, covered, our_time, peer_time = [], [], [], 0.0, 0.0
    for case in json.loads((FOLDER / "series.json").read_text(encoding="utf-8")):
        frame = core.read_table(FOLDER / case["file"]).frame
        error, is_inside = forecast_of(frame, case["horizon"])
        ratios.append(error / case["repeat_last_year"])
        peer_ratios.append(case["holt_winters"] / case["repeat_last_year"])
        covered.append(is_inside)
        print(f"{case['file']:<16} {ratios[-1]:.2f}×  Holt–Winters {peer_ratios[-1]:.2f}×")
        past, period = frame[: -case["horizon"]], round(365 / frame.date.diff().dt.days.median())
        if period > 1:
            our_time += timed(lambda past=past: core.fit(past, target="value"))[0]
            peer_time += timed(lambda past=past, period=period: holt_winters(past.value.to_numpy(), period))[0]
    report("choose and fit the seasonal series / four Holt–Winters fits", our_time, peer_time, SPEED_UP)
    summarise("Real series", ratios, peer_ratios, covered)


def generated(random):
    """Monthly, with a level and a slope that wander, and a season that may grow with the level."""
    months = int(random.integers(72, 200))
    slope = random.normal(0.002, 0.003) + random.normal(0, random.choice([0, 2e-4]), months).cumsum()
    level = 100 * np.exp((slope + random.normal(0, random.choice([0, 0.005, 0.02]), months)).cumsum())
    season = np.resize(random.normal(0, random.uniform(0.03, 0.15), 12), months)
    noise = random.normal(0, random.uniform(0.01, 0.06), months)
    value = level * np.exp(season + noise) if random.random() < 0.5 else level + level.min() * (season + noise)
    return pd.DataFrame({"date": pd.date_range("2000", periods=months, freq="MS"), "value": value})


def generated_series(count, periods=24):
    random, ratios, peer_ratios, covered = np.random.default_rng(16), [], [], []
    for _ in range(count):
        frame = generated(random)
        past, actual = np.split(frame.value.to_numpy(), [-periods])
        repeating = rmse(np.resize(past[-12:], periods), actual)
        error, is_inside = forecast_of(frame, periods)
        ratios.append(error / repeating)
        peer_ratios.append(rmse(holt_winters(past, 12).forecast(periods), actual) / repeating)
        covered.append(is_inside)
    # These are close to Holt–Winters' own model, so a tie within sampling error is all that can be asked.
    summarise(f"{count} generated series", ratios, peer_ratios, covered, allowance=1.05)


if __name__ == "__main__":
    real_series()
    generated_series(30 if QUICK else 200)
    finish()
