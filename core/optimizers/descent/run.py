"""A descent on a problem, from the parts that the settings name, and how it ended."""

import math
from dataclasses import dataclass

import numpy as np

from core.optimizers.descent import automatic
from core.optimizers.descent.batches import RowStream, SingleRowStepper, mini_batch_gradient
from core.optimizers.descent.loop import History, Steps, Stops, descend
from core.optimizers.descent.steps import CurvedStepper, Stepper
from core.optimizers.descent.updates import Adam, Momentum, Rate, Update, plain
from core.optimizers.problem import Problem
from core.optimizers.solve import on_fewer_rows
from core.settings import AUTO, Settings
from core.support.arrays import Floats
from core.support.watch import Watch

_DIVERGED_ABOVE = 1e4  # times the starting cost
_ROWS_WATCHED = 1_000  # where each step goes over the rows, and the solver has the model anyway
_STOP_RULES = ("gradient", "step", "cost")

_ENDINGS = {
    "arrived": "it reached the optimum",
    "gradient": "the gradient fell below its tolerance",
    "step": "a step was shorter than its tolerance",
    "cost": "the cost changed by less than its tolerance",
    "iterations": "it reached the iteration limit",
    "time": "it reached the time limit",
    "diverged": "the cost kept growing",
    "stalled": "the cost no longer fell",
    "local minimum": "it settled in a local minimum, or on a plateau",
}


@dataclass(frozen=True, eq=False)
class Run:
    problem: Problem  # that the steps were taken on: under `auto`, perhaps a sample of the rows
    method: str
    history: History
    rate: Rate
    stable_rate: float  # the largest stable batch rate, 2/L, in the coordinates that the steps are taken in
    preconditioned: bool
    steps_per_epoch: int
    max_iterations: int
    ending: str
    status: str  # converged, unfinished or diverged
    reason: str
    theta: Floats  # the model's: the optimum under `auto`, else where the descent stopped
    gap: float  # J(θ) − J(optimum)
    solver_share: float = 0.0  # the part of the whole fall in cost that was left to the exact solver


def run_descent(whole: Problem, settings: Settings, watch: Watch) -> Run:
    method = settings.method
    problem = on_fewer_rows(whole, max(_ROWS_WATCHED, 10 * whole.size), watch) if method == AUTO else whole
    objective = problem.objective
    batch_size = {"sgd": 1, "mini-batch": min(settings.batch_size, objective.m)}.get(method)
    start = automatic.starting_point(problem, settings)
    limit = automatic.iteration_limit(problem, settings, batch_size)
    rate = automatic.learning_rate(problem, settings, start, batch_size, limit)
    goal = automatic.goal(problem, noisy=batch_size is not None)

    steps = _steps(problem, settings, rate, batch_size)
    stops = _stops(problem, settings, start, limit, goal)
    history = descend(
        objective.value, objective.steepest_slope, start, steps, stops, noisy=batch_size is not None, watch=watch
    )

    stable_rate = 2.0 if settings.preconditioned else 2 / float(problem.curvatures[0])
    theta, solver_share = history.thetas[-1], 0.0
    gap, ending = problem.excess(theta), history.ending
    if gap > goal and batch_size is None:
        ending = _why_short(problem, settings, history, rate.at(history.steps) / stable_rate)
    if method == AUTO:
        solver_share = min(gap / max(problem.excess(start), goal), 1.0) if gap > goal else 0.0
        status, reason = "converged", "the exact solver finished it" if solver_share else _ENDINGS["arrived"]
        theta, gap = whole.optimum, 0.0
    else:
        status, reason = _outcome(problem, ending, gap, goal, noisy=batch_size is not None)
    return Run(
        problem=problem,
        method=method,
        history=history,
        rate=rate,
        stable_rate=stable_rate,
        preconditioned=settings.preconditioned,
        steps_per_epoch=math.ceil(objective.m / (batch_size or objective.m)),
        max_iterations=limit,
        ending=ending,
        status=status,
        reason=reason,
        theta=theta,
        gap=gap,
        solver_share=solver_share,
    )


def _stops(problem: Problem, settings: Settings, start: Floats, limit: int, goal: float) -> Stops:
    by_itself = not (settings.textbook or settings.has_stop_rule)
    with np.errstate(all="ignore"):
        highest = np.fmax(problem.objective.value(start), problem.objective.value(problem.start))
    return Stops(
        limit,
        settings.gradient_tolerance,
        settings.step_tolerance,
        settings.cost_tolerance,
        arrived=(lambda theta: problem.excess(theta) <= goal) if by_itself else None,
        stall=goal / 100 if by_itself and not problem.curve.is_linear else 0.0,
        ceiling=_DIVERGED_ABOVE * float(highest) or math.inf,
    )


def _steps(problem: Problem, settings: Settings, rate: Rate, batch_size: int | None) -> Steps:
    objective = problem.objective
    if automatic.follows_curvature(problem, settings, batch_size):
        return CurvedStepper(objective, rate, problem.whitener_at, halves=settings.learning_rate == AUTO)
    updates: dict[str, Update] = {
        "plain": plain,
        "momentum": Momentum(settings.momentum),
        "adam": Adam(epsilon=Adam.epsilon * min(1.0, problem.y_spread or 1.0)),
    }
    update, whitener = updates[settings.update], problem.whitener if settings.preconditioned else None
    shrink = objective.shrink if objective.penalty.has_lasso else None
    if batch_size is None:
        return Stepper(objective.gradient, rate, update, whitener, shrink)
    stream = RowStream(problem, settings.seed)
    if batch_size == 1 and update is plain and objective.is_quadratic and not problem.lambda_:
        return SingleRowStepper(stream, rate, whitener)
    return Stepper(mini_batch_gradient(problem, stream, batch_size), rate, update, whitener, shrink)


def _why_short(problem: Problem, settings: Settings, history: History, share_of_stable_rate: float) -> str:
    """The ending of a batch descent that did not reach its goal."""
    unstable_from = {"plain": 1.0, "momentum": 1 + settings.momentum}.get(settings.update, math.inf)
    # Elsewhere than on a bowl, the curvature at the optimum may be steeper than where the steps still are.
    is_felt = problem.objective.is_quadratic or history.costs[-1] > history.costs.min() * (1 + 1e-6)
    if history.ending == "diverged" or (share_of_stable_rate > unstable_from and is_felt):
        return "diverged"  # slowly, perhaps, but no number of further steps would help
    if not problem.curve.is_linear:
        theta = history.thetas[-1]
        slope = problem.objective.gradient(theta) @ problem.whitener_at(theta)
        if not slope @ slope > 1e-4 * problem.excess(theta) or (
            history.ending == "stalled" and settings.learning_rate == AUTO
        ):
            return "local minimum"
    return history.ending


def _outcome(problem: Problem, ending: str, gap: float, goal: float, *, noisy: bool) -> tuple[str, str]:
    """The status and its reason, for a descent whose end is the model."""
    if ending == "diverged":
        return "diverged", _ENDINGS[ending]
    # A stop rule that the user set counts as arrival only if it stopped near the optimum.
    allowance = automatic.NEAR_ENOUGH if ending in _STOP_RULES else 1e-6
    if gap > max(goal, allowance * (problem.optimum_cost + 1e-6 * problem.y_spread**2)):
        return "unfinished", _ENDINGS[ending]
    if noisy and ending == "arrived":
        return "converged", f"it came within {automatic.NEAR_ENOUGH:.1%} of the optimal cost"
    return "converged", _ENDINGS[ending if ending in _STOP_RULES else "arrived"]
