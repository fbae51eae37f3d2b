"""x from y in closed form: for a line, a parabola, and any curve that can be undone one operation at a time."""

import math
from dataclasses import replace

import numpy as np

from core.curves.expression import Expression, call, input_at, number, parameter_at, product, total
from core.curves.formula import Formula
from core.curves.polynomial import Polynomial
from core.dataset.features import Feature
from core.errors import InputError
from core.export.polynomial import written
from core.export.program import CurveWriter, Program, refusing_overflow
from core.export.rounding import FIFTEEN_DIGITS, READABLE, Precision, shortened, shortest
from core.export.text import mention, training_range, unused, value_of
from core.export.trees import folded, replaced, rewritten, value_at
from core.model import Model
from core.model.calibration import reading_feature
from core.model.roots import FLAT, why_not_one_x
from core.support.arrays import rounded

BRANCHES = ("lower", "upper")
EITHER_SIGN = call("equals", input_at(1), 1) - call("equals", input_at(1), 0)  # −1 for the lower branch
_X = _Y = input_at(0)  # x in the curve, and y in its inverse
_SIGN = parameter_at(0)  # of a square root, until it is known which side is wanted
_AT_THE_END = 1e-9  # of the range: a turn this close to an end leaves one branch in the range
_OPPOSITES = {"negate": "negate", "exp": "log", "log": "exp", "atan": "tan"}
_NO_CLOSED_FORM = (
    "x from y has no closed form for this curve. The Predict page and `descentlab predict --inverse` find it "
    "numerically. For a formula, choose a line, a parabola or a named curve."
)


def why_no_inverse(model: Model) -> str:
    """Why x cannot be exported as a formula in y, or nothing where it can."""
    try:
        inverse_program(model, FIFTEEN_DIGITS)
    except InputError as error:
        return str(error)
    return ""


def inverse_program(model: Model, precision: Precision) -> Program:
    if reason := why_not_one_x(model):
        raise InputError(reason)
    feature, width = model.features[0], model.features[0].high - model.features[0].low
    with refusing_overflow():
        writer = CurveWriter(model, precision)
        (link,) = writer.links([_X])
        raw = _undone(link.operands[0] if link.op == "max" else link, _Y)
        tree = _of_polynomial(writer, model.curve, raw) if isinstance(model.curve, Polynomial) else _of_any(writer, raw)
        reached = model.evaluate(writer.x)
        lower, turns, upper = (value_at(_with_sign(tree, number(sign)), [reached]) for sign in (-1, 0, 1))
        turn, upward = float(np.fmax.reduce(np.ravel(turns))), 1 if np.nansum(upper - lower) >= 0 else -1

    remarks = [f"Trust a result only from {training_range(feature)}, the training range of {mention(feature.name)}."]
    if any(node.op in ("sqrt", "log", "power") for node in tree.walk()):
        remarks.append("A value that the curve never reaches gives no number.")
    y = reading_feature(model)
    low, high = (shortest(end, READABLE.tolerance * (y.high - y.low)) for end in (y.low, y.high))
    inputs = [replace(y, low=low, high=high)]
    sign = number(upward if turn < feature.low + width / 2 else -upward)
    if _SIGN in tree.walk() and feature.low + _AT_THE_END * width < turn < feature.high - _AT_THE_END * width:
        sign = EITHER_SIGN if upward > 0 else -EITHER_SIGN
        inputs.append(Feature(unused("branch", {model.target.lower()}), "category", levels=BRANCHES))
        remarks.append(
            f"The curve turns inside the training range, at {mention(feature.name)} = "
            f"{value_of(feature, shortest(turn, width / 1e6))}, so there are two answers: 'lower' gives the one "
            "below the turn and 'upper' the one above it."
        )
    tree = _with_sign(tree, sign)
    remarks += [model.shortfall] if model.shortfall else []
    result = call("exp", tree) if feature.log else tree
    return Program("solve", tuple(inputs), replace(feature, log=False), (result,), {}, tuple(remarks))


def _with_sign(tree: Expression, sign: Expression) -> Expression:
    def signed(node: Expression) -> Expression:
        if node.op != "multiply" or _SIGN not in node.operands:
            return node
        size = product(operand for operand in node.operands if operand != _SIGN)
        return {number(1): size, number(-1): -size}.get(sign, call("multiply", sign, size))

    return rewritten(tree, signed)


def _undone(curve: Expression, y: Expression) -> Expression:
    """The x at which a curve that names it once has the value y."""
    if curve == _X:
        return y
    holders = [operand for operand in curve.operands if operand.places("input")]
    if len(holders) != 1:
        raise InputError(_NO_CLOSED_FORM if holders else FLAT)
    inner, others = holders[0], [operand for operand in curve.operands if operand is not holders[0]]
    is_first = inner is curve.operands[0]
    if curve.op in _OPPOSITES:
        y = -y if curve.op == "negate" else call(_OPPOSITES[curve.op], y)
    elif curve.op == "add":
        y = y - total(others)
    elif curve.op == "multiply":
        y = y / product(others)
    elif curve.op == "divide":
        y = others[0] * y if is_first else others[0] / y
    elif curve.op == "sqrt":
        y = call("exp", 2 * call("log", y))  # y², and no number for a y below 0
    elif curve.op == "power" and not is_first:
        y = call("log", y) / call("log", others[0])
    elif curve.op == "power":
        y = _SIGN * call("sqrt", y) if others[0] == number(2) else y ** (1 / others[0])
    else:
        raise InputError(_NO_CLOSED_FORM)
    return _undone(inner, y)


def _of_any(writer: CurveWriter, y: Expression) -> Expression:
    model, curve = writer.model, writer.model.curve
    forward = rewritten(curve.expression(model.parameters), folded)
    if isinstance(curve, Formula) and curve.inverse is not None and list(forward.walk()).count(_X) > 1:
        leaves = {_X: y} | {parameter_at(place): number(value) for place, value in enumerate(model.parameters)}
        tree = rewritten(replaced(curve.inverse, leaves), folded)
        reached = [model.evaluate(writer.x)]
        return shortened(tree, lambda each: value_at(forward, [value_at(each, reached)]), writer.tolerance)
    for node in forward.walk():
        if node.op == "power" and node.operands[1] != number(2) and (value_at(node.operands[0], writer.x) < 0).any():
            raise InputError(_NO_CLOSED_FORM)  # a negative number is not given back by its root
    return _undone(writer.short(forward), y)


def _of_polynomial(writer: CurveWriter, curve: Polynomial, y: Expression) -> Expression:
    """Solves y = c + b·u + a·u² for u = (x − centre) / scale, in a form that subtracts no nearly equal numbers."""
    model, feature = writer.model, writer.model.features[0]
    form, kept, readable = (
        written(model, curve, model.parameters, precision, writer.spread)
        for precision in (writer.precision, FIFTEEN_DIGITS, READABLE)
    )
    if (degree := len(np.trim_zeros(kept.coefficients, "b")) - 1) > 2:
        raise InputError(
            f"x from y has a closed form only up to degree 2, and this curve has degree {degree}. Lower the degree, "
            f"or swap the axes: fit {feature.name!r} as the target, with {model.target!r} as the feature"
            + (", once the dates are written as numbers." if feature.kind == "date" else ".")
        )
    if not readable.coefficients[1:].any():
        raise InputError(FLAT)
    c, b, a = [*form.coefficients.tolist(), 0.0][:3]
    centre, scale = float(form.scaling.centres[0]), float(form.scaling.scales[0])
    if not a:
        return centre + scale * ((y - c) / b)
    turn, tolerance = centre - scale * b / (2 * a), writer.precision.tolerance
    if turn < min(feature.low, centre) or turn > max(feature.high, centre):
        # u = 2r / (1 + √(1 + 4a/b · r)) stays exact as the parabola straightens.
        r, bend = (y - c) / b, rounded(4 * a / b, 2 - math.floor(math.log10(tolerance)))
        return centre + 2 * scale * (r / (1 + call("sqrt", 1 + bend * r)))
    turn, height = (
        shortest(turn, tolerance * (feature.high - feature.low) / 8),
        shortest(c - b / (4 * a) * b, writer.tolerance),
    )
    return turn + scale * _SIGN * call("sqrt", (y - height) / a)
