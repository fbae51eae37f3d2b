"""Logistic regression, against scikit-learn and glum: python -m benchmarks.classes"""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import core
from benchmarks.common import QUICK, check, finish, report, timed
from core.optimizers.solve import solve
from core.support.watch import Watch
from core.validation.sweep import dataset_loss, polynomial_candidates

ROWS = 200_000 if QUICK else 1_000_000
LAMBDAS = np.geomspace(1e-4, 1e4, 10)  # LogisticRegressionCV's own
PEERS = {
    "newton-cholesky": LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8),
    "lbfgs": LogisticRegression(C=np.inf, tol=1e-8, max_iter=1_000),
    "glum": GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-8),
}


def labelled(rows, features):
    """Each feature has a correlation of 0.7 with the one before it."""
    random = np.random.default_rng(5)
    x = random.normal(size=(features, rows))
    for place in range(1, features):
        x[place] = 0.7 * x[place - 1] + 0.51**0.5 * x[place]
    log_odds = 1.5 * np.sin(1.5 * x[0]) + random.normal(size=features) @ x / features**0.5
    columns = {f"x{place}": 50 + 10 * values for place, values in enumerate(x)}
    return pd.DataFrame(columns | {"y": 1 * (random.logistic(size=rows) < log_odds)}), list(columns)


def terms_of(frame, features, degree):
    x = StandardScaler().fit_transform(frame[features].to_numpy())
    if degree == 1:
        return x
    return StandardScaler().fit_transform(PolynomialFeatures(degree, include_bias=False).fit_transform(x))


def coefficients_only(frame, features, degree):
    dataset = core.prepare(frame, target="y", features=features, degree=degree)
    loss = dataset_loss(dataset, dataset.settings)
    return solve(polynomial_candidates(dataset, dataset.settings, loss, [degree], [0.0])[0], dataset, Watch())


def one_fit(feature_count, degree):
    """Ours also validates by 10 folds, scores both sets of predictions, descends and gives standard errors."""
    frame, features = labelled(ROWS, feature_count)
    ours, result = timed(lambda: core.fit(frame, target="y", features=features, degree=degree), 3)
    times = {}
    for name, peer in PEERS.items():
        times[name], _ = timed(lambda peer=peer: peer.fit(terms_of(frame, features, degree), frame.y), 2)
        np.testing.assert_allclose(result.problem.optimum[1:], np.ravel(peer.coef_), atol=1e-4)
    fastest = min(times, key=times.get)
    report(f"logistic, {ROWS:,} rows, {feature_count} features, degree {degree} / {fastest}", ours, times[fastest], 2)
    bare, _ = timed(lambda: coefficients_only(frame, features, degree), 3)
    report("  the coefficients alone, which is all that the peer gives", bare, times[fastest])


def choosing_lambda():
    rows = 50_000 if QUICK else 200_000
    frame, features = labelled(rows, 20)
    settings = {"target": "y", "features": features, "degree": 1, "penalty": "ridge"}
    ours, sweep = timed(lambda: core.sweep(frame, lambdas=LAMBDAS, **settings))
    plan, positions = sweep.dataset.plan, sweep.dataset.training.positions
    folds = [
        [np.sort(positions[plan.indices(each)]) for each in (split.training, split.held_out)] for split in plan.splits
    ]
    peer = LogisticRegressionCV(
        Cs=1 / LAMBDAS, l1_ratios=[0], cv=folds, scoring="neg_log_loss", tol=1e-6, max_iter=1_000
    )
    peer.set_params(use_legacy_attributes=False)
    theirs, _ = timed(lambda: peer.fit(terms_of(frame, features, 1), frame.y), 1)
    np.testing.assert_allclose(sweep.validation_errors, -peer.scores_.mean(axis=0).ravel(), atol=1e-4)
    report(f"ridge logistic, 10 λ, 10-fold, {rows:,} rows / LogisticRegressionCV", ours, theirs, 30)


def memory():
    frame, features = labelled(ROWS // 2, 4)
    peaks = []
    for degree in (1, 3):
        tracemalloc.start()
        core.fit(frame, target="y", features=features, degree=degree)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    terms = 8 * len(frame) * 30 / 1e6
    finding = (
        f"memory, 5 terms {peaks[0]:.0f} MB, 35 terms {peaks[1]:.0f} MB; the added terms would take {terms:.0f} MB"
    )
    check(finding, peaks[1] - peaks[0] < terms / 2)


if __name__ == "__main__":
    warnings.simplefilter("ignore", FutureWarning)
    one_fit(1, 5)
    one_fit(20, 1)
    choosing_lambda()
    memory()
    finish()
