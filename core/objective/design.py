"""A polynomial's design matrix, as its QR factor: the terms that θ multiplies, scaled as the settings ask."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas

from core.curves.polynomial import Polynomial
from core.curves.terms import Scaling, Terms
from core.dataset.dataset import Dataset
from core.errors import InputError
from core.objective.qr_factor import QRFactor, triangular_factor
from core.support.arrays import Floats

REDUNDANT_BELOW = 1e-9  # the part of a term that earlier ones do not explain
_CONSTANT_BELOW = 1e-13  # a term's spread, against the size of the parts that add up to it


@dataclass(frozen=True, eq=False)
class Design:
    """‖X·θ − y‖ over the real rows equals ‖factor · [θ, −1]‖."""

    factor: Floats  # (θ + 1, θ + 1), upper triangular
    rows: int
    intercept: bool
    terms: Terms  # with the constant, even where there is no intercept
    scaling: Scaling
    to_parameters: Floats  # (terms, θ): the parameters of `curve`
    to_source: Floats  # (the source's terms, θ): the same curve on the terms of the factor that this was made from
    redundant: tuple[int, ...]  # terms that were dropped, as places in the source's terms

    @property
    def curve(self) -> Polynomial:
        return Polynomial.of(self.terms, self.scaling)

    @property
    def size(self) -> int:
        return len(self.factor) - 1

    @property
    def penalised(self) -> np.ndarray:
        """True for each θ but the intercept."""
        return np.arange(self.size) >= self.intercept

    def size_at(self, degree: int) -> int:
        return self.terms.count(degree) - (not self.intercept)


def make_design(
    source: QRFactor, dataset: Dataset, degree: int, *, intercept: bool, standardised: bool, penalised: bool
) -> Design:
    """Without a penalty, terms that the rows cannot determine are left out."""
    terms, own = source.curve.terms.up_to(degree), source.own_scaling()
    scaling = Scaling(own.centres * intercept, own.scales) if standardised else Scaling.none(len(own.centres))
    with np.errstate(over="ignore", invalid="ignore"):
        basis = terms.change_of_basis(source.curve.scaling, scaling)
        columns, is_constant = _rescaled_columns(source, basis, degree)
    to_parameters = np.eye(len(terms))
    if standardised:
        columns, to_parameters = _standardised(columns, is_constant, intercept, math.sqrt(source.total_weight))
    factor = _beside_y(columns, source)
    to_source = blas.dtrmm(1.0, basis, to_parameters)

    kept = np.ones(len(terms), dtype=bool)
    redundant: tuple[int, ...] = ()
    if not penalised:
        kept, redundant = _determined_terms(factor, terms, intercept, source.rows, _power_caps(dataset, intercept))
    free = np.flatnonzero(kept)[0 if intercept else 1 :]
    if len(free) < len(terms):
        factor = triangular_factor(factor[:, [*free, -1]])
        terms, to_parameters, to_source = terms.keeping(kept), to_parameters[np.ix_(kept, free)], to_source[:, free]
    return Design(factor, source.rows, intercept, terms, scaling, to_parameters, to_source, redundant)


def _rescaled_columns(source: QRFactor, basis: Floats, degree: int) -> tuple[Floats, np.ndarray]:
    """The factor's columns after a change of basis, and which are constant. What is only rounding is set to zero."""
    old = source.triangle[: len(basis), : len(basis)]
    columns = old @ basis
    spreads = _lengths(columns[1:])
    if not np.isfinite(spreads).all():
        raise InputError(f"Raw powers of these values overflow at degree {degree}. Use standard scaling.")
    rounding = _CONSTANT_BELOW * (_lengths(old) @ np.abs(basis))
    is_constant = spreads <= rounding
    columns[1:, is_constant] = 0.0
    columns[0, is_constant & (np.abs(columns[0]) <= rounding)] = 0.0
    return columns, is_constant


def _standardised(columns: Floats, is_constant: np.ndarray, centred: bool, root_weight: float) -> tuple[Floats, Floats]:
    """Each column with spread 1 and, if `centred`, mean 0; and the matrix that undoes this for θ."""
    means = columns[0] / columns[0, 0]
    spreads = np.where(is_constant, 1.0, _lengths(columns[1:]) / root_weight)
    columns, to_parameters = columns / spreads, np.diag(1 / spreads)
    if centred:
        to_parameters[0, 1:] = -means[1:] / spreads[1:]
        columns[0, 1:] = 0.0
    return columns, to_parameters


def _beside_y(columns: Floats, source: QRFactor) -> Floats:
    """The square factor of [columns | y]. Its last entry is what no θ can explain."""
    height, size = columns.shape
    y = source.triangle[:, -1]
    factor = np.zeros((size + 1, size + 1))
    factor[:height, :-1] = columns
    factor[:height, -1] = y[:height]
    factor[0, -1] += source.y_centre * source.triangle[0, 0]
    factor[-1, -1] = math.sqrt(y[height:] @ y[height:])
    return factor


def _lengths(columns: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->j", columns, columns))


def _power_caps(dataset: Dataset, intercept: bool) -> list[int]:
    """Among several features, a yes/no column must not bar degree 2: it only lacks a square of its own."""
    several = sum(not feature.is_category for feature in dataset.features) > 1
    unlimited = 2**31
    return [
        distinct - (intercept or feature.low == 0) if several and not feature.is_category else unlimited
        for feature, distinct in zip(dataset.features, dataset.distinct, strict=True)
    ]


def _determined_terms(
    factor: Floats, terms: Terms, intercept: bool, rows: int, power_caps: Sequence[int]
) -> tuple[np.ndarray, tuple[int, ...]]:
    """Which terms to keep, and which were dropped, with their multiples, as combinations of earlier ones.

    That can befall a feature, or a product with a level or a yes/no column that few rows have.
    A power is never judged so: real pivots reach 1e-20.
    """
    table, categorical, caps = terms.table, np.array(terms.categorical), np.array(power_caps)
    kept = np.asarray((table <= caps).all(axis=1))
    # With too few rows every feature looks redundant, and dropping some would invent a model.
    if len(terms.main_effects) < 2 or len(terms.main_effects) + intercept > rows:
        return kept, ()
    is_product = np.count_nonzero(table, axis=1) > 1
    droppable = is_product & table[:, categorical | (caps == 1)].any(axis=1)
    droppable[terms.main_effects] = True
    dropped = []
    while kept[terms.main_effects].sum() > 1:
        places = np.flatnonzero(kept)[0 if intercept else 1 :][:rows]
        weak = places[redundant_columns(factor[:, places])]
        if not len(weak) or not droppable[weak[0]]:
            break
        dropped.append(int(weak[0]))
        term = table[weak[0]]
        is_multiple = np.where(categorical & (term > 0), table == term, table >= term).all(axis=1)
        kept &= ~is_multiple
    return kept, tuple(dropped)


def redundant_columns(columns: Floats) -> np.ndarray:
    """True for each that those before it explain. The matrix may be overwritten."""
    sizes = _lengths(columns)
    return np.abs(triangular_factor(columns).diagonal()) <= REDUNDANT_BELOW * sizes
