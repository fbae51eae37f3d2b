"""Whether a series really follows a curve with few parameters, such as an S-curve or a parabola."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.dataset.dataset import Dataset
from core.optimizers.problem import Problem
from core.settings import Settings
from core.support.watch import Watch
from core.validation.cross_validation import including, try_to_solve
from core.validation.search import Search
from core.validation.series.regression import Regression

Searcher = Callable[[Dataset, Settings, Watch], Search]

_MOST_PARAMETERS, ROWS_PER_PARAMETER = 5, 7
_LEAST_SHARE = 0.7  # of y's variance, that the trend explains
_AS_CLOSE = 1.5  # the variance that a law may leave, against the trend's
# Its squared error in the latest folds, against the trend's. Real series seldom keep to a law for long, and a curve
# that runs away is the costlier mistake.
_IF_IT_RUNS_AWAY, _IF_IT_SETTLES = 0.6, 2.0


def looks_like_a_law(regression: Regression) -> bool:
    """Whether the trend explains most of y, and the rest is next to nothing or may be independent noise."""
    left = regression.residuals.var() / (regression.response.var() or 1.0)
    return bool(left < 1e-3 or (left < 1 - _LEAST_SHARE and regression.structure.errors.kept < 0.6))


def against_law(found: Search, regression: Regression, settings: Settings, watch: Watch, ordinary: Searcher) -> Search:
    """The ordinary search's curve wins if it leaves only independent noise, and has lately forecast well."""
    # Early folds cannot know an S-curve from its foot. With independent errors, shuffled folds are fair.
    law = ordinary(found.dataset.redealt(cv="k-fold"), settings.but(cv="k-fold"), watch).chosen.candidate
    problem = try_to_solve(law, found.dataset, watch) if law.curve.size <= _MOST_PARAMETERS else None
    if problem is None or not _leaves_only_noise(problem, regression):
        return found
    both = including(found, law, watch)
    of_trend, of_law = both.fold_errors[:, -max(both.fold_errors.shape[1] * 2 // 5, 1) :].sum(axis=1)
    allowed = _IF_IT_SETTLES if _settles(problem, regression) else _IF_IT_RUNS_AWAY
    if not of_law <= allowed * of_trend + 1e-20 * both.constant.train_error:
        return both
    story = f"The rows follow {law.label}, with errors that are independent from one to the next."
    return replace(both, preferred=1, held_out=None, horizon=None, story=story)


def _leaves_only_noise(problem: Problem, regression: Regression) -> bool:
    rows = regression.history.rows
    predicted = problem.predict(problem.optimum, rows.x)
    with np.errstate(all="ignore"):
        misses = regression.response - (np.log(predicted) if regression.structure.is_log else predicted)
        if misses.var() < 1e-4 * regression.residuals.var():
            return True  # exact values leave only rounding, which is as orderly as they are
        correlation = misses[1:] @ misses[:-1] / (misses @ misses)
        is_close = misses.var() < _AS_CLOSE * regression.noise
    # Fitting pulls the correlation of independent errors a little below 0.
    is_independent = correlation <= 2.5 / len(rows) ** 0.5 - 3 / len(rows)
    return bool(is_close and is_independent and len(rows) >= ROWS_PER_PARAMETER * problem.curve.size)


def _settles(problem: Problem, regression: Regression) -> bool:
    """Whether, in three histories more, it moves less than the rows have in one."""
    history = regression.history
    now, later = problem.predict(problem.optimum, history.times[-1] + history.knots.span * np.array([[0, 3.0]]))
    return bool(abs(later - now) < np.ptp(history.rows.y))
