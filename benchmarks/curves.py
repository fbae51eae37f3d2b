"""Named curves, formulas and auto on one feature, for truth and for speed: python -m benchmarks.curves [--quick]"""

import json

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit, differential_evolution

import core
from benchmarks.bench_tables import bench_table, polynomial_table
from benchmarks.common import QUICK, check, finish, report, table, timed
from core.objective.candidate import Candidate
from core.optimizers.many_starts import minimise
from core.support.watch import Watch
from tests.outside import DATA


def report_share(job, share, target):
    check(f"{job:<66} {share:8.1%}  target {target:.0%}", share >= target)


def bench_tables():
    misses = []
    for each in map(bench_table, range(60 if QUICK else 600)):
        model = core.fit(each.frame, target="y").model
        misses.append(each.miss(model.predict(pd.DataFrame({"x": each.between}))))
    report_share("bench tables within 1.5 noise SD of the truth", np.mean(np.array(misses) <= 1.5), 0.97)
    report_share(f"within 5, the worst being {max(misses):.1f}", np.mean(np.array(misses) <= 5), 1)


def true_degrees():
    seeds = np.arange(50 if QUICK else 500)
    right = np.array([core.fit(polynomial_table(seed), target="y").model.degree == seed % 5 for seed in seeds])
    report_share("the true degree is found", right[seeds % 5 > 0].mean(), 0.95)
    report_share("pure noise is the mean", right[seeds % 5 == 0].mean(), 0.95)


def unaided(problem):
    """The time to find this problem's minimum from no start, and the parameters there."""
    candidate = Candidate(problem.curve, problem.loss, "", problem.size)
    return timed(lambda: minimise(candidate, problem.rows, Watch())[1], 3)


def nist_minimum(name, certified):
    """The peer is given a box round the certified values, and is stopped as soon as it reaches their cost."""
    frame = pd.read_csv(DATA / "nist-nonlinear" / f"{name}.csv")
    problem = core.fit(frame, target="y", formula=certified["formula"]).problem
    goal = float(certified["rss"]) * (1 + 1e-6) + 1e-20

    def cost(theta):
        with np.errstate(all="ignore"):
            return np.fmin(np.sum((problem.curve.raw(theta, problem.rows.x) - problem.rows.y) ** 2), 1e100)

    def is_there(intermediate_result):
        return intermediate_result.fun <= goal

    ours, theta = unaided(problem)
    assert cost(theta) <= goal, name
    box = np.sort(np.outer(np.array(certified["parameters"], dtype=float), [0.1, 10]), axis=1)
    peer, _ = timed(lambda: differential_evolution(cost, box, rng=0, tol=0, callback=is_there, polish=False), 1)
    return ours, peer


def nist_minima():
    sets = list(json.loads((DATA / "nist-nonlinear" / "certified.json").read_text()).items())[:: 6 if QUICK else 1]
    ours, peer = np.sum([nist_minimum(*each) for each in sets], axis=0)
    report(f"{len(sets)} of NIST's minima with no start / differential_evolution", ours, peer, 10)


def auto_on_few_rows():
    frame = table(100)
    report(
        "auto and its verdict, 100 rows / a tenth of a second",
        timed(lambda: core.fit(frame, target="y").verdict)[0],
        0.1,
        1,
    )


def many_rows(name, function, truth):
    """The peer starts a tenth away from the truth. `fit` also deals folds, validates and records a descent."""
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 1_000_000)
    y = function(x, *truth) + random.normal(0, 0.2, len(x))
    frame = pd.DataFrame({"x": x, "y": y})
    ours, fit = timed(lambda: core.fit(frame, target="y", curve=name), 3)
    peer, (theta, _) = timed(lambda: curve_fit(function, x, y, 1.1 * np.array(truth)), 3)
    np.testing.assert_allclose(fit.model.coefficients, theta, rtol=1e-6)
    report(f"{name}, 1M rows, the solver alone, from no start / curve_fit", unaided(fit.problem)[0], peer)
    report(f"{name}, 1M rows, the whole of fit / curve_fit", ours, peer, 2)


if __name__ == "__main__":
    auto_on_few_rows()
    many_rows("sigmoid", lambda x, low, high, half, slope: low + (high - low) / (1 + (half / x) ** slope), [1, 5, 3, 2])
    many_rows(
        "exponential-plateau", lambda x, first, rate, last: last + (first - last) * np.exp(rate * x), [5, -0.5, 1]
    )
    many_rows("saturation", lambda x, most, half: most * x / (half + x), [5, 2])
    nist_minima()
    bench_tables()
    true_degrees()
    finish()
