import re

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.export import export, usage
from tests.core.export.engines import calculate
from tests.core.export.examples import NAMES, TOO_LONG_FOR_A_CELL, example, fitted, one_feature

STRING = r'"((?:[^"]|"")*)"'


@pytest.mark.parametrize("name", [name for name in NAMES if name not in TOO_LONG_FOR_A_CELL])
def test_the_formula_keeps_to_excels_limits(name):
    formula = export(example(name)[0], "excel")
    assert formula.startswith("=")
    assert formula.isprintable()
    assert len(formula) <= 8192
    assert all(len(text) <= 255 for text in re.findall(STRING, formula))
    arithmetic = re.sub(STRING, "", formula)
    assert "^" not in arithmetic
    assert all(len(number.replace(".", "").strip("0")) <= 15 for number in re.findall(r"[\d.]+", arithmetic))
    assert np.cumsum([(each == "(") - (each == ")") for each in arithmetic]).max(initial=0) <= 64


def test_a_formula_too_long_for_a_cell_is_refused():
    with pytest.raises(InputError, match=r"allows 8,192.*lower degree"):
        export(example("495 terms")[0], "excel")


def test_the_decimal_comma_changes_numbers_and_separators_but_not_text():
    columns = {"x": [0, 1, 0, 1], "kind": ["1.5, a", "1.5, a", "b;2.5", "b;2.5"]}
    model, _ = fitted(columns, [0.5, 1.75, 3, 4.25], degree=1)
    assert export(model, "excel", decimal_comma=True) == (
        '=IF(AND(A2<>"";OR(LOWER(TRIM(B2))="1.5, a";LOWER(TRIM(B2))="b;2.5"));'
        '1,25*A2+2,5*(LOWER(TRIM(B2))="b;2.5")+0,5;NA())'
    )


def test_features_take_the_cells_to_the_right():
    model, _ = fitted({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1]}, [0, 2, 3, 5], degree=1)
    assert calculate(export(model, "excel", cell=" z10"), [{"Z10": 10, "AA10": 100}]) == [320]
    assert "Put 'a' in $Z$10, 'b' in $AA$10" in usage(model, "excel", cell="$Z$10")


def test_an_empty_cell_is_not_zero():
    values = calculate(export(example("line")[0], "excel"), [{"A2": None}, {"A2": "n/a"}, {"A2": 0}])
    np.testing.assert_equal(values, [np.nan, np.nan, 0])


@pytest.mark.parametrize("cell", ["", "A", "2", "A0", "XFE1", "A1048577", "A1:B2", "A1)+EVIL(", "XFD1", "Ä1"])
def test_a_bad_cell_is_refused(cell):
    for function in (export, usage):
        with pytest.raises(InputError, match="cell"):
            function(example("shifts")[0], "excel", cell=cell)


def test_dates_that_excel_lacks_are_mentioned():
    model, _ = one_feature(pd.Series(pd.date_range("1880-01-01", periods=50, freq="1000D")), degree=1)
    assert "before March 1900" in usage(model, "excel")
    assert "1900" not in usage(example("old dates")[0], "excel")
