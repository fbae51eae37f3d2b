"""Descent and prediction against their peers: python -m benchmarks.fitting"""

import numpy as np
from sklearn.linear_model import SGDRegressor

import core
from benchmarks.common import finish, powers_of, report, table, timed
from tests.oracles import design_matrix, pipeline, term_maker


def batch_steps():
    frame, rate = table(1_000_000), 0.2
    X, y = np.asfortranarray(design_matrix(frame, 5)), frame.y.to_numpy()

    def loop():
        theta = np.zeros(6)
        for _ in range(1000):
            theta -= rate * (X.T @ (X @ theta - y)) / len(y)
        return theta

    settings = {"degree": 5, "precondition": False, "learning_rate": rate, "max_iterations": 1000}
    ours, result = timed(lambda: core.fit(frame, target="y", features=["x"], **settings), 9)
    peer, theta = timed(loop, 1)
    assert result.iterations == 1000
    np.testing.assert_allclose(result.run.theta, theta, atol=1e-8)
    report("1,000 batch steps, degree 5, 1M rows / NumPy loop", ours, peer, 50)

    def on_normal_equations():
        terms = powers_of(frame, 5)
        gram, pull, theta = terms @ terms.T / len(y), terms @ y / len(y), np.zeros(6)
        for _ in range(1000):
            theta -= 0.01 * (gram @ theta - pull)

    report("  the limit: the same steps on XᵀX, with no validation", ours, timed(on_normal_equations)[0])


def stochastic_steps():
    frame = table(200_000)
    settings = {"target": "y", "features": ["x"], "degree": 5, "optimizer": "sgd"}
    terms, y = term_maker(5).fit_transform(frame[["x"]]), frame.y.to_numpy()
    ours, result = timed(lambda: core.fit(frame, **settings), 9)
    peer, regressor = timed(lambda: SGDRegressor(penalty=None, random_state=0).fit(terms, y))
    assert result.status == "converged"
    report("stochastic descent to 0.1%, 200k rows / SGDRegressor", ours, peer, 2)
    excess = np.mean((regressor.predict(terms) - y) ** 2) / 2 / result.problem.optimum_cost - 1
    print(f"  (ours stops by knowing the optimum; SGDRegressor stops by its own rule, {excess:.2%} above it)")

    X = design_matrix(frame, 5)

    def loop():
        theta = np.zeros(6)
        for row in np.random.default_rng(0).permutation(len(y)):
            x = X[row]
            theta -= 1e-4 * (x @ theta - y[row]) * x
        return theta

    dataset = core.prepare(frame, **settings, precondition=False, max_iterations=len(y))
    rates = iter(np.linspace(1e-4, 1.1e-4, 9))  # a repeated fit would be remembered
    ours, result = timed(lambda: core.fit(dataset, learning_rate=next(rates)), 9)
    assert result.iterations == len(y)
    report("one single-row epoch, 200k rows / Python loop", ours, timed(loop, 3)[0], 10)


def prediction():
    frame = table(1_000_000)
    model = core.fit(frame, target="y", features=["x"], degree=10).model
    fitted = pipeline(10).fit(frame[["x"]], frame.y)
    (ours, predicted), (peer, expected) = (
        timed(lambda: model.predict(frame)),
        timed(lambda: fitted.predict(frame[["x"]])),
    )
    np.testing.assert_allclose(predicted, expected, atol=1e-8)
    report("predict 1M rows, degree 10 / scikit-learn's pipeline", ours, peer, 2)


if __name__ == "__main__":
    batch_steps()
    stochastic_steps()
    prediction()
    finish()
