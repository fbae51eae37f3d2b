"""Random starts for a formula, on the scales that its own form and the data suggest.

Dimensional analysis gives each parameter's size: what is added has one size, what goes into exp or sin has size 1, and
the whole has the size of y. So the starts follow x and y into any unit.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.curves.expression import Expression, derivative, evaluate, input_at
from core.curves.formula import Formula, slope_of
from core.support.arrays import Floats

_OF_PURE_NUMBERS = ("exp", "sin", "cos", "tan", "atan", "tanh")
_OF_ONE_SIZE = ("add", "max", "min")


@dataclass(frozen=True)
class _Form:
    powers: Floats  # log size of each parameter = powers · [log size of each input, of y, 1]
    offsets: tuple[tuple[int, Expression], ...]  # a parameter, and a sum such as x − centre that it shifts
    bases: tuple[int, ...]  # the parameters that are raised to a power of x, as in b^x


@lru_cache(maxsize=128)
def _form_of(tree: Expression, size: int, inputs: int) -> _Form:
    unit = np.eye(size + inputs + 2)  # a size is a sum of these logarithms: parameters, inputs, y, and a constant
    pure = np.zeros(len(unit))
    equations: list[Floats] = []  # each should come to 0

    def size_of(node: Expression) -> Floats:
        if node.op == "number":
            return unit[-1] * math.log(abs(node.value) or 1)
        if not node.operands:
            return unit[node.place + (size if node.op == "input" else 0)]
        sizes = [size_of(operand) for operand in node.operands]
        if node.op in _OF_ONE_SIZE:
            plainest = min(sizes, key=lambda each: np.abs(each[:size]).sum())
            equations.extend(each - plainest for each in sizes)
            return plainest
        if node.op in _OF_PURE_NUMBERS or node.op == "power":
            equations.append(sizes[-1])
        if node.op == "power":
            exponent = node.operands[1]
            return sizes[0] * (exponent.value if exponent.op == "number" else not exponent.places("input"))
        combined = {"multiply": np.sum(sizes, axis=0), "divide": sizes[0] - sizes[-1], "sqrt": sizes[0] / 2}
        return (combined | {"negate": sizes[0], "abs": sizes[0]}).get(node.op, pure)

    equations.append(0.1 * (size_of(tree) - unit[-2]))  # the least sure, since an exponent was taken for 1
    system = np.array(equations)
    inner = [node for node in dict.fromkeys(tree.walk()) if node.places("input") and node is not tree]
    offsets = [
        (place, node)
        for node in inner
        if node.op == "add"
        for place in sorted(node.places("parameter"))
        if slope_of(node, place).op == "number"
    ]
    bases = [node.operands[0] for node in [tree, *inner] if node.op == "power" and node.operands[1].places("input")]
    return _Form(
        np.linalg.lstsq(system[:, :size], -system[:, size:])[0].astype(np.float64),
        tuple(offsets),
        tuple(place for base in bases for place in base.places("parameter") if base.op == "parameter"),
    )


def draw_starts(curve: Formula, x: Floats, y: Floats, count: int, random: np.random.Generator) -> Floats:
    """(count, parameters), within the bounds."""
    form = _form_of(curve.tree, curve.size, len(x))
    x_sizes = _sizes(x, count, random)
    logs = np.column_stack([np.log(x_sizes), np.full(count, np.log(np.abs(y).max() or 1.0)), np.ones(count)])
    spread = random.choice([0.5, 1.0, 3.0], size=(count, 1)) * random.standard_normal((count, curve.size))
    signs = np.where(random.random((count, curve.size)) < 0.7, 1.0, -1.0)
    theta = signs * np.exp((logs @ form.powers.T + spread).clip(-300, 300))
    for place in form.bases:
        theta[:, place] = np.exp((signs[:, place] * np.exp(spread[:, place]) / x_sizes.max(axis=1)).clip(-300, 300))
    theta = _within_bounds(theta, curve, random)
    for place, shifted in form.offsets:
        # Put the sum's zero at a row: any row, or one where y is highest or lowest.
        extreme = random.choice([y.argmin(), y.argmax()], size=count)
        rows = np.where(random.random(count) < 0.75, random.integers(len(y), size=count), extreme)
        (value,) = evaluate([shifted], x[:, rows], theta.T)
        moved = theta[:, place] - value / (slope_of(shifted, place).value or np.inf) * (1 + 1e-9)
        theta[:, place] = np.where((random.random(count) < 0.7) & np.isfinite(moved), moved, theta[:, place])
    return _within_bounds(theta, curve, random)


def _sizes(x: Floats, count: int, random: np.random.Generator) -> Floats:
    """(count, inputs): each a distance between two rows, the size of one row, or the whole range."""
    first, second = x.T[random.integers(x.shape[1], size=(2, count))]
    span, kind = np.ptp(x, axis=1), random.random((count, 1))
    sizes = np.where(kind < 0.5, np.abs(first - second) / 2, np.where(kind < 0.75, np.abs(first), span))
    return np.where(sizes > 0, sizes, np.where(span > 0, span, 1.0))


def _within_bounds(theta: Floats, curve: Formula, random: np.random.Generator) -> Floats:
    low, high = curve.bounds
    with np.errstate(invalid="ignore"):
        anywhere = low + (high - low) * random.random(theta.shape)
        reflected = np.where(theta < low, low + np.abs(theta), np.where(theta > high, high - np.abs(theta), theta))
    return np.where((low <= reflected) & (reflected <= high), reflected, anywhere)


def slower_than_the_rows(curve: Formula, x: Floats) -> tuple[Expression, ...]:
    """Conditions against aliasing: a wave that turns by over π between neighbouring rows fits as well as a slow one."""
    waves = [node.operands[0] for node in dict.fromkeys(curve.tree.walk()) if node.op in ("sin", "cos")]
    conditions = []
    for wave in waves:
        for place in wave.places("input"):
            speed, gaps = derivative(wave, input_at(place)), np.diff(np.unique(x[place]))
            if len(gaps) and speed.places("parameter") and not speed.places("input"):
                conditions.append(math.pi**2 - (speed * float(gaps.min())) ** 2)
    return tuple(conditions)
