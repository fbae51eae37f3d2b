"""Polynomial terms: which there are, their values, and how they change when x is shifted or rescaled."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from core.dataset.features import Feature
from core.errors import InputError
from core.limits import MAX_TERMS
from core.support.arrays import Floats, Indices

# One entry per feature: the power of a number or date, or the level of a category. 0 leaves the feature out.
Term = tuple[int, ...]

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, eq=False)
class Scaling:
    """z = (x − centre) / scale, for each feature. A category has centre 0 and scale 1."""

    centres: Floats
    scales: Floats

    @classmethod
    def standardising(cls, x: Floats, categorical: Sequence[bool]) -> "Scaling":
        centres, scales = np.zeros(len(x)), np.ones(len(x))
        for index, values in enumerate(x):
            if not categorical[index]:
                centres[index] = values.mean()
                # In pieces, since a fresh array of a million rows costs more than the sum.
                pieces = (values[start : start + 8_192] - centres[index] for start in range(0, len(values), 8_192))
                scales[index] = math.sqrt(sum(piece.dot(piece) for piece in pieces) / len(values)) or 1.0
        return cls(centres, scales)

    @classmethod
    def none(cls, features: int) -> "Scaling":
        return cls(np.zeros(features), np.ones(features))

    def apply(self, x: Floats, out: Floats | None = None) -> Floats:
        z = np.subtract(x, self.centres[:, None], out=out)
        z /= self.scales[:, None]
        return z


@dataclass(frozen=True)
class Terms:
    """The constant, then the other terms in order of degree. Every term's factors are terms too."""

    powers: tuple[Term, ...]
    categorical: tuple[bool, ...]

    def __len__(self) -> int:
        return len(self.powers)

    @cached_property
    def table(self) -> Indices:
        """(terms, features)"""
        return np.array(self.powers)

    @cached_property
    def degrees(self) -> Indices:
        """A level by itself counts as degree 1, and adds nothing to the degree of a product."""
        return np.maximum(self.table[:, ~np.array(self.categorical)].sum(axis=1), self.table.any(axis=1))

    @property
    def degree(self) -> int:
        return int(self.degrees[-1])

    def count(self, degree: int) -> int:
        return int(self.degrees.searchsorted(degree, side="right"))

    def up_to(self, degree: int) -> "Terms":
        return shared(Terms(self.powers[: self.count(degree)], self.categorical))

    def keeping(self, kept: np.ndarray) -> "Terms":
        powers = tuple(term for term, keep in zip(self.powers, kept, strict=True) if keep)
        return shared(Terms(powers, self.categorical))

    @cached_property
    def recipes(self) -> tuple[tuple[int, int, int], ...]:
        """For each term after the constant: an earlier term, and the feature (and level) that multiplies it."""
        place = {term: index for index, term in enumerate(self.powers)}
        recipes = []
        for term in self.powers[1:]:
            used = [feature for feature, power in enumerate(term) if power]
            feature = min(used, key=lambda each: self.categorical[each])
            level = term[feature] if self.categorical[feature] else 0
            earlier = (*term[:feature], 0 if level else term[feature] - 1, *term[feature + 1 :])
            recipes.append((place[earlier], feature, level))
        return tuple(recipes)

    @cached_property
    def main_effects(self) -> Indices:
        """The terms that are one feature to the first power, or one level."""
        return np.array([index for index, (earlier, _, _) in enumerate(self.recipes, 1) if not earlier], dtype=np.intp)

    def values(self, z: Floats, out: Floats | None = None) -> Floats:
        """(terms, rows), from scaled features (features, rows)."""
        out = np.empty((len(self), z.shape[1])) if out is None else out
        out[0] = 1.0
        for index, (earlier, feature, level) in enumerate(self.recipes, 1):
            np.multiply(out[earlier], z[feature] == level if level else z[feature], out=out[index])
        return out

    def change_of_basis(self, old: Scaling, new: Scaling) -> np.ndarray:
        """The triangular T with new terms = old terms · T, so that old weights = T · new weights.

        Each new z is offset + stretch · old z, and its powers follow from the binomial theorem.
        Scalings that hold Decimals give T in Decimals.
        """
        rows, columns, binomials, of_stretch, of_offset = self._expansion
        stretch, offset = old.scales / new.scales, (old.centres - new.centres) / new.scales
        entries = binomials.astype(stretch.dtype)
        for feature in np.flatnonzero(~np.array(self.categorical)):
            ladder = np.ones((self.degree + 1, 2), dtype=stretch.dtype)
            ladder[1:] = stretch[feature], offset[feature]
            ladder = ladder.cumprod(axis=0)
            entries = entries * ladder[of_stretch[:, feature], 0] * ladder[of_offset[:, feature], 1]
        matrix = np.zeros((len(self), len(self)), dtype=stretch.dtype)
        matrix[rows, columns] = entries
        return matrix

    @cached_property
    def _expansion(self) -> tuple[Indices, ...]:
        divides = np.ones((len(self), len(self)), dtype=bool)
        for powers, categorical in zip(self.table.T, self.categorical, strict=True):
            divides &= powers[:, None] == powers if categorical else powers[:, None] <= powers
        rows, columns = np.nonzero(divides)
        lower, higher = self.table[rows], self.table[columns]
        size = range(int(self.table.max()) + 1)
        pascal = np.array([[math.comb(n, k) for k in size] for n in size])
        return rows, columns, pascal[higher, lower].prod(axis=1), lower, higher - lower

    def names(self, features: Sequence[Feature], symbols: Sequence[str] = ()) -> list[str]:
        """Such as `intercept`, `size²` and `bmi·[smoker = yes]`. `symbols` stand in for the features' names."""
        symbols = symbols or [feature.symbol for feature in features]

        def factor(index: int, power: int) -> str:
            if self.categorical[index]:
                return f"[{symbols[index]} = {features[index].levels[power]}]"
            return symbols[index] + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "")

        return ["·".join(factor(*each) for each in enumerate(term) if each[1]) or "intercept" for term in self.powers]


@lru_cache(maxsize=32)
def shared(terms: Terms) -> Terms:
    """Equal terms as one object, so that what is cached on it is worked out once for all folds."""
    return terms


@dataclass(frozen=True)
class Family:
    """The terms of every degree, for one choice of features."""

    levels: tuple[int, ...]  # per feature: 0 for a number or date
    products: bool
    per_level: bool

    def count(self, degree: int) -> int:
        numeric, shifts = self.levels.count(0), sum(count - 1 for count in self.levels if count)
        curve = math.comb(numeric + degree, degree) if self.products else 1 + numeric * degree
        return curve + shifts * (curve if self.per_level else 1) if degree else 1

    def highest_degree(self, most_terms: int, at_most: int) -> int:
        """At least 1, and no more than that where nothing has powers."""
        fitting = (degree for degree in range(at_most, 1, -1) if self.count(degree) <= most_terms)
        return next(fitting, 1) if 0 in self.levels else 1

    def terms(self, degree: int) -> Terms:
        if self.count(degree) > MAX_TERMS:
            remedy = f"Use degree {self.highest_degree(MAX_TERMS, degree)} or lower, or" if degree > 1 else "Use"
            raise InputError(
                f"Degree {degree} on these features has {self.count(degree):,} terms, and the limit is {MAX_TERMS}. "
                f"{remedy} fewer features."
            )
        return _terms_of(self, degree)


@lru_cache(maxsize=32)
def _terms_of(family: Family, degree: int) -> Terms:
    numeric = [feature for feature, count in enumerate(family.levels) if not count]
    shifts = [{feature: level} for feature, count in enumerate(family.levels) for level in range(1, count)]
    listed: list[dict[int, int]] = [{}]
    for order in range(1, degree + 1):
        curve: list[dict[int, int]] = [{feature: order} for feature in numeric]
        if family.products:
            curve = [Counter(factors) for factors in combinations_with_replacement(numeric, order)]
        listed += sorted(curve + shifts, key=min) if order == 1 else curve
        if family.per_level:
            listed += [{**shift, **term} for shift in shifts for term in curve]
    powers = tuple(tuple(term.get(feature, 0) for feature in range(len(family.levels))) for term in listed)
    return shared(Terms(powers, tuple(map(bool, family.levels))))
