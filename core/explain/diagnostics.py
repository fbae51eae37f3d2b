"""Residuals, their normal quantiles, and the rows that pull hardest on the fit."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core.dataset.cache import remembered
from core.errors import InputError
from core.explain.section import shown_rows
from core.model.fitted import Fitted
from core.model.uncertainty import compared_scale
from core.optimizers.problem import Problem
from core.optimizers.solve import solve
from core.support.arrays import Floats, Indices
from core.support.watch import Watch
from core.validation.sweep import polynomial_candidates

_SMALL_TABLE = 60
_QUANTILES = 200
_MOST_MARKED = 20
_FALSE_ALARMS = 0.01  # of tables with normal errors
_LEAST_INFLUENCE = 0.1  # the usual 4/rows alone would mark a twentieth of any large table


@dataclass(frozen=True, eq=False)
class Diagnostics:
    positions: Indices  # in the table, of the rows drawn
    fitted: Floats
    residuals: Floats  # y − ŷ
    cook: Floats | None  # Cook's distance, where least-squares theory holds
    threshold: float
    outlying: np.ndarray  # further from the other rows' curve than chance explains
    normal_quantiles: Floats
    residual_quantiles: Floats  # of every row, in standard deviations

    @property
    def influential(self) -> np.ndarray:
        return np.zeros(len(self.fitted), dtype=bool) if self.cook is None else self.cook > self.threshold


def lone_outlier(fit: Fitted, watch: Watch) -> int | None:
    """Its place in the table. Among few rows, such as a set of standards, one wild point is probably a slip."""
    problem = fit.problem
    if len(problem.rows) > _SMALL_TABLE or not fit.model or problem.loss.classes:
        return None
    theta, has_theory = fit.run.theta, fit.model.std_errors is not None
    if problem.degree == 0:
        # The slip may be why no curve beat the mean, so it is sought beside a line.
        with suppress(InputError):
            settings = fit.settings.changed(curve="polynomial")
            (line,) = polynomial_candidates(fit.dataset, settings, problem.loss, [1], [0.0])
            problem = solve(line, fit.dataset, watch)
            theta, has_theory = problem.optimum, True
    found = _diagnose(problem, theta, has_theory)
    return int(found.positions[found.outlying][0]) if found.outlying.sum() == 1 else None


@remembered
def diagnose(fit: Fitted) -> Diagnostics:
    return _diagnose(fit.problem, fit.run.theta, bool(fit.model and fit.model.std_errors is not None))


def _diagnose(problem: Problem, theta: Floats, has_theory: bool) -> Diagnostics:
    """On the scale that the loss compares, and with each residual weighted as the fit weighs it."""
    from scipy.special import ndtri, stdtrit

    rows, loss = problem.rows, problem.loss
    fitted = compared_scale(loss, problem.raw(theta, rows.x))
    residuals = loss.response(rows.y) - fitted
    if problem.dataset.training.weights is not None:
        residuals = residuals * np.sqrt(problem.dataset.training.weights)
    drawn = np.union1d(shown_rows(problem.dataset), [residuals.argmin(), residuals.argmax()])
    threshold, cook, outlying = max(4 / len(rows), _LEAST_INFLUENCE), None, np.zeros(len(rows), dtype=bool)
    freedom = len(rows) - problem.size
    is_noisy = residuals @ residuals > 1e-26 * (fitted @ fitted)
    if has_theory and loss.is_least_squares and freedom > 0 and is_noisy:
        leverage, sd = problem.leverages(rows), np.sqrt(residuals @ residuals / freedom)
        support = np.maximum(1 - leverage, 1e-12)
        squares = (residuals / sd) ** 2 / support  # studentised
        cook = squares * leverage / support / problem.size
        if freedom > 2:
            # Bonferroni's bound on the externally studentised residual, turned into one on `squares`.
            t = stdtrit(freedom - 1, _FALSE_ALARMS / 2 / len(rows))
            outlying = squares > freedom * t**2 / (freedom - 1 + t**2)
        marked = np.flatnonzero((cook > threshold) | outlying)
        drawn = np.union1d(drawn, marked[np.argsort(-cook[marked])[:_MOST_MARKED]])

    # Ranks evenly spaced in normal quantiles keep the tails, where a departure shows.
    ranks = np.arange(len(rows))
    if len(rows) > _QUANTILES:
        tail = np.geomspace(1, len(rows) / 2, _QUANTILES // 2).astype(int) - 1
        ranks = np.union1d(tail, len(rows) - 1 - tail)
    ordered = (np.sort(residuals)[ranks] - residuals.mean()) / (residuals.std() or 1.0)
    normal = ndtri((ranks + 0.5) / len(rows))
    return Diagnostics(
        rows.positions[drawn],
        fitted[drawn],
        residuals[drawn],
        None if cook is None else cook[drawn],
        threshold,
        outlying[drawn],
        normal,
        ordered,
    )
