import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from core import InputError, load_model
from core.export import FORMATS, export, usage, why_no_inverse
from tests.core.export.examples import NAMES, UNIT, example, fitted


def python_function(model):
    exec(export(model, "python"), names := {})
    return names["predict"]


def test_python_takes_a_date_in_any_usual_type():
    model, _ = example("days")
    predict, expected = python_function(model), model.predict({"x": ["2021-06-01"]})[0]
    in_paris = datetime(2021, 6, 1, tzinfo=UTC).astimezone(timezone(timedelta(hours=2)))
    for moment in (date(2021, 6, 1), datetime(2021, 6, 1), in_paris, "2021-06-01", np.datetime64("2021-06-01")):
        assert predict(moment) == pytest.approx(expected, abs=1e-11)


def test_python_does_not_take_a_missing_value_for_a_level():
    predict = python_function(fitted({"x": ["none", "nan", "a"] * 2}, [1, 2, 3] * 2, degree=1)[0])
    assert predict("None") == pytest.approx(1)
    for missing in (None, float("nan")):
        with pytest.raises(ValueError, match="is not one of"):
            predict(missing)


def test_python_takes_a_whole_number_for_its_level():
    predict = python_function(
        fitted({"x": pd.Categorical(["4", "6.0", "v1.0", "v1"] * 2)}, [1, 2, 3, 4] * 2, degree=1)[0]
    )
    assert [predict(level) for level in (4.0, 4, 6, "v1.0", "V1")] == pytest.approx([1, 1, 2, 3, 4])


def test_code_names_each_features_part():
    assert re.search(r"bmi_part = .*return .*bmi_part", export(example("additive")[0], "python"), re.DOTALL)


def test_a_plain_line_is_plain_code():
    assert "    return 2.0 * size\n" in export(example("line")[0], "python")


@pytest.mark.parametrize("format", ["python", "javascript", "c", "java", "sql"])
def test_the_comment_gives_the_training_range(format):
    assert "'size', a number; the training range is 1 to 6" in export(example("line")[0], format)


@pytest.mark.parametrize("inverse", [False, True])
@pytest.mark.parametrize("format", FORMATS)
def test_an_unfinished_model_says_so(format, inverse):
    model, _ = example("unfinished")
    text = (usage if format == "excel" else export)(model, format, inverse=inverse)
    assert model.shortfall
    assert model.shortfall in re.sub(r"\n[ *]*", " ", text)


@pytest.mark.parametrize("format", FORMATS)
def test_a_loaded_model_exports_the_same(format):
    model, _ = example("shifts")
    assert export(load_model(model.to_json().encode()), format) == export(model, format)


def test_javascript_cannot_end_the_script_element_it_is_pasted_into():
    assert "<" not in export(example("awkward")[0], "javascript")


def test_usage_names_the_call():
    assert "Model.predict(year, region, bmi, day, smoker)" in usage(example("shifts")[0], "java")
    assert "solve(price)" in usage(example("line")[0], "python", inverse=True)


@pytest.mark.parametrize("function", [export, usage])
def test_an_unknown_format_is_refused(function):
    with pytest.raises(InputError, match="Choose from python, excel"):
        function(example("line")[0], "cobol")


@pytest.mark.parametrize("format", FORMATS)
def test_a_model_that_overflows_is_refused(format):
    model, _ = example("years")
    with pytest.raises(InputError, match="overflow"):
        export(replace(model, parameters=np.full(7, 1e308)), format)


@pytest.mark.parametrize("name", ["falling", "power"])
def test_an_absurd_spread_neither_crashes_nor_rounds_the_curve_away(name):
    model, frame = example(name)
    for spread in (1e308, -1.0, np.nan):
        for inverse in (False, True):
            with pytest.raises(InputError, match="overflow"):
                export(replace(model, y_spread=spread), "python", inverse=inverse)
    for spread in (1e100, 5e-324):
        assert list(map(python_function(replace(model, y_spread=spread)), frame.x)) == pytest.approx(
            model.predict(frame)
        )


def test_nul_is_refused_where_it_would_cut_a_name_short():
    model, _ = example("levels only")
    model = replace(model, features=(replace(model.features[0], name="a\0b", levels=("a", "b\0x", "c")),))
    for format in ("c", "sql"):
        with pytest.raises(InputError, match="fit again"):
            export(model, format)
    assert python_function(model)("b\0x") == pytest.approx(model.predict({"a\0b": ["b\0x"]})[0])


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("years", "swap the axes"),
        ("shifts", "one feature"),
        ("levels only", "category"),
        ("constant y", "flat"),
        ("spline", "no closed form"),
        ("typed", "no closed form"),
        ("two classes", "class"),
    ],
)
def test_no_inverse_comes_with_its_reason(name, reason):
    model, _ = example(name)
    assert reason in why_no_inverse(model)
    for format in FORMATS:
        with pytest.raises(InputError, match=reason):
            export(model, format, inverse=True)


def test_a_parabola_left_by_lasso_has_an_inverse():
    model, _ = fitted({"x": np.arange(1, 6)}, [11, 27, 42, 44, 45], degree=4, penalty="lasso", lambda_=1)
    assert why_no_inverse(model) == ""


@pytest.mark.parametrize("format", FORMATS)
def test_two_branches_are_named_only_where_the_curve_turns_inside_the_range(format):
    def text(turn):
        model, _ = fitted({"x": UNIT}, (UNIT - turn) ** 2, degree=2)
        return export(model, format, inverse=True) + usage(model, format, inverse=True)

    assert "turns inside the training range, at 'x' = 0.25" in text(0.25)
    assert "turns inside" not in text(0) + text(1) + text(-2)


def test_latex_of_a_short_equation_is_one_line():
    assert export(example("line")[0], "latex") == r"\text{price} = 2 \cdot \text{size}"
    model, _ = fitted({"x": UNIT}, 1 - 1.5e-6 * UNIT**2, degree=2)
    assert export(model, "latex") == r"\text{y} = 1 - {1.5 \times 10^{-6}} \cdot \text{x}^{2}"


@pytest.mark.parametrize("name", NAMES)
def test_latex_has_only_its_own_commands_and_balanced_braces(name):
    body = re.sub(r"(?m)^%.*", "", export(example(name)[0], "latex"))
    commands = set(re.findall(r"\\([a-zA-Z]+|.)", body)) - set("\\#$%&_{}")
    escapes = {"textbackslash", "textasciicircum", "textasciitilde", "textless", "textgreater"}
    functions = {"exp", "ln", "sin", "cos", "tan", "tanh", "arctan", "max", "min", "lfloor", "rfloor", "operatorname"}
    assert commands <= {
        "begin",
        "end",
        "text",
        "cdot",
        "times",
        "quad",
        "dots",
        "left",
        "right",
        "frac",
        "sqrt",
        "texttimes",
        *escapes,
        *functions,
    }
    bare = re.sub(r"\\.", "", body)
    assert bare.count("{") == bare.count("}")
    assert not set(bare) & set("#$%~<")


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_grows_in_step_with_the_classes(format):
    assert len(export(example("twenty classes")[0], format)) < 20_000
