import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import BSpline

import core
from core.curves.spline import place_knots


def wavy(rows=200, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, rows)
    return pd.DataFrame({"x": x, "y": np.sin(x) + random.normal(0, 0.2, rows)})


def test_the_fit_is_the_penalised_quadratic_b_spline():
    frame = wavy(40)
    model = core.fit(frame, target="y", curve="spline", penalty="ridge", lambda_=0.05).model
    knots = place_knots(frame.x.to_numpy(), model.curve.size - 2)
    splines = BSpline(np.r_[[knots[0]] * 2, knots, [knots[-1]] * 2], np.eye(len(knots) + 1), 2)
    inside = frame.x.clip(knots[0], knots[-1]).to_numpy()
    design = splines(inside) + (frame.x.to_numpy() - inside)[:, None] * splines(inside, nu=1)
    slope_changes = np.diff(splines(knots, nu=1), axis=0) * frame.x.std(ddof=0)
    weights = np.linalg.solve(design.T @ design + 0.05 * slope_changes.T @ slope_changes, design.T @ frame.y)
    assert model.predict(frame) == pytest.approx(design @ weights, abs=1e-7)


def test_it_follows_a_wave_and_goes_on_as_a_line():
    model = core.fit(wavy(), target="y", curve="spline").model
    grid = np.linspace(0.5, 9.5, 50)
    assert np.abs(model.predict({"x": grid}) - np.sin(grid)).max() < 0.2
    for beyond in ([11, 111, 211], [-1, -101, -201]):
        assert np.diff(model.predict({"x": beyond}), 2) == pytest.approx(0, abs=1e-8)


def test_the_chosen_spline_can_be_asked_for_again():
    fit = core.fit(wavy(), target="y", curve="spline")
    again = core.fit(fit.dataset, fit.settings.changed(**fit.search.chosen.candidate.changes))
    assert again.model.parameters == pytest.approx(fit.model.parameters)


def test_it_fits_classes_too():
    frame = wavy().assign(y=lambda frame: np.where(frame.y > 0, "yes", "no"))
    model = core.fit(frame, target="y", curve="spline", folds=3).model
    assert list(model.predict({"x": [1.5, 4.7, 7.8]})) == ["yes", "no", "yes"]


@pytest.mark.parametrize("values", [2.0 ** np.arange(30), 1e9 + np.arange(50) / 7, np.r_[np.zeros(500), 1:40]])
def test_knots_rise_and_span_the_values(values):
    knots = place_knots(values, 8)
    assert len(knots) >= 6
    assert np.all(np.diff(knots) > 0)
    assert knots[[0, -1]] == pytest.approx(values[[0, -1]], abs=0.05 * np.ptp(values))
