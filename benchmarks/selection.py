"""Choosing degree and λ, against scikit-learn: python -m benchmarks.selection"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import core
from benchmarks.common import report, table, timed
from tests.oracles import term_maker

DEGREES, LAMBDAS = range(1, 13), np.geomspace(1e-3, 1e4, 20)
FOLDS = KFold(10, shuffle=True, random_state=0)


def sweep(frame, **settings):
    """From the table, so dealing the folds and summarising them are in the time."""
    everything = {"degrees": DEGREES, "lambdas": LAMBDAS, "penalty": "ridge"} | settings
    return timed(lambda: core.sweep(frame, target="y", features=["x"], **everything), 7)


def grid_search():
    frame = table(100_000)
    grid = {"pipeline__polynomialfeatures__degree": list(DEGREES), "ridge__alpha": LAMBDAS}
    search = GridSearchCV(
        make_pipeline(term_maker(1), Ridge()), grid, cv=FOLDS, n_jobs=2, scoring="neg_mean_squared_error", refit=False
    )
    ours, result = sweep(frame, cv="k-fold")
    peer, _ = timed(lambda: search.fit(frame[["x"]].to_numpy(), frame.y.to_numpy()), 1)
    np.testing.assert_allclose(result.scores.validation_mse, -search.cv_results_["mean_test_score"], rtol=1e-7)
    report("ridge, 10-fold, 100k rows / GridSearchCV, 2 jobs", ours, peer, 1000)


def ridge_cv(rows, cv, target):
    frame = table(rows)
    x, y = frame[["x"]].to_numpy(), frame.y.to_numpy()
    ours, result = sweep(frame, cv=cv)
    peer, scores = timed(
        lambda: [RidgeCV(LAMBDAS).fit(term_maker(degree).fit_transform(x), y).best_score_ for degree in DEGREES],
        1 if rows > 1e5 else 3,
    )
    # RidgeCV always leaves one out, so only that scheme can agree closely.
    np.testing.assert_allclose(
        result.validation_mse.min(axis=1), -np.array(scores), rtol=1e-3 if cv == "k-fold" else 1e-7
    )
    report(f"ridge, {cv}, {rows:,} rows / RidgeCV per degree", ours, peer, target)


def lasso_cv():
    frame, lambdas = table(1_000_000), np.geomspace(1e2, 1e6, 50)
    x, y = frame[["x"]].to_numpy(), frame.y.to_numpy()
    ours, result = sweep(frame, cv="k-fold", degrees=[10], lambdas=lambdas, penalty="lasso")
    warnings.simplefilter("ignore", ConvergenceWarning)
    peer, fitted = timed(lambda: LassoCV(alphas=lambdas / 900_000, cv=FOLDS).fit(term_maker(10).fit_transform(x), y), 3)
    np.testing.assert_allclose(result.validation_mse[0], fitted.mse_path_.mean(axis=1)[::-1], rtol=2e-3)
    report("lasso, degree 10, 50 λ, 10-fold, 1M rows / LassoCV", ours, peer, 15)


if __name__ == "__main__":
    ridge_cv(1_000_000, "k-fold", 100)
    ridge_cv(100_000, "leave-one-out", 20)
    lasso_cv()
    grid_search()
