import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

from core.curves.constraints import constrained
from core.curves.parser import typed_curve
from core.dataset.features import Feature
from core.dataset.rows import Rows
from core.errors import InputError
from core.objective.candidate import Candidate
from core.objective.losses.squared import Squared
from core.optimizers.determination import Determination
from core.optimizers.many_starts import minimise
from core.support.watch import Watch
from tests.outside import outside

X = np.linspace(0, 10, 60)
NOISE = np.random.default_rng(0).standard_normal(60)


def fitted(formula, x, y, parameters="", names=("x",)):
    curve = constrained(typed_curve(formula, [Feature(name, "number") for name in names]), parameters)
    rows = Rows(np.atleast_2d(x), y, np.arange(len(y)))
    objective, theta, _ = minimise(Candidate(curve, Squared(), "", curve.size), rows, Watch())
    return theta, 2 * objective.total_loss(theta), Determination.at(objective, theta)


def nist_sets():
    for name, certified in json.loads(outside("nist-nonlinear/certified.json").read_text()).items():
        frame = pd.read_csv(outside(f"nist-nonlinear/{name}.csv"))
        yield name, certified, frame.pop("y").to_numpy(), frame


def test_nist_sets_need_no_starting_values():
    for name, certified, y, frame in nist_sets():
        theta, rss, determination = fitted(certified["formula"], frame.to_numpy().T, y, names=frame.columns)
        parameters, errors = (np.array(certified[key], dtype=float) for key in ("parameters", "std_errors"))
        ours, theirs = np.argsort(theta), np.argsort(parameters)  # like terms may come in another order
        np.testing.assert_allclose(theta[ours], parameters[theirs], rtol=1e-9, err_msg=name)
        assert not determination.has_no_error.any(), name
        found = np.linalg.norm(determination.root, axis=1) * np.sqrt(rss / (len(y) - len(theta)))
        residuals_are_rounding = rss < 1e-20 * (y @ y)
        np.testing.assert_allclose(
            found[ours], errors[theirs], rtol=1e-2 if residuals_are_rounding else 1e-7, err_msg=name
        )


@pytest.mark.slow
def test_the_minimum_is_the_same_with_x_in_other_units():
    for order, (name, certified, y, frame) in enumerate(nist_sets()):
        unit = (3_600, 1e-4)[order % 2]
        formula = certified["formula"].replace("x/12", f"x/{12 * unit}")
        _, rss, _ = fitted(formula, frame.to_numpy().T * unit, y, names=frame.columns)
        assert rss == pytest.approx(float(certified["rss"]), rel=1e-7, abs=1e-24), name


@pytest.mark.parametrize(
    ("formula", "x", "truth"),
    [
        ("a/(1 + exp(b - c*x))", 1950 + 7 * X, [100, 393, 0.2]),
        ("a*b^x", 30 * X, [5, 1.01]),
        ("a*exp(-b*x)*cos(c*x + d)", X, [3, 0.2, 7, 1]),
        ("a + b*max(x - c, 0)", X, [1, 2, 6.3]),
        ("a + (b - a)/(1 + 10^((c - x)*d))", X / 2 - 9, [5, 90, -6.5, 1.3]),
        ("a*exp(-b/(8.314*x))", 300 + 10 * X, [1e9, 6e4]),
        ("a*sqrt(x - b)", 5 + X, [2, 4.5]),
        ("a*log(b - x) + c", X, [2, 10.5, 1]),
    ],
)
def test_awkward_formulas_reach_the_minimum_beside_the_truth(formula, x, truth):
    curve = typed_curve(formula, [Feature("x", "number")])
    exact = curve.raw(np.array(truth, dtype=float), x[None])
    y = exact + 0.02 * exact.std() * NOISE
    peer = curve_fit(lambda x, *theta: curve.raw(np.array(theta), x[None]), x, y, truth)[0]
    assert fitted(formula, x, y)[1] <= np.sum((curve.raw(peer, x[None]) - y) ** 2) * (1 + 1e-8)


def test_a_narrow_peak_is_found_among_many_rows():
    x = np.linspace(0, 1_000, 20_000)
    y = 1 + 5 * np.exp(-(((x - 637) / 0.4) ** 2)) + np.random.default_rng(1).normal(0, 0.1, len(x))
    np.testing.assert_allclose(fitted("a + b*exp(-((x - c)/w)^2)", x, y)[0], [1, 5, 637, 0.4], rtol=0.03)


def test_a_bound_holds_and_the_others_adapt():
    y = 4 * np.exp(-0.5 * X) - 0.3 + 0.02 * NOISE
    theta, _, determination = fitted("a*exp(-b*x) + c", X, y, "c > 0")
    peer = curve_fit(lambda x, a, b: a * np.exp(-b * x), X, y, [4, 0.5], xtol=1e-14, ftol=1e-14)[0]
    np.testing.assert_allclose(theta, [*peer, 0], rtol=1e-6)
    assert determination.at_bound.tolist() == [False, False, True]


def test_a_start_chooses_among_equal_minima():
    y = 3 * np.exp(-2 * X) + np.exp(-0.2 * X) + 0.005 * NOISE
    for start in (2, 0.2):
        assert fitted("a*exp(-b*x) + c*exp(-d*x)", X, y, f"b ~ {start}")[0][1] == pytest.approx(start, rel=0.1)


@pytest.mark.parametrize(
    ("formula", "y", "unfixed"),
    [
        ("a*b*x + c", 2 * X + NOISE, [True, True, False]),
        ("a*exp(b*x + c)", np.exp(0.3 * X) + NOISE, [True, False, True]),
        ("c + V*x/(K^2 + x)", X + 0.02 * X**2 + 0.1 * NOISE, [False, True, True]),
        ("a + b*x + c*x^2", 2 * X, [False, False, False]),
    ],
)
def test_what_the_data_cannot_fix_is_named(formula, y, unfixed):
    assert fitted(formula, X, y)[2].unfixed.tolist() == unfixed


def test_a_formula_with_no_value_is_refused():
    with pytest.raises(InputError, match="logarithm"):
        fitted("a*log(x - 5) + b", X, NOISE)
