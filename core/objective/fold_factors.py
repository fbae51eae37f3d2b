"""A polynomial's QR factor for every fold: the only step of a least-squares search that grows with the table."""

from dataclasses import dataclass

import numpy as np

from core.curves.polynomial import Polynomial
from core.curves.terms import Family, Scaling
from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.dataset.splits import Split
from core.errors import InputError
from core.objective.losses.loss import Loss
from core.objective.qr_factor import FACTORISING, QRFactor, factorise, merge
from core.settings import Settings
from core.support.threads import one_blas_thread, side_by_side
from core.support.watch import Watch

# A change of basis loses digits when a training set is much narrower than the table.
_NARROWEST_SHARED_SPREAD = 0.8
_MOST_FOLD_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class Fold:
    training: QRFactor
    held_out: tuple[QRFactor, ...]  # on the same terms and scaling


@dataclass(frozen=True, eq=False)
class FoldFactors:
    whole: QRFactor
    folds: tuple[Fold, ...]
    held_out: QRFactor  # every held-out row, pooled


def family_of(dataset: Dataset, settings: Settings) -> Family:
    return Family(tuple(len(feature.levels) for feature in dataset.features), settings.products, settings.per_level)


def polynomial_on(dataset: Dataset, settings: Settings, degree: int) -> Polynomial:
    return Polynomial.of(family_of(dataset, settings).terms(degree), _scaling(dataset))


@remembered
def _scaling(dataset: Dataset) -> Scaling:
    return Scaling.standardising(dataset.training.x, [feature.is_category for feature in dataset.features])


def at_least_a_line(dataset: Dataset, curve: Polynomial) -> Polynomial:
    """A factor keeps degree 1, which holds the features' means and spreads."""
    if curve.degree:
        return curve
    levels = tuple(len(feature.levels) for feature in dataset.features)
    return Polynomial.of(Family(levels, products=False, per_level=False).terms(1), curve.scaling)


def held_factors(dataset: Dataset, curve: Polynomial, loss: Loss) -> FoldFactors | None:
    """Those made earlier for this degree or a higher one."""
    held = dataset.cache.get((FoldFactors, type(loss)))
    return held if held and held.whole.curve.powers[: curve.size] == curve.powers else None


def fold_factors(dataset: Dataset, curve: Polynomial, loss: Loss, watch: Watch) -> FoldFactors:
    """Of at least this degree."""
    factors = held_factors(dataset, curve, loss)
    if factors is None:
        curve = at_least_a_line(dataset, curve)
        with one_blas_thread(len(dataset.training), curve.size):
            factors = dataset.cache[FoldFactors, type(loss)] = _factorise_folds(dataset, curve, loss, watch)
    return factors


def factorise_afresh(rows: Rows, curve: Polynomial, loss: Loss, watch: Watch) -> QRFactor:
    """On the rows' own scaling."""
    own = Polynomial.of(curve.terms, Scaling.standardising(rows.x, curve.categorical))
    return factorise(rows, own, loss, float(loss.response(rows.y[:1])[0]), watch)


def _factorise_folds(dataset: Dataset, curve: Polynomial, loss: Loss, watch: Watch) -> FoldFactors:
    plan, training = dataset.plan, dataset.training
    if len(plan.splits) * curve.size * min(curve.size, len(training)) > _MOST_FOLD_CELLS:
        raise InputError(f"{curve.size} terms are too costly for {plan.description}. Use k-fold with 10 folds.")
    y_centre = float(loss.response(training.y[:1])[0])
    parts = side_by_side(
        lambda part, watch: factorise(training[part], curve, loss, y_centre, watch),
        plan.parts,
        len(training),
        FACTORISING,
        watch,
    )

    merges: dict[tuple[int, ...], QRFactor] = {(number,): part for number, part in enumerate(parts)}

    def fold(split: Split) -> Fold:
        merged = _merged(split.training, merges)
        if np.all(merged.own_scaling().scales >= _NARROWEST_SHARED_SPREAD * curve.scaling.scales):
            return Fold(merged, tuple(parts[number] for number in split.held_out))
        own = factorise_afresh(training[plan.indices(split.training)], curve, loss, watch)
        held_out = (training[plan.parts[number]] for number in split.held_out)
        with np.errstate(over="ignore", invalid="ignore"):
            return Fold(own, tuple(factorise(rows, own.curve, loss, own.y_centre, watch) for rows in held_out))

    return FoldFactors(
        whole=_merged(plan.cover, merges),
        folds=() if plan.by_leverage else tuple(map(fold, plan.splits)),
        held_out=_merged(plan.held_out_parts, merges),
    )


def _merged(numbers: tuple[int, ...], merges: dict[tuple[int, ...], QRFactor]) -> QRFactor:
    """Folds share the parts before and after their own, so each such run is merged once."""
    if numbers not in merges:
        gap = next((place for place in range(1, len(numbers)) if numbers[place] > numbers[place - 1] + 1), None)
        cut = gap or (len(numbers) - 1 if numbers[0] == 0 else 1)
        merges[numbers] = merge([_merged(numbers[:cut], merges), _merged(numbers[cut:], merges)])
    return merges[numbers]
