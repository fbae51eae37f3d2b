"""A descent on a table: the parts that the settings name, with automatic values for the rest."""

import math
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.objective.design import y_spread
from core.optimizers.descent.loop import History, Steps, Stops, descend
from core.optimizers.descent.steps import RowStream, SingleRowStepper, Stepper, epochs, mini_batch_gradient
from core.optimizers.descent.updates import Adam, Momentum, Rate, Update, plain
from core.optimizers.problem import Problem
from core.settings import AUTO, Settings
from core.support.arrays import EPSILON, Floats, rounded
from core.support.watch import Watch

NEAR_ENOUGH = 1e-3  # of the optimal cost: the goal of noisy steps, which never settle
TEXTBOOK_STEPS = 1_000
BATCH_STEPS = 20_000
_STEPS_BEFORE_EXACT_FINISH = 500  # with L1, whose steps would crawl on for far longer than the solver takes
_READABLE_RATE = 0.2  # a rate of 1 would land on the optimum in one preconditioned step, with nothing to see
_DIVERGED_ABOVE = 1e4  # times the starting cost

_ENDINGS = {
    "arrived": "it reached the optimum",
    "gradient": "the gradient fell below its tolerance",
    "step": "a step was shorter than its tolerance",
    "cost": "the cost changed by less than its tolerance",
    "iterations": "it reached the iteration limit",
    "time": "it reached the time limit",
    "diverged": "the cost kept growing",
}


@dataclass(frozen=True, eq=False)
class Run:
    status: str  # converged, unfinished or diverged
    reason: str
    method: str
    history: History
    theta: Floats  # the model's: the optimum under `auto`, else where the descent stopped
    rate: Rate
    stable_rate: float  # the largest stable batch rate, 2/L, in the coordinates that the steps are taken in
    preconditioned: bool
    steps_per_epoch: int
    max_iterations: int
    gap: float  # J(θ) − J(optimum)
    solver_share: float  # the part of the whole fall in cost that was left to the exact solver


def run_descent(problem: Problem, settings: Settings, watch: Watch) -> Run:
    cost, optimum, method = problem.cost, problem.optimum, settings.method
    noisy = method in ("mini-batch", "sgd")
    batch_size = {"sgd": 1, "mini-batch": min(settings.batch_size, cost.m)}.get(method, cost.m)
    whitener = problem.whitener if settings.preconditioned else None
    start = _start(problem, settings)
    limit = _iteration_limit(settings, noisy, cost.m, batch_size)
    rate = _rate(problem, settings, start, batch_size if noisy else None, limit)

    goal = _goal(problem, noisy)
    by_itself = not (settings.textbook or settings.has_stop_rule)
    stops = Stops(
        limit,
        settings.gradient_tolerance,
        settings.step_tolerance,
        settings.cost_tolerance,
        arrived=(lambda theta: cost.excess(theta, optimum) <= goal) if by_itself else None,
        ceiling=_DIVERGED_ABOVE * max(float(cost.value(start)), float(cost.value(0 * start))) or math.inf,
    )
    steps = _steps(problem, settings, rate, whitener, batch_size if noisy else None)
    history = descend(cost.value, cost.steepest_slope, start, steps, stops, noisy=noisy, watch=watch)

    stable_rate = 2.0 if settings.preconditioned else 2 / float(cost.curvatures[0])
    theta, ending = history.thetas[-1], history.ending
    gap, solver_share = cost.excess(theta, optimum), 0.0
    unstable_from = {"plain": stable_rate, "momentum": stable_rate * (1 + settings.momentum)}.get(settings.update)
    if not noisy and unstable_from and rate.at(history.steps) > unstable_from and gap > goal:
        ending = "diverged"  # slowly, perhaps, but no number of further steps would help
    reason = _ENDINGS[ending]
    if method == AUTO:
        solver_share = gap / cost.excess(start, optimum) if gap > goal else 0.0
        status, theta, gap = "converged", optimum, 0.0
        reason = "the exact solver finished it" if solver_share else _ENDINGS["arrived"]
    elif ending == "diverged":
        status = "diverged"
    else:
        # A stop rule that the user set counts as arrival only if it stopped near the optimum.
        allowance = NEAR_ENOUGH if ending in ("gradient", "step", "cost") else 1e-6
        enough = max(goal, allowance * (problem.optimum_cost + 1e-6 * y_spread(problem.design) ** 2))
        status = "converged" if gap <= enough else "unfinished"
        if status == "converged" and ending in ("iterations", "time"):
            reason = _ENDINGS["arrived"]
        if noisy and ending == "arrived":
            reason = f"it came within {NEAR_ENOUGH:.1%} of the optimal cost"
    per_epoch = math.ceil(cost.m / batch_size)
    return Run(
        status,
        reason,
        method,
        history,
        theta,
        rate,
        stable_rate,
        whitener is not None,
        per_epoch,
        limit,
        gap,
        solver_share,
    )


def _goal(problem: Problem, noisy: bool) -> float:
    """The excess cost that counts as arrival. It follows y's spread, down to what float64 can resolve."""
    cost, variance = problem.cost, y_spread(problem.design) ** 2
    rounding = 64 * EPSILON * float(np.linalg.norm(np.abs(cost.X) @ np.abs(problem.optimum) + np.abs(cost.y)))
    wanted = max(0.9 * NEAR_ENOUGH * problem.optimum_cost, 1e-12 * variance) if noisy else 1e-16 * variance
    if cost.has_lasso:
        wanted = max(wanted, 1e-12 * variance)  # the L1 part of the excess is linear, so rounding shows sooner
    return max(wanted, rounding**2 / cost.m)


def _start(problem: Problem, settings: Settings) -> Floats:
    size, start = problem.design.size, settings.start
    if start == "zero":
        return np.zeros(size)
    if start == "random":
        # Each term then adds about as much to the curve as y varies.
        sizes = np.linalg.norm(problem.cost.X, axis=0) / math.sqrt(problem.cost.m)
        spread = (y_spread(problem.design) or 1.0) / np.where(sizes > 0, sizes, 1.0)
        return np.random.RandomState(settings.seed).standard_normal(size) * spread
    if len(start) not in (1, size):
        raise InputError(
            f"The start has {len(start)} values, but degree {problem.degree} has {size} coefficients. "
            f"Give {size} values, or one for all."
        )
    return np.full(size, start, dtype=np.float64)


def _iteration_limit(settings: Settings, noisy: bool, rows: int, batch_size: int) -> int:
    if settings.max_iterations != AUTO:
        return settings.max_iterations
    if settings.textbook:
        return TEXTBOOK_STEPS
    if noisy:
        return max(100 * rows // batch_size, 2_000_000 // batch_size, 100_000)
    return _STEPS_BEFORE_EXACT_FINISH if settings.method == AUTO and settings.l1_share else BATCH_STEPS


def _rate(problem: Problem, settings: Settings, start: Floats, batch_size: int | None, limit: int) -> Rate:
    """`batch_size` is None for batch steps."""
    whitened, typed = settings.preconditioned, settings.learning_rate != AUTO
    steepest, flattest = (1.0, 1.0) if whitened else map(float, problem.cost.curvatures[[0, -1]])
    # A plain step at the same rate would cover this many times less ground.
    boost = 1 / (1 - settings.momentum) if settings.update == "momentum" else 1.0
    if settings.learning_rate != AUTO:
        initial = settings.learning_rate
    elif settings.update == "adam":
        # Adam's steps are about α long whatever the gradient, so α follows the distance to go.
        offset = problem.optimum - start
        distance = np.abs(np.linalg.solve(problem.whitener, offset) if whitened else offset).max()
        initial = rounded(0.05 * distance) or 1.0
    elif batch_size:
        # The longest row sets the safe rate; the mean row would diverge on skewed x.
        initial = rounded(batch_size / (_longest_row(problem, whitened) + batch_size * steepest) / boost)
    elif whitened or steepest < 5 * flattest:
        initial = rounded(_READABLE_RATE / steepest)
    else:
        initial = rounded(1 / steepest)

    by_default = bool(batch_size) and not typed and not settings.textbook
    if not {"decaying": True, "constant": False}.get(settings.schedule, by_default):
        return Rate(initial)
    if settings.update == "adam":
        return Rate(initial, tau=1_000, power=2)
    tau = 8 / (initial * boost * flattest or 1e-300)
    return Rate(initial, tau if whitened or not batch_size else min(tau, limit / 100))


def _longest_row(problem: Problem, whitened: bool) -> float:
    """max ‖x‖², in the coordinates of the steps."""
    design, dataset = problem.design, problem.dataset
    to_coordinates = design.to_weights @ problem.whitener if whitened else design.to_weights
    return dataset.remember(
        (
            "longest row",
            design.terms,
            design.scaling.centres.tobytes(),
            design.scaling.scales.tobytes(),
            to_coordinates.tobytes(),
        ),
        lambda: float(design.terms.squared_lengths(to_coordinates, design.scaling, dataset.training.x).max()),
    )


def _steps(problem: Problem, settings: Settings, rate: Rate, whitener: Floats | None, batch_size: int | None) -> Steps:
    cost = problem.cost
    updates: dict[str, Update] = {
        "plain": plain,
        "momentum": Momentum(settings.momentum),
        "adam": Adam(epsilon=Adam.epsilon * min(1.0, y_spread(problem.design) or 1.0)),
    }
    update, shrink = updates[settings.update], cost.shrink if cost.has_lasso else None
    if batch_size is None:
        return Stepper(cost.gradient, rate, update, whitener, shrink)
    stream = RowStream(problem.term_rows, epochs(problem.dataset, settings.seed), cost.m)
    if batch_size == 1 and update is plain and not problem.lambda_:
        return SingleRowStepper(stream, rate, whitener)
    return Stepper(mini_batch_gradient(stream, batch_size, cost.ridge / cost.m), rate, update, whitener, shrink)
