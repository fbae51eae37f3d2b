import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import curve_fit

import core
from core.curves.formula import derived_figures
from core.settings import NAMED_CURVES
from tests.outside import outside

X = np.repeat([0.2, 0.4, 0.8, 1.2, 1.7, 2.3, 3, 3.8, 4.7, 5.7, 7, 8.5, 10], 2)
NOISE = np.random.default_rng(0).standard_normal(len(X))
PEERS = {
    "logarithmic": (lambda x, a, b: a + b * np.log(x), [2, 3]),
    "power": (lambda x, a, b: a * x**b, [2, -0.6]),
    "power-baseline": (lambda x, a, b, c: c + a * x**b, [2, 0.5, 1]),
    "exponential-to-zero": (lambda x, a, k: a * np.exp(k * x), [2, 0.3]),
    "exponential-plateau": (lambda x, a, k, c: c + (a - c) * np.exp(k * x), [9, -0.5, 2]),
    "exponential": (lambda x, a, k, c: c + (a - c) * np.exp(k * x), [1, -0.5, 7]),
    "two-phase-decay": (lambda x, a, j, b, k: a * np.exp(-j * x) + b * np.exp(-k * x), [6, 2, 3, 0.2]),
    "saturation": (lambda x, v, k: v * x / (k + x), [200, 1.5]),
    "logistic-growth": (lambda x, c, r, m: c / (1 + np.exp(-r * (x - m))), [50, 1.2, 4]),
    "logistic-baseline": (lambda x, b, t, m, s: b + (t - b) / (1 + np.exp(-s * (x - m))), [10, 50, 4, -1.2]),
    "sigmoid": (lambda x, b, t, e, s: b + (t - b) / (1 + (e / x) ** s), [5, 95, 2, -1.8]),
    "sigmoid-5": (lambda x, b, t, c, s, g: b + (t - b) / (1 + (c / x) ** s) ** g, [5, 95, 3, 4, 0.4]),
    "peak": (lambda x, b, h, c, w: b + h * np.exp(-(((x - c) / w) ** 2) / 2), [1, 6, 3.5, 1.1]),
    "sinusoid": (lambda x, m, a, p, s: m + a * np.sin(2 * np.pi * (x - s) / p), [1, 2, 4.4, 1]),
}


def fit_to(x, y, **settings):
    return core.fit(pd.DataFrame({"x": x, "y": y}), target="y", **settings)


def figures(model):
    values = derived_figures(model.curve, model.parameters)[0]
    derived = {figure.name: value for figure, value in zip(model.curve.derived, values, strict=True)}
    return dict(zip(model.term_names, model.coefficients, strict=True)) | derived


@pytest.mark.parametrize("name", NAMED_CURVES)
def test_a_named_curve_equals_curve_fit_from_a_good_start(name):
    function, truth = PEERS[name]
    y = function(X, *truth) + 0.01 * function(X, *truth).std() * NOISE
    theta, covariance = curve_fit(function, X, y, truth, xtol=1e-14, ftol=1e-14)
    model = fit_to(X, y, curve=name).model
    np.testing.assert_allclose(model.predict(pd.DataFrame({"x": X})), function(X, *theta), rtol=1e-6)
    unique = slice(3 if name == "sinusoid" else None)  # a shift by a whole period is the same wave
    np.testing.assert_allclose(model.coefficients[unique], theta[unique], rtol=1e-5)
    np.testing.assert_allclose(model.std_errors[unique], np.sqrt(np.diag(covariance))[unique], rtol=1e-3)


def test_published_fits():
    elisa = core.fit(pd.read_csv(outside("curves/elisa.csv")), target="density", curve="sigmoid").model
    assert figures(elisa) == pytest.approx(
        {"bottom": -0.0078972, "top": 2.377239, "EC50": 4.514990, "slope": 0.941107}, rel=1e-5
    )
    assert elisa.std_errors[2] == pytest.approx(0.46089, rel=1e-5)
    enzyme = core.fit(pd.read_csv(outside("curves/enzyme.csv")), target="rate", curve="saturation").model
    np.testing.assert_allclose(
        [*enzyme.coefficients, *enzyme.std_errors], [212.68374, 0.0641213, 6.94716, 0.008281], 1e-5
    )


def test_each_run_gets_the_curve_that_it_would_get_alone():
    runs = pd.read_csv(outside("curves/elisa_runs.csv"))
    model = core.fit(runs, target="density", curve="sigmoid").model
    alone = runs[runs.Run == 10]
    expected = core.fit(alone, target="density", features=["conc"], curve="sigmoid").model
    assert figures(model)["EC50[10]"] == pytest.approx(figures(expected)["EC50"])
    np.testing.assert_allclose(model.predict(alone), expected.predict(alone))


@pytest.mark.parametrize("slope", [0.7, -0.7, 2.5])
def test_a_dose_of_zero_works(slope):
    x = np.array([0, 0, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100])
    with np.errstate(divide="ignore"):
        function, truth = PEERS["sigmoid"][0], [5, 95, 2, slope]
        y = function(x, *truth) + 0.1 * NOISE[:10]
        theta = curve_fit(function, x, y, truth)[0]
    model = fit_to(x, y, curve="sigmoid").model
    np.testing.assert_allclose(model.coefficients, theta, rtol=1e-5)
    assert np.isfinite(model.std_errors).all()


def test_a_decay_has_a_half_life_and_growth_a_doubling_time_on_years_and_dates_too():
    steps = np.arange(30.0)
    y = 8 * 2 ** (steps / 5)
    assert figures(fit_to(1990 + steps, y, curve="exponential-to-zero").model) == pytest.approx(
        {"initial": 8, "rate": np.log(2) / 5, "doubling time": 5}
    )
    days = pd.date_range("2024-03-01", periods=30)
    assert figures(fit_to(days, 1 / y, curve="exponential").model)["half-life"] == pytest.approx(5)


def test_on_the_targets_logarithm_a_curve_keeps_its_parameters():
    function, truth = PEERS["two-phase-decay"]
    y = function(X, *truth) * np.exp(0.05 * NOISE)
    theta = curve_fit(lambda x, *theta: np.log(function(x, *theta)), X, np.log(y), truth, xtol=1e-14, ftol=1e-14)[0]
    np.testing.assert_allclose(fit_to(X, y, curve="two-phase-decay", log=["y"]).model.coefficients, theta, rtol=1e-6)


def test_under_the_poisson_loss_a_named_curve_is_the_expected_count():
    function, truth = PEERS["exponential-plateau"][0], [90, -0.8, 1]
    counts = np.random.default_rng(0).poisson(function(X, *truth))
    fitted = fit_to(X, counts, curve="exponential-plateau", loss="poisson").model.coefficients
    sds = np.sqrt(function(X, *fitted))  # the likelihood's optimum is least squares under its own weights
    np.testing.assert_allclose(fitted, curve_fit(function, X, counts, truth, sds, xtol=1e-14, ftol=1e-14)[0], rtol=1e-6)


def test_weights_and_a_robust_loss_act_on_a_formula_as_on_a_line():
    y, terms = 1 + 2 * X + X * NOISE, sm.add_constant(X)
    weighted, peer = fit_to(X, y, formula="a + b*x", weighting="1/x2").model, sm.WLS(y, terms, 1 / X**2).fit()
    np.testing.assert_allclose([weighted.coefficients, weighted.std_errors], [peer.params, peer.bse], rtol=1e-9)
    robust = fit_to(X, y, formula="a + b*x", loss="huber").model
    np.testing.assert_allclose(robust.coefficients, sm.RLM(y, terms).fit(tol=1e-13, maxiter=500).params, rtol=1e-6)


def test_a_formulas_columns_become_the_features_and_what_they_cannot_fix_is_named():
    frame = pd.DataFrame({"Time (h)": X, "dose": NOISE**2, "other": NOISE[::-1]})
    frame["y"] = 3 * frame.dose * np.exp(-0.4 * X) + 0.01 * NOISE[::-1]
    fit = core.fit(frame, target="y", formula="y = a*b*Dose*exp(-k*Time (h))")
    assert fit.settings.features == ("dose", "Time (h)")
    assert np.isnan(fit.model.std_errors).tolist() == [True, True, False]
    assert any("cannot fix a and b" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("x", "curve", "message"),
    [
        (X - 1, "power", "zero or more"),
        (X - 0.2, "logarithmic", "above zero"),
        (1.0 * (X > 2), "peak", "only 2 different"),
    ],
)
def test_a_curve_that_does_not_apply_says_why(x, curve, message):
    with pytest.raises(core.InputError, match=message):
        fit_to(x, X + NOISE, curve=curve)
