"""Whether a few outliers pull a least-squares curve, and the two curves to draw side by side."""

from dataclasses import dataclass, replace

import numpy as np

from core.dataset.cache import remembered
from core.model.fitted import Fitted
from core.objective.candidate import Candidate
from core.objective.losses.huber import Huber, robust_scale
from core.objective.losses.squared import Squared
from core.optimizers.problem import Problem
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.cross_validation import try_to_solve
from core.validation.sweep import polynomial_candidates

_FEWEST_ROWS, _MOST_ROWS, _MOST_WORK = 8, 5_000, 2e7  # work is rows × θ²
_FEW = 0.15  # of the rows
_BY_CHANCE = 4  # suspects, where few rows leave the scale in doubt
_SUSPECT = 3.0  # robust scales from the curve
_FALSE_ALARMS = 0.001  # of tables with normal errors
_LEAST_PULL = 0.35  # how far the curve moves, in the other rows' standard deviations
_NEIGHBOURHOOD = 0.25  # of the rows


@dataclass(frozen=True, eq=False)
class Pull:
    share: float  # of the rows, that are outliers
    count: int | None  # None where only a sample was looked at
    distance: float  # how far they move the curve, in the target's units


@remembered
def outliers_pull(fit: Fitted, watch: Watch) -> Pull | None:
    """Huber's fit names the suspects. Least squares without them then has to confirm them, and to move."""
    problem, dataset = fit.problem, fit.dataset
    if type(problem.loss) is not Squared or fit.status != "converged" or problem.candidate.reweigh:
        return None
    candidate = _probe(fit)
    rows = dataset.training.sample(int(min(_MOST_ROWS, _MOST_WORK / candidate.curve.size**2)))
    if len(rows) < max(_FEWEST_ROWS, 3 * candidate.complexity) or rows.weights is not None:
        return None
    # Outliers that pull leave a long tail even about the curve that they have pulled.
    misses = np.abs(rows.y - problem.predict(problem.optimum, rows.x))
    if len(rows) > 60 and misses.max() < _SUSPECT * robust_scale(misses):
        return None
    robust = try_to_solve(replace(candidate, loss=Huber.of(rows), near=None), dataset, watch, rows=rows)
    if robust is None:
        return None
    misses = np.abs(rows.y - robust.predict(robust.optimum, rows.x))
    is_suspect = misses > _SUSPECT * robust_scale(misses)
    # A long tail makes many suspects, of which only the furthest would be confirmed.
    if not 0 < is_suspect.sum() <= min(2 * _FEW * len(rows), _FEW * len(rows) + _BY_CHANCE):
        return None
    with_all, without = (
        try_to_solve(candidate, dataset, watch, rows=each) for each in (rows, rows[np.flatnonzero(~is_suspect)])
    )
    if with_all is None or without is None:
        return None
    pulled, clean = (each.predict(each.optimum, rows.x) for each in (with_all, without))
    count, sd = _confirmed(rows.y - clean, clean, is_suspect, candidate.complexity)
    distance = float(np.sqrt(np.mean((pulled - clean) ** 2)))
    if not 0 < count <= max(_FEW * len(rows), 1) or distance <= max(_LEAST_PULL * sd, 1e-9 * rows.y.std()):
        return None
    return Pull(count / len(rows), count if len(rows) == len(dataset.training) else None, distance)


def _probe(fit: Fitted) -> Candidate:
    """Outliers may be why no curve beat the mean, so then they are sought beside a line."""
    if fit.problem.degree != 0:
        return fit.problem.candidate
    return polynomial_candidates(fit.dataset, fit.settings.changed(curve="polynomial"), Squared(), [1], [0.0])[0]


def _confirmed(misses: Floats, fitted: Floats, is_suspect: np.ndarray, parameters: float) -> tuple[int, float]:
    """How many suspects lie further out than chance explains, and the other rows' standard deviation.

    Where the spread grows with the curve, the widest rows are no outliers. So each must stand out among its like too.
    """
    from scipy.special import stdtrit

    others = np.flatnonzero(~is_suspect)
    freedom = max(len(others) - parameters, 1.0)
    sd = float(np.sqrt(misses[others] @ misses[others] / freedom))
    limit = -stdtrit(freedom, _FALSE_ALARMS / 2 / len(misses))
    order, width = np.argsort(fitted), max(int(_NEIGHBOURHOOD * len(misses)), 12)
    count = 0
    for rank in np.flatnonzero(is_suspect[order] & (np.abs(misses[order]) > limit * sd)):
        start = int(np.clip(rank - width // 2, 0, max(len(order) - width, 0)))
        count += abs(misses[order[rank]]) > 1.5 * _SUSPECT * robust_scale(misses[order[start : start + width]])
    return int(count), sd


@remembered
def least_squares_beside(problem: Problem, watch: Watch) -> Problem | None:
    """The same curve under the squared loss, where the fit is Huber's."""
    if not problem.loss.has_scale:
        return None
    return try_to_solve(replace(problem.candidate, loss=Squared(), near=None), problem.dataset, watch)
