import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import core
from core.explain.diagnostics import diagnose
from core.model.intervals import bands, coefficient_table
from core.model.predictions import predict_file, predict_rows
from tests.oracles import noisy_table


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("y ~ x + I(x**2) + I(x**3)", {"features": ["x"], "degree": 3}),
        ("y ~ x + I(x**2) - 1", {"features": ["x"], "degree": 2, "intercept": False}),
        ("y ~ kind + x", {"features": ["kind", "x"], "degree": 1}),
    ],
)
def test_intervals_and_influence_equal_statsmodels(formula, settings):
    frame = noisy_table(60).assign(kind=list("abc") * 20)
    frame.loc[4, "y"] += 9
    result, oracle = core.fit(frame, target="y", **settings), smf.ols(formula, frame).fit()
    table = coefficient_table(result.model, 0.9)
    expected = np.column_stack([oracle.params, oracle.bse, oracle.conf_int(0.1), oracle.pvalues])
    assert table.iloc[:, 1:].to_numpy() == approx(expected, rel=1e-8)
    new = frame.assign(x=frame.x * 1.5)
    ours = predict_rows(result.model, new, 0.9).table[
        ["confidence_low", "confidence_high", "prediction_low", "prediction_high"]
    ]
    assert ours.to_numpy() == approx(oracle.get_prediction(new).summary_frame(0.1).iloc[:, 2:].to_numpy(), rel=1e-8)
    found = diagnose(result)
    assert found.cook == approx(oracle.get_influence().cooks_distance[0][found.positions], rel=1e-8)
    assert 4 in found.positions[found.influential]


@pytest.mark.parametrize("penalty", [{}, {"penalty": "ridge", "lambda_": 1}, {"max_iterations": 12}], ids=str)
def test_prediction_intervals_cover_95_percent(penalty):
    covered = []
    for seed in range(120):
        model, new = (
            core.fit(noisy_table(60, seed), target="y", degree=3, **penalty).model,
            noisy_table(50, 1000 + seed),
        )
        low, high = bands(model, model.encode(new)).prediction
        covered.append((low <= new.y) & (new.y <= high))
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize(
    "settings", [{"penalty": "ridge", "lambda_": 1}, {"max_iterations": 5}, {"optimizer": "sgd"}], ids=str
)
def test_no_textbook_errors_off_the_least_squares_optimum(settings):
    model = core.fit(noisy_table(3000), target="y", degree=2, **settings).model
    assert model.std_errors is None
    assert list(coefficient_table(model)) == ["term", "coefficient"]
    assert ("no standard errors" if "penalty" in settings else "held-out rows") in model.uncertainty.method


def test_rows_keep_their_order_and_cells_and_are_flagged_not_dropped():
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4, 5, 6], "kind": list("ababab")}).assign(y=lambda rows: 2 * rows.x)
    model = core.fit(frame, target="y", features=["x", "kind"], degree=1).model
    content = b"Code;X ;Kind;y;prediction\n007;2,5;B;6;old\n008;;a;1;\n009;3;c;1;\n010;50;a;100;\n011;70;zz;;\n"
    result = predict_file(model, content)
    assert result.table.Code.tolist() == ["007", "008", "009", "010", "011"]
    assert result.table["prediction (input)"][0] == "old"
    assert result.table.prediction.tolist() == approx([5, np.nan, np.nan, 100, np.nan], nan_ok=True)
    assert result.table.flag.tolist() == [
        "",
        "missing or unreadable x",
        "unseen category in kind",
        "outside the training range of x",
        "outside the training range of x; unseen category in kind",
    ]
    assert (result.rows_scored, result.scores.mae) == (2, approx(0.5))


def test_a_bare_list_of_values_is_the_feature():
    model = core.fit(pd.DataFrame({"size": [1, 2, 3], "y": [2, 4, 6]}), target="y").model
    assert predict_file(model, b"1.5\n2.5\n").table.prediction.tolist() == approx([3, 5])
    with_gap = predict_file(model, b"size\n1\n2\n\n3\n")
    assert with_gap.table.prediction.tolist() == approx([2, 4, np.nan, 6], nan_ok=True)
    assert "line 4 (total)" in predict_file(model, b"name,size\na,1\nb,2\nTotal,3\n").summary


def test_outliers_are_those_of_statsmodels_test():
    for seed, slip in enumerate(np.linspace(1, 4, 20)):
        frame = noisy_table(15, seed, noise=0.3)
        frame.loc[4, "y"] += slip
        result = core.fit(frame, target="y", degree=3)
        found = diagnose(result)
        p_values = smf.ols("y ~ x + I(x**2) + I(x**3)", frame).fit().outlier_test()["bonf(p)"]
        assert sorted(found.positions[found.outlying]) == list(frame.index[p_values < 0.01])
