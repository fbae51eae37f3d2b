import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import core
from core.model.calibration import calibrate, standards
from core.model.intervals import bands
from core.model.readings import predict_or_calibrate
from dashboard.cli import main

X = np.repeat(np.arange(0.0, 11, 2), 2)
NOISE = 0.02 * np.random.default_rng(0).normal(size=len(X))
DOSES = np.repeat([0, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100], 2)


def model_of(x, y, **settings):
    return core.fit(pd.DataFrame({"conc": x, "signal": y}), target="signal", **settings).model


def line(slope=0.15):
    return model_of(X, slope * X + NOISE, degree=1)


def assay(curve="sigmoid", **settings):
    noise = 1 + 0.01 * np.random.default_rng(1).normal(size=len(DOSES))
    return model_of(DOSES, (0.1 + 2 * DOSES / (4 + DOSES)) * noise, curve=curve, **settings)


@pytest.mark.parametrize("slope", [0.15, -0.15])
def test_a_lines_interval_is_fiellers(slope):
    y, reading = slope * X + NOISE, 7 * slope
    b, a = np.polyfit(X, y, 1)
    reach = stats.t.ppf(0.975, len(X) - 2) ** 2 * np.sum((y - a - b * X) ** 2) / (len(X) - 2)
    gap = reading - y.mean()
    ends = np.roots([b**2 - reach / (len(X) * X.var()), -2 * b * gap, gap**2 - reach * (1 + 1 / len(X))])
    found = calibrate(line(slope), np.array([reading]))
    assert found.x == pytest.approx([(reading - a) / b], rel=1e-12)
    assert [*found.low, *found.high] == pytest.approx(np.sort(ends) + X.mean(), rel=1e-6)


@pytest.mark.parametrize("curve", ["sigmoid", "saturation", "spline", "power"])
def test_any_curve_gives_x_back_with_the_reading_on_the_bands_edges(curve):
    model, x = assay(curve), np.array([0.7, 2.0, 6.0])
    readings = model.evaluate(x[None])
    found = calibrate(model, readings)
    assert found.x == pytest.approx(x, rel=1e-9)
    assert bands(model, found.high[None]).prediction[0] == pytest.approx(readings, rel=1e-4)
    assert (found.low < x).all()


def test_logarithms_are_undone():
    model = model_of(X + 1, 3 * (X + 1) ** 2 * np.exp(NOISE), degree=1, log=["conc", "signal"])
    columns = calibrate(model, np.array([75.0])).columns(model.features[0])
    assert columns["conc_low"] < 5 < columns["conc_high"] < 5.3


def test_a_reading_just_outside_gets_a_flagged_number_and_one_far_outside_none():
    found = calibrate(line(), np.array([-0.05, 1.6, 30, np.nan, 0.7]))
    assert found.x == pytest.approx([-0.33, 10.67, np.nan, np.nan, 4.67], abs=0.15, nan_ok=True)
    assert [flag.split(" ")[0] for flag in found.flags] == ["below", "above", "too", "missing", ""]


def test_an_interval_ends_at_a_dose_of_zero_and_is_open_on_a_plateau():
    model = assay()
    found = calibrate(model, model.evaluate(np.array([[1e-3, 1e9, 99.0]])))
    assert found.low[0] == 0 < found.high[0]
    assert np.isnan(found.x[1])
    assert found.x[2] == pytest.approx(99)
    noisy = model_of(DOSES, DOSES / (1 + DOSES) + 0.05 * np.resize([1, -1], len(DOSES)), curve="saturation")
    flat = calibrate(noisy, noisy.evaluate(np.array([[50.0]])))
    assert np.isnan(flat.high[0])
    assert "too flat" in flat.flags[0]


def test_a_curve_that_turns_flags_only_the_readings_with_two_answers():
    found = calibrate(model_of(X, 10 - 0.1 * (X - 8) ** 2 + NOISE, degree=2), np.array([5.1, 9.9]))
    assert found.x[0] == pytest.approx(1, abs=0.05)
    assert list(found.flags) == ["", "more than one answer"]


def test_each_standard_has_its_recovery():
    y = 0.15 * X + NOISE
    b, a = np.polyfit(X, y, 1)
    table = standards(line(), X, y)
    assert list(table["readings"]) == [2] * 6
    expected = [np.nan, *(100 * (y.reshape(-1, 2).mean(axis=1)[1:] - a) / b / X[2::2])]
    assert list(table["recovery, %"]) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("content", "is_backwards"),
    [
        ("sample,signal\nA,0.3\nB,0.9\n", True),
        ("conc,signal\n,0.3\n,0.9\n", True),
        ("0.15\n0.5\n0.9\n1.4\n", True),
        ("1\n4\n9\n", False),
        ("conc\n0.15\n0.5\n0.9\n1.4\n", False),
        ("conc,signal\n2,0.3\n6,0.9\n", False),
    ],
)
def test_the_file_says_which_way_to_go(content, is_backwards):
    results = predict_or_calibrate(line(), content.encode())
    assert ("conc_low" in results.table) == ("is found from each reading" in results.summary) == is_backwards


def test_the_user_has_the_last_word():
    assert "prediction" in predict_or_calibrate(line(), b"0.15\n0.5\n0.9\n1.4\n", False).table
    table = predict_or_calibrate(line(), b"conc,signal\n2,0.3\n6,0.9\n", True).table
    assert list(table["recovery_percent"]) == pytest.approx([100, 100], abs=5)


def test_unknowns_among_standards_are_pointed_out():
    assert "--inverse" in predict_or_calibrate(line(), b"conc,signal\n2,0.3\n,0.9\n4,0.6\n").summary


def test_a_file_with_neither_column_is_refused_for_the_feature():
    with pytest.raises(core.InputError, match="needs the columns 'conc'"):
        predict_or_calibrate(line(), b"a,b\n1,2\n3,4\n")


def test_the_command_calibrates(tmp_path, capsys):
    line().save(tmp_path / "model.json")
    (tmp_path / "unknowns.csv").write_text("sample;signal\nA;0,3\nB;\nC;0,9\n")
    assert main(["predict", str(tmp_path / "model.json"), str(tmp_path / "unknowns.csv"), "--inverse"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), sep=";", decimal=",")
    assert list(table["conc"]) == pytest.approx([2, np.nan, 6], abs=0.1, nan_ok=True)


def test_readings_for_a_model_of_several_features_are_refused_with_the_reason():
    frame = pd.DataFrame({"conc": X, "heat": X**2, "signal": X + NOISE})
    with pytest.raises(core.InputError, match=r"needs the columns.*needs a model with one feature"):
        predict_or_calibrate(core.fit(frame, target="signal", degree=1).model, b"sample,signal\nA,3\nB,4\n")
