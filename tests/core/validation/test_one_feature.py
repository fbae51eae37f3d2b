import numpy as np
import pandas as pd
import pytest

import core
from benchmarks.bench_tables import bench_table, polynomial_table
from core.dataset import samples
from tests.outside import outside

NOISE = np.random.default_rng(3).standard_normal(6_000)


def auto(x, y, **settings):
    return core.fit(pd.DataFrame({"x": x, "y": y}), target="y", **settings)


def from_file(path, target, **settings):
    return core.fit(pd.read_csv(outside(path)), target=target, **settings)


@pytest.mark.slow
def test_bench_tables_get_a_curve_near_the_truth():
    tables = [bench_table(seed) for seed in range(45)]
    fits = [core.fit(each.frame, target="y") for each in tables]
    misses = np.array(
        [
            each.miss(fit.model.predict(pd.DataFrame({"x": each.between})))
            for each, fit in zip(tables, fits, strict=True)
        ]
    )
    assert np.count_nonzero(misses > 1.5) <= 1
    assert misses.max() < 5
    assert not {fit.verdict.kind for fit in fits} & {"overfit", "underfit"}


def test_a_polynomial_keeps_its_degree_and_noise_is_the_mean():
    wrong = [seed for seed in range(20) if core.fit(polynomial_table(seed), target="y").model.degree != seed % 5]
    assert len(wrong) <= 1


def test_the_demo_opens_on_its_polynomial():
    assert core.fit(samples.Curve().table(), target="y").model.degree == 5


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
def test_exact_data_give_the_exact_polynomial_even_on_a_dilution_series(degree):
    x = 2.0 ** np.arange(9)
    assert auto(x, 3 * x**degree).model.degree == degree


def test_a_noisy_square_is_a_parabola_and_no_power_law():
    x = np.linspace(0, 5, 40)
    assert auto(x, 2 * x**2 + NOISE[:40]).model.degree == 2


@pytest.mark.parametrize(
    ("path", "target", "settings", "label"),
    [
        ("choices/triplicates.csv", "y", {}, "degree 1"),
        ("choices/subjects.csv", "y", {}, "the mean"),
        ("choices/uneven-spread.csv", "y", {}, "degree 1"),
        ("choices/doubling.csv", "y", {}, "the saturation curve"),
        ("choices/s-curve-years.csv", "y", {}, "logistic growth"),
        ("curves/enzyme.csv", "rate", {}, "the saturation curve"),
        ("curves/elisa.csv", "density", {"weighting": "1/y2", "test_share": 0.2}, "the "),
        ("curves/helmet.csv", "accel", {}, "a spline"),
        ("curves/mammals.csv", "brain", {}, "the power law on logarithms"),
    ],
)
def test_the_choice_on_known_tables(path, target, settings, label):
    fit = from_file(path, target, **settings)
    candidate = fit.problem.candidate
    assert candidate.label.startswith(label)
    assert (candidate.degree == 0) == (label == "the mean")
    again = core.fit(fit.dataset, fit.settings.changed(**candidate.changes))
    rows = fit.dataset.table.frame
    np.testing.assert_allclose(again.model.predict(rows), fit.model.predict(rows), rtol=1e-7, atol=1e-7)


def test_real_bench_data_are_right_between_and_beyond_the_settings():
    elisa = from_file("curves/elisa.csv", "density").model
    assert elisa.predict(pd.DataFrame({"conc": [10]}))[0] == pytest.approx(1.6112, abs=0.01)
    for name in ("clearance", "clearance_subjects"):
        decay = from_file(f"curves/{name}.csv", "conc").model.predict(pd.DataFrame({"time": np.linspace(0.25, 24)}))
        assert (np.diff(decay) <= 0).all() and decay.min() > 0
    vapour = pd.read_csv(outside("curves/vapour.csv"))
    np.testing.assert_allclose(core.fit(vapour, target="pressure").model.predict(vapour), vapour.pressure, rtol=0.15)


def test_runs_that_share_their_settings_do_not_vouch_for_a_wild_curve():
    x, between = np.tile(100 / 2.5 ** np.arange(7), 6), np.array([27.0, 70.0])
    runs = pd.DataFrame({"run": np.repeat(list("ABCDEF"), 7), "x": x, "y": 50 * x / (4 + x) + NOISE[:42]})
    predicted = core.fit(runs, target="y").model.predict(pd.DataFrame({"run": "A", "x": between}))
    np.testing.assert_allclose(predicted, 50 * between / (4 + between), atol=2)


def test_a_target_that_is_never_negative_gets_no_negative_prediction():
    x = np.linspace(0, 10, 200)
    fit = auto(x, np.maximum(0, x - 5 + 0.5 * NOISE[:200]))
    assert fit.model.predict(pd.DataFrame({"x": x})).min() >= 0
    assert fit.verdict.kind == "good fit"


def test_many_rows_are_compared_on_a_sample_and_fitted_whole():
    x = np.linspace(0, 10, 6_000)
    fit = auto(x, 1 + 4 * np.exp(-0.7 * x) + 0.1 * NOISE)
    assert fit.problem.curve.name == "exponential-plateau"
    assert "sample of 4,000 rows" in fit.search.story
    assert len(fit.problem.rows) == 6_000
