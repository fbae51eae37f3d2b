"""The curves behind the threshold slider."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from core.explain.class_scores import OneAgainstRest, against_rest


def drawn(rows):
    random = np.random.default_rng(0)
    probability = random.random(rows)
    return probability, random.random(rows) < probability


@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 1.5, 100)])
def test_roc_and_precision_equal_scikit_learn(weights):
    probability, y = drawn(100)
    probability = probability.round(2)
    rates = OneAgainstRest.of("yes", probability, y, weights).curve()
    false_alarms, recall, _ = metrics.roc_curve(y, probability, sample_weight=weights, drop_intermediate=False)
    assert rates.false_alarms == pytest.approx(false_alarms)
    assert rates.recall == pytest.approx(recall)
    precision = metrics.precision_recall_curve(y, probability, sample_weight=weights)[0]
    assert rates.precision[1:] == pytest.approx(precision[-2::-1])


def test_calibration_equals_scikit_learn_where_every_bin_is_full():
    probability, y = drawn(2_000)
    judged = OneAgainstRest.of("yes", probability, y, None)
    assert np.array([judged.observed, judged.promised]) == pytest.approx(
        np.array(calibration_curve(y, probability, n_bins=10))
    )


def test_few_rows_share_few_bins():
    assert len(OneAgainstRest.of("yes", *drawn(40), None).observed) == 2


def test_a_class_that_the_rows_lack_has_no_curve():
    judged = against_rest(np.full((3, 4), 1 / 3), np.array([0.0, 0, 2, 2]), None, ("a", "b", "c"))
    assert [each.label for each in judged] == ["a", "c"]
