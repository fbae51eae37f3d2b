"""Arithmetic as a tree. NumPy evaluates it, calculus differentiates it, and each export prints it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct


class Expression(Struct, frozen=True, array_like=True, cache_hash=True):
    """A leaf (`number`, `input` or `parameter`), or one of `OPERATIONS` on operands.

    An input is an encoded feature: a number, its logarithm, a date's count of units, or a level's number.
    """

    op: str
    operands: tuple["Expression", ...] = ()
    value: float = 0.0  # the number, or the place of the input or parameter

    def __add__(self, other: "Operand") -> "Expression":
        return total([self, other])

    def __radd__(self, other: float) -> "Expression":
        return total([other, self])

    def __sub__(self, other: "Operand") -> "Expression":
        return total([self, -_as_expression(other)])

    def __rsub__(self, other: float) -> "Expression":
        return total([other, -self])

    def __mul__(self, other: "Operand") -> "Expression":
        return product([self, other])

    def __rmul__(self, other: float) -> "Expression":
        return product([other, self])

    def __truediv__(self, other: "Operand") -> "Expression":
        return self if self == ZERO or _as_expression(other) == ONE else call("divide", self, other)

    def __rtruediv__(self, other: float) -> "Expression":
        return number(other) / self

    def __pow__(self, other: "Operand") -> "Expression":
        return self if _as_expression(other) == ONE else call("power", self, other)

    def __neg__(self) -> "Expression":
        if self.op == "number":
            return number(-self.value)
        return self.operands[0] if self.op == "negate" else call("negate", self)

    @property
    def place(self) -> int:
        return int(self.value)

    def walk(self) -> Iterator["Expression"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def places(self, leaf: str) -> set[int]:
        """Of the inputs or the parameters that it uses."""
        return {node.place for node in self.walk() if node.op == leaf}


Operand = Expression | float


def number(value: float) -> Expression:
    return Expression("number", value=float(value) + 0.0)


def input_at(place: int) -> Expression:
    return Expression("input", value=float(place))


def parameter_at(place: int) -> Expression:
    return Expression("parameter", value=float(place))


ZERO, ONE = number(0), number(1)


def call(op: str, *operands: Operand) -> Expression:
    trees = tuple(map(_as_expression, operands))
    if op == "exp" and trees[0].op == "log":  # a curve that was fitted on logarithms, seen through its link
        return trees[0].operands[0]
    return Expression(op, trees)


def total(summands: Iterable[Operand]) -> Expression:
    kept = [each for each in _flattened("add", summands) if each != ZERO]
    return call("add", *kept) if len(kept) > 1 else next(iter(kept), ZERO)


def product(factors: Iterable[Operand]) -> Expression:
    kept = [each for each in _flattened("multiply", factors) if each != ONE]
    if ZERO in kept:
        return ZERO
    return call("multiply", *kept) if len(kept) > 1 else next(iter(kept), ONE)


def _flattened(op: str, operands: Iterable[Operand]) -> Iterator[Expression]:
    for operand in map(_as_expression, operands):
        yield from operand.operands if operand.op == op else [operand]


def _as_expression(operand: Operand) -> Expression:
    return operand if isinstance(operand, Expression) else number(operand)


@dataclass(frozen=True)
class Operation:
    arity: int | None  # None for any number of operands
    compute: Callable[..., Any]
    slopes: Callable[..., Sequence[Operand]] | None = None  # with respect to each operand; None for a step function


def _times_log(factor: Any, argument: Any) -> Any:
    return np.where(factor == 0, 0.0, factor * np.log(argument))


def _month(days: Any) -> Any:
    return np.floor(days).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12 + 1.0


def _multiply(first: Any, *others: Any) -> Any:
    for other in others:
        first = first * other
    return first


def _other_factors(*factors: Expression) -> list[Expression]:
    return [product([*factors[:place], *factors[place + 1 :]]) for place in range(len(factors))]


OPERATIONS: dict[str, Operation] = {
    "add": Operation(None, lambda first, *others: sum(others, first), lambda *each: [1] * len(each)),
    "multiply": Operation(None, _multiply, _other_factors),
    "negate": Operation(1, np.negative, lambda a: [-1]),
    "divide": Operation(2, np.divide, lambda a, b: [1 / b, -(a / b) / b]),
    "power": Operation(2, np.power, lambda a, b: [b * a ** _less_one(b), call("times_log", a**b, a)]),
    "exp": Operation(1, np.exp, lambda a: [call("exp", a)]),
    "log": Operation(1, np.log, lambda a: [1 / a]),
    "sqrt": Operation(1, np.sqrt, lambda a: [0.5 / call("sqrt", a)]),
    "sin": Operation(1, np.sin, lambda a: [call("cos", a)]),
    "cos": Operation(1, np.cos, lambda a: [-call("sin", a)]),
    "tan": Operation(1, np.tan, lambda a: [1 + call("tan", a) ** 2]),
    "atan": Operation(1, np.arctan, lambda a: [1 / (1 + a**2)]),
    "tanh": Operation(1, np.tanh, lambda a: [1 - call("tanh", a) ** 2]),
    "abs": Operation(1, np.abs, lambda a: [2 * call("greater", a, 0) - 1]),
    "max": Operation(2, np.maximum, lambda a, b: [call("greater", a, b), 1 - call("greater", a, b)]),
    "min": Operation(2, np.minimum, lambda a, b: [call("greater", b, a), 1 - call("greater", b, a)]),
    "floor": Operation(1, np.floor),
    "mod": Operation(2, np.mod),  # with the sign of the divisor
    "month": Operation(1, _month),  # 1 to 12, from days since 1970
    "greater": Operation(2, lambda a, b: 1.0 * (a > b)),
    "equals": Operation(2, lambda a, b: 1.0 * (a == b)),  # on a category's input and a number: whether it is that level
    "is_empty": Operation(2, lambda a, fill: 1.0 * (a == fill)),  # an input, and its `Feature.fill`
    "times_log": Operation(2, _times_log),  # a·log(b), and 0 where a is; only derivatives have it
}


def _less_one(exponent: Expression) -> Expression:
    return number(exponent.value - 1) if exponent.op == "number" else exponent - 1


def evaluate(trees: Iterable[Expression], x: Any, parameters: Any = ()) -> Iterator[Any]:
    """The value of each tree. `x[place]` and `parameters[place]` broadcast, and shared branches are computed once."""
    known: dict[Expression, Any] = {}
    with np.errstate(all="ignore"):
        return iter([_value(tree, x, parameters, known) for tree in trees])


def _value(node: Expression, x: Any, parameters: Any, known: dict[Expression, Any]) -> Any:
    if node.op == "number":
        return np.float64(node.value)
    if not node.operands:
        return (x if node.op == "input" else parameters)[node.place]
    if node not in known:
        known[node] = OPERATIONS[node.op].compute(*[_value(each, x, parameters, known) for each in node.operands])
    return known[node]


def derivative(tree: Expression, leaf: Expression) -> Expression:
    """By the chain rule."""
    if not tree.operands:
        return ONE if tree == leaf else ZERO
    slopes = OPERATIONS[tree.op].slopes
    inner = [derivative(operand, leaf) for operand in tree.operands]
    if slopes is None or all(each == ZERO for each in inner):
        return ZERO
    return total(each * slope for each, slope in zip(inner, slopes(*tree.operands), strict=True))


def substituted(tree: Expression, replacement: Callable[[Expression], Expression]) -> Expression:
    """With each leaf replaced."""
    if not tree.operands:
        return replacement(tree)
    return call(tree.op, *(substituted(operand, replacement) for operand in tree.operands))
