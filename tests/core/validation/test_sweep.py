import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.model_selection import KFold
from statsmodels.datasets import ccard

import core
from core import InputError
from core.explain import studies
from core.support.watch import Watch
from tests.oracles import design_matrix, held_out_errors, noisy_table, splits_of
from tests.outside import outside

SCHEMES = [
    {"cv": "k-fold", "folds": 4},
    {"cv": "leave-one-out"},
    {"cv": "holdout", "repeats": 3},
    {"cv": "holdout", "repeats": 1},
    {"cv": "forward", "folds": 4},
]


@pytest.mark.parametrize("scheme", SCHEMES, ids=str)
@pytest.mark.parametrize(
    ("penalty", "share", "lambdas"),
    [("none", 0, [0]), ("ridge", 0, [0, 0.01, 20]), ("lasso", 1, [0.5]), ("elastic-net", 0.5, [2])],
)
def test_every_scheme_equals_a_brute_force_refit(scheme, penalty, share, lambdas):
    frame = noisy_table(36)
    dataset = core.prepare(frame, target="y", penalty=penalty, **scheme)
    for row in core.sweep(dataset, degrees=[0, 1, 4], lambdas=lambdas).scores.to_dict("records"):
        errors = np.concatenate(held_out_errors(frame, "x", splits_of(dataset), row["degree"], row["lambda"], share))
        assert row["validation_mse"] == approx(np.mean(errors**2), rel=1e-8)
    assert core.fit(dataset, degree=4, lambda_=lambdas[-1]).validation.mae == approx(np.abs(errors).mean(), rel=1e-8)


@pytest.mark.parametrize(
    ("draw", "outlier", "features", "intercept"),
    [("uniform", 1, "x", True), ("lognormal", 1, "x", True), ("normal", 300, "x", True), ("normal", 1, "ab", False)],
)
def test_fold_scores_equal_scikit_learns_on_its_own_folds(draw, outlier, features, intercept):
    frame = noisy_table(123, 1, draw, tuple(features))
    frame.iloc[7, 0] *= outlier
    search = core.sweep(
        frame, target="y", degrees=[1, 3, 8], penalty="ridge", lambdas=[0.1], seed=4, intercept=intercept
    )
    splits = list(KFold(10, shuffle=True, random_state=4).split(frame))
    for place, degree in enumerate(search.degrees):
        expected = [
            errors @ errors for errors in held_out_errors(frame, features, splits, degree, 0.1, intercept=intercept)
        ]
        assert search.fold_errors[place] == approx(expected, rel=1e-8)


@pytest.mark.parametrize("lambda_", [0, 5])
def test_the_leverage_formula_equals_refits_with_the_scaling_held_fixed(lambda_):
    frame = noisy_table(230)
    X, y = design_matrix(frame, 4), frame.y.to_numpy()
    penalty = np.diag([0] + [lambda_] * 4)
    errors = np.array(
        [
            row @ np.linalg.solve(X.T @ X - np.outer(row, row) + penalty, X.T @ y - row * value) - value
            for row, value in zip(X, y, strict=True)
        ]
    )
    dataset = core.prepare(frame, target="y", cv="leave-one-out", penalty="ridge")
    assert core.sweep(dataset, degrees=[2, 4, 6], lambdas=[0, 5]).at(4, lambda_).validation_error == approx(
        np.mean(errors**2), rel=1e-9
    )
    assert core.fit(dataset, degree=4, lambda_=lambda_).validation.mae == approx(np.abs(errors).mean(), rel=1e-9)


@pytest.mark.parametrize("settings", [{}, {"scaling": "none"}, {"intercept": False}], ids=str)
def test_leverages_for_many_lambdas_equal_those_for_each_alone(settings):
    frame = noisy_table(300, draw="lognormal")
    dataset = core.prepare(frame.assign(x=frame.x * 100), target="y", cv="leave-one-out", penalty="ridge", **settings)
    together = core.sweep(dataset, degrees=[1, 3, 6])
    alone = [core.sweep(dataset, degrees=[1, 3, 6], lambdas=[each]).validation_errors for each in together.lambdas]
    assert together.grid(together.validation_errors) == approx(np.column_stack(alone), rel=1e-7)


def test_the_textbooks_leave_one_out_errors_for_auto_csv():
    frame = core.read_table(outside("files/Auto.csv")).frame
    search = core.sweep(frame, target="mpg", features=["horsepower"], degrees=range(1, 6), cv="leave-one-out")
    assert search.scores.validation_mse.round(2).tolist() == [24.23, 19.25, 19.33, 19.42, 19.03]
    assert search.chosen.degree == 2


def test_forward_chaining_never_trains_on_the_present_or_the_future():
    frame = noisy_table(90).assign(year=np.tile(np.arange(1990.0, 2020), 3))
    dataset = core.prepare(frame, target="y", features=["year"], test_share=0.1)
    assert dataset.plan.scheme == "forward"
    assert all(frame.year[train].max() < frame.year[held].min() for train, held in splits_of(dataset))
    assert frame.year[dataset.test.positions].min() == 2017


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
def test_test_rows_change_no_choice_and_no_coefficient(penalty):
    frame = noisy_table(100).assign(kind=list("ab") * 50)
    settings = {"target": "y", "features": ["x", "kind"], "penalty": penalty, "test_share": 0.25}
    before = core.fit(frame, **settings)
    tested = frame.iloc[before.dataset.test.positions]
    assert before.test.mse == approx(np.mean((before.model.predict(tested) - tested.y) ** 2))
    frame.loc[tested.index, ["y", "kind"]] = [-1e6, "A new level"]
    frame.loc[tested.index, "x"] += 1e3
    after = core.fit(frame, **settings)
    assert after.search.scores.equals(before.search.scores)
    assert after.model.coefficients.tolist() == before.model.coefficients.tolist()


def known_degree(seed, noise):
    random = np.random.default_rng(seed)
    degree, rows = seed % 5 + 1, int(np.exp(random.uniform(np.log(30), np.log(2000))))
    x = random.uniform(-1, 1, rows)
    weights = random.uniform(0.5, 1, degree + 1) * random.choice([-1, 1], degree + 1)
    return degree, pd.DataFrame(
        {"x": 40 * x + 100, "y": np.polynomial.legendre.legval(x, weights) + noise * random.normal(size=rows)}
    )


@pytest.mark.slow
def test_auto_finds_the_true_degree():
    tables = [known_degree(seed, 0.1) for seed in range(200)]
    assert np.mean([core.sweep(frame, target="y").chosen.degree == degree for degree, frame in tables]) >= 0.95


def test_noise_free_polynomials_get_their_own_degree():
    for degree, frame in (known_degree(seed, 0) for seed in range(30)):
        assert core.sweep(frame.assign(y=frame.y + 1e4), target="y").chosen.degree == degree


@pytest.mark.slow
def test_pure_noise_is_no_better_than_the_mean():
    tables = (known_degree(seed, 1e9)[1] for seed in range(200))
    assert np.mean([core.fit(frame, target="y").verdict.kind == "no better than the mean" for frame in tables]) >= 0.95


def test_a_weak_real_effect_is_not_called_noise():
    result = core.fit(core.read_table(outside("files/insurance.csv")).frame, target="charges", features=["bmi"])
    assert (result.model.degree, result.verdict.kind) == (1, "weak fit")


def test_the_temperature_forecast_is_plausible():
    result = core.fit(core.read_table(outside("files/GLB.Ts+dSST.csv")).frame, target="J-D", features=["Year"])
    assert 1 < result.model.predict({"Year": [2050]})[0] < 2.5


def test_a_candidate_that_a_fold_cannot_determine_has_no_score_and_says_why():
    scores = core.sweep(noisy_table(5), target="y", degrees=[3, 4, 5]).scores
    assert scores.validation_mse.isna().tolist() == [False, True, True]
    assert scores.note.tolist() == ["", "a fold's training rows do not determine it", "the rows do not determine it"]


def test_too_costly_a_method_is_refused_naming_another():
    with pytest.raises(InputError, match="Use k-fold"):
        core.sweep(noisy_table(201), target="y", penalty="lasso", cv="leave-one-out")


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_lambda_range_runs_from_no_effect_to_the_mean(penalty, unit):
    frame = noisy_table()
    frame["y"] *= unit
    errors = core.sweep(frame, target="y", degree=2, penalty=penalty).train_errors
    assert errors[0] == approx(core.fit(frame, target="y", degree=2).train.mse, rel=1e-3)
    assert errors[-1] > 0.8 * frame.y.var(ddof=0)


def test_the_lasso_path_reaches_zero_and_the_ridge_path_does_not():
    result = core.fit(noisy_table(), target="y", degree=4)
    lasso, ridge = (
        studies.regularization_path(result, result.settings.but(penalty=name), Watch()) for name in ("lasso", "ridge")
    )
    assert lasso.iloc[0].all()
    assert not lasso.iloc[-1].any()
    assert ridge.to_numpy().all()


@pytest.mark.parametrize(("rows", "advice"), [(25, "would help"), (5000, "would hardly help")])
def test_the_learning_curve_ends_at_the_validation_score_and_advises(rows, advice):
    result = core.fit(noisy_table(rows), target="y", degree=5, cv="k-fold")
    curve = studies.learning_curve(result, Watch())
    assert curve.validation_errors[-1] == approx(result.validation.mse)
    assert advice in curve.advice


def test_schemes_side_by_side_equal_each_by_itself():
    frame = noisy_table()
    result = core.fit(frame, target="y", degree=3)
    expected = [
        core.fit(frame, target="y", degree=3, cv=cv).validation.rmse
        for cv in ("k-fold", "leave-one-out", "holdout", "forward")
    ]
    assert studies.compare_schemes(result, Watch()).RMSE.tolist() == approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "name"), [(5, "x"), (12, "x"), (70, "year")])
def test_noise_on_few_rows_or_in_time_is_no_better_than_the_mean(rows, name):
    x = 1950 + np.arange(rows) * (1 if name == "year" else 2.5)
    tables = (pd.DataFrame({name: x, "y": np.random.default_rng(seed).normal(size=rows)}) for seed in range(150))
    assert np.mean([core.fit(frame, target="y").verdict.kind == "no better than the mean" for frame in tables]) >= 0.95


def test_heavy_tails_do_not_hide_a_plain_effect():
    frame = ccard.load_pandas().data
    assert all(core.fit(frame, target="AVGEXP", features="INCOME", seed=seed).model.degree for seed in range(10))
