"""Odds ratios and rate ratios."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import core
from core.explain import ratio_table


@pytest.fixture(scope="module")
def patients():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": random.normal(50, 10, 500), "income": random.normal(4e4, 9e3, 500), "ward": list("abcab") * 100}
    )
    lead = (frame.age - 50) / 10 + (frame.income - 4e4) / 2e4 + (frame.ward == "c")
    return frame.assign(ill=1 * (random.logistic(size=500) < lead), visits=random.poisson(np.exp(lead / 2)))


@pytest.mark.parametrize("target", ["ill", "visits"])
def test_ratios_and_intervals_equal_statsmodels(patients, target):
    loss, family = ("logistic", sm.families.Binomial()) if target == "ill" else ("poisson", sm.families.Poisson())
    table = ratio_table(core.fit(patients, target=target, features=["age", "income", "ward"], degree=1, loss=loss))
    allowing = {"scale": "X2", "use_t": True} if target == "visits" else {}
    peer = smf.glm(f"{target} ~ age + I(income / 1e4) + ward", patients, family=family).fit(tol=1e-13, **allowing)
    assert list(table.change) == ["each +1", "each +10,000", "b, against a", "c, against a"]
    expected = np.exp(np.column_stack([peer.params, peer.conf_int()]))[[3, 4, 1, 2]]
    assert table.iloc[:, 2:].to_numpy() == pytest.approx(expected, rel=1e-7)


def test_a_feature_that_bends_is_compared_between_its_quartiles(patients):
    result = core.fit(patients, target="ill", features="age", degree=3)
    low, high = result.model.predict_proba({"age": patients.age.quantile([0.25, 0.75], "nearest")})
    assert ratio_table(result)["odds ratio"][0] == pytest.approx(high[1] / high[0] / (low[1] / low[0]))


def test_each_of_several_classes_is_compared_with_the_first(patients):
    result = core.fit(patients, target="ward", features="age", degree=1)
    table = ratio_table(result)
    assert list(table["class"]) == ["b : a", "c : a"]
    assert table["odds ratio"].to_numpy() == pytest.approx(np.exp(result.model.coefficients[[1, 3]]))


def test_least_squares_has_none(patients):
    assert ratio_table(core.fit(patients, target="income", features="age", degree=1)) is None
