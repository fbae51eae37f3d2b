"""Models that are hard to write down, each with rows to try it on."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import core
from core.curves.basis import INTERCEPT, Basis, Term
from core.curves.expression import call, input_at
from core.curves.spline import bend, bend_terms, level_terms
from core.objective.losses.multinomial import Multinomial
from core.objective.losses.squared import Squared, SquaredLog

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
    "two  spaces",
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


def with_curve(model, curve, parameters, **more):
    parameters = np.asarray(parameters, dtype=float)
    return replace(model, curve=curve, parameters=parameters, remainders=None, uncertainty=None, **more)


def additive(loss=None, copies=1):
    """Every kind of term and of input that the default model can have, with rows that have gaps and new levels."""
    model, frame = mixed(degree=1)
    year, region, bmi, day, smoker = model.features
    features = (
        replace(year, log=True, low=np.log(year.low), high=np.log(year.high)),
        replace(region, levels=("North", "west", "(other)", "(empty)"), other=2, fill=3.0, pooled=("South East",)),
        replace(bmi, fill=30.000000012345),
        replace(day, fill=100.0000001),
        replace(smoker, other=0),
    )
    x = [input_at(place) for place in range(5)]
    days = x[3] + 18_687
    terms = [
        INTERCEPT,
        Term("log year", x[0], "year"),
        *level_terms(features[1], 1),
        *bend_terms(x[2], np.linspace(20, 40, 3 * copies), "bmi", "bmi"),
        *bend_terms(x[3], np.linspace(10, 200, 3 * copies), "day", "day"),
        *(Term("gap", call("is_empty", x[place], features[place].fill), features[place].name) for place in (2, 3)),
        *(Term("month", call("equals", call("month", days), month), "month") for month in range(1, 13)),
        Term("Monday", call("equals", call("mod", call("floor", days + 3), 7), 0), "weekday"),
        Term("hour", call("floor", call("mod", x[3] * 24, 24)) / 24, "hour"),
        *(Term(wave, call(wave, 2 * np.pi / 365.25 * x[3]), "season") for wave in ("sin", "cos")),
        Term("late", call("greater", x[3], 150) * call("exp", call("min", x[3], 200) / -90), "trend"),
        Term("product", (x[2] - 30.1) / 6.2 * ((x[3] - 120) / 70), "bmi × day"),
        Term("product", bend(x[2], 25, 35) * call("equals", x[4], 1), "bmi × smoker"),
    ]
    loss = loss or model.loss
    shape = (loss.outputs, len(terms)) if loss.outputs > 1 else len(terms)
    sizes = np.array([50 if term.name == "log year" or "bend" in term.name else 1 for term in terms])
    parameters = np.random.default_rng(5).normal(size=shape) / sizes
    model = with_curve(model, Basis(name="additive", terms=tuple(terms)), parameters, features=features, loss=loss)
    frame = frame.iloc[::14].assign(day=lambda rows: rows.day + pd.to_timedelta(np.arange(len(rows)) + 5, "h"))
    frame = frame.reset_index(drop=True)
    frame.loc[0, "bmi"], frame.loc[1, "region"], frame.loc[2, "region"], frame.loc[3, "day"] = (
        np.nan,
        None,
        "new",
        pd.NaT,
    )
    frame.loc[4, "smoker"], frame.loc[5, "day"] = "sometimes", pd.Timestamp("1999-12-31 23:00")
    return replace(model, labels=loss.classes), frame


def classified(count, **settings):
    random = np.random.default_rng(6)
    columns = {"x": random.normal(2000, 3, ROWS), "kind": random.choice(["a", "b"], ROWS)}
    ranks = (columns["x"] + random.normal(0, 2, ROWS)).argsort().argsort()
    return fitted(
        columns, np.array(["it's", 'say "no"', "=1", *"defghijklmnopqrstu"])[ranks * count // ROWS], **settings
    )


def bench(truth, x, **settings):
    return fitted({"x": x}, truth(x) * (1 + 0.01 * np.random.default_rng(7).normal(size=len(x))), **settings)


def doses_by_run():
    dose, run = np.tile(DOSES, 2), np.repeat(["up", "down"], len(DOSES))
    rising = dose**1.3 / (2 + dose**1.3) + 0.01 * np.random.default_rng(8).normal(size=len(dose))
    return fitted({"dose": dose, "run": run}, np.where(run == "up", rising, 3 - rising), curve="sigmoid")


DOSES = np.array([0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300])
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
    "log x": lambda: one_feature(np.exp(6 * UNIT), degree=3, log=["x"]),
    "log y": lambda: fitted({"x": UNIT}, np.exp(12 * UNIT) * wave(UNIT), degree=2, log=["y"]),
    "counts": lambda: fitted({"x": YEARS}, np.round(100 * wave(YEARS)), degree=3, loss="poisson"),
    "spline": lambda: one_feature(YEARS, curve="spline"),
    "rising doses": lambda: bench(lambda x: 0.1 + x**1.3 / (2 + x**1.3), DOSES, curve="sigmoid"),
    "a step in the doses": lambda: bench(lambda x: 1.0 + (x > 2), DOSES[:7], curve="sigmoid", parameters="slope = 300"),
    "falling doses": lambda: bench(lambda x: 1.1 - x**0.7 / (2 + x**0.7), DOSES, curve="sigmoid-5"),
    "doses by run": doses_by_run,
    "power": lambda: bench(lambda x: 3 * x**0.6, DOSES, curve="power"),
    "peak": lambda: bench(lambda x: 1 + np.exp(-((x - 0.4) ** 2) * 4000), UNIT, curve="peak"),
    "typed": lambda: bench(
        lambda x: 2 + x,
        UNIT,
        formula="a*tanh(x) - b*atan(x)^2 + sqrt(abs(x - 0.3))/(3 - tan(x)) + c*(-x)^3 + d*exp(-1/x)",
    ),
    "additive": additive,
    "long additive": lambda: additive(copies=25),
    "never negative": lambda: additive(Squared(never_negative=True)),
    "additive log y": lambda: additive(SquaredLog(smearing=1.0234567890123457)),
    "two classes": lambda: classified(2, degree=2, threshold=0.3),
    "three classes": lambda: classified(3, degree=2, penalty="ridge", lambda_=1),
    "twenty classes": lambda: classified(20, degree=1, penalty="ridge", lambda_=1),
    "additive classes": lambda: additive(Multinomial(labels=("a", "b", "c", "d"))),
}
NAMES = list(_RECIPES)
TOO_LONG_FOR_A_CELL = {"495 terms"}


@cache
def example(name):
    """The model, and a few rows that span its training range."""
    model, frame = _RECIPES[name]()
    if name == "awkward" or len(frame) < 25:
        return model, frame.head(len(AWKWARD_LEVELS) if name == "awkward" else None)
    return model, frame.iloc[np.linspace(0, len(frame) - 1, 3 if name == "130 features" else 9).astype(int)]


def disagreement(model, values, frame):
    """The largest difference from the model, in units of y's spread. For classes: of the class and each probability."""
    predicted = model.evaluate(model.encode(frame))
    if model.loss.classes:
        return np.abs(values - np.vstack([model.loss.decide(predicted), model.loss.probabilities(predicted)]).T).max()
    spread = np.std(predicted) if isinstance(model.loss, SquaredLog) else model.y_spread
    return np.abs(np.ravel(values) - predicted).max() / (spread or abs(predicted[0]))
