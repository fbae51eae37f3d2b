from itertools import islice

import numpy as np
import pytest
from pytest import approx

import core
from core.explain.races import race_methods, race_rates, race_scalings
from core.optimizers.descent.batches import epochs
from core.support.watch import Watch
from tests.oracles import design_matrix, noisy_table

PLAIN = {"target": "y", "degree": 3, "precondition": False}


def reference_path(X, y, batches, size, rate, update="plain", ridge=0.0, lasso=0.0, tau=np.inf, whitener=None):
    """The textbook's loop, a row at a time."""
    W = np.eye(X.shape[1]) if whitener is None else whitener
    theta, mean, square = np.zeros((3, X.shape[1]))
    penalised, path = np.arange(X.shape[1]) > 0, [theta]
    for step, batch in enumerate(batches):
        gradient = sum((X[row] @ theta - y[row]) * X[row] + ridge / len(y) * penalised * theta for row in batch) / size
        direction = gradient = W.T @ gradient
        if update == "momentum":
            direction = mean = 0.9 * mean + gradient
        elif update == "adam":
            mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
            direction = mean / (1 - 0.9 ** (step + 1)) / (np.sqrt(square / (1 - 0.999 ** (step + 1))) + 1e-8)
        alpha = rate / (1 + step / tau)
        theta = theta - alpha * W @ direction
        theta = np.sign(theta) * np.maximum(np.abs(theta) - alpha * lasso / len(y) * penalised, 0)
        path.append(theta)
    return np.array(path)


@pytest.mark.parametrize(("optimizer", "size"), [("batch", 50), ("mini-batch", 8), ("sgd", 1)])
@pytest.mark.parametrize(
    "extra",
    [
        {},
        {"update": "momentum"},
        {"update": "adam"},
        {"schedule": "decaying"},
        {"precondition": True},
        {"precondition": True, "schedule": "decaying"},
        {"penalty": "ridge", "lambda_": 4},
        {"penalty": "lasso", "lambda_": 4},
    ],
    ids=str,
)
def test_iterates_equal_a_plain_loop(optimizer, size, extra):
    frame, steps = noisy_table(50), 3000 if optimizer == "sgd" else 120
    settings = PLAIN | {"optimizer": optimizer, "batch_size": size, "learning_rate": 0.004, "step_tolerance": 1e-100}
    result = core.fit(frame, **settings | extra, max_iterations=steps, seed=3)
    dealt = frame.iloc[result.dataset.training.positions]
    X, y = design_matrix(dealt, 3), dealt.y.to_numpy()
    orders = epochs(result.dataset, 3)
    batches = [
        order[start : start + size] for order in [next(orders) for _ in range(steps)] for start in range(0, 50, size)
    ]
    strength = {extra["penalty"]: 4} if "penalty" in extra else {}
    whitener = np.linalg.inv(np.linalg.cholesky(X.T @ X / 50)).T if extra.get("precondition") else None
    tau = np.inf
    if "schedule" in extra:
        # As docs/mathematics.md has it.
        tau = 8 / (0.004 * (1 if whitener is not None else np.linalg.eigvalsh(X.T @ X / 50)[0]))
        tau = tau if whitener is not None or optimizer == "batch" else min(tau, steps / 100)
    expected = reference_path(
        X, y, batches[:steps], size, 0.004, extra.get("update"), tau=tau, whitener=whitener, **strength
    )
    history = result.run.history
    assert history.steps == steps
    assert history.thetas == approx(expected[history.iterations], abs=1e-8)
    penalty = (
        4 * (strength.keys() == {"ridge"}) * np.sum(expected[-1, 1:] ** 2)
        + 8 * ("lasso" in strength) * np.abs(expected[-1, 1:]).sum()
    )
    assert history.costs[-1] == approx((np.sum((X @ expected[-1] - y) ** 2) + penalty) / 100)


def test_a_mini_batch_of_all_rows_is_batch():
    settings = PLAIN | {"learning_rate": 0.1, "max_iterations": 15}
    batch, mini = (
        core.fit(noisy_table(9000), **settings, optimizer=name, batch_size=9000) for name in ("batch", "mini-batch")
    )
    assert mini.run.history.thetas == approx(batch.run.history.thetas, abs=1e-12)


@pytest.mark.parametrize("cv", ["k-fold", "forward"])
def test_each_epoch_is_reshuffled_and_seeded(cv):
    def rows_by_epoch(seed):
        dataset = core.prepare(noisy_table(30), target="y", cv=cv, seed=seed)
        return [tuple(dataset.training.positions[order]) for order in islice(epochs(dataset, seed), 3)]

    assert rows_by_epoch(5) == rows_by_epoch(5)
    assert {tuple(sorted(rows)) for rows in rows_by_epoch(5)} == {tuple(range(30))}
    assert len({*rows_by_epoch(5), *rows_by_epoch(6), tuple(range(30))}) == 7


@pytest.mark.parametrize("penalty", ["none", "ridge", "elastic-net"])
def test_gradients_match_finite_differences(penalty):
    problem = core.fit(noisy_table(), **PLAIN, penalty=penalty, lambda_=0 if penalty == "none" else 3).problem
    theta, nudges = np.array([1.0, -2.0, 0.5, 3.0]), 1e-6 * np.eye(4)
    measured = (problem.objective.value(theta + nudges) - problem.objective.value(theta - nudges)) / 2e-6
    assert problem.objective.steepest_slope(theta) == approx(measured, rel=1e-6)
    assert problem.excess(theta) == approx(problem.objective.value(theta) - problem.optimum_cost)


@pytest.mark.parametrize("optimizer", ["mini-batch", "sgd"])
@pytest.mark.parametrize("draw", ["uniform", "lognormal"])
@pytest.mark.parametrize(("rows", "degree"), [(100, 1), (100, 5), (5_000, 3), (1_000_000, 2)])
def test_noisy_methods_arrive_untuned(optimizer, draw, rows, degree):
    frame = noisy_table(rows, degree, draw)
    result = core.fit(frame, target="y", degree=degree, optimizer=optimizer)
    best = np.polynomial.Polynomial.fit(frame.x, frame.y, degree)(frame.x)
    assert result.status == "converged"
    assert np.mean((result.model.predict(frame) - frame.y) ** 2) <= 1.001 * np.mean((best - frame.y) ** 2)


@pytest.mark.parametrize("update", ["plain", "momentum", "adam"])
@pytest.mark.parametrize("optimizer", ["batch", "mini-batch", "sgd"])
@pytest.mark.parametrize(("precondition", "unit"), [(True, 1e-9), (True, 1e6), (False, 1)])
def test_every_automatic_rate_arrives(optimizer, update, precondition, unit):
    frame = noisy_table(300)
    frame["y"] *= unit
    result = core.fit(
        frame, target="y", degree=3, optimizer=optimizer, update=update, precondition=precondition, start="random"
    )
    assert result.status == "converged"


def test_proximal_steps_reach_true_zeros():
    result = core.fit(noisy_table(), target="y", degree=4, penalty="lasso", lambda_=8, optimizer="batch")
    assert result.status == "converged"
    assert (result.run.theta == 0).tolist() == (result.problem.optimum == 0).tolist() != [False] * 5


@pytest.mark.parametrize(
    ("rule", "reason"),
    [("gradient_tolerance", "gradient"), ("step_tolerance", "step was shorter"), ("cost_tolerance", "cost changed")],
)
def test_a_stop_rule_is_reported_and_is_no_arrival_when_far_away(rule, reason):
    near, far = (core.fit(noisy_table(), target="y", degree=2, **{rule: tolerance}) for tolerance in (1e-7, 0.5))
    assert (near.run.method, near.status, far.status) == ("batch", "converged", "unfinished")
    assert reason in near.run.reason


def test_divergence_is_caught_early_with_its_history():
    result = core.fit(noisy_table(), **PLAIN, learning_rate=5, max_iterations=10**6)
    assert (result.status, result.model) == ("diverged", None)
    assert 1 < result.iterations < 20
    assert np.isfinite(result.run.history.costs).all()


def test_a_long_run_keeps_a_thin_history_and_gives_way():
    settings = PLAIN | {"textbook": True, "max_iterations": 10**8}
    stopped = core.fit(noisy_table(), **settings | {"max_iterations": 60_000})
    assert (stopped.iterations, len(stopped.run.history.costs) < 1_500) == (60_000, True)
    assert "time limit" in core.fit(noisy_table(), **settings, watch=Watch(1)).run.reason

    def abandon(task, share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        core.fit(noisy_table(), **settings, watch=Watch(report=abandon))


@pytest.mark.parametrize(
    "broken",
    [
        {"learning_rate": 3},
        {"learning_rate": 1e-6, "max_iterations": 100},
        {"max_iterations": 3},
        {"textbook": True, "learning_rate": 1, "degree": 1},
        {"textbook": True, "degree": 6},
        {"optimizer": "sgd", "learning_rate": 2},
        {"update": "momentum", "learning_rate": 50},
        {"precondition": False, "optimizer": "batch", "degree": 9},
        {"penalty": "lasso", "lambda_": 1e-3, "degree": 9, "max_iterations": 10},
    ],
    ids=str,
)
def test_the_offered_repair_works(broken):
    failed = core.fit(noisy_table(), **{"target": "y", "degree": 3} | broken)
    assert failed.verdict.kind == failed.status != "converged"
    assert core.fit(failed.dataset, failed.settings, **failed.verdict.remedy.changes).status == "converged"


def test_races_show_what_they_promise():
    result = core.fit(noisy_table(), target="y", degree=2)
    arguments = result.problem, result.settings, Watch()
    small, good, oscillating, divergent = race_rates(*arguments)
    assert good.gaps[-1] < oscillating.gaps[-1] < oscillating.gaps[0] < divergent.gaps[-1]
    assert good.gaps[-1] < small.gaps[-1]
    assert np.mean(np.diff(np.sign(np.diff(oscillating.run.history.thetas[:, 1]))) != 0) > 0.8
    assert [each.run.steps_per_epoch for each in race_methods(*arguments)] == [1, 4, 80]
    raw, standardised, preconditioned = race_scalings(*arguments)[0]
    assert raw.run.status == "unfinished"
    assert preconditioned.run.history.steps < standardised.run.history.steps
