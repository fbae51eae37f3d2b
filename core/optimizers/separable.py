"""Damped Gauss–Newton steps on many fits at once, with the parameters that enter linearly solved out.

This is variable projection (Golub and Pereyra, 1973) with Kaufman's Jacobian. The fits differ in their starts, or in
their row weights, which is how folds are refitted.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from core.curves.expression import Expression, evaluate
from core.curves.formula import Formula, close_gaps, slope_of
from core.support.arrays import Floats

_RIDGE = 1e-14  # on a unit diagonal, so that no system is singular
_FIRST_DAMPING, _MOST_DAMPING = 1e-4, 1e4
_TOWARDS_BOUND = 0.9  # of the way, in one step


@lru_cache(maxsize=128)
def linear_places(tree: Expression, size: int) -> tuple[int, ...]:
    """Of parameters that, taken together, the curve is linear in."""
    places: list[int] = []
    for place in range(size):
        if not slope_of(tree, place).places("parameter") & {place, *places}:
            places.append(place)
    return tuple(places)


@dataclass(frozen=True, eq=False)
class Separable:
    """Σ w·(f − y)² for parameters θ as (fits, parameters), and weights as (fits, rows) or (1, rows)."""

    curve: Formula
    x: Floats
    y: Floats
    conditions: tuple[Expression, ...] = ()  # a fit is ruled out unless each is positive
    stays_positive: bool = False  # and, if so, unless the curve is too

    @cached_property
    def linear(self) -> list[int]:
        return list(linear_places(self.curve.tree, self.curve.size))

    @cached_property
    def nonlinear(self) -> list[int]:
        return [place for place in range(self.curve.size) if place not in self.linear]

    def project(self, theta: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """θ with its linear parameters at their best, its residuals, and its cost, which is ∞ where it is ruled out."""
        theta = theta.copy()
        values = [0.0 if place in self.linear else theta[:, place, None] for place in range(self.curve.size)]
        trees = [self.curve.tree, *(self.curve.slopes[place] for place in self.linear)]
        table = self._table(trees, values, len(theta))
        residuals, terms = self.y - table[:, 0], table[:, 1:]
        with np.errstate(all="ignore"):
            if self.linear:
                low, high = (bound[self.linear] for bound in self.curve.bounds)
                best = solve_normal(*_normal_equations(terms, residuals, weights)).clip(low, high)
                theta[:, self.linear] = best
                residuals -= (best[:, None] @ terms)[:, 0]
            cost = (weights * residuals**2).sum(axis=1)
        allowed = np.isfinite(cost)
        if self.stays_positive:
            allowed &= (residuals < self.y).all(axis=1)
        for value in evaluate(self.conditions, (), theta.T):
            allowed &= value > 0
        return theta, residuals, np.where(allowed, cost, np.inf)

    def descend(self, theta: Floats, weights: Floats, steps: int, tolerance: float) -> tuple[Floats, Floats]:
        """Levenberg–Marquardt, until each cost falls by less than `tolerance` of itself. Gives θ and the costs."""
        theta, residuals, cost = self.project(theta, weights)
        damping = np.full(len(theta), _FIRST_DAMPING)
        is_damped = np.ones(self.curve.size)
        is_damped[self.linear] = 0
        low, high = self.curve.bounds
        moving = np.flatnonzero(np.isfinite(cost))
        for _ in range(steps if self.nonlinear else 0):
            if not len(moving):
                break
            at, before, own_weights = theta[moving], cost[moving], weights[moving] if len(weights) > 1 else weights
            jacobian = close_gaps(self._table(self.curve.slopes, at.T[..., None], len(at)))
            with np.errstate(all="ignore"):
                hessian, downhill = _normal_equations(jacobian, residuals[moving], own_weights)
                step = solve_normal(hessian, downhill, damping[moving, None] * is_damped)
                promised = (step * downhill).sum(axis=1)
                step = step.clip(_TOWARDS_BOUND * (low - at), _TOWARDS_BOUND * (high - at))
                trial, trial_residuals, after = self.project(at + step, own_weights)
                gain = (before - after) / promised
            is_lower = after < before
            lower = moving[is_lower]
            theta[lower], residuals[lower], cost[lower] = trial[is_lower], trial_residuals[is_lower], after[is_lower]
            damping[moving] *= np.where(is_lower, np.where(gain > 0.25, 0.1, 2.0), 30.0)
            moving = moving[(promised > tolerance * before) & (damping[moving] < _MOST_DAMPING)]
        return theta, cost

    def _table(self, trees: list[Expression], parameters: object, fits: int) -> Floats:
        table = np.empty((fits, len(trees), len(self.y)))
        for place, values in enumerate(evaluate(trees, self.x, parameters)):
            table[:, place] = values
        return table


def _normal_equations(terms: Floats, residuals: Floats, weights: Floats) -> tuple[Floats, Floats]:
    weighted = terms * weights[:, None]
    return weighted @ terms.transpose(0, 2, 1), (weighted @ residuals[..., None])[..., 0]


def solve_normal(matrices: Floats, sides: Floats, damping: Floats | float = 0.0) -> Floats:
    """Many small systems, each scaled to a unit diagonal first. One that is not finite gives NaN."""
    diagonal = np.einsum("fii->fi", matrices)
    scales = np.where(diagonal > 1e-290, diagonal, np.inf) ** -0.5
    scaled = matrices * scales[:, None] * scales[..., None]
    np.einsum("fii->fi", scaled)[:] = 1 + _RIDGE + damping
    try:
        return scales * np.linalg.solve(scaled, (scales * sides)[..., None])[..., 0]
    except np.linalg.LinAlgError:  # rounding cancelled the ridge exactly
        return solve_normal(matrices, sides, 10 * damping + 10 * _RIDGE)
