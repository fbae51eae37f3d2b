import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn.linear_model import Ridge

import core
from core import InputError
from core.model.intervals import bands
from tests.oracles import noisy_table, splits_of
from tests.outside import outside

FRAME = noisy_table(60).assign(s=lambda rows: 0.2 + rows.index % 4, w=lambda rows: 1 / rows.s**2)


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({"weights": "w"}, FRAME.w),
        ({"sd": "s"}, FRAME.w),
        ({"weighting": "1/x"}, 1 / FRAME.x),
        ({"weighting": "1/x2"}, FRAME.x**-2),
        ({"weighting": "1/y"}, 1 / FRAME.y),
        ({"weighting": "1/y2"}, FRAME.y**-2),
    ],
    ids=lambda each: str(each)[:24],
)
def test_weighted_fits_equal_statsmodels(settings, weights):
    result = core.fit(FRAME, target="y", features=["x"], degree=2, **settings)
    oracle = sm.WLS(FRAME.y, np.vander(FRAME.x, 3, increasing=True), weights).fit()
    assert result.model.coefficients == approx(oracle.params.to_numpy(), rel=1e-10)
    assert result.model.std_errors == approx(oracle.bse.to_numpy(), rel=1e-10)
    assert result.train.r2 == approx(oracle.rsquared, rel=1e-10)


@pytest.mark.parametrize(("rows", "cv"), [(60, "k-fold"), (230, "leave-one-out")])
def test_weighted_validation_equals_refits(rows, cv):
    frame = noisy_table(rows).assign(w=1.0 + np.arange(rows) % 5)
    result = core.fit(frame, target="y", weights="w", degree=2, cv=cv)
    splits = splits_of(result.dataset) if cv == "k-fold" else [(frame.index.drop(n), [n]) for n in frame.index]
    total = 0.0
    for train, held in splits:
        curve = np.polyfit(frame.x[train], frame.y[train], 2, w=np.sqrt(frame.w[train]))
        total += frame.w[held] @ (np.polyval(curve, frame.x[held]) - frame.y[held]) ** 2
    assert result.validation.mse == approx(total / frame.w.sum(), rel=1e-9)


def test_the_weights_unit_does_not_change_what_lambda_means():
    model = core.fit(
        FRAME, target="y", features="x", weights="w", degree=1, penalty="ridge", lambda_=30, scaling="none"
    ).model
    assert model.coefficients[1] == approx(Ridge(30).fit(FRAME[["x"]], FRAME.y, FRAME.w / FRAME.w.mean()).coef_[0])


def test_a_weighting_sets_the_width_of_the_prediction_band():
    frame = FRAME.assign(y=FRAME.x * (2 + np.random.default_rng(1).normal(0, 0.1, 60)))
    model = core.fit(frame, target="y", features="x", degree=1, weighting="1/x2").model
    low, high = bands(model, np.array([[2.0, 4.0]])).prediction
    assert (high - low)[1] / (high - low)[0] == approx(2, rel=0.02)


def test_a_weight_of_zero_leaves_its_row_out_and_a_negative_one_is_refused():
    frame = FRAME.assign(w=FRAME.w.where(FRAME.index != 2, 0.0))
    assert "line 3 (its weight is 0)" in core.fit(frame, target="y", features="x", weights="w").notes[0]
    with pytest.raises(InputError, match="-1 on line 3"):
        core.fit(frame.replace({"w": {0.0: -1.0}}), target="y", weights="w")


def test_logarithms_of_both_columns_give_the_power_law():
    table = core.read_table(outside("curves/mammals.csv"))
    model = core.fit(table, target="brain", features="body", log=["brain", "body"], degree=1).model
    assert (model.term_names, model.coefficients) == (
        ["intercept", "log(body)"],
        approx([2.134789, 0.751686], abs=1e-6),
    )
    assert model.predict({"body": [1, 0]}) == approx([np.exp(2.134789), np.nan], nan_ok=True)
    with pytest.raises(InputError, match="values above 0"):
        core.fit(FRAME.assign(x=FRAME.x - 2), target="y", log="x")
