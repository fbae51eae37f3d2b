"""A curve that is one expression of the features and its parameters: a named curve, or one that a user typed."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from msgspec import Struct

from core.curves.curve import Curve
from core.curves.expression import Expression, derivative, evaluate, number, parameter_at, substituted
from core.dataset.features import Feature
from core.support.arrays import Floats


class Parameter(Struct, frozen=True, omit_defaults=True):
    name: str
    low: float | None = None
    high: float | None = None
    start: float | None = None


class Derived(Struct, frozen=True):
    """A figure that follows from the parameters, such as a half-life."""

    name: str
    expression: Expression


class Formula(Curve, frozen=True, kw_only=True, tag="formula"):
    is_linear: ClassVar[bool] = False
    tree: Expression
    parameters: tuple[Parameter, ...]
    derived: tuple[Derived, ...] = ()
    inverse: Expression | None = None  # x from y, which stands in the place of input 0, where there is a closed form

    @property
    def size(self) -> int:
        return len(self.parameters)

    def names(self, features: Sequence[Feature]) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    def raw(self, parameters: Floats, x: Floats) -> Floats:
        (values,) = evaluate([self.tree], x, np.moveaxis(parameters, -1, 0)[..., None])
        return values + np.zeros((*parameters.shape[:-1], x.shape[1]))

    def jacobian(self, parameters: Floats | None, x: Floats) -> Floats:
        table = np.empty((self.size, x.shape[1]))
        for row, values in zip(table, evaluate(self.slopes, x, parameters), strict=True):
            row[:] = values
        return table

    def expression(self, parameters: Floats) -> Expression:
        return substituted(self.tree, lambda leaf: number(parameters[leaf.place]) if leaf.op == "parameter" else leaf)

    @cached_property
    def slopes(self) -> list[Expression]:
        return [derivative(self.tree, parameter_at(place)) for place in range(self.size)]
