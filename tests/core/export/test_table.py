import csv
import io

import numpy as np
import pandas as pd
import pytest

from core.export import safe_csv


def cells(frame):
    return list(csv.reader(io.StringIO(safe_csv(frame), newline="")))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", '=A1&",\n"', "-1\n=2"])
def test_a_formula_stays_text(text, dtype):
    assert cells(pd.DataFrame({text: [text, "a"]}, dtype=dtype)) == [["'" + text], ["'" + text], ["a"]]


@pytest.mark.parametrize(
    "text", ["-3.5", "-1,5", "+2", "-1e-5", "-.5", "-1,234.50", "-5%", "a=b", 'say "hi"', "a\nb", "价格", "it's"]
)
def test_numbers_and_harmless_text_are_untouched(text):
    assert cells(pd.DataFrame({text: [text]})) == [[text], [text]]


def test_a_semicolon_cannot_start_a_new_cell():
    assert safe_csv(pd.DataFrame({"a": ["x;=1+1"]})) == 'a\n"x;=1+1"\n'


def test_floats_round_trip():
    random = np.random.default_rng(0)
    values = [*(random.normal(size=2000) * 10.0 ** random.integers(-300, 300, 2000)), 5e-324, -np.inf]
    assert [float(row[0]) for row in cells(pd.DataFrame({"x": values}))[1:]] == values


def test_each_type_is_written_plainly_and_gaps_are_empty():
    frame = pd.DataFrame(
        {
            "float": [-0.5, np.nan],
            "int": pd.array([-(2**62), None], dtype="Int64"),
            "bool": [True, False],
            "day": pd.to_datetime(["1880-03-01", None]),
            "moment": pd.to_datetime(["2024-03-01 12:30", "2024-03-02 00:00"]),
            "zoned": pd.to_datetime(["2024-03-01 12:30+01:00", None]),
            0: [-1.5, None],
            "mixed": [-1, "=A1"],
        },
    ).set_axis([7, 7])
    assert safe_csv(frame) == (
        "float,int,bool,day,moment,zoned,0,mixed\n"
        "-0.5,-4611686018427387904,True,1880-03-01,2024-03-01 12:30:00,2024-03-01 12:30:00+01:00,-1.5,-1\n"
        ",,False,,2024-03-02 00:00:00,,,'=A1\n"
    )


def test_every_row_and_column_is_kept():
    assert safe_csv(pd.DataFrame({"a": [None, "b"]})) == 'a\n""\nb\n'
    assert safe_csv(pd.DataFrame([[1, 2]], columns=["a", "a"])) == "a,a\n1,2\n"
    assert safe_csv(pd.DataFrame({"a": [], "b": pd.array([], dtype="str")})) == "a,b\n"
    assert safe_csv(pd.concat([pd.DataFrame({"a": ["=x"]})] * 2)) == "a\n'=x\n'=x\n"
