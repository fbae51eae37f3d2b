"""Choosing degree and λ, against scikit-learn: python -m benchmarks.selection"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import core
from benchmarks.common import QUICK, finish, powers_of, report, table, timed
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
        result.grid(result.validation_errors).min(axis=1), -np.array(scores), rtol=1e-3 if cv == "k-fold" else 1e-7
    )
    report(f"ridge, {cv}, {rows:,} rows / RidgeCV's leave-one-out", ours, peer, target)


def lasso_cv():
    frame, lambdas = table(1_000_000), np.geomspace(1e2, 1e6, 50)
    x, y = frame[["x"]].to_numpy(), frame.y.to_numpy()
    ours, result = sweep(frame, cv="k-fold", degrees=[10], lambdas=lambdas, penalty="lasso")
    warnings.simplefilter("ignore", ConvergenceWarning)
    peer, fitted = timed(lambda: LassoCV(alphas=lambdas / 900_000, cv=FOLDS).fit(term_maker(10).fit_transform(x), y), 3)
    np.testing.assert_allclose(result.validation_errors, fitted.mse_path_.mean(axis=1)[::-1], rtol=2e-3)
    report("lasso, degree 10, 50 λ, 10-fold, 1M rows / LassoCV", ours, peer, 15)


def wide_lasso():
    frame = table(5_000, 8)
    x, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    ours, result = timed(lambda: core.sweep(frame, target="y", degrees=[4], penalty="lasso"), 3)
    warnings.simplefilter("ignore", ConvergenceWarning)

    def peer(**settings):
        return timed(lambda: LassoCV(cv=FOLDS, **settings).fit(term_maker(4).fit_transform(x), y), 1)

    seconds, fitted = peer(alphas=np.array(result.lambdas) / 4_500)
    np.testing.assert_allclose(result.best.validation_error, fitted.mse_path_.mean(axis=1).min(), rtol=5e-3)
    report("lasso, 495 terms, 10-fold, 5,000 rows / LassoCV, the same 20 λ", ours, seconds, 2)
    report("  against LassoCV's own 100 λ", ours, peer()[0])


def normal_equations():
    """The limit: XᵀX for each fold, with no shuffle and no scaling inside the folds."""
    frame = table(1_000_000)

    def search():
        parts = [np.vstack([powers_of(frame, 12), frame.y])]
        grams = [part @ part.T for part in np.array_split(parts[0], 10, axis=1)]
        for held in grams:
            training = sum(grams) - held
            for size in range(2, 14):
                ridges = LAMBDAS[:, None, None] * np.diag(np.arange(size) > 0)
                np.linalg.solve(training[:size, :size] + ridges, training[:size, -1:])
        return np.linalg.solve(sum(grams)[:-1, :-1], sum(grams)[:-1, -1])

    peer, theta = timed(search)
    report("  the limit: the same search on XᵀX", sweep(frame, cv="k-fold")[0], peer)
    exact = core.fit(frame, target="y", degree=12).model.parameters
    print(
        f"  (at degree 12 its coefficients agree with QR's to {-np.log10(np.abs(theta / exact - 1).max()):.1f} digits)"
    )


if __name__ == "__main__":
    ridge_cv(100_000, "leave-one-out", 20)
    normal_equations()
    wide_lasso()
    if not QUICK:
        ridge_cv(1_000_000, "k-fold", 100)
        lasso_cv()
        grid_search()
    finish()
