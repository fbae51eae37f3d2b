"""Made-up tables of classes, counts and outliers. NumPy has frozen `RandomState`, so a link keeps its rows."""

import numpy as np
import pandas as pd


def exam(rows: int = 60) -> pd.DataFrame:
    """Each hour of study multiplies the odds of passing by about 2."""
    random = np.random.RandomState(5)
    hours = np.sort(random.uniform(0, 14, rows)).round(1)
    passed = random.logistic(size=rows) < 0.75 * (hours - 6)
    return pd.DataFrame({"hours": hours, "passed": pd.Categorical(np.where(passed, "yes", "no"))})


def moons(rows: int = 200) -> pd.DataFrame:
    """Two half circles that hook into each other, which a cubic parts."""
    random = np.random.RandomState(5)
    is_lower, angle = np.arange(rows) % 2 == 1, random.uniform(0, np.pi, rows)
    x = np.where(is_lower, 1 - np.cos(angle), np.cos(angle)) + random.normal(0, 0.3, rows)
    y = np.where(is_lower, 0.5 - np.sin(angle), np.sin(angle)) + random.normal(0, 0.3, rows)
    return _on_a_plane(x, y, "moon", np.where(is_lower, "lower", "upper"))


def rings(rows: int = 200) -> pd.DataFrame:
    """One ring inside another, which no line parts and an ellipse does."""
    random = np.random.RandomState(1)
    is_outer, angle = np.arange(rows) % 2 == 1, random.uniform(0, 2 * np.pi, rows)
    radius = np.where(is_outer, 2.0, 1.0) + random.normal(0, 0.28, rows)
    return _on_a_plane(radius * np.cos(angle), radius * np.sin(angle), "ring", np.where(is_outer, "outer", "inner"))


def faults(rows: int = 1_500) -> pd.DataFrame:
    """About three machines in a hundred fail, and more of those that shake."""
    random = np.random.RandomState(2)
    vibration = random.normal(4, 1, rows).round(2)
    fails = random.logistic(size=rows) < -4.5 + 1.5 * (vibration - 4)
    return pd.DataFrame({"vibration": vibration, "fails": pd.Categorical(np.where(fails, "yes", "no"))})


def rentals(rows: int = 150) -> pd.DataFrame:
    """Each degree brings 12% more boats hired, and days differ by more than chance alone would make them."""
    random = np.random.RandomState(3)
    temperature = random.uniform(4, 30, rows).round(1)
    expected = 0.6 * 1.12**temperature * random.gamma(10, 0.1, rows)
    return pd.DataFrame({"temperature": temperature, "boats hired": random.poisson(expected).astype(float)})


def slips(rows: int = 40) -> pd.DataFrame:
    """A spring that stretches 2.5 mm per newton, with three readings at which the gauge slipped."""
    random = np.random.RandomState(6)
    load = np.linspace(1, 20, rows).round(1)
    stretch = 2.5 * load + random.normal(0, 1.2, rows)
    stretch[[-9, -5, -2]] -= 24, 31, 27
    return pd.DataFrame({"load": load, "stretch": stretch.round(1)})


def _on_a_plane(x: np.ndarray, y: np.ndarray, target: str, labels: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"x1": x.round(3), "x2": y.round(3), target: pd.Categorical(labels)})
