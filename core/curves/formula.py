"""A curve that is one expression of the features and its parameters: a named curve, or one that a user typed."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core.curves.curve import Curve
from core.curves.expression import Expression, derivative, evaluate, number, parameter_at, substituted
from core.dataset.features import Feature
from core.support.arrays import Floats


class Parameter(Struct, frozen=True, omit_defaults=True):
    name: str
    low: float | None = None
    high: float | None = None
    start: float | None = None
    level: str = ""  # of the category, where each level has its own curve


class Derived(Struct, frozen=True, omit_defaults=True):
    """A figure that follows from the parameters, such as a half-life."""

    name: str
    expression: Expression
    level: str = ""


class Formula(Curve, frozen=True, kw_only=True, tag="formula"):
    is_linear: ClassVar[bool] = False
    tree: Expression
    parameters: tuple[Parameter, ...]
    derived: tuple[Derived, ...] = ()
    inverse: Expression | None = None  # x from y, which stands in the place of x; only where x stands twice in the tree
    conditions: tuple[Expression, ...] = ()  # each stays positive, to tell apart two ways of writing one curve

    @property
    def size(self) -> int:
        return len(self.parameters)

    def names(self, features: Sequence[Feature]) -> list[str]:
        return [full_name(parameter) for parameter in self.parameters]

    def raw(self, parameters: Floats, x: Floats) -> Floats:
        (values,) = evaluate([self.tree], x, np.moveaxis(parameters, -1, 0)[..., None])
        return values + np.zeros((*parameters.shape[:-1], x.shape[1]))

    def jacobian(self, parameters: Floats | None, x: Floats) -> Floats:
        table = np.empty((self.size, x.shape[1]))
        for row, values in zip(table, evaluate(self.slopes, x, parameters), strict=True):
            row[:] = values
        return close_gaps(table)

    def blocks(self, rows: int) -> list[slice]:
        """Longer than a linear curve's, since each one costs a walk over the tree."""
        size = max(2**16 // (self.size + 1), 2_048)
        return [slice(start, start + size) for start in range(0, rows, size)]

    def expression(self, parameters: Floats) -> Expression:
        return substituted(self.tree, lambda leaf: number(parameters[leaf.place]) if leaf.op == "parameter" else leaf)

    @cached_property
    def slopes(self) -> list[Expression]:
        return [slope_of(self.tree, place) for place in range(self.size)]

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        low = [-np.inf if each.low is None else each.low for each in self.parameters]
        high = [np.inf if each.high is None else each.high for each in self.parameters]
        return np.array(low, dtype=float), np.array(high, dtype=float)

    def with_leaves(self, replacement: Callable[[Expression], Expression], **changes: Any) -> "Formula":
        """With the leaves of all its trees replaced, and then these changes."""
        replaced = {
            "tree": substituted(self.tree, replacement),
            "derived": tuple(
                replace(each, expression=substituted(each.expression, replacement)) for each in self.derived
            ),
            "inverse": self.inverse and substituted(self.inverse, replacement),
            "conditions": tuple(substituted(each, replacement) for each in self.conditions),
        }
        return replace(self, **replaced | changes)


def full_name(figure: Parameter | Derived) -> str:
    return f"{figure.name}[{figure.level}]" if figure.level else figure.name


@lru_cache(maxsize=512)
def slope_of(tree: Expression, place: int) -> Expression:
    return derivative(tree, parameter_at(place))


def close_gaps(slopes: Floats) -> Floats:
    """The chain rule gives 0·∞ or ∞/∞ where a curve is flat, as at a dose of zero. The slope there is 0. In place."""
    with np.errstate(all="ignore"):
        if not np.isfinite(slopes.sum()):
            slopes[~np.isfinite(slopes)] = 0.0
    return slopes


def derived_figures(curve: Formula, theta: Floats) -> tuple[Floats, Floats]:
    """Each one's value, and its gradient as (figures, parameters), for the delta method."""
    trees = [figure.expression for figure in curve.derived]
    gradients = np.zeros((len(trees), curve.size))
    for gradient, tree in zip(gradients, trees, strict=True):
        places = sorted(tree.places("parameter"))
        gradient[places] = list(evaluate([slope_of(tree, place) for place in places], (), theta))
    return np.array(list(evaluate(trees, (), theta)), dtype=float), gradients
