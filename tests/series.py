"""Series whose truth is known."""

import numpy as np
import pandas as pd

OF_MONTH = np.array([-9.0, -7, -3, 1, 4, 9, 14, 11, 2, -4, -12, -6])
OF_WEEKDAY = np.array([0.0, 1, 1, 2, 5, 9, -18])


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def monthly(months=120, freq="MS", seed=0):
    """A line, a season and noise of SD 1."""
    dates = pd.date_range("2000", periods=months, freq=freq)
    y = 100 + 0.5 * np.arange(months) + OF_MONTH[dates.month - 1] + noise(months, seed)
    return pd.DataFrame({"date": dates, "y": y})


def growing(months=144, seed=0):
    """A level that wanders upwards, and a season in proportion to it."""
    frame = monthly(months)
    level = np.cumsum(0.012 + 0.01 * noise(months, seed))
    return frame.assign(y=100 * np.exp(level + OF_MONTH[frame.date.dt.month - 1] / 50 + 0.01 * noise(months, seed + 1)))


def daily(days=1_200, freq="D"):
    dates = pd.date_range("2019", periods=days, freq=freq)
    y = 50 + OF_WEEKDAY[dates.day_of_week] + 8 * np.sin(2 * np.pi * dates.day_of_year / 365.25) + noise(days)
    return pd.DataFrame({"date": dates, "y": y})


def hourly(days=50):
    dates = pd.date_range("2023", periods=24 * days, freq="h")
    swing = np.where(dates.day_of_week > 4, 10, 30) * np.sin(2 * np.pi * (dates.hour - 8) / 24)
    return pd.DataFrame({"date": dates, "y": 100 + swing + noise(len(dates))})


def walk(steps=200, seed=0):
    return pd.DataFrame({"step": np.arange(1, steps + 1), "y": 100 + noise(steps, seed).cumsum()})


def rmse(predicted, actual):
    return np.sqrt(np.mean((predicted - np.asarray(actual)) ** 2))
