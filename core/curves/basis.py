"""A sum of terms, each any expression of the features: splines, seasons, levels and their products."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core.curves.curve import Curve
from core.curves.expression import ONE, Expression, evaluate, total
from core.dataset.features import Feature
from core.support.arrays import Floats


class Term(Struct, frozen=True):
    name: str
    expression: Expression
    part: str = ""  # terms of one part are shown together: a feature's curve, a product, the trend or the season


INTERCEPT = Term("intercept", ONE)
_ROWS_FOR_MEANS = 2_000


class Basis(Curve, frozen=True, kw_only=True, tag="basis"):
    terms: tuple[Term, ...]  # `INTERCEPT` first
    means: tuple[float, ...] = ()  # of the terms over training rows: what a prediction's parts are measured from

    def with_means(self, x: Floats) -> "Basis":
        some = x[:, :: -(-x.shape[1] // _ROWS_FOR_MEANS)]
        return replace(self, means=tuple(self.jacobian(None, some).mean(axis=1).tolist()))

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def degree(self) -> int | None:
        return 0 if self.size == 1 else None

    def names(self, features: Sequence[Feature]) -> list[str]:
        return [term.name for term in self.terms]

    def jacobian(self, parameters: Floats | None, x: Floats) -> Floats:
        table = np.empty((self.size, x.shape[1]))
        for row, values in zip(table, evaluate((term.expression for term in self.terms), x), strict=True):
            row[:] = values
        return table

    def expression(self, parameters: Floats) -> Expression:
        return total(value * term.expression for value, term in zip(parameters.tolist(), self.terms, strict=True))
