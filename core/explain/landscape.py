"""A descent laid out for looking at: the cost over two coefficients, and the first steps in numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.optimizers.descent.loop import History
from core.optimizers.descent.run import Run
from core.optimizers.problem import Problem
from core.support.arrays import Floats, Indices

_GRID = 48
_VISIBLE_FINISH = 1e-6
_TEST_ROWS = 5_000
_FRAMES = 60
_SINGLE_STEP_FRAMES = 20
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class Landscape:
    pair: tuple[int, int]
    across: Floats
    up: Floats
    costs: Floats  # (up, across), with every other θ at its optimum
    optimum: Floats  # of the pair
    names: tuple[str, ...]
    terms: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Progress:
    """The cost at each kept step."""

    iterations: Indices
    costs: Floats
    optimum: float
    without_penalty: Floats | None  # only where there is a test set to compare it with
    on_test: Floats | None
    is_finished_by_solver: bool


def progress_of(run: Run) -> Progress:
    table = cost_history(run.problem, run.history)
    on_test = table.test_cost.to_numpy() if "test_cost" in table else None
    without_penalty = table.training_cost.to_numpy() if on_test is not None and run.problem.lambda_ else None
    steps, is_finished = run.history, run.solver_share > _VISIBLE_FINISH
    return Progress(steps.iterations, steps.costs, run.problem.optimum_cost, without_penalty, on_test, is_finished)


def theta_names(problem: Problem) -> list[str]:
    first = 0 if problem.candidate.intercept and problem.curve.is_linear else 1
    return [f"θ{number}".translate(_SUBSCRIPTS) for number in range(first, first + problem.size)]


def landscape_of(problem: Problem, pair: tuple[int, int], histories: Sequence[History]) -> Landscape:
    """Wide enough for the paths, up to where one runs away."""
    paths = [each.thetas[each.costs <= 4 * each.costs[0]] for each in histories]
    seen = np.vstack([problem.optimum, *paths])[:, pair]
    centre = problem.optimum[list(pair)]
    reach = np.abs(seen - centre).max(axis=0)
    # Neither axis is so short that the bowl looks like a trough only because of the window.
    slopes = np.linalg.norm(problem.objective.quadratic(problem.optimum)[:, pair], axis=0).clip(min=1e-300)
    reach = 1.25 * np.maximum(reach, 0.5 * (reach * slopes).max() / slopes)
    reach = np.where((reach > 0) & (reach < 1e150), reach, np.maximum(np.abs(centre), 1.0))
    across, up = np.linspace(centre - reach, centre + reach, _GRID).T
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    names, terms = (tuple(each[place] for place in pair) for each in (theta_names(problem), problem.term_names))
    costs = on_slice(problem, pair, grid)
    # A nonlinear curve's cost has cliffs and gaps, which would take all the contours.
    costs[~np.isfinite(costs)] = np.nan
    costs = costs.clip(max=np.inf if problem.objective.is_quadratic else 10 * np.nanmedian(costs))
    return Landscape(pair, across, up, costs, centre, names, terms)


def on_slice(problem: Problem, pair: tuple[int, int], points: Floats) -> Floats:
    """The cost at points (..., 2) of the slice through the optimum."""
    thetas = np.tile(problem.optimum, (*points.shape[:-1], 1))
    thetas[..., pair] = points
    with np.errstate(over="ignore", invalid="ignore"):
        if problem.objective.is_quadratic or thetas.ndim < 3:
            return problem.objective.value(thetas)
        return np.array([problem.objective.value(line) for line in thetas])  # each goes over the rows


def key_frames(history: History) -> Indices:
    """Places in the history for an animation: each of the first steps, then ever longer strides."""
    kept = len(history.iterations)
    if kept <= _FRAMES:
        return np.arange(kept)
    steps = np.geomspace(_SINGLE_STEP_FRAMES, history.steps, _FRAMES - _SINGLE_STEP_FRAMES).round()
    return np.union1d(np.arange(_SINGLE_STEP_FRAMES), history.iterations.searchsorted(steps).clip(max=kept - 1))


def first_steps(problem: Problem, history: History, count: int = 11) -> pd.DataFrame:
    """And the last."""
    kept = len(history.iterations)
    shown = np.union1d(np.arange(min(count, kept)), [kept - 1])
    thetas, names = history.thetas[shown], theta_names(problem)
    gradients = np.array([problem.objective.gradient(theta) for theta in thetas])
    columns = [*names, *(f"∂J/∂{name}" for name in names), "J"]
    table = pd.DataFrame(np.column_stack([thetas, gradients, history.costs[shown]]), columns=columns)
    return table.set_axis(pd.Index(history.iterations[shown], name="step"))


def cost_history(problem: Problem, history: History) -> pd.DataFrame:
    """With a test set, both sets' cost without the penalty too, which makes the two comparable."""
    table = pd.DataFrame({"iteration": history.iterations, "cost": history.costs})
    if len(test := problem.dataset.test.sample(_TEST_ROWS)):
        with np.errstate(over="ignore", invalid="ignore"):
            table["training_cost"] = problem.objective.total_loss(history.thetas) / problem.objective.m
            losses = problem.loss.value(problem.raw(history.thetas, test.x), test.y)
            table["test_cost"] = np.average(losses, axis=-1, weights=test.weights)
    return table
