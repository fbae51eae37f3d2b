"""Smoothing splines of rising flexibility, on one numeric feature. Any category beside it shifts the curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.curves.basis import INTERCEPT, Basis, Term
from core.curves.expression import input_at
from core.curves.spline import bend_terms, empty_mark, input_name, level_terms, line_term, place_knots
from core.dataset.dataset import Dataset
from core.dataset.features import Feature
from core.dataset.rows import Rows
from core.objective.candidate import Candidate, Coordinates
from core.objective.losses.loss import Loss
from core.settings import AUTO, Settings
from core.support.arrays import Floats, rounded
from core.support.watch import Watch
from core.validation.cross_validation import compare
from core.validation.search import Search
from core.validation.sweep import dataset_loss, polynomial_candidates

FLEXIBILITIES = (0.5, 1, 2, 3, 4.5, 6.5, 9, 12, 16, 22, 30)  # degrees of freedom beyond the line's
_MOST_BENDS = 40
_FEWEST_BENDS = 8
_MOST_ROWS = 5_000  # to place the knots and to set the scale of λ
_ROWS_SEARCHED = 20_000


def has_one_curve(dataset: Dataset) -> bool:
    return sum(not feature.is_category for feature in dataset.features) == 1


def search(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    """The spline that was asked for. The constant is only there to compare it with."""
    sample, loss = dataset.sample(_ROWS_SEARCHED), dataset_loss(dataset, settings)
    lambda_ = None if settings.lambda_ == AUTO else settings.lambda_
    splines = spline_candidates(sample.features, sample.training, loss, per_level=settings.per_level, lambda_=lambda_)
    if settings.l1_share:
        kind = {"penalty": settings.penalty}
        splines = [replace(each, l1_share=settings.l1_share, changes={**each.changes, **kind}) for each in splines]
    constant = polynomial_candidates(sample, settings.changed(curve="polynomial", penalty="none"), loss, [0], [0.0])
    found = compare([*constant, *splines], sample, loss, watch)
    return replace(found, preferred=1 + _smoothest_good(found))


def _smoothest_good(found: Search) -> int:
    """The stiffest spline within a hundredth of the lowest error. The usual margin would flatten peaks."""
    errors = np.nan_to_num(found.validation_errors[1:], nan=np.inf)
    return int(np.argmax(errors <= 1.01 * errors.min()))


def spline_candidates(
    features: Sequence[Feature], rows: Rows, loss: Loss, *, per_level: bool = False, lambda_: float | None = None
) -> list[Candidate]:
    """The stiffest first, or only the one with this λ. They share one curve and its coordinates.

    The penalty is roughness: the sum of the squared changes of slope, which is ∫f″² where the knots are even.
    """
    sample = rows[:: -(-len(rows) // _MOST_ROWS)]
    free, bends = _terms(features, sample, per_level)
    curve = Basis(name="spline", terms=(*free, *bends)).with_means(sample.x)
    coordinates, sizes = _coordinates(curve.jacobian(None, sample.x), len(free))
    sizes = sizes * len(rows) * _typical_curvature(loss, sample)
    unpenalised = int(np.count_nonzero(~coordinates.penalised))

    def candidate(strength: float) -> Candidate:
        freedom = unpenalised + (float(np.sum(sizes / (sizes + strength))) if strength else len(sizes))
        label = f"a spline with {freedom:.3g} degrees of freedom"
        changes = {"curve": "spline", "penalty": "ridge", "lambda_": strength}
        return Candidate(curve, loss, label, freedom * loss.outputs, changes, strength, coordinates=coordinates)

    if lambda_ is not None or not len(sizes):
        return [candidate(lambda_ or 0.0)]
    return [candidate(_strength_for(freedom, sizes)) for freedom in FLEXIBILITIES if freedom <= 0.8 * len(sizes)]


def _terms(features: Sequence[Feature], rows: Rows, per_level: bool) -> tuple[list[Term], list[Term]]:
    """Those that the penalty leaves alone, and the bends."""
    ((place, feature),) = ((place, each) for place, each in enumerate(features) if not each.is_category)
    levels = [term for at, each in enumerate(features) if each.is_category for term in level_terms(each, at)[1:]]
    knots = place_knots(rows.x[place], min(max(len(rows) // 4, _FEWEST_BENDS), _MOST_BENDS))
    line = line_term(feature, place)
    bends = bend_terms(input_at(place), knots, input_name(feature), feature.name)
    marks = [empty_mark(feature, place)] if np.any(rows.x[place] == feature.fill) else []

    def for_each_level(terms: list[Term]) -> list[Term]:
        return [
            Term(f"{term.name} × {level.name}", term.expression * level.expression, f"{term.part} × {level.part}")
            for level in (levels if per_level else [])
            for term in terms
        ]

    return [INTERCEPT, line, *marks, *levels, *for_each_level([line])], [*bends, *for_each_level(bends)]


def _coordinates(table: Floats, free: int) -> tuple[Coordinates, Floats]:
    """The Demmler–Reinsch basis, whose directions are uncorrelated, and each penalised direction's mean square."""
    means, spreads = table.mean(axis=1), table.std(axis=1)
    spreads[spreads == 0] = 1.0
    spreads[free:] = spreads[1]
    standardising = np.diag(1 / spreads)
    standardising[0, 1:] = -means[1:] / spreads[1:]
    standard = ((table - np.append(0, means[1:])[:, None]) / spreads[:, None]).T
    overlap = np.linalg.lstsq(standard[:, :free], standard[:, free:], rcond=None)[0]
    _, lengths, directions = np.linalg.svd(standard[:, free:] - standard[:, :free] @ overlap, full_matrices=False)
    seen = lengths > 1e-7 * len(standard) ** 0.5
    bending = np.vstack([-overlap, np.eye(len(table) - free)]) @ directions[seen].T
    to_parameters = standardising @ np.hstack([np.eye(len(table), free), bending])
    return Coordinates(to_parameters, np.arange(to_parameters.shape[1]) >= free), lengths[seen] ** 2 / len(standard)


def _typical_curvature(loss: Loss, rows: Rows) -> float:
    """Of one row's loss, at the best constant."""
    raw = loss.baseline(rows.y, rows.weights) + np.zeros(len(rows))
    return float(np.mean(loss.gradient_hessian(raw, rows.y)[1]))


def _strength_for(freedom: float, sizes: Floats) -> float:
    strengths = np.geomspace(sizes.min() / 100, sizes.max() * 100 * len(sizes), 400)
    freedoms = np.sum(sizes / (sizes + strengths[:, None]), axis=1)
    return rounded(strengths[np.argmin(np.abs(freedoms - freedom))], 2)
