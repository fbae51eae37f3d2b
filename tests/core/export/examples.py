"""Models that are hard to write down, each with rows to try it on."""

from functools import cache

import numpy as np
import pandas as pd

import core

AWKWARD_NAMES = [
    'it\'s "x"\nand */ more /* </script>',
    "back\\slash \\u000a ??/",
    "=1+1",
    "价格",
    "class",
    "a b",
    "a-b",
    "NAN",
    "level_of",
    '""" + 1 #',
    "2nd {x} $y_1^2 & 50% ~",
]
AWKWARD_LEVELS = [
    "it's",
    'say "hi"',
    "two\nlines",
    "*/",
    "</script>",
    "\\u000a\\",
    "??/",
    "=1+1",
    "价格",
    "Été",
    "a*",
    "ab",
    "a?",
    "😀1",
    "'); DROP TABLE t; --",
    "long " * 60 + "end",
]
ROWS = 240


def fitted(columns, y, target="y", **settings):
    frame = pd.DataFrame(columns)
    return core.fit(frame.assign(**{target: y}), target=target, features=list(columns), **settings).model, frame


def wave(position, noise=0.05):
    """A curve over any column's range that no polynomial fits exactly."""
    share = np.asarray((position - position.min()) / (position.max() - position.min()), dtype=float)
    return 10 + np.sin(5 * share) + noise * np.random.default_rng(1).normal(size=len(share))


def one_feature(x, **settings):
    return fitted({"x": x}, wave(x), **settings)


def moments(start, step):
    return pd.Series(pd.date_range(start, periods=ROWS, freq=step))


def mixed(**settings):
    random = np.random.default_rng(2)
    columns = {
        "year": random.integers(1950, 2024, ROWS),
        "region": random.choice(["North", "South East", "west"], ROWS),
        "bmi": random.normal(30, 6, ROWS),
        "day": moments("2021-03-01", "D"),
        "smoker": random.choice(["no", "yes"], ROWS),
    }
    y = wave(columns["year"]) + wave(columns["bmi"]) * (1 + (columns["smoker"] == "yes")) + (columns["region"] < "S")
    return fitted(columns, y, **settings)


def awkward():
    random = np.random.default_rng(3)
    columns = {name: random.normal(size=ROWS) for name in AWKWARD_NAMES[1:]}
    columns[AWKWARD_NAMES[0]] = np.resize(AWKWARD_LEVELS, ROWS)
    return fitted(columns, random.normal(size=ROWS), target='=y """ */ \\u000a\n</script>', degree=1)


def wide(features, degree, **settings):
    values = np.random.default_rng(4).normal(50, 5, (features + 1, 700))
    columns = {f"x{place}": column for place, column in enumerate(values[1:])}
    return fitted(columns, values[0], degree=degree, cv="holdout", repeats=1, **settings)


YEARS = np.arange(1880, 2024)
TIMESTAMPS = 1_700_000_000 + 37 * np.arange(ROWS)
UNIT = np.linspace(0, 1, ROWS)

_RECIPES = {
    "line": lambda: fitted({"size": np.arange(1, 7)}, 2 * np.arange(1, 7), target="price", degree=1),
    "falling": lambda: fitted({"x": UNIT - 3}, -((UNIT - 3) ** 2), degree=2),
    "years": lambda: one_feature(YEARS, degree=6),
    "degree 20": lambda: one_feature(YEARS, degree=20),
    "timestamps": lambda: one_feature(TIMESTAMPS, degree=4),
    "nanoseconds": lambda: one_feature(TIMESTAMPS * 1e9, degree=12),
    "tiny": lambda: one_feature(UNIT * 1e-80, degree=5),
    "skewed": lambda: one_feature(np.exp(6 * UNIT), degree=8),
    "large y": lambda: fitted({"x": UNIT}, 2e5 + wave(UNIT), degree=3),
    "days": lambda: one_feature(moments("2019-12-25", "7D"), degree=5),
    "hours": lambda: one_feature(moments("2024-02-29 22:10", "3min"), degree=3),
    "seconds": lambda: one_feature(moments("2024-06-30 23:59:40", "250ms"), degree=3),
    "old dates": lambda: one_feature(moments("1901-01-01", "100D"), degree=2),
    "shifts": lambda: mixed(degree=3),
    "curve per level": lambda: mixed(degree=2, per_level=True),
    "levels only": lambda: fitted({"kind": np.resize(["a", "b", "c"], ROWS)}, wave(UNIT), degree=1),
    "lasso": lambda: mixed(degree=2, penalty="lasso", lambda_=10),
    "ridge on timestamps": lambda: one_feature(TIMESTAMPS + 0.1, degree=5, penalty="ridge", lambda_=0.1),
    "raw years": lambda: one_feature(YEARS, degree=3, scaling="none"),
    "no intercept": lambda: one_feature(UNIT + 1, degree=3, intercept=False),
    "mean": lambda: mixed(degree=0),
    "constant y": lambda: fitted({"x": YEARS}, 1234.56789, degree=3),
    "unfinished": lambda: one_feature(UNIT, degree=2, max_iterations=3, learning_rate=0.1),
    "awkward": awkward,
    "130 features": lambda: wide(130, 1),
    "495 terms": lambda: wide(4, 8),
}
NAMES = list(_RECIPES)
TOO_LONG_FOR_A_CELL = {"495 terms"}


@cache
def example(name):
    """The model, and a few rows that span its training range."""
    model, frame = _RECIPES[name]()
    if name == "awkward":
        return model, frame.head(len(AWKWARD_LEVELS))
    return model, frame.iloc[np.linspace(0, len(frame) - 1, 3 if name == "130 features" else 9).astype(int)]


def disagreement(model, values, frame):
    """The largest difference from the model, in units of y's spread."""
    expected = model.predict(frame)
    return np.abs(values - expected).max() / (model.y_spread or abs(expected[0]))
