import numpy as np
import pandas as pd
import pytest

import core
from core.model.roots import solve_for_x

X = np.linspace(-2, 3, 41)


def model_of(x, y, degree, **settings):
    return core.fit(pd.DataFrame({"x": x, "y": y}), target="y", features=["x"], degree=degree, **settings).model


@pytest.mark.parametrize(
    ("y", "degree", "value", "roots"),
    [
        (2 * X + 1, 1, 2, [0.5]),
        (2 * X + 1, 4, 2, [0.5]),
        (2 * X + 1, 1, 7.001, []),
        (X**2, 2, 1, [-1, 1]),
        (X**2, 2, 6.25, [2.5]),
        (X**2, 2, -1e-9, []),
        (X**2, 2, 1e-8, [-1e-4, 1e-4]),
        (X**2, 2, 4, [-2, 2]),
        ((X - 0.3) ** 2 + 7, 2, 7, [0.3]),
        ((X - 3) ** 2, 2, 0, [3]),
        ((X + 2) * (X - 3), 2, 0, [-2, 3]),
        ((X - 1) ** 3, 3, 0, [1]),
        ((X - 0.5) ** 4, 4, 0, [0.5]),
        ((X - 1) ** 2 * (X + 1) ** 2 * (X - 2), 5, 0, [-1, 1, 2]),
    ],
)
def test_every_root_in_the_range_is_found_once(y, degree, value, roots):
    assert solve_for_x(model_of(X, y, degree), value).tolist() == pytest.approx(roots, abs=1e-9)


def test_twenty_roots_among_years():
    years = np.linspace(1880, 2020, 300)
    model = model_of(years, np.cos(20 * np.arccos((years - 1950) / 70)), 20)
    expected = 1950 - 70 * np.cos((np.arange(20) + 0.5) * np.pi / 20)
    assert solve_for_x(model, 0) == pytest.approx(expected, abs=1e-7, rel=0)


@pytest.mark.parametrize("settings", [{}, {"scaling": "none"}, {"intercept": False}, {"penalty": "ridge"}])
def test_a_prediction_leads_back_to_its_x_even_at_the_ends(settings):
    years = np.arange(1950, 2021)
    model = model_of(years, np.sin(years / 15), 3, **settings)
    for year in (1950, 1987, 2020):
        assert np.abs(solve_for_x(model, model.predict({"x": [year]})[0]) - year).min() < 1e-7


def test_a_date_is_solved_in_its_own_unit():
    model = model_of(pd.date_range("2024-01-01", periods=30), 3.0 * np.arange(30), 1)
    assert model.features[0].decode(solve_for_x(model, 31.5)) == [np.datetime64("2024-01-11T12:00")]


@pytest.mark.parametrize(
    ("y", "degree", "settings"), [(X, 0, {}), (0.1, 3, {}), (0.0, 1, {}), (X, 2, {"penalty": "lasso", "lambda_": 1e6})]
)
def test_a_flat_curve_is_refused(y, degree, settings):
    with pytest.raises(core.InputError, match="flat"):
        solve_for_x(model_of(X, y, degree, **settings), 0.1)


def test_what_cannot_be_solved_is_refused():
    frame = pd.DataFrame({"a": X, "b": X**2, "kind": np.resize(["p", "q"], len(X)), "y": X**3})
    for features, y, reason in [(["a", "b"], 1, "one feature"), (["kind"], 1, "category"), (["a"], np.nan, "finite")]:
        with pytest.raises(core.InputError, match=reason):
            solve_for_x(core.fit(frame, target="y", features=features, degree=1).model, y)


def test_a_curve_that_is_no_polynomial_has_all_its_roots_found():
    x = np.linspace(0, 20, 200)
    model = core.fit(pd.DataFrame({"x": x, "y": 3 * np.sin(x)}), target="y", curve="sinusoid").model
    turns = 2 * np.pi * np.arange(4)
    expected = np.sort(np.concatenate([np.pi / 6 + turns, 5 * np.pi / 6 + turns[:3]]))
    assert solve_for_x(model, 1.5) == pytest.approx(expected, abs=1e-7)


def test_a_season_is_not_solved_for_its_date():
    months = pd.date_range("2015-01-01", periods=60, freq="MS")
    frame = pd.DataFrame({"x": months, "y": 10 * (months.month == 12) + np.random.default_rng(0).normal(size=60)})
    with pytest.raises(core.InputError, match="calendar"):
        solve_for_x(core.fit(frame, target="y", curve="seasonal").model, 5)
