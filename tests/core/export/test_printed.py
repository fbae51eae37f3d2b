import re

import numpy as np
import pandas as pd
import pytest

from core.curves.basis import INTERCEPT, Basis, Term
from core.curves.expression import call, input_at
from core.curves.spline import bend
from core.export import equation
from tests.core.export.examples import NAMES, UNIT, YEARS, disagreement, example, fitted, one_feature, wave, with_curve

FIVE_POINTS = {"x": np.arange(1, 6)}, [11, 27, 42, 44, 45]
TYPED = str.maketrans("−·⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "-*01234567890123456789")
FUNCTIONS = {
    name: getattr(np, name) for name in ("exp", "sin", "cos", "tan", "tanh", "atan", "abs", "floor", "mod", "sqrt")
}
FUNCTIONS |= {"ln": np.log, "max": np.maximum, "min": np.minimum}
FUNCTIONS["month"] = lambda days: (pd.Timestamp(0) + pd.to_timedelta(days, "D")).dt.month


def typed_back(shown, frame):
    """The equation's values, worked out from its text alone."""
    names = {name: column if column.dtype.kind not in "iu" else column.astype(float) for name, column in frame.items()}
    names |= FUNCTIONS

    def in_python(text):
        text = re.sub(r"\bf\(([^)]*)\)", lambda part: "f_" + re.sub(r"\W", "_", part[1]), text)
        text = re.sub(r"\[(\w\w+) = ([^]]+)]", r"(\1 == '\2')", re.sub(r"\[(\w+) is empty]", r"\1.isna()", text))
        text = re.sub(r"\[([^]]+)]", lambda test: f"({test[1].replace(' = ', ' == ')})", text)
        return re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", text).translate(TYPED).replace("^", "**").replace("√", "sqrt")

    for line in reversed(shown.where):
        symbol, meaning = line.split(" = ", 1)
        if date := re.fullmatch(r"(\w+) in (\w+) since (.*)", meaning):
            names[in_python(symbol)] = (frame[date[1]] - pd.Timestamp(date[3])) / pd.Timedelta(1, date[2])
        elif in_python(symbol).isidentifier() and "probability" not in meaning:
            names[in_python(symbol)] = eval(in_python(meaning), names)
    return np.asarray(eval(in_python(re.sub(r"^(P\(.*?\)|\w+) = ", "", shown.text)), names), dtype=float)


@pytest.mark.parametrize("name", [name for name in NAMES if name != "awkward" and "classes" not in name])
def test_typed_back_in_it_is_the_curve(name):
    model, frame = example(name)
    for feature in model.features:
        frame = frame[frame[feature.name].isin(feature.levels) if feature.is_category else frame[feature.name].notna()]
    assert disagreement(model, typed_back(equation(model), frame), frame) < 2e-7


def test_two_classes_are_a_probability_and_a_rule():
    model, frame = example("two classes")
    shown = equation(model)
    assert shown.text == 'P(y = say "no") = 1 / (1 + exp(-z))'
    assert shown.where[0] == """y = say "no" from a probability of 0.3 up, and otherwise it's"""
    assert typed_back(shown, frame) == pytest.approx(model.evaluate(model.encode(frame)), abs=2e-7)


def test_more_classes_are_log_odds_against_the_first():
    shown = equation(example("additive classes")[0])
    assert shown.text == "P(y = a) = 1 / (1 + exp(z₁) + exp(z₂) + exp(z₃))"
    assert len({line.split(" = ")[0] for line in shown.where if line.startswith("f(")}) == 3 * 6


def test_a_long_equation_goes_by_feature_and_names_each_knot_once():
    shown = equation(example("long additive")[0])
    assert " + f(region) + f(bmi) + f(day) + " in shown.text
    assert next(line for line in shown.where if line.startswith("f(bmi) = ")).count("max(") == 75
    assert max(map(len, shown.lines)) <= 125
    assert " ".join(shown.lines).split() == " ".join([shown.text, *shown.where]).split()


@pytest.mark.parametrize(
    ("x", "y", "settings", "text"),
    [
        (np.arange(1, 7), 2 * np.arange(1, 7), {"degree": 1}, "y = 2·x"),
        (np.arange(1, 7), 2 * np.arange(1, 7), {"degree": 4}, "y = 2·x"),
        (np.arange(1, 7), 2 * np.arange(1, 7), {"degree": 1, "intercept": False}, "y = 2·x"),
        (UNIT, -0.1 + UNIT - 0.3 * UNIT**3, {"degree": 3}, "y = -0.1 + x − 0.3·x³"),
        (UNIT, -(UNIT**2), {"degree": 2}, "y = -1·x²"),
        (UNIT, 1.5e-9 * UNIT, {"degree": 1}, "y = 1.5e-9·x"),
        (YEARS, 0.02 * YEARS - 30, {"degree": 5}, "y = -30 + 0.02·x"),
        (YEARS, 1234.56789, {"degree": 3}, "y = 1234.56789"),
        (YEARS, 0.0, {"degree": 1}, "y = 0"),
        (np.arange(4), [1, 2, 4, 7], {"degree": 0}, "y = 3.5"),
    ],
)
def test_there_is_no_rounding_dust(x, y, settings, text):
    shown = equation(fitted({"x": x}, y, **settings)[0])
    assert (shown.text, shown.where, shown.centred) == (text, (), False)


def test_it_has_no_more_digits_than_it_needs():
    size, price = [7, 9, 8, 10, 17, 16, 11, 5, 2, 1], [46, 39, 38, 49, 84, 80, 45, 37, 13, 16]
    model, _ = fitted({"size": size}, price, target="price", degree=1)
    assert equation(model).text == "price = 8.541534 + 4.2044728·size"


def test_years_are_centred_on_a_round_year():
    shown = equation(example("years")[0])
    assert (shown.centred, shown.where) == (True, ("u = x − 1950",))


def test_lasso_keeps_its_zeros_in_view():
    shown = equation(fitted(*FIVE_POINTS, degree=4, penalty="lasso", lambda_=1)[0])
    assert shown.text.endswith("·u² + 0·u³ + 0·u⁴")
    assert (shown.centred, shown.where) == (True, ("u = x − 3",))


def test_ridge_never_shows_a_zero():
    shown = equation(fitted(*FIVE_POINTS, degree=4, penalty="ridge", lambda_=1e10)[0])
    assert all(power in shown.text for power in "²³⁴")
    assert " 0·" not in shown.text


@pytest.mark.parametrize("settings", [{"scaling": "none"}, {"intercept": False}])
def test_a_penalty_on_uncentred_powers_is_shown_on_them(settings):
    model, _ = fitted(*FIVE_POINTS, degree=4, penalty="lasso", lambda_=20, **settings)
    shown = equation(model)
    assert not shown.centred
    assert shown.text.count(" 0·") == np.count_nonzero(model.parameters[1:] == 0) > 0


def test_zeros_on_raw_powers_are_named_where_the_curve_must_be_centred():
    model, frame = one_feature(YEARS + 1e5, degree=3, penalty="lasso", lambda_=1e-3, scaling="none")
    shown = equation(model)
    assert shown.centred
    assert "the coefficient of x = 0" in shown.where
    assert disagreement(model, typed_back(shown, frame), frame) < 1e-6


def test_dates_and_levels_are_explained():
    where = equation(example("shifts")[0]).where
    assert "t = day in days since 2021-03-01" in where
    assert "[smoker = yes] = 1 for that level and 0 otherwise; the reference level is no" in where
    assert "[region = …] = 1 for that level and 0 otherwise; the reference level is North" in where


def test_a_helper_symbol_is_never_a_column_name():
    shown = equation(fitted({"u": YEARS}, wave(YEARS), target="V", degree=6)[0])
    assert shown.where == ("w = u − 1950",)


@pytest.mark.parametrize(
    ("name", "written"),
    [("speed (km/h)", "speed (km/h)"), ("价格", "价格"), ("a-b", '"a-b"'), ("2020", '"2020"'), ("a\nb", "a b")],
)
def test_a_name_that_reads_as_arithmetic_is_quoted(name, written):
    assert equation(fitted({name: UNIT}, 2 * UNIT, degree=1)[0]).text == f"y = 2·{written}"


def test_a_curve_for_each_level_is_written_out_for_each():
    shown = equation(example("doses by run")[0])
    assert shown.text == "y = [run = down]·f(down) + [run = up]·f(up)"
    assert re.fullmatch(r"f\(up\) = [-.\d]+ \+ [.\d]+ / \(1 \+ \([.\d]+ / dose\)\^[.\d]+\)", shown.where[1])


def test_a_factor_that_many_terms_share_is_written_once():
    model, frame = example("additive")
    level = call("equals", input_at(4), 1) - 0.2
    pieces = (Term("", (bend(input_at(2), knot, knot + 2) - 1) * level, "bmi × smoker") for knot in range(20, 40, 2))
    curve = Basis(name="additive", terms=(INTERCEPT, Term("", input_at(0), "year"), *pieces))
    model, frame = with_curve(model, curve, np.cos(np.arange(curve.size))), frame.iloc[6:]
    assert equation(model).text.endswith(" + ([smoker = yes] − 0.2)·f(bmi × smoker)")
    assert disagreement(model, typed_back(equation(model), frame), frame) < 2e-7
