"""Each loss's derivatives, link and scores."""

import msgspec
import numpy as np
import pytest
from sklearn import metrics

from core.curves.expression import evaluate, input_at
from core.objective.losses import Huber, Logistic, Multinomial, Poisson, StoredLoss
from core.objective.metrics import AnyScores

LOSSES = [Logistic(labels=("a", "b"), threshold=0.3), Multinomial(labels=tuple("abcd")), Poisson(), Huber(scale=0.7)]


def drawn(loss, rows=300):
    random = np.random.default_rng(0)
    raw = random.normal(size=(loss.outputs, rows)).round(1)  # with ties
    return raw[0] if loss.outputs == 1 else raw, random.integers(0, len(loss.classes) or 5, rows).astype(float)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_gradient_is_the_slope_of_the_value(loss):
    raw, y = drawn(loss)
    nudge = 1e-6 * np.random.default_rng(1).normal(size=raw.shape)
    rise = (loss.value(raw + nudge, y) - loss.value(raw - nudge, y)) / 2
    value, gradient, _ = loss.expansion(raw, y)
    assert np.atleast_2d(gradient * nudge).sum(axis=0) == pytest.approx(rise, abs=1e-12)
    assert value == pytest.approx(loss.value(raw, y))
    assert gradient == pytest.approx(loss.gradient(raw, y))


@pytest.mark.parametrize("loss", LOSSES)
def test_the_exported_link_is_the_prediction(loss):
    raw = drawn(loss)[0] * (1_000 if loss.classes else 1) ** (np.arange(300) % 2)
    trees = loss.link_expressions([input_at(place) for place in range(loss.outputs)])
    assert np.squeeze(list(evaluate(trees, np.atleast_2d(raw)))) == pytest.approx(loss.predict(raw), abs=1e-15)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_and_its_scores_can_be_stored(loss):
    raw, y = drawn(loss)
    stored = (loss, loss.scores(loss.predict(raw), y))
    assert msgspec.json.decode(msgspec.json.encode(stored), type=tuple[StoredLoss, AnyScores]) == stored


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 1.9, 300)])
@pytest.mark.parametrize("loss", LOSSES[:2])
def test_class_scores_equal_scikit_learn(loss, weights):
    raw, y = drawn(loss)
    predicted = loss.predict(raw)
    is_binary = loss.outputs == 1
    guesses = predicted >= 0.3 if is_binary else predicted.argmax(axis=0)
    how = {"average": "binary" if is_binary else "macro", "sample_weight": weights}
    assert loss.scores(predicted, y, weights).as_json() == pytest.approx(
        {
            "log_loss": metrics.log_loss(y, predicted.T, sample_weight=weights),
            "accuracy": metrics.accuracy_score(y, guesses, sample_weight=weights),
            "baseline_accuracy": max(np.average(y == k, weights=weights) for k in range(4)),
            "precision": metrics.precision_score(y, guesses, **how),
            "recall": metrics.recall_score(y, guesses, **how),
            "f1": metrics.f1_score(y, guesses, **how),
            "auc": metrics.roc_auc_score(y, predicted.T, multi_class="ovr", sample_weight=weights),
        },
        rel=1e-12,
    )


def test_the_deviance_equals_scikit_learn():
    raw, y = drawn(Poisson())
    assert Poisson().scores(np.exp(raw), y).deviance == pytest.approx(metrics.mean_poisson_deviance(y, np.exp(raw)))
