"""Powers and products of z = (x − centre) / scale, with a shift for each level of a category."""

from collections.abc import Sequence
from decimal import Decimal, localcontext
from functools import cached_property

import numpy as np

from core.curves.curve import Curve
from core.curves.expression import Expression, call, input_at, product, total
from core.curves.terms import Scaling, Term, Terms, shared
from core.dataset.features import Feature
from core.support.arrays import Floats


class Polynomial(Curve, frozen=True, kw_only=True, tag="polynomial"):
    name: str = "polynomial"
    powers: tuple[Term, ...]  # the constant first; its parameter is 0 where there is no intercept
    categorical: tuple[bool, ...]
    centres: tuple[float, ...]
    scales: tuple[float, ...]

    @classmethod
    def of(cls, terms: Terms, scaling: Scaling) -> "Polynomial":
        centres, scales = tuple(scaling.centres.tolist()), tuple(scaling.scales.tolist())
        return cls(powers=terms.powers, categorical=terms.categorical, centres=centres, scales=scales)

    @cached_property
    def terms(self) -> Terms:
        return shared(Terms(self.powers, self.categorical))

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(np.array(self.centres), np.array(self.scales))

    @property
    def size(self) -> int:
        return len(self.powers)

    @property
    def degree(self) -> int:
        return self.terms.degree

    def up_to(self, degree: int) -> "Polynomial":
        return Polynomial.of(self.terms.up_to(degree), self.scaling)

    def names(self, features: Sequence[Feature]) -> list[str]:
        return self.terms.names(features)

    def jacobian(self, parameters: Floats | None, x: Floats) -> Floats:
        if self.size != len(x) + 1 or any(self.categorical) or self.degree != 1:
            return self.terms.values(self.scaling.apply(x))
        # A plane's terms are z itself, and on a long table copying them takes a third of the time.
        terms = np.empty((self.size, x.shape[1]))
        terms[0] = 1.0
        self.scaling.apply(x, out=terms[1:])
        return terms

    def expression(self, parameters: Floats) -> Expression:
        def factor(place: int, power: int) -> Expression:
            if self.categorical[place]:
                return call("equals", input_at(place), power)
            return ((input_at(place) - self.centres[place]) / self.scales[place]) ** power

        return total(
            product([value, *(factor(place, power) for place, power in enumerate(term) if power)])
            for value, term in zip(parameters.tolist(), self.powers, strict=True)
        )

    def rescaled(self, parameters: Floats, scaling: Scaling, remainders: Floats | None = None) -> Floats:
        """The same curve's parameters on other centres and scales. That cancels heavily, so it takes 80 digits."""
        exact = np.vectorize(Decimal, otypes=[object])
        with localcontext(prec=80):
            old, new = (Scaling(exact(each.centres), exact(each.scales)) for each in (scaling, self.scaling))
            digits = exact(parameters) if remainders is None else exact(parameters) + exact(remainders)
            return (digits @ self.terms.change_of_basis(old, new).T).astype(np.float64)
