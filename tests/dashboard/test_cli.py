import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from pytest import approx

from dashboard.cli import main
from tests.driving import ROOT
from tests.outside import cases, outside

PRICES = "Size;Price\n7;46\n9;39\n8;38\n10;49\n17;84\n16;80\n11;45\n5;37\n2;13\n1;16\n3;-200\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prices.csv").write_text(PRICES)

    def run(words, *more):
        status = main([*words.split(), *map(str, more)])
        return status, *capsys.readouterr()

    return run


FIT = "fit prices.csv --target price --missing -200"


def test_a_second_table_is_not_dropped_in_silence(run, tmp_path):
    (tmp_path / "prices.csv").write_text(f"{PRICES}\nAge;Rent\n1;2\n3;4\n")
    status, out, errors = run(f"{FIT} --json")
    assert (status, json.loads(out)["rows_used"]) == (0, 10)
    assert "Another table starts on line 14" in errors


def test_the_8572_steps_as_json(run):
    flags = "--degree 1 --scaling none --no-precondition --learning-rate 0.01 --start 10000 --gradient-tolerance 1e-6"
    status, out, _ = run(f"{FIT} {flags} --max-iterations 1000000 --json")
    result = json.loads(out)
    assert (status, result["status"], result["iterations"], result["rows_used"]) == (0, "converged", 8572, 10)
    assert (result["terms"], result["degree"], result["lambda"]) == (["intercept", "Size"], 1, 0)
    assert result["coefficients"] == approx([8.54154, 4.20447], abs=1e-5)
    assert set(result["train"]) == set(result["validation"]) == {"mse", "rmse", "mae", "r2"}
    assert len(result["std_errors"]) == 2


def test_the_text_has_the_equation_the_rows_left_out_and_the_verdict(run):
    _, out, _ = run(FIT)
    assert out.startswith("Price = 8.5415")
    assert "line 12 (Price is missing)" in out
    assert "standard error" in out
    assert "Good fit: degree 1" in out


def test_divergence_exits_with_1_saves_nothing_and_names_flags_that_work(run, tmp_path):
    status, out, err = run(f"{FIT} --degree 1 --textbook --learning-rate 0.021 --out model.json --json")
    assert (status, json.loads(out)["coefficients"], (tmp_path / "model.json").exists()) == (1, None, False)
    assert "0.0200503" in err
    flags = err.split("run with ")[1].rstrip(".\n")
    assert json.loads(run(f"{FIT} --degree 1 --textbook {flags} --json")[1])["status"] == "converged"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit absent.csv --target y", "absent.csv"),
        ("fit prices.csv --target prise", "Price"),
        (f"{FIT} --degree many", "Degree must be"),
        (f"{FIT} --start -1e3 2 3 --degree 1", "Give 2 values"),
        (f"{FIT} --out nowhere/model.json", "cannot be saved"),
        (f"{FIT} --out prices.csv", "would be lost"),
        (f"{FIT} --formula a*size --degree 2", "setting of the polynomial"),
        ("sweep prices.csv --target price --degrees 1-99", "Degree must be"),
        ("predict prices.csv prices.csv", "model file is damaged"),
        ("export absent.json --format c", "cannot be read"),
        ("--port 99999", "port must be"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(run, words, message):
    status, out, err = run(words)
    assert (status, out) == (2, "")
    assert message in err


def test_a_saved_model_predicts_and_exports(run):
    run(f"{FIT} --out model.json")
    table = pd.read_csv(io.StringIO(run("predict model.json prices.csv")[1]), sep=";", decimal=",")
    assert table.prediction.tolist() == approx(5347 / 626 + 1316 / 313 * table.Size)
    exec(run("export model.json --format python")[1], namespace := {})
    assert namespace["predict"](3) == approx(table.prediction[10])
    assert "B7" in run("export model.json --format excel --cell B7 --inverse")[1]


def test_sweep_prints_every_candidate(run):
    words = "sweep prices.csv --target price --missing -200 --degrees 1-2 9 --penalty ridge --lambdas 0 5"
    result = json.loads(run(f"{words} --json")[1])
    assert [(row["degree"], row["lambda"]) for row in result["scores"]] == [(d, v) for d in (1, 2, 9) for v in (0, 5)]
    assert result["scores"][4]["validation_mse"] is None
    assert run(words)[1].splitlines()[1].endswith("chosen")


@pytest.mark.parametrize("case", cases("files"))
def test_real_files_fit_and_predict_with_no_option(run, case):
    path = outside(f"files/{case['file']}")
    _, out, _ = run(
        "fit --json --out model.json",
        path,
        "--target",
        case["target"],
        "--degree",
        case["degree"],
        "--features",
        *case["features"],
    )
    result = json.loads(out)
    assert (result["rows_used"], result["train"]["r2"]) == (case["rows_used"], approx(case["r2"]))
    _, out, err = run("predict model.json", path)
    assert len(pd.read_csv(io.StringIO(out))) == result["rows_used"] + result["rows_left_out"]
    assert f"R² {case['r2']:.4g}" in err


def test_out_replaces_a_model_and_no_other_file(run, tmp_path):
    (tmp_path / "thesis.json").write_text('{"chapter": 1}')
    assert [run(f"{FIT} --out {name}")[0] for name in ("model.json", "model.json", "thesis.json")] == [0, 0, 2]
    assert (tmp_path / "thesis.json").read_text() == '{"chapter": 1}'


def test_every_row_and_column_that_is_left_out_is_in_the_text_and_the_json(run, tmp_path):
    rows = "".join(f"{n},note {n},7,{n % 7},{'' if n == 3 else n % 7 * 2 + n % 2}\n" for n in range(1, 21))
    (tmp_path / "wide.csv").write_text(f"A title\nid,remark,flat,x,y\n{rows}")
    text, notes = run("fit wide.csv --target y")[1], json.loads(run("fit wide.csv --target y --json")[1])["notes"]
    for named in ("'id'", "'remark'", "'flat'", "line 1 (title)", "line 5 (y is missing)"):
        assert named in text
        assert named in " ".join(notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "unused"),
    [
        (["--help"], {"numpy", "pandas"}),
        (["export", "tests/fixtures/model-v1.json", "--format", "c"], {"scipy", "core.api", "streamlit", "plotly"}),
        (["fit", "TABLE", "--target", "price"], {"streamlit", "plotly", "scipy.stats"}),
    ],
)
def test_a_verb_imports_only_what_it_uses(words, unused, tmp_path):
    (tmp_path / "prices.csv").write_text(PRICES)
    words = [str(tmp_path / "prices.csv") if word == "TABLE" else word for word in words]
    command = [sys.executable, "-X", "importtime", "-m", "dashboard.cli", *words]
    listed = subprocess.run(command, cwd=ROOT, text=True, capture_output=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in listed.splitlines()}
    assert "core.settings" in imported
    assert not imported & unused
