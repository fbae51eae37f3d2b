"""The pieces that an additive model is built from. Each has a few terms, and its own strength of ridge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.curves.basis import Term
from core.curves.expression import Expression, call, evaluate
from core.curves.spline import bend_terms, empty_mark, place_knots, shortened
from core.curves.variables import TIMES, Variable, variables_of
from core.dataset.features import Feature
from core.support.arrays import Floats


class Kind(IntEnum):
    LINE = 0
    LEVELS = 1
    MARK = 2  # of an empty cell
    LOGARITHM = 3
    PARABOLA = 4
    CURVE = 5  # a spline on a few knots
    DETAIL = 6  # and one on many
    SLOPES = 7  # the product of two lines, or a slope for each level
    SURFACE = 8


BENT = (Kind.LOGARITHM, Kind.PARABOLA, Kind.CURVE, Kind.DETAIL)

_COARSE_BENDS = 5
_MOST_BENDS, _ROWS_PER_BEND = 24, 25
_PRODUCT_TERMS, _ROWS_PER_PRODUCT_TERM = (9, 36), 25
_MOST_LEVEL_PAIRS = 200
_SKETCH_RAMPS, _SKETCH_SHAPES, _SKETCH_LEVELS = 6, 4, 30
# Beyond the middle 90% of the values, as shares of its width: where one is far out, and where it is then held.
_FAR, _FENCE = 0.8, 0.5
_TILT = 0.5  # the size of a parabola's line, beside its square
_SMOOTH_SHARE = 0.5  # of a step's variance, which it has in common with its neighbours


@dataclass(frozen=True, eq=False)
class Piece:
    """`columns` = `to_terms`ᵀ · (the terms' values) − `offsets`. Their mean squares add up to 1."""

    kind: Kind
    owners: tuple[int, ...]  # its variables
    make_terms: Callable[[], list[Term]]  # most pieces are tried and dropped, and never need theirs
    to_terms: Floats  # (terms, columns)
    offsets: Floats
    columns: Floats  # (columns, rows)

    @classmethod
    def of(
        cls, kind: Kind, owners: tuple[int, ...], terms: Callable[[], list[Term]], to_terms: Floats, columns: Floats
    ) -> "Piece":
        """From uncentred columns, which it takes over."""
        offsets = columns.mean(axis=1)
        columns -= offsets[:, None]
        size = float(np.sqrt(np.vdot(columns, columns) / columns.shape[1])) or 1.0
        columns /= size
        return cls(kind, owners, terms, to_terms / size, offsets / size, columns)

    def __len__(self) -> int:
        return len(self.columns)


class Shapes:
    """The pieces of one variable. They are made from its values alone, so every fold may share them."""

    def __init__(self, number: int, variable: Variable, feature: Feature, x: Floats, *, is_time: bool) -> None:
        self.number, self.variable, self.feature, self._x, self._is_time = number, variable, feature, x, is_time
        values = self.values = next(evaluate([variable.expression], x))
        is_filled = not (variable.levels or variable.is_calendar) and feature.fill is not None
        self._known = values[values != feature.fill] if is_filled else values
        self._distinct, self._counts = np.unique(self._known, return_counts=True)
        self.freedom = len(self._distinct) - 1
        self._factors: dict[int, Piece] = {}

    @cached_property
    def straight(self) -> list[Piece]:
        """A line, or a shift for each level, and a shift for an empty cell."""
        variable = self.variable
        if variable.levels:
            seen = self._distinct[1:] if self.freedom == 1 else self._distinct
            return [self._piece(Kind.LEVELS if self.freedom > 1 else Kind.LINE, self._level_terms(seen))]
        pieces = [self._piece(Kind.LINE, [self._term(variable.name, variable.expression)])] if self.freedom else []
        if len(self._known) < len(self.values):
            pieces.append(self._piece(Kind.MARK, [empty_mark(self.feature, variable.place)]))
        return pieces

    @cached_property
    def fenced(self) -> list[Piece]:
        """`straight`, with a line that is level where values are far out. Under exp, such a value would run away."""
        if self.variable.levels or not self.freedom or not self._has_far_values:
            return self.straight
        return [self._piece(Kind.LINE, self._factor_terms(1)[0]), *self.straight[1:]]

    @cached_property
    def curved(self) -> list[Piece]:
        """A spline, and a plainer shape that may do as well: the logarithm of a skewed variable, or else a parabola."""
        if self.variable.levels or self.freedom < 2:
            return []
        name, x = self.variable.name, self.variable.expression
        low, high = self._distinct[[0, -1]]
        single = []
        if 0 < 5 * low < high and np.median(self.values) < (2 * low + high) / 3 and not self.feature.log:
            floor = shortened(low, low / 100)
            single = [self._piece(Kind.LOGARITHM, [self._term(f"log({name})", call("log", call("max", x, floor)))])]
        elif not (self._has_far_values or self._is_time):
            single = [self._parabola()]
        return [*single, *self._spline(Kind.CURVE, _COARSE_BENDS)]

    @cached_property
    def detailed(self) -> list[Piece]:
        """A spline on more knots, where there are rows and values enough."""
        bends = min(len(self.values) // _ROWS_PER_BEND, _MOST_BENDS, self.freedom)
        return self._spline(Kind.DETAIL, bends) if bends > _COARSE_BENDS + 1 else []

    @cached_property
    def sketch(self) -> Floats:
        """A few columns that stand for the variable when curves and products are screened."""
        if self.variable.levels:
            return self.factor(_SKETCH_LEVELS).columns.astype(np.float32)
        return self.factor(_SKETCH_RAMPS).columns[:_SKETCH_SHAPES].astype(np.float32)

    def factor(self, size: int) -> Piece:
        """One side of a product, in at most so many terms. They are centred, which leaves the main effects alone."""
        size = max(min(size, self.freedom + (bool(self.variable.levels) and self.freedom > 1)), 1)
        if size not in self._factors:
            terms, shape = self._factor_terms(size)
            values = self._values_of(terms)
            centres = [self._centre(each) for each in values]

            def centred() -> list[Term]:
                return [self._term(t.name, t.expression - c) for t, c in zip(terms, centres, strict=True)]

            values -= np.array(centres)[:, None]
            to_terms = np.eye(len(terms)) if shape is None else _uncorrelated(values, shape)
            columns = values if shape is None else to_terms.T @ values
            scale = float(np.sqrt(np.vdot(columns, columns) / columns.shape[1])) or 1.0
            offsets = np.zeros(len(columns))
            self._factors[size] = Piece(Kind.LINE, (self.number,), centred, to_terms / scale, offsets, columns / scale)
        return self._factors[size]

    def _factor_terms(self, size: int) -> tuple[list[Term], Floats | None]:
        """The commonest levels, a line, or ramps. A ramp is level beyond its knots, so a product cannot run away."""
        if self.variable.levels:
            commonest = np.sort(self._distinct[np.argsort(-self._counts, kind="stable")[:size]])
            return self._level_terms(self._distinct[1:] if self.freedom == 1 else commonest), None
        if not self.freedom:
            return self.straight[0].make_terms(), None
        name, x = self.variable.name, self.variable.expression
        knots = place_knots(self._known.clip(*self._fences), size)
        if len(knots) < 2 or (size == 1 and not self._has_far_values):
            return [self._term(name, x)], None
        ramps = [
            self._term(f"{name} within {start:.12g} to {end:.12g}", call("min", call("max", x, start), end))
            for start, end in pairwise(knots.tolist())
        ]
        return ramps, _related_steps(len(ramps)) / np.diff(knots)[:, None]

    def _spline(self, kind: Kind, bends: int) -> list[Piece]:
        """A P-spline: the penalty is on its steps from knot to knot, so it is stiff where the values are sparse."""
        knots = place_knots(self._known, bends)
        if len(knots) < 3:
            return []
        name, x = self.variable.name, self.variable.expression
        terms = [self._term(name, x), *bend_terms(x, knots, name, self.variable.part)]
        gaps = np.diff(knots)
        widths = np.append(gaps, gaps[-1]) + np.append(gaps[0], gaps)
        # A step sets the slope at one knot. The terms take the first slope, and then its changes.
        steps = (np.eye(len(knots)) - np.eye(len(knots), k=-1)) / widths
        if self._is_time:
            steps = steps[:, :-1]  # it ends level, so the future follows the trend and not the last wiggle
        values = self._values_of(terms)
        to_terms = _uncorrelated(values, steps @ _related_steps(steps.shape[1]))
        return [Piece.of(kind, (self.number,), lambda: terms, to_terms, to_terms.T @ values)]

    def _parabola(self) -> Piece:
        """It has a line of its own, since its vertex may be anywhere."""
        name, x, (low, high) = self.variable.name, self.variable.expression, self._distinct[[0, -1]]
        mean, spread = self.values.mean(), self.values.std()
        origin = 0.0 if max(-low, high) < 2 * (high - low) else self._centre(self.values)
        shifted = f"({name} {'-' if origin > 0 else '+'} {abs(origin):.12g})" if origin else name
        terms = [self._term(name, x), self._term(f"{shifted}²", (x - origin) ** 2)]
        to_terms = np.array([[_TILT * spread, -2 * (mean - origin)], [0.0, 1.0]]) / spread**2
        return Piece.of(Kind.PARABOLA, (self.number,), lambda: terms, to_terms, to_terms.T @ self._values_of(terms))

    def _piece(self, kind: Kind, terms: list[Term]) -> Piece:
        return Piece.of(kind, (self.number,), lambda: terms, np.eye(len(terms)), self._values_of(terms))

    def _level_terms(self, numbers: Floats) -> list[Term]:
        name, x, levels = self.variable.name, self.variable.expression, self.variable.levels
        return [self._term(f"{name}={levels[int(number)]}", call("equals", x, number)) for number in numbers]

    def _term(self, name: str, expression: Expression) -> Term:
        return Term(name, expression, self.variable.part)

    def _values_of(self, terms: list[Term]) -> Floats:
        return np.array(list(evaluate((term.expression for term in terms), self._x)))

    @staticmethod
    def _centre(values: Floats) -> float:
        return shortened(values.mean(), np.ptp(values) / 100 or 1.0)

    @cached_property
    def _has_far_values(self) -> bool:
        return self._within(_FAR) != (self._distinct[0], self._distinct[-1])

    @cached_property
    def _fences(self) -> tuple[float, float]:
        """The range, less any values that are far out."""
        return self._within(_FENCE if self._has_far_values else np.inf)

    def _within(self, share: float) -> tuple[float, float]:
        low, high = self._distinct[np.cumsum(self._counts).searchsorted(np.array([0.05, 0.95]) * len(self._known))]
        reach = share * (high - low) if high > low else np.inf
        return max(self._distinct[0], low - reach), min(self._distinct[-1], high + reach)


def shapes_of(features: Sequence[Feature], x: Floats, time: int | None = None) -> list[Shapes]:
    """For each variable that varies. `time` is the place of a feature that tells the time, as any date does."""
    varying = [each for each in variables_of(features) if np.ptp(next(evaluate([each.expression], x)))]
    times = {time} | {place for place, feature in enumerate(features) if feature.kind == "date"}
    return [
        Shapes(number, each, features[each.place], x, is_time=each.place in times and not each.is_calendar)
        for number, each in enumerate(varying)
    ]


def product_pieces(one: Shapes, other: Shapes) -> list[Piece]:
    """A surface over the two, and the plain product of their lines, which is often enough."""
    room = int(np.clip(len(one.values) / _ROWS_PER_PRODUCT_TERM, *_PRODUCT_TERMS))
    first, second = sorted((one, other), key=lambda shapes: (not shapes.variable.levels, shapes.freedom))
    coarse = first.factor(_MOST_LEVEL_PAIRS if first.variable.levels else int(room**0.5))
    if second.variable.levels:
        return [_product(Kind.SURFACE, coarse, second.factor(_MOST_LEVEL_PAIRS // len(coarse)))]
    slopes = _product(Kind.SLOPES, coarse if first.variable.levels else first.factor(1), second.factor(1))
    fine = second.factor(min(room // len(coarse), max(room // 2, 4)))
    return [slopes, _product(Kind.SURFACE, coarse, fine)] if len(fine) > 1 else [slopes]


def _product(kind: Kind, *factors: Piece) -> Piece:
    one, other = sorted(factors, key=lambda piece: piece.owners)

    def terms() -> list[Term]:
        others = other.make_terms()
        return [
            Term(a.name + TIMES + b.name, call("multiply", a.expression, b.expression), a.part + TIMES + b.part)
            for a in one.make_terms()
            for b in others
        ]

    columns = (one.columns[:, None] * other.columns).reshape(-1, one.columns.shape[1])
    return Piece.of(
        kind, one.owners + other.owners, terms, np.asarray(np.kron(one.to_terms, other.to_terms), float), columns
    )


def _related_steps(count: int) -> Floats:
    """A root of the steps' covariance, by which neighbours tend to be alike."""
    places = np.arange(count) / count
    nearness = np.exp(-2 * np.abs(places[:, None] - places))
    return np.linalg.cholesky(_SMOOTH_SHARE * nearness + (1 - _SMOOTH_SHARE) * np.eye(count))


def _uncorrelated(values: Floats, to_terms: Floats) -> Floats:
    """The same shapes under the same ridge, turned into their principal components, the broadest first."""
    columns = to_terms.T @ values
    columns -= columns.mean(axis=1, keepdims=True)
    return to_terms @ np.linalg.eigh(columns @ columns.T)[1][:, ::-1]
