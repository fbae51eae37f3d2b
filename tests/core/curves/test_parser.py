import numpy as np
import pytest

from core.curves.constraints import constrained
from core.curves.parser import columns_in, typed_curve
from core.dataset.features import Feature
from core.errors import InputError

X = np.array([0.5, 1.0, 2.5])


def curve_of(formula, *columns):
    return typed_curve(formula, [Feature(name, "number") for name in columns or ["time"]], "signal")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a*exp(-b*x)", 2 * np.exp(-3 * X)),
        ("signal = a*EXP(-b*Time)", 2 * np.exp(-3 * X)),
        ("f(x) = a*e^(-b*x)", 2 * np.exp(-3 * X)),
        ("y = -a*x^2 + b", -2 * X**2 + 3),
        ("a^x^b", 2 ** (X**3)),
        ("a×x² − b", 2 * X**2 - 3),
        ("a/b/x", 2 / 3 / X),
        ("lambda*log10(x) + e*pi", 2 * np.log10(X) + 3 * np.pi),
        ("min + max(x, 1)*max*1e-1", 2 + np.maximum(X, 1) * 0.3),
        ("b2*x + b1*cosh(x)", 3 * X + 2 * np.cosh(X)),
    ],
)
def test_a_formula_means_what_it_does_on_paper(formula, expected):
    np.testing.assert_allclose(curve_of(formula).raw(np.array([2.0, 3.0]), X[None]), expected)


@pytest.mark.parametrize("written", ["Dose (mg/L)", "dose (mg/l)", "`Dose (mg/L)`", '"Dose (mg/L)"', "[Dose (mg/L)]"])
def test_a_column_may_have_an_odd_name(written):
    columns = ["Dose", "Dose (mg/L)", "T", "rate"]
    assert columns_in(f"rate = V*{written}/(K + {written}) + t*T", columns, "rate") == ("Dose (mg/L)", "T")


def test_a_one_letter_parameter_is_not_taken_for_a_column_in_another_case():
    assert columns_in("a*x + b", ["A", "B", "x", "y"], "y") == ("x",)
    assert columns_in("a*x + b", ["A", "time", "y"], "y") == ()
    assert columns_in("a*t + b", ["T", "y"], "y") == ("T",)
    assert columns_in("top*dose/(dose50 + dose)", ["dose", "y"], "y") == ("dose",)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a*epx(-b*x)", "character 3.*'epx'. Did you mean exp"),
        ("a*exp(-b*tme)", "character 10.*Did you mean 'time'"),
        ("a*exp(-b*x", "character 6.*never closed"),
        ("a*x)", "character 4.*never opened"),
        ("2x + a", "sign is missing before 'x'"),
        ("a(x + 1)", r"write a\*"),
        ("a*x +", "must follow '\\+'"),
        ("a*/x", "missing before '/'"),
        ("0,5*a*x", "decimals with a point"),
        ("a*x + exp", "needs brackets"),
        ("a*x + signal", "is the target"),
        ("log(signal) = a*x", "equals sign"),
        ("a + b", "uses no feature"),
        ("2*x", "no parameters"),
        ("1e999*a*x", "too large"),
        ("y =", "empty"),
        ("a*x.real", "'.' has no meaning"),
        ("open(x)", "no function 'open'"),
        ("a*x if a else x", "sign is missing"),
        ("(" * 30 + "a*x" + ")" * 30, "20 deep"),
        ("-" * 300 + "a*x", "too deeply"),
        ("cosh(" * 19 + "a*x" + ")" * 19, "too deeply"),
        ("+".join(["a*x"] * 200), "may have 400"),
        ("+".join(f"p{number}*x" for number in range(21)), "from 1 to 20"),
    ],
)
def test_a_mistake_is_pointed_at(formula, message):
    with pytest.raises(InputError, match=message):
        curve_of(formula)


def test_x_needs_a_single_feature():
    with pytest.raises(InputError, match="only feature"):
        curve_of("a*x", "u", "v")


def test_starts_bounds_and_fixed_values():
    curve = constrained(curve_of("a*exp(-b*x) + c"), "A ~ −2; 5 >= b > 0, c = 1.5")
    assert [(each.name, each.start, each.low, each.high) for each in curve.parameters] == [
        ("a", -2, None, None),
        ("b", None, 0, 5),
    ]
    np.testing.assert_allclose(curve.raw(np.array([2.0, 3.0]), X[None]), 2 * np.exp(-3 * X) + 1.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d = 1", "no parameter 'd'"),
        ("a is 2", "no start, bound"),
        ("3 < a < 1", "No value of a"),
        ("a ~ 9, a < 1", "outside its bounds"),
        ("a = 1, b = 2", "Every parameter is fixed"),
    ],
)
def test_impossible_wishes_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        constrained(curve_of("a*x + b"), text)
