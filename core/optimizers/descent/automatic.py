"""What a descent takes for its start, its rate, its length and its goal, where the settings do not say."""

import math

import numpy as np

from core.dataset.cache import remembered
from core.objective.on_factor import FactorObjective
from core.optimizers.descent.updates import Rate
from core.optimizers.problem import Problem
from core.settings import AUTO, Settings
from core.support.arrays import EPSILON, Floats, rounded

NEAR_ENOUGH = 1e-3  # of the optimal cost: the goal of noisy steps, which never settle
TEXTBOOK_STEPS = 1_000
BATCH_STEPS = 20_000
_STEPS_BEFORE_EXACT_FINISH = 500  # where steps would crawl on for far longer than the solver takes
_FEWEST_STEPS, _WORK_BEFORE_EXACT_FINISH = 25, 1e7  # in steps × rows × θ
_ROWS_AS_COSTLY_AS_A_STEP = 5_000  # on fewer, the interpreter sets the time
_READABLE_RATE = 0.2  # a rate of 1 would land on the optimum in one preconditioned step, with nothing to see
_ROUND_BOWL = 5  # the largest curvature over the smallest


def starting_point(problem: Problem, settings: Settings) -> Floats:
    """One value fills all. Values beyond θ's length are passed over, and the default stands in for missing ones."""
    if settings.start == "zero":
        return problem.start
    if settings.start == "random":
        # Each θ then adds about as much to the curve as y varies.
        sizes = np.linalg.norm(problem.objective.quadratic(problem.optimum)[:, :-1], axis=0) / math.sqrt(
            len(problem.rows)
        )
        spread = (problem.y_spread or 1.0) / np.where(sizes > 0, sizes, 1.0)
        return problem.start + np.random.RandomState(settings.seed).standard_normal(problem.size) * spread
    typed = np.array(settings.start, dtype=np.float64)
    if len(typed) == 1:
        return np.full(problem.size, typed[0])
    return np.concatenate([typed[: problem.size], problem.start[len(typed) :]])


def iteration_limit(problem: Problem, settings: Settings, batch_size: int | None) -> int:
    """`batch_size` is None for batch steps, here and below."""
    objective = problem.objective
    if settings.max_iterations != AUTO:
        return settings.max_iterations
    if settings.textbook:
        return TEXTBOOK_STEPS
    if batch_size:
        return max(100 * objective.m // batch_size, 2_000_000 // batch_size, 100_000)
    if settings.method == AUTO and not objective.is_quadratic:
        affordable = _WORK_BEFORE_EXACT_FINISH / (max(objective.m, _ROWS_AS_COSTLY_AS_A_STEP) * problem.size)
        return int(np.clip(affordable, _FEWEST_STEPS, _STEPS_BEFORE_EXACT_FINISH))
    return _STEPS_BEFORE_EXACT_FINISH if settings.method == AUTO and settings.l1_share else BATCH_STEPS


def goal(problem: Problem, noisy: bool) -> float:
    """The excess cost that counts as arrival. It follows y's spread, down to what float64 can resolve."""
    objective, variance = problem.objective, problem.y_spread**2
    # Only a quadratic's excess can be found without subtracting two nearly equal costs, and L1's part is linear.
    is_precise = objective.is_quadratic and not objective.penalty.has_lasso and not noisy
    wanted = (1e-16 if is_precise else 1e-12) * variance
    if noisy:
        wanted = max(wanted, 0.9 * NEAR_ENOUGH * problem.optimum_cost)
    if not isinstance(objective, FactorObjective):
        return wanted
    sizes = np.abs(objective.X) @ np.abs(problem.optimum) + np.abs(objective.y)
    return max(wanted, (64 * EPSILON * float(np.linalg.norm(sizes))) ** 2 / objective.m)


def curvature_range(problem: Problem, start: Floats, whitened: bool) -> tuple[float, float]:
    """The steepest and the flattest curvature that the steps meet, in their own coordinates."""
    steepest, flattest = (1.0, 1.0) if whitened else map(float, problem.curvatures[[0, -1]])
    if problem.objective.is_quadratic:
        return steepest, flattest
    factor = problem.objective.quadratic(start)[:-1, :-1] @ (problem.whitener if whitened else np.eye(problem.size))
    at_start = np.linalg.norm(factor, 2) ** 2 / problem.objective.m if np.isfinite(factor).all() else 0.0
    return max(steepest, float(at_start)), flattest


def follows_curvature(problem: Problem, settings: Settings, batch_size: int | None) -> bool:
    """Whether the preconditioning is renewed along the way, as a cost that is no bowl needs."""
    is_plain_batch = batch_size is None and settings.update == "plain"
    return is_plain_batch and settings.preconditioned and not problem.objective.is_quadratic


def learning_rate(problem: Problem, settings: Settings, start: Floats, batch_size: int | None, limit: int) -> Rate:
    whitened = settings.preconditioned
    steepest = flattest = 1.0
    if not follows_curvature(problem, settings, batch_size):
        steepest, flattest = curvature_range(problem, start, whitened)
    # A plain step at the same rate would cover this many times less ground.
    boost = 1 / (1 - settings.momentum) if settings.update == "momentum" else 1.0
    if settings.learning_rate != AUTO:
        initial = settings.learning_rate
    elif settings.update == "adam":
        # Adam's steps are about α long whatever the gradient, so α follows the distance to go.
        offset = problem.optimum - start
        initial = rounded(0.05 * np.abs(np.linalg.solve(problem.whitener, offset) if whitened else offset).max()) or 1.0
    elif batch_size:
        # The longest row sets the safe rate; the mean row would diverge on skewed x.
        initial = rounded(batch_size / (_longest_row(problem, whitened) + batch_size * steepest) / boost)
    else:
        initial = rounded((_READABLE_RATE if steepest < _ROUND_BOWL * flattest else 1.0) / steepest)

    if settings.schedule == AUTO:
        decays = batch_size is not None and settings.learning_rate == AUTO and not settings.textbook
    else:
        decays = settings.schedule == "decaying"
    if not decays:
        return Rate(initial)
    if settings.update == "adam":
        return Rate(initial, tau=1_000, power=2)
    tau = 8 / (initial * boost * flattest or 1e-300)
    return Rate(initial, tau if whitened or not batch_size else min(tau, limit / 100))


@remembered
def _longest_row(problem: Problem, whitened: bool) -> float:
    """The largest curvature of one row's loss, in the coordinates of the steps: under least squares, max ‖x‖²."""
    rows, loss = problem.rows, problem.loss
    to_coordinates = problem.to_parameters @ problem.whitener if whitened else problem.to_parameters
    parameters = problem.parameters(problem.optimum)
    lengths = sum(
        problem.curve.squared_lengths(each, parameters, rows.x) for each in np.split(to_coordinates, loss.outputs)
    )
    if not loss.is_least_squares:
        ends = (
            loss.gradient_hessian(problem.raw(theta, rows.x), rows.y)[1] for theta in (problem.start, problem.optimum)
        )
        lengths = lengths * np.vstack(list(ends)).max(axis=0)
    return float(np.max(rows.weighted(np.asarray(lengths))))
