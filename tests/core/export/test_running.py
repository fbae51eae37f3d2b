"""Every export, run by the program that it is written for."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from tests.core.export.engines import ENGINES, EPOCH, Job, run
from tests.core.export.examples import (
    NAMES,
    TIMESTAMPS,
    TOO_LONG_FOR_A_CELL,
    UNIT,
    YEARS,
    disagreement,
    example,
    fitted,
    moments,
)

INVERTIBLE = {
    "line": (UNIT, 3 - 2 * UNIT, 1),
    "line in years": (YEARS, 0.01 * YEARS, 1),
    "rising": (UNIT, UNIT + UNIT**2, 2),
    "falling, left of the turn": (UNIT, (UNIT - 3) ** 2, 2),
    "turn between zero and the range": (UNIT + 2, -((UNIT + 1) ** 2), 2),
    "negative x": (-1 - UNIT, (UNIT + 0.5) ** 2, 2),
    "nearly straight": (UNIT, UNIT + 1e-9 * UNIT**2, 2),
    "straight at degree 3": (UNIT, 5 * UNIT, 3),
    "timestamps": (TIMESTAMPS, UNIT - 0.3 * UNIT**2, 2),
    "huge": (1e80 * UNIT, 1e-60 * (UNIT + UNIT**2), 2),
    "days": (moments("2020-01-01", "D"), UNIT + UNIT**2, 2),
    "hours": (moments("2020-01-01 07:00", "2min"), -UNIT, 1),
    "seconds": (moments("2020-01-01 07:00:05", "1s"), UNIT, 1),
    "two branches": (UNIT + 2000, (UNIT - 0.4) ** 2, 2),
}
ODD_DATES = ["2024-02-29T23:30:00+01:00", "2024-03-01T03:00:00Z", "2024-03-01 04:05", "2024-02-29T18:00:00.250-05:30"]


@cache
def invertible(name):
    """A job that asks for x, and the x that is right."""
    x, y, degree = INVERTIBLE[name]
    model, frame = fitted({"x": x}, y, degree=degree)
    frame = frame.iloc[np.linspace(0, len(frame) - 1, 7).astype(int)]
    asked = pd.DataFrame({"y": model.predict(frame)})
    if name == "two branches":
        asked["branch"] = np.where(frame.x < 2000.4, "lower", "Upper")
    right = (frame.x - EPOCH).dt.total_seconds() if model.features[0].kind == "date" else frame.x
    return Job(model, asked, inverse=True), right.to_numpy()


def with_levels(name, column, levels):
    model, frame = example(name)
    return Job(model, frame.head(len(levels)).assign(**{column: pd.array(levels, dtype=object)}))


@pytest.fixture(scope="module", params=ENGINES)
def format(request):
    return request.param


@pytest.fixture(scope="module")
def jobs():
    return {
        **{name: Job(*example(name)) for name in NAMES},
        **{("inverse", name): invertible(name)[0] for name in INVERTIBLE},
        "respelt": with_levels("shifts", "region", [" north ", "WEST", "south east", "South East  "]),
        "unseen": with_levels("shifts", "region", ["East", "Nort", "North x", "", "*", "SouthEast", None]),
        "unseen, unused": with_levels("mean", "region", ["East"]),
        "zones": Job(example("hours")[0], pd.DataFrame({"x": ODD_DATES})),
        "no dates": Job(example("hours")[0], pd.DataFrame({"x": ["soon", "2024-13-01", "01/03/2024", ""]})),
        "unreached": Job(invertible("rising")[0].model, pd.DataFrame({"y": [-5.0]}), inverse=True),
    }


@pytest.fixture(scope="module")
def results(format, jobs, tmp_path_factory):
    # A spreadsheet holds dates as serials, not as text.
    left_out = {*TOO_LONG_FOR_A_CELL, "zones", "no dates"} if format == "excel" else set()
    return run(
        format, {name: job for name, job in jobs.items() if name not in left_out}, tmp_path_factory.mktemp(format)
    )


def test_the_export_agrees_with_the_model(results, jobs):
    errors = {
        name: disagreement(jobs[name].model, results[name], jobs[name].frame) for name in NAMES if name in results
    }
    assert len(errors) >= len(NAMES) - len(TOO_LONG_FOR_A_CELL)
    assert {name: error for name, error in errors.items() if not error < 1e-9} == {}


def test_the_inverse_gives_x_back(results):
    for name in INVERTIBLE:
        right = invertible(name)[1]
        np.testing.assert_allclose(results["inverse", name], right, rtol=0, atol=1e-8 * np.ptp(right), err_msg=name)


def test_a_y_that_the_curve_never_reaches_gives_no_x(results):
    assert np.isnan(results["unreached"]).all()


def test_levels_forgive_case_and_stray_spaces(results, jobs):
    assert disagreement(jobs["respelt"].model, results["respelt"], jobs["respelt"].frame) < 1e-9


def test_an_unseen_level_gives_no_number(results):
    assert np.isnan([*results["unseen"], *results["unseen, unused"]]).all()


def test_dates_as_text_honour_their_zone_and_refuse_nonsense(format, results, jobs):
    if format == "excel":
        assert "DATE(2024,2,29)" in jobs["zones"].source(format)
    else:
        assert disagreement(jobs["zones"].model, results["zones"], jobs["zones"].frame) < 1e-9
        assert np.isnan(results["no dates"]).all()
