import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace as replace_fields

from core import InputError
from core.curves.spline import level_terms
from core.export import export, usage
from tests.core.export.examples import NAMES, TOO_LONG_FOR_A_CELL, example, fitted, one_feature, wide, with_curve

STRING = r'"((?:[^"]|"")*)"'


@pytest.mark.parametrize("name", [name for name in NAMES if name not in TOO_LONG_FOR_A_CELL])
def test_the_formula_keeps_to_excels_limits(name):
    for formula in export(example(name)[0], "excel").split("\t"):
        assert_within_limits(formula)


def assert_within_limits(formula):
    assert formula.startswith("=")
    assert formula.isprintable()
    assert len(formula) <= 8192
    assert all(len(text) <= 255 for text in re.findall(STRING, formula))
    arithmetic = re.sub(STRING, "", formula)
    assert "^" not in arithmetic
    assert all(len(number.replace(".", "").strip("0")) <= 15 for number in re.findall(r"[\d.]+", arithmetic))
    assert np.cumsum([(each == "(") - (each == ")") for each in arithmetic]).max(initial=0) <= 64
    while innermost := re.search(r"\([^()]*\)", arithmetic):
        assert innermost[0].count(",") < 255
        arithmetic = arithmetic.replace(innermost[0], "")


def test_no_function_gets_more_than_255_arguments():
    model, _ = wide(300, 0)
    assert_within_limits(formula := export(model, "excel"))
    assert formula.count('<>""') == 300


def test_two_hundred_levels_fit_in_a_row_of_cells():
    model, _ = example("additive")
    kind = replace(
        model.features[1],
        levels=tuple(f"a job title that is rather longer than most are, number {number}" for number in range(200)),
    )
    curve = replace_fields(model.curve, terms=(*model.curve.terms, *level_terms(kind, 1)))
    features = (model.features[0], kind, *model.features[2:])
    model = with_curve(model, curve, np.linspace(1, 2, curve.size), features=features)
    for formula in export(model, "excel").split("\t"):
        assert_within_limits(formula)
    assert "paste this row of formulas into F2" in usage(model, "excel")


def test_a_model_of_classes_says_which_cell_gives_what():
    assert "C2 gives 'y', and D2 to F2 the probabilities of" in usage(example("three classes")[0], "excel")


def test_lines_in_hundreds_of_features_take_a_row_of_cells():
    values = np.random.default_rng(0).normal(size=(301, 30))
    model, _ = fitted({f"x{place}": x for place, x in enumerate(values[1:])}, values[0], degree=1, penalty="ridge")
    formulas = export(model, "excel").split("\t")
    assert len(formulas) > 1
    for formula in formulas:
        assert_within_limits(formula)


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
    assert export(model, "excel", cell=" z10") == '=IF(AND(Z10<>"",AA10<>""),2*Z10+3*AA10,NA())'
    assert "Put 'a' in $Z$10, 'b' in $AA$10" in usage(model, "excel", cell="$Z$10")


@pytest.mark.parametrize("cell", ["", "A", "2", "A0", "XFE1", "A1048577", "A1:B2", "A1)+EVIL(", "XFD1", "Ä1"])
def test_a_bad_cell_is_refused(cell):
    for function in (export, usage):
        with pytest.raises(InputError, match="cell"):
            function(example("shifts")[0], "excel", cell=cell)


def test_dates_that_excel_lacks_are_mentioned():
    model, _ = one_feature(pd.Series(pd.date_range("1880-01-01", periods=50, freq="1000D")), degree=1)
    assert "before March 1900" in usage(model, "excel")
    assert "1900" not in usage(example("old dates")[0], "excel")
