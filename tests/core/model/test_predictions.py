"""Predictions for a file: read in the training file's formats, row for row, and written in the file's own dialect."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from core.export import table as writing
from core.export.table import prediction_csv
from core.model.predictions import predict_file
from dashboard.cli import main
from tests.outside import outside

NAN = np.nan


def trained_on(trap):
    return core.fit(core.read_table(outside("traps") / trap).frame, target="y", degree=1).model


def predicted(model, source, **options):
    return predict_file(model, source, **options).table.prediction.tolist()


def written(model, source):
    return b"".join(prediction_csv(predict_file(model, source))).decode()


@pytest.fixture(scope="module")
def doubling():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 8], "y": [2, 4, 6, 8, 16]})
    return core.fit(frame, target="y", degree=1).model


def test_thousands_are_read_as_in_the_training_file():
    model = core.load_model(trained_on("thousands-train.csv").to_json().encode())
    assert predicted(model, outside("traps") / "thousands-new.csv") == approx([2400, 5000], rel=1e-3)
    assert model.predict({"Strecke": ["1.200"]}) == approx([2400], rel=1e-3)
    assert predicted(model, b"Strecke,t\n1.200,0.5\n")[0] == approx(3, abs=1)  # this file shows its own mark


@pytest.mark.parametrize(
    ("train", "new", "unit"), [("kg-train", "lb-new", "kg"), ("percent-train", "percent-new", "%")]
)
def test_another_unit_gives_no_number(train, new, unit):
    result = predict_file(trained_on(f"{train}.csv"), outside("traps") / f"{new}.csv")
    assert result.table.prediction.isna().all()
    assert f"(in {unit})" in result.table.flag[0]
    assert f"not numbers in {unit}" in result.summary


def test_a_workbook_of_percentages_predicts_its_own_rows():
    assert predicted(trained_on("percent.xlsx"), outside("traps") / "percent.xlsx")[2] == approx(40.1, abs=0.1)


def test_an_empty_first_value_keeps_its_row():
    model = core.fit(pd.DataFrame({"Concentration (mg/L)": [1, 5, 9], "y": [2, 10, 18]}), target="y", degree=1).model
    assert predicted(model, outside("traps") / "blank-first-value.csv") == approx([NAN, 6, NAN, 10, 14], nan_ok=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,x,b\n,,\np,1,q\n,,\nr,2,s\n,,\n\n", [NAN, 2, NAN, 4, NAN]),
        ("a,x\np,1\n\n# paused\na,x\nr,2\n\nTotal,3\n", [2, NAN, NAN, NAN, 4]),
        ("\n1\n2\n", [NAN, 2, 4]),
        ("x\r\r\n1\r\r\n2\r\r\n3\r\r\n", [2, 4, 6]),
        ("a,x\np,1\nq,2,500\nr,3\ns,4\n", [2, NAN, 6, 8]),
        ("x\n1\n2\n-999\n3\n", [2, 4, NAN, 6]),
    ],
)
def test_each_line_among_the_rows_keeps_its_place(doubling, text, expected):
    assert predicted(doubling, text.encode()) == approx(expected, nan_ok=True)


def test_a_file_with_no_header_says_what_each_column_was_taken_for(doubling):
    assert "column 1 for 'x'" in predict_file(doubling, b"1\n2\n").summary


def test_an_ambiguous_file_is_refused(doubling):
    with pytest.raises(core.InputError, match="--decimal"):
        predict_file(doubling, b"a;x\np;1,200\n")


@pytest.mark.parametrize(
    ("text", "separator", "decimal"),
    [
        ("a;x\np;1,25\n", ";", ","),
        ("a;x\np;1.25\n", ";", "."),
        ("a\tx\np\t1,25\n", "\t", ","),
        ("x\n1,25\n", ";", ","),
        ('a,x\np,"1,25"\n', ",", ","),
    ],
)
def test_the_download_is_in_the_files_own_dialect(doubling, text, separator, decimal):
    frame = pd.read_csv(io.StringIO(written(doubling, text.encode())), sep=separator, decimal=decimal)
    assert (frame.x[0], frame.prediction[0]) == approx((1.25, 2.5))


def test_blocks_join_up(doubling, monkeypatch):
    monkeypatch.setattr(writing, "BATCH", 7)
    frame = pd.read_csv(io.StringIO(written(doubling, "\n".join(["x", *map(str, range(100))]).encode())))
    assert frame.prediction.tolist() == approx(2 * np.arange(100), abs=1e-9)


@pytest.mark.parametrize(("town", "start"), [("Köln", "\ufefftown"), ("Bonn", "town")])
def test_the_command_marks_text_that_excel_would_misread(doubling, tmp_path, capsys, town, start):
    doubling.save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text(f"town,x\n{town},1\n", encoding="cp1252")
    assert main(["predict", str(tmp_path / "model.json"), str(tmp_path / "new.csv")]) == 0
    assert capsys.readouterr().out.startswith(start)


def test_an_empty_cell_is_filled_and_flagged_but_an_unreadable_one_is_not():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"w": random.uniform(1, 9, 60), "kind": random.choice(["p", "q"], 60)})
    frame["y"] = frame.w + (frame.kind == "p") + random.normal(0, 0.1, 60)
    model = core.fit(frame, target="y", degree=1, empty_cells="fill").model
    table = predict_file(model, b"w,kind\n,p\n44 lb,p\n5,?\n5,z\n,\n5,q\n").table
    assert table.prediction.notna().tolist()[:3] == [True, False, True]
    assert table.flag.tolist()[:4] == [
        "filled in w",
        "missing or unreadable w",
        "filled in kind",
        "unseen category in kind",
    ]
    assert np.isnan(table.prediction[4])


def test_classes_get_a_label_and_probabilities():
    x = np.linspace(-3, 3, 80)
    frame = pd.DataFrame({"x": x, "y": np.where(x + np.sin(17 * x) > 0, "yes", "no")})
    model = core.fit(frame, target="y", degree=1).model
    result = predict_file(model, b"x,y\n-2,no\n2,No\n,yes\n")
    assert result.table.prediction.tolist()[:2] == ["no", "yes"]
    assert result.table[["probability_no", "probability_yes"]][:2].to_numpy() == approx(
        model.predict_proba({"x": [-2, 2]})
    )
    assert (result.rows_scored, result.scores.accuracy) == (2, 0.5)
    assert written(model, b"x\n\n2\n").splitlines()[1].startswith(",,,")
