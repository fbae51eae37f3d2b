"""From near a formula's minimum to its last digits: Gauss–Newton on all rows, by QR, within the bounds."""

from dataclasses import replace

import numpy as np

from core.objective.on_formula import FormulaObjective
from core.support.arrays import Floats
from core.support.watch import Watch

FITTING = "Fitting the curve"
_ROUNDING = 1e-11  # of a cost; a smaller rise says nothing about a step
_LEAST_DAMPING, _MOST_DAMPING = 1e-12, 1e6


def polish(
    objective: FormulaObjective, theta: Floats, watch: Watch, tolerance: float = 1e-12, steps: int = 100
) -> Floats:
    """It stops once the next step would move the curve by less than `tolerance` of the residuals.

    The cost stops falling at half the digits, so the steps' own lengths decide the end.
    """
    low, high = objective.curve.bounds
    cost, factor = objective.tangent(theta)
    damping, last_length = 0.0, 0.0
    for number in range(steps if np.isfinite(cost) else 0):
        watch.tick(FITTING, number / steps)
        step = _step(factor, theta <= low, theta >= high, damping)
        length, residual = np.linalg.norm(factor[:, :-1] @ step), np.linalg.norm(factor[:, -1])
        trial = (theta + step).clip(low, high)
        shrinkage = length / last_length if last_length > length and not damping else 1.0
        if length * shrinkage <= tolerance * residual and (step != 0).any() and shrinkage < 0.1:
            return trial
        if length <= tolerance * residual or (trial == theta).all():
            break
        trial_cost, trial_factor = objective.tangent(trial)
        is_closing_in = trial_cost <= cost + _ROUNDING * abs(cost) and not 0 < last_length <= length
        if trial_cost < cost or is_closing_in:
            theta, cost, factor, last_length = trial, trial_cost, trial_factor, 0.0 if damping else float(length)
            damping = damping / 10 if damping > _LEAST_DAMPING else 0.0
        elif damping > _MOST_DAMPING or length < 1e-7 * residual:
            break
        else:
            damping = max(100 * damping, _LEAST_DAMPING)
    return theta


def with_own_scale(
    objective: FormulaObjective, theta: Floats, watch: Watch, rounds: int
) -> tuple[FormulaObjective, Floats]:
    """A loss such as Huber's takes its scale from the residuals of its own fit, so the two are found in turn."""
    rows = objective.rows
    for _ in range(rounds if objective.loss.has_scale else 0):
        objective = replace(objective, loss=objective.loss.rescaled(objective.raw(theta), rows.y, rows.weights))
        theta, before = polish(objective, theta, watch, steps=2), theta
        if np.allclose(theta, before, rtol=1e-9, atol=0):
            break
    return objective, theta


def _step(factor: Floats, at_low: np.ndarray, at_high: np.ndarray, damping: float) -> Floats:
    """A parameter that presses against its bound stays there."""
    jacobian, residuals = factor[:, :-1], factor[:, -1]
    downhill, scales = residuals @ jacobian, np.abs(jacobian).max(axis=0)
    free = (scales > 1e-290) & ~(at_low & (downhill < 0)) & ~(at_high & (downhill > 0))
    step = np.zeros(len(scales))
    if free.any():
        left, singular, right = np.linalg.svd(jacobian[:, free] / scales[free], full_matrices=False)
        kept = singular > 1e-12 * singular[0]
        step[free] = (singular[kept] / (singular[kept] ** 2 + damping) * (residuals @ left)[kept]) @ right[kept]
        step[free] /= scales[free]
    return step
