import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss

import core
from core.explain.effects import Effects
from core.explain.importance import importances, simpler
from core.explain.parts import prediction_parts
from core.support.watch import Watch

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(400, 3)), columns=["a", "b", "idle"]).assign(k=random.choice(["p", "p", "q"], 400))
SIGNAL = 2 * X.a + np.sin(2 * X.b) + 2 * X.a * (X.k == "q")
NUMBERS = X.assign(y=SIGNAL + random.normal(0, 0.3, 400))
CLASSES = X.assign(y=1 * (SIGNAL + random.logistic(size=400) > 0))


@pytest.fixture(scope="module")
def fit():
    return core.fit(NUMBERS, target="y")


def held_out_error(fit, columns):
    """By scikit-learn, on the fit's own folds."""
    rows, plan, total = fit.dataset.training, fit.dataset.plan, 0.0
    for split in plan.splits:
        seen, unseen = rows[plan.indices(split.training)], rows[plan.indices(split.held_out)]
        if fit.dataset.classes:
            model = LogisticRegression(C=np.inf, tol=1e-8).fit(seen.x[columns].T, seen.y)
            total += log_loss(unseen.y, model.predict_proba(unseen.x[columns].T), normalize=False)
        else:
            model = LinearRegression().fit(seen.x[columns].T, seen.y)
            total += np.sum((model.predict(unseen.x[columns].T) - unseen.y) ** 2)
    return total / len(rows)


@pytest.mark.parametrize(("frame", "tolerance"), [(NUMBERS, 1e-9), (CLASSES, 3e-3)])
def test_importance_is_what_refits_without_the_feature_lose(frame, tolerance):
    fit = core.fit(frame, target="y", features=["a", "b", "idle"], degree=1)
    found, whole = importances(fit, Watch()), held_out_error(fit, [0, 1, 2])
    lost = {"a": held_out_error(fit, [1, 2]), "b": held_out_error(fit, [0, 2]), "idle": held_out_error(fit, [0, 1])}
    expected = [(lost[name] - whole) / fit.search.constant.held_out_error for name in found.names]
    assert found.losses == pytest.approx(expected, abs=tolerance)
    assert found.names[0] == "a"


def test_a_feature_takes_its_products_with_it(fit):
    assert importances(fit, Watch()).names == ("a", "k", "b", "idle")


def test_simpler_drops_the_idle_feature_and_one_of_two_twins():
    fit = core.fit(NUMBERS.assign(twin=NUMBERS.b * 2 + random.normal(0, 0.01, 400)), target="y")
    option = simpler(fit, Watch())[0]
    assert set(option.dropped) in ({"idle", "b"}, {"idle", "twin"})
    smaller = core.fit(fit.dataset, fit.settings.changed(**option.changes))
    assert fit.validation.r2 - smaller.validation.r2 == pytest.approx(option.loss, abs=0.01)


def test_simpler_leaves_a_series_its_years():
    months = np.tile(np.arange(1, 13), 10)
    frame = pd.DataFrame({"year": np.repeat(np.arange(2010, 2020), 12), "month": months})
    fit = core.fit(frame.assign(y=9 * np.sin(np.pi * months / 6) + X.idle[:120]), target="y")
    assert fit.model.curve.name == "seasonal"
    assert not any(option.dropped for option in simpler(fit, Watch()))


def test_an_effect_follows_the_truth_within_its_band(fit):
    effect = Effects(fit).effect("b")
    inner = np.abs(effect.axis.values) < 1.5
    truth = 2 * X.a.median() + np.sin(2 * effect.axis.values)
    assert effect.predicted[0][inner] == pytest.approx(truth[inner], abs=0.25)
    assert np.mean(((effect.band[0] < truth) & (truth < effect.band[1]))[inner]) > 0.7


def test_a_product_has_a_slope_for_each_level(fit):
    picture = Effects(fit).picture("a × k")
    assert list(picture.up.values) == ["p", "q"]
    assert np.polyfit(picture.across.values, picture.predicted[0].T, 1)[0] == pytest.approx([2, 4], abs=0.15)


def test_a_weekday_has_an_effect_of_its_own():
    when = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 200, 400), unit="D")
    frame = NUMBERS.assign(when=when, y=NUMBERS.y + 3 * (when.day_of_week == 6))
    effect = Effects(core.fit(frame, target="y")).effect("weekday of when")
    by_day = dict(zip(effect.axis.values, effect.predicted[0], strict=True))
    assert by_day["Sunday"] - by_day["Monday"] == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize(
    ("frame", "settings", "link"),
    [
        (NUMBERS, {}, lambda value: value),
        (NUMBERS, {"degree": 2}, lambda value: value),
        (NUMBERS.assign(y=np.exp(NUMBERS.y / 3)), {"log": ["y"]}, np.log),
        (CLASSES, {}, lambda chance: np.log(chance / (1 - chance))),
        (X.assign(y=pd.qcut(NUMBERS.y, 3, labels=list("lmn"))), {}, lambda p: np.diff(np.log(np.sort(p)))[-1]),
    ],
)
def test_a_prediction_is_the_sum_of_its_parts(frame, settings, link):
    model = core.fit(frame, target="y", **settings).model
    x = model.encode(frame.head(1))
    parts = prediction_parts(model, x[:, 0])
    assert parts.baseline + parts.values.sum() == pytest.approx(link(model.evaluate(x)[..., 0]))


def test_the_parts_are_measured_from_the_average_row(fit):
    parts = prediction_parts(fit.model, fit.model.encode({"a": 2, "b": 0, "idle": 0, "k": "q"})[:, 0])
    assert parts.names[:2] == ("a", "a × k")
    assert parts.baseline == pytest.approx(NUMBERS.y.mean())
