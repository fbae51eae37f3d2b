"""The least-squares problem that θ lives in: a summary, with its terms scaled as the settings ask."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.curves.terms import Scaling, Terms
from core.errors import InputError
from core.objective.qr_factor import Summary, triangular_factor
from core.support.arrays import Floats

_CONSTANT_BELOW = 1e-13  # a term's spread, against the size of the parts that add up to it
_REDUNDANT_BELOW = 1e-9  # the part of a term that earlier ones do not explain


@dataclass(frozen=True, eq=False)
class Design:
    """‖X·θ − y‖ over the real rows equals ‖factor · [θ, −1]‖."""

    factor: Floats  # (θ + 1, θ + 1), upper triangular
    rows: int
    intercept: bool
    terms: Terms  # with the constant, even where there is no intercept
    scaling: Scaling
    to_weights: Floats  # (terms, θ): weights on the powers of the scaled features
    to_summary: Floats  # (summary's terms, θ): the same curve on the summary's own terms
    redundant: tuple[int, ...]  # terms that were dropped, as places in the summary's terms

    @property
    def size(self) -> int:
        return len(self.factor) - 1

    @property
    def penalised(self) -> Floats:
        """1 for each θ that a penalty applies to: all but the intercept."""
        return (np.arange(self.size) >= self.intercept).astype(np.float64)

    def size_at(self, degree: int) -> int:
        return self.terms.count(degree) - (not self.intercept)


def make_design(
    summary: Summary, degree: int, *, intercept: bool, standardised: bool, power_caps: Sequence[int] | None
) -> Design:
    """With `power_caps` (no penalty), redundant features and each feature's powers above its cap are left out."""
    own = summary.own_scaling()
    scaling = Scaling(own.centres * intercept, own.scales) if standardised else Scaling.none(len(own.centres))
    terms = summary.terms.up_to(degree)
    size = len(terms)
    factor = np.zeros((size + 1, size + 1))
    height = min(size, len(summary.factor))
    factor[:height, -1] = summary.factor[:height, -1]
    factor[-1, -1] = np.linalg.norm(summary.factor[height:, -1])
    factor[0, -1] += summary.y_centre * summary.factor[0, 0]
    with np.errstate(over="ignore", invalid="ignore"):
        basis = terms.change_of_basis(summary.scaling, scaling)
        columns = summary.factor[:height, :size] @ basis
        spreads = np.sqrt(np.einsum("ij,ij->j", columns[1:], columns[1:]) / summary.rows)
    if not np.isfinite(spreads).all():
        raise InputError(f"Raw powers of these values overflow at degree {degree}. Use standard scaling.")

    # The first row of a summary holds each term's mean, and the other rows its spread about that mean.
    means = columns[0] / columns[0, 0]
    sizes = np.linalg.norm(summary.factor[:height, :size], axis=0) @ np.abs(basis) / math.sqrt(summary.rows)
    flat = spreads <= _CONSTANT_BELOW * sizes
    columns[1:, flat] = 0.0
    columns[0, flat & (np.abs(means) <= _CONSTANT_BELOW * sizes)] = 0.0
    to_weights = np.eye(size)
    if standardised:
        divisors = np.where(flat, 1.0, spreads)
        columns /= divisors
        to_weights /= divisors
        if intercept:
            to_weights[0, 1:] = -means[1:] / divisors[1:]
            columns[0, 1:] = 0.0
    factor[:height, :-1] = columns

    kept = np.ones(size, dtype=bool)
    redundant: tuple[int, ...] = ()
    if power_caps is not None:
        kept, redundant = _independent(factor, terms, intercept, summary.rows, np.asarray(power_caps))
    free = np.flatnonzero(kept)[0 if intercept else 1 :]
    to_summary = basis @ to_weights
    if len(free) < size:
        factor = triangular_factor(factor[:, [*free, -1]])
        terms, to_weights, to_summary = terms.keeping(kept), to_weights[np.ix_(kept, free)], to_summary[:, free]
    return Design(factor, summary.rows, intercept, terms, scaling, to_weights, to_summary, redundant)


def _independent(
    factor: Floats, terms: Terms, intercept: bool, rows: int, power_caps: np.ndarray
) -> tuple[np.ndarray, tuple[int, ...]]:
    """Which terms to keep, and which were dropped, with their multiples, as combinations of earlier ones.

    That can befall a feature, or a product with a level or a yes/no column that few rows have.
    A power is never judged so: real pivots reach 1e-20.
    """
    table, categorical = terms.table, np.array(terms.categorical)
    kept = np.asarray((table <= power_caps).all(axis=1))
    dropped = []
    # With too few rows every feature looks redundant, and dropping some would invent a model.
    if len(terms.main_effects) < 2 or len(terms.main_effects) + intercept > rows:
        return kept, ()
    droppable = (np.count_nonzero(table, axis=1) > 1) & table[:, categorical | (power_caps == 1)].any(axis=1)
    droppable[terms.main_effects] = True
    while kept[terms.main_effects].sum() > 1:
        places = np.flatnonzero(kept)[0 if intercept else 1 :][:rows]
        columns = factor[:, places]
        sizes = np.linalg.norm(columns, axis=0)
        weak = places[np.abs(triangular_factor(columns).diagonal()) <= _REDUNDANT_BELOW * sizes]
        if not len(weak) or not droppable[weak[0]]:
            break
        dropped.append(int(weak[0]))
        term = table[weak[0]]
        kept &= ~np.where(categorical & (term > 0), table == term, table >= term).all(axis=1)
    return kept, tuple(dropped)


def y_spread(design: Design) -> float:
    """The root mean square of y, about its mean where there is an intercept."""
    return float(np.linalg.norm(design.factor[int(design.intercept) :, -1])) / math.sqrt(design.rows)
