"""Every export, run by the program that it is written for."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import core
from tests.core.export import databases, engines, libreoffice
from tests.core.export.engines import EPOCH, Job, run
from tests.core.export.examples import (
    DOSES,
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

ENGINES = [
    engines.python,
    databases.sqlite,
    *(
        pytest.param(engine, marks=pytest.mark.slow)
        for engine in (
            engines.javascript,
            engines.c,
            engines.java,
            databases.postgresql,
            libreoffice.spreadsheet,
            libreoffice.spreadsheet_with_commas,
        )
    ),
]
INVERTIBLE = {
    "line": (UNIT, 3 - 2 * UNIT, {"degree": 1}),
    "line in years": (YEARS, 0.01 * YEARS, {"degree": 1}),
    "rising": (UNIT, UNIT + UNIT**2, {"degree": 2}),
    "falling, left of the turn": (UNIT, (UNIT - 3) ** 2, {"degree": 2}),
    "turn between zero and the range": (UNIT + 2, -((UNIT + 1) ** 2), {"degree": 2}),
    "negative x": (-1 - UNIT, (UNIT + 0.5) ** 2, {"degree": 2}),
    "nearly straight": (UNIT, UNIT + 1e-9 * UNIT**2, {"degree": 2}),
    "straight at degree 3": (UNIT, 5 * UNIT, {"degree": 3}),
    "timestamps": (TIMESTAMPS, UNIT - 0.3 * UNIT**2, {"degree": 2}),
    "huge": (1e80 * UNIT, 1e-60 * (UNIT + UNIT**2), {"degree": 2}),
    "days": (moments("2020-01-01", "D"), UNIT + UNIT**2, {"degree": 2}),
    "hours": (moments("2020-01-01 07:00", "2min"), -UNIT, {"degree": 1}),
    "seconds": (moments("2020-01-01 07:00:05", "1s"), UNIT, {"degree": 1}),
    "two branches": (UNIT + 2000, (UNIT - 0.4) ** 2, {"degree": 2}),
    "two branches of a peak": (UNIT + 2000, 1 + np.exp(-8 * (UNIT - 0.4) ** 2), {"curve": "peak"}),
    "one side of a peak": (UNIT, 1 + np.exp(-2 * (UNIT - 1.2) ** 2), {"curve": "peak"}),
    "logs of both": (UNIT + 1, 3 * (UNIT + 1) ** 1.7, {"degree": 1, "log": ["x", "y"]}),
    "logarithmic": (UNIT + 1, 2 - np.log(UNIT + 1), {"curve": "logarithmic"}),
    "power": (UNIT + 1, 3 * (UNIT + 1) ** -0.7, {"curve": "power"}),
    "decay": (UNIT, 2 + 5 * np.exp(-3 * UNIT), {"curve": "exponential"}),
    "saturation": (DOSES, 200 * DOSES / (7 + DOSES), {"curve": "saturation"}),
    "saturation, in logs": (DOSES[1:], 200 * DOSES[1:] / (7 + DOSES[1:]), {"curve": "saturation", "log": ["y"]}),
    "growth": (YEARS, 100 / (1 + np.exp(-0.05 * (YEARS - 1965))), {"curve": "logistic-growth"}),
    "sigmoid": (DOSES[1:], 2 - 1 / (1 + (3 / DOSES[1:]) ** 0.9), {"curve": "sigmoid"}),
    "sigmoid-5": (DOSES[1:], 2 + 1 / (1 + (3 / DOSES[1:]) ** 0.9) ** 0.7, {"curve": "sigmoid-5"}),
    "typed": (UNIT + 1, 3 / (2 + np.sqrt(UNIT + 1)), {"formula": "a/(b + sqrt(x))"}),
}
ODD_DATES = ["2024-02-29T23:30:00+01:00", "2024-03-01T03:00:00Z", "2024-03-01 04:05", "2024-02-29T18:00:00.250-05:30"]


@cache
def invertible(name):
    """A job that asks for x, and the x that is right."""
    x, y, settings = INVERTIBLE[name]
    model, frame = fitted({"x": x}, y, **settings)
    frame = frame.iloc[np.linspace(0, len(frame) - 1, 7).astype(int)]
    asked = pd.DataFrame({"y": model.predict(frame)})
    if name.startswith("two branches"):
        asked["branch"] = np.where(frame.x < 2000.4, "lower", "Upper")
    right = (frame.x - EPOCH).dt.total_seconds() if model.features[0].kind == "date" else frame.x
    return Job(model, asked, inverse=True), right.to_numpy()


def with_levels(name, column, levels):
    model, frame = example(name)
    return Job(model, frame.head(len(levels)).assign(**{column: pd.array(levels, dtype=object)}))


def levels_of(levels, asked):
    model, _ = fitted({"x": pd.Categorical(levels * 2)}, [*range(len(levels))] * 2, degree=1, loss="squared")
    return Job(model, pd.DataFrame({"x": asked}))


def with_gaps(name, *columns):
    """A row for each column, in which it is empty."""
    model, frame = example(name)
    frame = frame.tail(len(columns)).reset_index(drop=True)
    return Job(model, frame.assign(**{each: frame[each].mask(frame.index == row) for row, each in enumerate(columns)}))


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def jobs():
    return {
        **{name: Job(*example(name)) for name in NAMES},
        **{("inverse", name): invertible(name)[0] for name in INVERTIBLE},
        "respelt": with_levels("shifts", "region", [" north ", "WEST", "south east", "South East  "]),
        "cases": levels_of(["AA", "Aa", "aa", "b"], ["AA", "Aa", " aa", "B", "aA"]),
        "stored as numbers": levels_of(["02134", "4", "6.50"], [2134.0, 4.0, 6.5]),
        "stored as truths": levels_of(["FALSE", "TRUE"], [False, True]),
        "stored as bits": levels_of(["FALSE", "TRUE"], [0, 1]),
        "numbers as text": Job(invertible("line")[0].model, pd.DataFrame({"y": ["2", "1.5"]}), inverse=True),
        "unseen": with_levels("shifts", "region", ["East", "Nort", "North x", "", "*", "SouthEast", None]),
        "unseen, unused": with_levels("mean", "region", ["East"]),
        "gaps": with_gaps("additive", "year", "smoker"),
        "gaps under a max": with_gaps("spline", "x"),
        "gaps for a class": with_gaps("three classes", "x", "kind"),
        "no logarithm": Job(example("log x")[0], pd.DataFrame({"x": [0.0, -1.0]})),
        "unreached": Job(invertible("rising")[0].model, pd.DataFrame({"y": [-5.0]}), inverse=True),
        "past the plateau": Job(invertible("sigmoid")[0].model, pd.DataFrame({"y": [0.5, 2.5]}), inverse=True),
        "sure of two": Job(example("two classes")[0], pd.DataFrame({"x": [-1e5, 1e5], "kind": "a"})),
        "sure of three": Job(example("three classes")[0], pd.DataFrame({"x": [-1e5, 1e5], "kind": "a"})),
        "zones": Job(example("hours")[0], pd.DataFrame({"x": ODD_DATES})),
        "no dates": Job(example("hours")[0], pd.DataFrame({"x": ["soon", "01/03/2024", ""]})),
    }


@pytest.fixture(scope="module")
def results(engine, jobs, tmp_path_factory):
    left_out = set()
    if engine.__module__ == libreoffice.__name__:
        left_out = {*TOO_LONG_FOR_A_CELL, "zones", "no dates"}  # it holds dates as serials, not as text
    if engine is databases.postgresql:
        left_out = {name for name, job in jobs.items() if job.gives_date}
    if engine is not engines.javascript:
        left_out.add("numbers as text")
    kept = {name: job for name, job in jobs.items() if name not in left_out}
    return run(engine, kept, tmp_path_factory.mktemp(engine.__name__))


def test_the_export_agrees_with_the_model(results, jobs):
    names = [name for name in (*NAMES, "respelt", "zones", "sure of two", "sure of three") if name in results]
    errors = {name: disagreement(jobs[name].model, results[name], jobs[name].frame) for name in names}
    assert len(errors) > len(NAMES)
    assert {name: error for name, error in errors.items() if not error < 1e-9} == {}


def test_the_inverse_gives_x_back(results):
    for name in (name for name in INVERTIBLE if ("inverse", name) in results):
        right = invertible(name)[1]
        found = results["inverse", name].ravel()
        np.testing.assert_allclose(found, right, rtol=0, atol=1e-8 * np.ptp(right), err_msg=name)


def test_a_level_is_found_however_a_program_stores_it(results):
    expected = {
        "cases": [0, 1, 2, 3, np.nan],
        "stored as numbers": [0, 1, 2],
        "stored as truths": [0, 1],
        "stored as bits": [0, 1],
        "numbers as text": [0.5, 0.75],
    }
    for name in expected.keys() & results.keys():
        np.testing.assert_allclose(results[name].ravel(), expected[name], atol=1e-9, err_msg=name)


def test_a_row_that_has_no_answer_gives_no_number(results):
    names = ["unseen", "unseen, unused", "no logarithm", "unreached", "past the plateau", "no dates"]
    names += ["gaps", "gaps under a max", "gaps for a class"]
    assert [name for name in names if name in results and not np.isnan(results[name]).all()] == []


@pytest.mark.slow
def test_a_percentage_is_read_from_the_cell_of_a_saved_workbook(tmp_path):
    (tmp_path / "saved").mkdir()
    rows = [["rate", "y"], *([f"{rate}%", 10 * rate + 0.1] for rate in (1, 2, 4, 8, 9))]
    table = core.read_table(libreoffice.workbook_of(rows, tmp_path / "saved"))
    job = Job(core.fit(table, target="y", degree=1).model, pd.DataFrame({"rate": [0.04]}))
    assert libreoffice.spreadsheet([job], tmp_path) == [pytest.approx(40.1)]
