"""From near a formula's minimum to its last digits: Gauss–Newton on all rows, by QR, within the bounds."""

import numpy as np

from core.curves.expression import evaluate
from core.curves.formula import Formula, without_gaps
from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats
from core.support.watch import Watch

FITTING = "Fitting the curve"
_ROUNDING = 1e-11  # of a cost; a smaller rise says nothing about a step
_LEAST_DAMPING, _MOST_DAMPING = 1e-12, 1e6


def polish(
    curve: Formula, loss: Loss, rows: Rows, theta: Floats, watch: Watch, tolerance: float = 1e-12, steps: int = 100
) -> Floats:
    """It stops once the next step would move the curve by less than `tolerance` of the residuals.

    The cost stops falling at half the digits, so the steps' own lengths decide the end.
    """
    low, high = curve.bounds
    cost, factor = tangent(curve, loss, rows, theta)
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
        trial_cost, trial_factor = tangent(curve, loss, rows, trial)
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
    curve: Formula, loss: Loss, rows: Rows, theta: Floats, watch: Watch, rounds: int
) -> tuple[Loss, Floats]:
    """A loss such as Huber's takes its scale from the residuals of its own fit, so the two are found in turn."""
    for _ in range(rounds if loss.has_scale else 0):
        loss, before = loss.rescaled(curve.raw(theta, rows.x), rows.y, rows.weights), theta
        theta = polish(curve, loss, rows, theta, watch, steps=2)
        if np.allclose(theta, before, rtol=1e-9, atol=0):
            break
    return loss, theta


def tangent(curve: Formula, loss: Loss, rows: Rows, theta: Floats) -> tuple[float, Floats]:
    """The total loss at θ, and the QR factor of [Jacobian | residuals], weighted as Newton's method weighs them."""
    cost, factors = 0.0, []
    for block in curve.blocks(len(rows)):
        part = rows[block]
        table = np.empty((curve.size + 1, len(part)))
        for row, values in zip(table, evaluate([*curve.slopes, curve.tree], part.x, theta), strict=True):
            row[:] = values
        with np.errstate(all="ignore"):
            cost += float(part.weighted(loss.value(table[-1], part.y)).sum())
            table[-1], weights = working_residuals(loss, table[-1], part)
            if weights is not None:
                table *= np.sqrt(weights)
        factors.append(triangular_factor(without_gaps(table).T))
    factor = triangular_factor(np.vstack(factors)) if len(factors) > 1 else factors[0]
    return cost if np.isfinite(cost) and np.isfinite(factor).all() else np.inf, factor


def working_residuals(loss: Loss, raw: Floats, rows: Rows) -> tuple[Floats, Floats | None]:
    """The residuals and weights of the least-squares problem that matches the loss near `raw`."""
    if loss.is_least_squares:
        return loss.response(rows.y) - raw, rows.weights
    gradient, hessian = loss.gradient_hessian(raw, rows.y)
    hessian = np.maximum(hessian, 1e-30)
    return -gradient / hessian, rows.weighted(hessian)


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
