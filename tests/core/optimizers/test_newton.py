"""Newton's method, against statsmodels, scikit-learn and glum."""

import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression

from core.curves.polynomial import Polynomial
from core.curves.terms import Family, Scaling
from core.dataset.rows import Rows
from core.objective.covariance import covariance_root
from core.objective.losses import Huber, Logistic, Multinomial, Poisson
from core.objective.on_rows import RowObjective
from core.optimizers.newton import NoOptimum, minimise, minimise_with_scale
from core.support.watch import Watch

TWO, THREE = Logistic(labels=("no", "yes")), Multinomial(labels=("a", "b", "c"))


def objective_for(x, y, loss, degree=1, lambda_=0.0, l1_share=0.0, weights=None):
    terms = Family((0,) * len(x), True, False).terms(degree)
    curve = Polynomial.of(terms, Scaling.none(len(x)))
    rows = Rows(x, y.astype(float), np.arange(len(y)), weights)
    return RowObjective.of(rows, curve, loss, np.eye(curve.size), np.arange(curve.size) > 0, lambda_, l1_share)


def fitted(objective):
    return objective.parameters(minimise(objective, np.zeros(objective.size), Watch()))


def assert_like(objective, expected):
    objective, theta = minimise_with_scale(objective, np.zeros(objective.size), Watch())
    assert objective.parameters(theta) == pytest.approx(expected.params.T, rel=1e-8)
    errors = np.linalg.norm(covariance_root(objective, theta).root, axis=1)
    assert errors == pytest.approx(expected.bse.T.ravel(), rel=1e-8)


def terms_of(objective):
    return objective.curve.jacobian(None, objective.rows.x).T


def labelled(rows, features=3, classes=2, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(features, rows))
    return x, np.argmax(random.normal(size=(classes, features)) @ x + random.gumbel(size=(classes, rows)), axis=0)


@pytest.mark.parametrize("rows", [300, 40_000])
def test_logistic_equals_statsmodels(rows):
    x, y = labelled(rows)
    objective = objective_for(x, y, TWO, degree=2)
    assert_like(objective, sm.Logit(y, terms_of(objective)).fit(disp=0, tol=1e-12))


def test_several_classes_equal_statsmodels():
    x, y = labelled(500, classes=3)
    objective = objective_for(x, y, THREE)
    assert_like(objective, sm.MNLogit(y, terms_of(objective)).fit(disp=0, tol=1e-12))


@pytest.mark.parametrize("size", [1, 1e7])
def test_weighted_poisson_equals_statsmodels(size):
    random = np.random.default_rng(1)
    x, weights = random.normal(size=(2, 400)), random.uniform(0.2, 1.8, 400)
    y = random.poisson(size * np.exp(1 + x[0] - x[1] / 2))
    objective = objective_for(x, y, Poisson(), weights=weights)
    peer = sm.GLM(y, terms_of(objective), sm.families.Poisson(), var_weights=weights)
    assert_like(objective, peer.fit(tol=1e-13, scale="X2"))


def test_huber_and_its_scale_equal_statsmodels():
    random = np.random.default_rng(2)
    x = random.normal(size=(2, 201))
    y = 3 + x[0] + random.standard_t(1.5, 201)
    objective = objective_for(x, y, Huber(scale=1.0))
    assert_like(objective, sm.RLM(y, terms_of(objective)).fit(conv="coefs", tol=1e-14, maxiter=500))


@pytest.mark.parametrize("l1_share", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("loss", [TWO, THREE])
def test_penalised_classes_equal_scikit_learn(loss, l1_share):
    x, y = labelled(200, classes=len(loss.classes))
    objective = objective_for(x, y, loss, 2, 3.0, l1_share)
    terms = terms_of(objective)
    peer = LogisticRegression(C=1 / 3, l1_ratio=l1_share, solver="saga", tol=1e-11, max_iter=10**5, random_state=0)
    expected = peer.fit(terms[:, 1:], y).predict_proba(terms[:, 1:]).T
    assert loss.probabilities(loss.predict(fitted(objective) @ terms.T)) == pytest.approx(expected, abs=1e-8)


def test_lasso_poisson_equals_glum():
    random = np.random.default_rng(3)
    x = random.normal(size=(6, 300))
    y = random.poisson(np.exp(x[0] - x[1] / 2))
    peer = GeneralizedLinearRegressor(family="poisson", alpha=30 / 300, l1_ratio=1, gradient_tol=1e-12).fit(x.T, y)
    theta = fitted(objective_for(x, y, Poisson(), 1, 30.0, 1.0))
    assert theta == pytest.approx([peer.intercept_, *peer.coef_], abs=1e-9)
    assert (theta == 0).sum() == (peer.coef_ == 0).sum() > 0


@pytest.mark.parametrize("rows", [2_000, 40_000])
def test_high_powers_of_a_skewed_feature_reach_the_minimum(rows):
    random = np.random.default_rng(4)
    x = random.lognormal(size=(1, rows))
    y = random.random(rows) < 1 / (1 + np.exp(-np.sin(x[0])))
    objective = objective_for(x, y, TWO, degree=7)
    theta, terms = fitted(objective), terms_of(objective)
    p = TWO.predict(terms @ theta)
    weighted_basis = np.linalg.qr(terms * np.sqrt(p * (1 - p))[:, None])[1]
    assert np.linalg.norm(np.linalg.solve(weighted_basis.T, (p - y) @ terms)) < 1e-6


@pytest.mark.parametrize("rows", [12, 600, 20_000])
@pytest.mark.parametrize("kind", ["everywhere", "in one level", "one class of three", "counts of zero"])
def test_separation_is_reported_and_ridge_cures_it(kind, rows):
    x, y = labelled(rows, features=1, seed=5)
    in_level = np.arange(rows) % (rows // 3) == 0
    x, y, loss = {
        "everywhere": (x, x[0] > 0.1, TWO),
        "in one level": (np.vstack([x, in_level]), y | in_level, TWO),
        "one class of three": (x, np.where(x[0] > 0.3, 2, np.arange(rows) % 2), THREE),
        "counts of zero": (np.vstack([x, in_level]), (y + 2) * ~in_level, Poisson()),
    }[kind]
    with pytest.raises(NoOptimum, match="Add a penalty"):
        fitted(objective_for(x, y, loss))
    objective = objective_for(x, y, loss, lambda_=1.0)
    assert np.abs(objective.gradient(minimise(objective, np.zeros(objective.size), Watch()))).max() < 1e-10


def test_one_overlapping_pair_is_not_separation():
    x = np.linspace(-1, 1, 2_000)[None]
    y = (x[0] > 0).astype(int)
    y[[999, 1_000]] = 1, 0
    objective = objective_for(x, y, TWO)
    assert np.abs(objective.gradient(fitted(objective))).max() < 1e-12


def test_memory_does_not_grow_with_rows_times_terms():
    x, y = labelled(150_000, features=44)
    objective = objective_for(x, y, TWO, lambda_=1.0)
    tracemalloc.start()
    fitted(objective)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(y) * objective.size / 4
