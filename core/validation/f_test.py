"""How often noise alone would let a curve explain this much of the training rows: a second opinion on the folds."""

import numpy as np

from core.dataset.dataset import Dataset
from core.objective.losses.loss import Loss

_FEW = 40
_PLAIN_EFFECT, _MERE_LUCK, _MERE_LUCK_OF_GROUPS = 0.001, 0.01, 0.05  # p-values


def is_plain_effect(dataset: Dataset, loss: Loss, explained: float, terms: float) -> bool:
    """`explained` is the training R². Rows that are held out together count as one."""
    return _chance_among_groups(dataset, loss, explained, terms) < _PLAIN_EFFECT


def is_mere_luck(dataset: Dataset, loss: Loss, explained: float, terms: float) -> bool:
    rows, groups = len(dataset.training), dataset.groups
    if rows < _FEW and _chance(explained, rows, terms) > _MERE_LUCK:
        return True
    are_few = groups is not None and groups.max() < _FEW
    return are_few and _chance_among_groups(dataset, loss, explained, terms) > _MERE_LUCK_OF_GROUPS


def _chance_among_groups(dataset: Dataset, loss: Loss, explained: float, terms: float) -> float:
    rows, groups = dataset.training, dataset.groups
    if groups is None:
        return _chance(explained, len(rows), terms)
    y = loss.response(rows.y)
    y = y - np.average(y, weights=rows.weights)
    between = np.sum(np.bincount(groups, rows.weighted(y)) ** 2 / np.bincount(groups, rows.weights))
    of_the_means = explained * float(np.vdot(rows.weighted(y), y) / between) if between else 0.0
    return _chance(of_the_means, int(groups.max()) + 1, terms)


def _chance(explained: float, count: int, terms: float) -> float:
    """NaN with too few rows."""
    from scipy.special import betainc

    if count <= terms or terms <= 1:
        return np.nan
    return float(betainc((count - terms) / 2, (terms - 1) / 2, np.clip(1 - explained, 0, 1)))
