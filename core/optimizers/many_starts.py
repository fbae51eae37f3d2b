"""A formula's lowest minimum, with no starting values: draw many starts, descend from the best, and polish."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from core.curves.expression import Expression
from core.curves.formula import Formula
from core.dataset.rows import Rows
from core.errors import InputError
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import SquaredLog
from core.objective.on_formula import FormulaObjective, working_residuals
from core.optimizers.polish import FITTING, polish, with_own_scale
from core.optimizers.separable import Separable
from core.optimizers.starts import draw_starts, slower_than_the_rows
from core.support.arrays import Floats
from core.support.watch import Watch

_SEARCH_ROWS, _JUDGING_ROWS, _WARM_UP_ROWS = 256, 2_048, 32_768
_EXTREME_ROWS = 16  # at each end of y
_MOST_ROUNDS = 12
_SAME_COST = 1e-6


def minimise(candidate: Candidate, rows: Rows, watch: Watch) -> tuple[FormulaObjective, Floats, Floats]:
    """The objective, with any scale that its loss takes from the fit; its optimum; and a rough start for a descent."""
    curve, loss = candidate.curve, candidate.loss
    assert isinstance(curve, Formula)
    theta = lowest_minimum(curve, loss, rows, watch) if candidate.near is None else candidate.near
    if theta is None:
        raise no_fit(curve)
    objective = FormulaObjective.for_rows(curve, loss, rows)
    if len(rows) > 4 * _WARM_UP_ROWS:
        some = FormulaObjective.for_rows(curve, loss, _spread(rows, _WARM_UP_ROWS))
        theta = polish(*with_own_scale(some, theta, watch, rounds=20), watch, tolerance=1e-4)
    objective, theta = with_own_scale(objective, theta, watch, rounds=50)
    theta = polish(objective, theta, watch)
    return objective, theta, _rough_start(curve, _spread(rows, _JUDGING_ROWS), theta)


def no_fit(curve: Formula) -> InputError:
    return InputError(
        "No values of the parameters give this curve a number in every row. Look for a logarithm, a root or a power "
        "of something negative, or a division by zero"
        + (", and check the bounds." if np.isfinite(curve.bounds).any() else ".")
    )


def lowest_minimum(curve: Formula, loss: Loss, rows: Rows, watch: Watch, thorough: bool = True) -> Floats | None:
    """To a few digits, on a sample of many rows. None if no start gives a number in every row."""
    conditions = curve.conditions + slower_than_the_rows(curve, rows.x[:, :100_000])
    rows = _spread(rows, _WARM_UP_ROWS)
    if thorough and len(rows) <= _JUDGING_ROWS:  # so that the seed of the folds, which orders them, makes no difference
        rows = rows[np.lexsort([rows.y, *rows.x])]
    problem, weights = _least_squares(curve, loss, _with_extremes(rows, _SEARCH_ROWS), conditions)
    random = np.random.default_rng(0)

    def draw(count: int) -> Floats:
        return draw_starts(problem.curve, problem.x, problem.y, count, random)

    if not problem.nonlinear:
        minima, costs = problem.descend(np.zeros((1, curve.size)), weights, 0, 0.0)
    elif thorough:
        minima, costs = _search(problem, weights, draw, random, watch)
    else:
        starts = _best(problem, weights, draw(32 * len(problem.nonlinear)), 2)
        minima, costs = problem.descend(starts, weights, 8, 1e-3)
    if thorough and any(parameter.start is not None for parameter in curve.parameters):
        minima, costs = _with_given_start(problem, weights, minima, costs, draw)
    if len(rows) > _SEARCH_ROWS:
        problem, weights = _least_squares(curve, loss, _with_extremes(rows, _JUDGING_ROWS), conditions)
        minima, costs = problem.descend(minima[_distinct(costs)[:6]], weights, 8 if thorough else 0, 1e-5)
    if not np.isfinite(costs).any():
        return None
    best = _distinct(costs)[0]
    return _with_plain_signs(problem, weights, minima[best], costs[best]) if thorough else minima[best]


def _search(
    problem: Separable, weights: Floats, draw: Callable[[int], Floats], random: np.random.Generator, watch: Watch
) -> tuple[Floats, Floats]:
    """Rounds of fresh starts, and of the best minimum with a few parameters drawn anew, until they bring nothing."""
    unknowns = len(problem.nonlinear)
    is_wavy = len(problem.conditions) > len(problem.curve.conditions)
    count, kept = 2_000 if is_wavy else min(80 * unknowns, 400), min(4 + 4 * unknowns, 24)
    patience = min(max(unknowns, 1 + is_wavy), 4)
    minima, costs = np.empty((0, problem.curve.size)), np.empty(0)
    idle = 0
    for number in range(_MOST_ROUNDS):
        watch.tick(FITTING, number / _MOST_ROUNDS)
        starts = _best(problem, weights, draw(count), kept)
        lowest = costs.min(initial=np.inf)
        if np.isfinite(lowest) and unknowns > 1:
            fresh = draw(kept)
            redrawn = random.random(fresh.shape) < 1.5 / unknowns
            redrawn[np.arange(kept), random.choice(problem.nonlinear, kept)] = True
            starts = np.vstack([starts[: kept // 2], np.where(redrawn, fresh, minima[costs.argmin()])])
        for steps in (6, 8, 40):
            starts, reached = problem.descend(starts, weights, steps, 1e-9)
            better_half = np.argsort(reached, kind="stable")[: max(len(starts) // 2, 1)]
            starts, reached = starts[better_half], reached[better_half]
        minima, costs = np.vstack([minima, starts]), np.concatenate([costs, reached])
        is_better = reached[0] < lowest * (1 - _SAME_COST) or not np.isfinite(reached[0])
        idle = 0 if is_better else idle + 1
        if idle >= patience or reached[0] <= 1e-24 * (weights[0] @ problem.y**2):
            break
    return minima, costs


def _best(problem: Separable, weights: Floats, starts: Floats, count: int) -> Floats:
    costs = np.concatenate([problem.project(starts[at : at + 128], weights)[2] for at in range(0, len(starts), 128)])
    return starts[np.argsort(costs, kind="stable")[:count]]


def _distinct(costs: Floats) -> list[int]:
    """One place for each minimum, lowest first. Of equal ones, the first is kept."""
    left, places = np.ones(len(costs), dtype=bool), []
    while left.any():
        equal = left & (costs <= costs[left].min() * (1 + _SAME_COST))
        places.append(int(equal.argmax()))
        left &= ~equal
    return places


def _with_given_start(
    problem: Separable, weights: Floats, minima: Floats, costs: Floats, draw: Callable[[int], Floats]
) -> tuple[Floats, Floats]:
    """The minimum below the user's start goes first, so it wins against one that is no lower."""
    starts = _as_given(problem.curve, np.vstack([draw(128), minima]))
    own, cost = problem.descend(_best(problem, weights, starts, 1), weights, 100, 1e-9)
    return np.vstack([own, minima]), np.concatenate([cost, costs])


def _as_given(curve: Formula, theta: Floats) -> Floats:
    given = np.array([parameter.start for parameter in curve.parameters], dtype=float)
    return np.where(np.isnan(given), theta, given)


def _with_plain_signs(problem: Separable, weights: Floats, theta: Floats, cost: float) -> Floats:
    """Where a sign makes no difference, as for a width that is squared, it is positive."""
    for place in problem.nonlinear:
        parameter = problem.curve.parameters[place]
        if theta[place] < 0 and parameter.start is None and parameter.high is None:
            flipped = theta.copy()
            flipped[place] *= -1
            (flipped,), _, (flipped_cost,) = problem.project(flipped[None], weights)
            if flipped_cost <= cost * (1 + _SAME_COST) + 1e-24 * (weights[0] @ problem.y**2):
                theta = flipped
    return theta


def _rough_start(curve: Formula, rows: Rows, optimum: Floats) -> Floats:
    """The user's start or, like a guess by eye, each parameter as far off as misses by a share of the data's spread."""
    slopes = np.sqrt(np.mean(curve.jacobian(optimum, rows.x) ** 2, axis=1))
    spread = float(np.std(curve.raw(optimum, rows.x)))
    with np.errstate(all="ignore"):
        away = np.fmin(0.5 * spread / slopes, 0.5 * np.abs(optimum)) * np.sign(optimum)
    for guess in (_as_given(curve, optimum - away), optimum - away, optimum - away / 16):
        if np.isfinite(curve.raw(guess := guess.clip(*curve.bounds), rows.x)).all():
            return guess
    return optimum


def _least_squares(
    curve: Formula, loss: Loss, rows: Rows, conditions: tuple[Expression, ...]
) -> tuple[Separable, Floats]:
    """The problem on which starts are compared, and its weights: the loss to second order."""
    if has_log_link(loss) and curve.tree.op == "log":
        # Fitting y itself, with weights for its variance, is nearly the same and keeps the linear parameters linear.
        y = rows.y if loss.is_least_squares else rows.y + 0.5
        problem = Separable(replace(curve, tree=curve.tree.operands[0]), rows.x, y, conditions, stays_positive=True)
        return problem, rows.weighted(y**-2.0 if loss.is_least_squares else 1 / y)[None]
    constant = np.zeros(len(rows)) + (0.0 if loss.is_least_squares else loss.baseline(rows.y, rows.weights))
    residuals, weights = working_residuals(loss, constant, rows)
    weights = np.ones(len(rows)) if weights is None else weights
    return Separable(curve, rows.x, constant + residuals, conditions), weights[None]


def has_log_link(loss: Loss) -> bool:
    return isinstance(loss, SquaredLog | Poisson)


def _spread(rows: Rows, most: int) -> Rows:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]


def _with_extremes(rows: Rows, most: int) -> Rows:
    """A sample that cannot miss a narrow peak, or the ends of x. The weights make it stand for all the rows."""
    if len(rows) <= most:
        return rows
    by_y = np.argpartition(rows.y, [_EXTREME_ROWS, -_EXTREME_ROWS])
    extreme = np.unique([*by_y[:_EXTREME_ROWS], *by_y[-_EXTREME_ROWS:], *rows.x.argmin(axis=1), *rows.x.argmax(axis=1)])
    others = np.delete(np.arange(len(rows)), extreme)
    drawn = np.random.default_rng(0).choice(others, min(most, len(others)), replace=False)
    sample = rows[np.concatenate([extreme, drawn])]
    stands_for = np.concatenate([np.ones(len(extreme)), np.full(len(drawn), len(others) / len(drawn))])
    return Rows(sample.x, sample.y, sample.positions, sample.weighted(stands_for))
