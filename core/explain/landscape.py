"""A descent laid out for looking at: the cost over two coefficients, and the first steps in numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.optimizers.descent.loop import History
from core.optimizers.problem import Problem
from core.support.arrays import Floats, Indices

_GRID = 48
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


def theta_names(problem: Problem) -> list[str]:
    first = 0 if problem.candidate.intercept and problem.curve.is_linear else 1
    return [f"θ{number}".translate(_SUBSCRIPTS) for number in range(first, first + problem.size)]


def landscape(problem: Problem, pair: tuple[int, int], histories: Sequence[History]) -> Landscape:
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
    return Landscape(pair, across, up, on_slice(problem, pair, grid))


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
    thetas, names = history.thetas[:count], theta_names(problem)
    gradients = np.array([problem.objective.gradient(theta) for theta in thetas])
    columns = [*names, *(f"∂J/∂{name}" for name in names), "J"]
    table = pd.DataFrame(np.column_stack([thetas, gradients, history.costs[:count]]), columns=columns)
    return table.set_axis(pd.Index(history.iterations[:count], name="step"))


def cost_history(problem: Problem, history: History) -> pd.DataFrame:
    """With a test set, both sets' cost without the penalty too, which makes the two comparable."""
    table = pd.DataFrame({"iteration": history.iterations, "cost": history.costs})
    if len(test := problem.dataset.test.sample(_TEST_ROWS)):
        with np.errstate(over="ignore", invalid="ignore"):
            table["training_cost"] = problem.objective.total_loss(history.thetas) / problem.objective.m
            losses = problem.loss.value(problem.raw(history.thetas, test.x), test.y)
            table["test_cost"] = np.average(losses, axis=-1, weights=test.weights)
    return table
