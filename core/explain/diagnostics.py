"""Residuals, their normal quantiles, and the rows that pull hardest on the fit."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core.api import Fit, fit
from core.errors import InputError
from core.explain.section import shown_rows
from core.model import Model
from core.optimizers.problem import Problem
from core.settings import DEFAULTS, DESCENT
from core.support.arrays import Floats, Indices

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


def lone_outlier(result: Fit) -> int | None:
    """Its place in the table. Among few rows, such as a set of standards, one wild point is probably a slip."""
    if len(result.dataset.training) > _SMALL_TABLE:
        return None
    if not result.problem.degree:
        # The slip may be why no curve beat the mean, so it is sought beside a line.
        with suppress(InputError):
            result = fit(result.dataset, result.settings.but(**DEFAULTS.pick(DESCENT)), degree=1)
    if not result.model:
        return None
    found = diagnose(result.problem, result.run.theta, result.model)
    return int(found.positions[found.outlying][0]) if found.outlying.sum() == 1 else None


def diagnose(problem: Problem, theta: Floats, model: Model) -> Diagnostics:
    from scipy.special import ndtri, stdtrit

    rows, design, uncertainty = problem.dataset.training, problem.design, model.uncertainty
    fitted = problem.predict(theta, rows.x)
    residuals = rows.y - fitted
    drawn = np.union1d(shown_rows(problem.dataset), [residuals.argmin(), residuals.argmax()])
    threshold, cook, outlying = max(4 / len(rows), _LEAST_INFLUENCE), None, np.zeros(len(rows), dtype=bool)
    if uncertainty and uncertainty.root is not None and uncertainty.sd:
        leverage = design.terms.squared_lengths(uncertainty.root, design.scaling, rows.x)
        support = np.maximum(1 - leverage, 1e-12)
        squares = (residuals / uncertainty.sd) ** 2 / support  # studentised
        cook = squares * leverage / support / design.size
        if (freedom := uncertainty.degrees_of_freedom) > 2:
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
