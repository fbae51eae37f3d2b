import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.linalg import toeplitz

import core
from core.model.intervals import bands
from core.model.sandwich import serial_root
from tests.noises import coverage, table
from tests.outside import outside


def line_of(frame):
    return core.fit(frame, target="y", degree=1), sm.OLS(frame.y, sm.add_constant(frame.x))


def test_even_noise_nearly_always_keeps_the_classical_values():
    pairs = (line_of(table("line", "even", 80, seed)) for seed in range(100))
    assert sum(ours.model.std_errors == approx(oracle.fit().bse.to_numpy()) for ours, oracle in pairs) >= 94


def test_an_uneven_spread_gives_statsmodels_hc3_errors_and_says_so():
    ours, oracle = line_of(core.read_table(outside("choices/uneven-spread.csv")).frame)
    assert ours.model.std_errors == approx(oracle.fit(cov_type="HC3").bse.to_numpy(), rel=1e-9)
    assert "spread varies with 'x'" in ours.model.uncertainty.method


def test_the_serial_sandwich_equals_the_whole_matrix_product():
    frame = table("line", "serial", 90, 0)
    problem = core.fit(frame, target="y", degree=1).problem
    root = serial_root(problem, np.argsort(problem.rows.positions), 0.6, None, 2.0)
    hat = np.linalg.pinv(problem.curve.jacobian(None, frame.x.to_numpy()[None]).T)
    assert root @ root.T == approx(hat @ (4 * toeplitz(0.6 ** np.arange(90))) @ hat.T, rel=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["growing", "growing and skewed", "serial"])
def test_intervals_hold_under_other_noise(noise):
    found = coverage("line", noise, 150, 100, degree=1)
    assert 0.93 <= found["prediction"] <= 0.97
    assert min(found["low tenth"], found["top tenth"], found["band"], found["slope"]) >= 0.88


@pytest.mark.slow
@pytest.mark.parametrize("curve", ["weak line", "mild curve", "sine"])
def test_the_confidence_band_allows_for_the_choice(curve):
    found = coverage(curve, "even", 60, 40, degree="auto")
    assert found["band"] >= 0.9
    assert found["width"] <= 1.15 * 2 * 2.0


@pytest.mark.parametrize("settings", [{}, {"degree": 1}], ids=str)
def test_no_charge_has_a_negative_interval(settings):
    frame = core.read_table(outside("files/insurance.csv")).frame
    model = core.fit(frame, target="charges", **settings).model
    low, high = bands(model, model.encode(frame)).prediction
    assert low[model.predict(frame) >= 0].min() >= 0
    assert 0.93 <= np.mean((low <= frame.charges) & (frame.charges <= high)) <= 0.97
