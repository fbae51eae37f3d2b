"""Classes, counts and outliers, from a table to a model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import core
from tests.outside import outside


def labelled(rows, classes=2, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal([50, 3], [10, 1], size=(rows, 2))
    leads = ((x - [50, 3]) / [10, 1]) @ random.normal(size=(2, classes)) * 1.5 + random.gumbel(size=(rows, classes))
    y = leads.argmax(axis=1)
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y if classes == 2 else np.array(list("pqrst"))[y]})


def counts(rows):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"a": random.uniform(0, 10, rows), "b": random.normal(size=rows)})
    return frame.assign(y=random.poisson(np.exp(0.3 * frame.a) * random.gamma(4, 0.25, rows)))


def exercise(name):
    return pd.read_csv(outside(f"files/{name}.txt"), names=["a", "b", "y"])


def refitted(result, frame, peer):
    """The peer's predictions for each of our folds, with those rows' targets."""
    dataset = result.dataset
    x, y = frame[["a", "b"]].to_numpy()[dataset.training.positions], dataset.training.y
    predict = peer.predict_proba if dataset.classes else peer.predict
    pieces = []
    for split in dataset.plan.splits:
        kept, held = (dataset.plan.indices(parts) for parts in (split.training, split.held_out))
        peer.fit(x[kept], y[kept])
        pieces.append(predict(x[held]))
    return dataset.held_out.y, np.concatenate(pieces)


def peer_of(degree, last):
    return make_pipeline(StandardScaler(), PolynomialFeatures(degree, include_bias=False), StandardScaler(), last)


def logistic(lambda_):
    return LogisticRegression(C=1 / lambda_ if lambda_ else np.inf, solver="newton-cholesky", tol=1e-12)


def test_the_admissions_exercise():
    result = core.fit(exercise("ex2data1"), target="y", degree=1)
    assert result.run.history.costs[0] == pytest.approx(0.693147, abs=1e-6)
    assert result.model.cost == pytest.approx(0.203498, abs=1e-6)
    assert result.model.coefficients == pytest.approx([-25.161334, 0.206232, 0.201472], abs=1e-6)
    assert result.train.accuracy == 0.89
    assert result.model.predict_proba({"a": 45, "b": 85})[0, 1] == pytest.approx(0.776291, abs=1e-6)


def test_the_microchips_exercise():
    result = core.fit(exercise("ex2data2"), target="y", degree=6, scaling="none", penalty="ridge", lambda_=1)
    found = result.model.cost, result.model.coefficients[0], result.train.accuracy
    assert found == pytest.approx((0.529003, 1.272740, 0.830508), abs=1e-6)


def test_default_on_balance():
    model = core.fit(
        pd.read_csv(outside("tables/default.csv.gz")), target="default", features="balance", degree=1
    ).model
    assert model.coefficients == pytest.approx([-10.651331, 0.00549892], rel=1e-6)
    assert model.std_errors == pytest.approx([0.361169, 0.00022038], rel=2e-5)


@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize("kind", ["two classes", "three classes", "poisson", "huber"])
def test_coefficients_and_errors_equal_statsmodels(kind, rows):
    is_number = kind in ("poisson", "huber")
    frame = counts(rows) if is_number else labelled(rows, 2 if kind == "two classes" else 3)
    x = sm.add_constant(frame[["a", "b"]].to_numpy())
    expected = {
        "two classes": lambda: sm.Logit(frame.y, x).fit(disp=0, tol=1e-12),
        "three classes": lambda: sm.MNLogit(frame.y, x).fit(disp=0, tol=1e-12),
        "poisson": lambda: sm.GLM(frame.y, x, sm.families.Poisson()).fit(tol=1e-13, scale="X2"),
        "huber": lambda: sm.RLM(frame.y, x).fit(conv="coefs", tol=1e-13, maxiter=500),
    }[kind]()
    model = core.fit(frame, target="y", degree=1, loss=kind if is_number else "auto").model
    assert model.coefficients == pytest.approx(np.ravel(expected.params.T), rel=1e-8, abs=1e-9)
    assert model.std_errors == pytest.approx(np.ravel(expected.bse.T), rel=1e-8)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("lambda_", [0, 2])
def test_validation_scores_equal_scikit_learn_on_the_same_folds(classes, lambda_):
    frame = labelled(400, classes)
    result = core.fit(frame, target="y", degree=2, penalty="ridge", lambda_=lambda_)
    y, probabilities = refitted(result, frame, peer_of(2, logistic(lambda_)))
    assert result.validation.log_loss == pytest.approx(metrics.log_loss(y, probabilities), rel=1e-8)
    assert result.validation.accuracy == metrics.accuracy_score(y, probabilities.argmax(axis=1))


@pytest.mark.parametrize("lambda_", [0.01, 300, 30_000])
def test_one_step_scores_large_folds_as_refits_do(lambda_):
    frame = labelled(12_000)
    sweep = core.sweep(frame, target="y", degrees=[2], penalty="ridge", lambdas=[0.01, 10, 300, 3_000, 30_000])
    expected = metrics.log_loss(*refitted(sweep, frame, peer_of(2, logistic(lambda_))))
    assert sweep.at(2, lambda_).validation_error == pytest.approx(expected, abs=2e-4 if lambda_ > 1 else 2e-5)


def test_counts_are_validated_on_their_deviance():
    frame = counts(200)
    result = core.fit(frame, target="y", degree=1, loss="poisson")
    peer = peer_of(1, PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12))
    assert result.validation.deviance == pytest.approx(metrics.mean_poisson_deviance(*refitted(result, frame, peer)))


@pytest.mark.parametrize("is_separated", [False, True])
def test_textbook_steps_equal_a_plain_loop(is_separated):
    frame = labelled(60)
    frame = frame.assign(y=(frame.b > 3).astype(int)) if is_separated else frame
    x, theta = sm.add_constant(frame[["a", "b"]].to_numpy()), np.zeros(3)
    for _ in range(300):
        theta -= 0.001 * (1 / (1 + np.exp(-x @ theta)) - frame.y.to_numpy()) @ x / len(x)
    result = core.fit(frame, target="y", degree=1, textbook=True, learning_rate=0.001, max_iterations=300)
    assert result.model.coefficients == pytest.approx(theta, rel=1e-10)
    assert any("no minimum" in note for note in result.notes) == is_separated


@pytest.mark.parametrize("optimizer", ["batch", "mini-batch", "sgd"])
@pytest.mark.parametrize("classes", [2, 3])
def test_every_descent_arrives(optimizer, classes):
    frame = labelled(120, classes)
    result = core.fit(frame, target="y", degree=1, optimizer=optimizer)
    assert result.status == "converged"
    assert result.train.log_loss == pytest.approx(core.fit(frame, target="y", degree=1).train.log_loss, rel=2e-3)


@pytest.mark.parametrize("rows", [30, 25_000])
@pytest.mark.parametrize("settings", [{}, {"degree": 1}, {"curve": "polynomial"}])
def test_separated_classes_get_a_finite_model_and_a_reason(rows, settings):
    x = np.linspace(0, 10, rows)
    result = core.fit(pd.DataFrame({"x": x, "y": np.where(x > 4, "yes", "no")}), target="y", **settings)
    assert list(result.model.predict({"x": [1, 3, 5, 9]})) == ["no", "no", "yes", "yes"]
    assert result.validation.accuracy > 0.9
    assert any("separate" in note for note in result.notes)
    assert result.verdict.kind == "good fit"


def test_a_rare_level_of_one_class_is_noticed_in_a_large_table():
    frame = labelled(30_000).assign(site=["main"] * 29_990 + ["annex"] * 10)
    frame.loc[frame.site == "annex", "y"] = 1
    result = core.fit(frame, target="y", degree=1)
    assert result.model.lambda_ == 1
    assert np.abs(result.model.coefficients).max() < 30


def test_the_threshold_moves_the_scores_and_is_saved_with_no_refit(tmp_path):
    dataset = core.prepare(labelled(300), target="y", degree=1)
    usual, eager = core.fit(dataset), core.fit(dataset, threshold=0.2)
    assert eager.problem is usual.problem
    assert eager.validation.recall > usual.validation.recall
    eager.model.save(tmp_path / "model.json")
    frame = labelled(50, seed=3)
    assert (
        core.load_model(tmp_path / "model.json").predict(frame) == (usual.model.predict_proba(frame)[:, 1] >= 0.2)
    ).all()


def test_leaving_out_each_of_many_rows_is_refused():
    with pytest.raises(core.InputError, match="Use k-fold"):
        core.fit(labelled(300), target="y", degree=1, cv="leave-one-out")


def test_separation_by_sheer_number_of_terms_is_called_overfitting():
    result = core.fit(labelled(60), target="y", degree=7)
    assert result.train.accuracy > 0.95
    assert result.verdict.kind == "overfit"
    assert any("So many terms" in note for note in result.notes)


def test_high_accuracy_on_a_rare_class_is_not_praised():
    random = np.random.default_rng(2)
    x = random.normal(size=2_000)
    frame = pd.DataFrame({"x": x, "y": np.where(random.logistic(size=2_000) < 1.5 * x - 4.5, "ill", "well")})
    result = core.fit(frame, target="y")
    assert result.validation.accuracy > 0.96
    assert result.verdict.kind == "weak fit"
    assert "accuracy says little" in result.verdict.sentence
    assert core.fit(frame, target="y", **result.verdict.remedy.changes).validation.recall > 0.6


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(["a"] * 12, "only one class"), (["a", "b"] * 5 + ["a", "c"], "only one row"), (list("abcdefghijkl"), "ids")],
)
def test_a_target_that_cannot_be_learned_is_refused_with_its_cause(labels, cause):
    with pytest.raises(core.InputError, match=cause):
        core.fit(pd.DataFrame({"x": np.arange(12.0) ** 2, "y": labels}), target="y")


def test_trials_at_a_few_doses_are_not_held_out_a_dose_at_a_time():
    dose = np.repeat([1.0, 2, 4, 8, 16], 20)
    died = np.random.default_rng(0).logistic(size=100) < 2 * np.log(dose / 4)
    result = core.fit(pd.DataFrame({"dose": dose, "died": died}), target="died")
    assert result.dataset.groups is None
    assert result.verdict.kind == "good fit"
