"""The exact minimum of a least-squares problem with an L1 penalty, with true zeros."""

import math

import numpy as np
from scipy.linalg import solve_triangular

from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats

_TERMS_JOINING = 32


def solve_lasso(factor: Floats, strengths: Floats, guess: Floats) -> Floats:
    """Minimise ½‖R·θ − z‖² + Σ strength·|θ| on the first `len(guess)` columns of a triangular [R | z].

    Each strength is 0 or one common value.
    """
    size = len(guess)
    order = np.argsort(strengths[:size] > 0, kind="stable")
    free = size - np.count_nonzero(strengths[:size])
    if (np.diff(order) < 0).any():
        # With the unpenalised columns first, whatever the others do, those can answer it exactly.
        factor = triangular_factor(factor[:, [*order, -1]])
    A, b, strength = factor[free:size, free:size], factor[free:size, -1], float(strengths.max())
    is_large = size > 2 * _TERMS_JOINING
    held = _lasso_on_few(A, b, strength, guess[order[free:]]) if is_large else _lasso_on_all(A, b, strength)
    theta = np.empty(size)
    theta[order[free:]] = held
    left = factor[:free, -1] - factor[:free, free:size] @ held
    theta[order[:free]] = solve_triangular(factor[:free, :free], left, check_finite=False)
    return theta


def _lasso_on_few(A: Floats, b: Floats, strength: float, guess: Floats) -> Floats:
    """Of many terms, most stay at zero. Others join until none outside pulls harder than the penalty."""
    theta, joined = np.zeros_like(guess), guess != 0
    pulls = np.abs((b - A @ guess) @ A)
    while True:
        waiting = np.flatnonzero(~joined & (pulls > strength))
        joined[waiting[np.argsort(-pulls[waiting])[: max(_TERMS_JOINING, joined.sum() // 2)]]] = True
        fewer = triangular_factor(np.column_stack([A[:, joined], b]))[: joined.sum()]
        theta[joined] = _lasso_on_all(fewer[:, :-1], fewer[:, -1], strength)
        pulls = np.abs((b - A @ theta) @ A)
        if not (pulls[~joined] > strength).any():
            return theta


def _lasso_on_all(A: Floats, b: Floats, strength: float) -> Floats:
    """One non-negative least-squares solve, which gives true zeros.

    The dual is a nearest-point problem under |Aᵀ·residual| ≤ strength, and θ is its multipliers.
    Coordinate descent, the usual way, stalls on powers.
    """
    from scipy.optimize import nnls  # slow to import, and only L1 needs it

    pull, count = b @ A, len(b)
    if not count or np.abs(pull).max() <= strength:
        return np.zeros(count)
    length = math.sqrt(b @ b)
    system = np.empty((count + 1, 2 * count))
    system[:-1, :count], system[:-1, count:] = A, -A
    system[-1] = bounds = (np.concatenate([pull, -pull]) - strength) / length
    norms = np.sqrt(np.einsum("ij,ij->j", system, system))
    goal = np.zeros(count + 1)
    goal[-1] = 1.0
    u = nnls(system / norms, goal, maxiter=200 * count)[0] / norms
    return np.asarray(length * (u[:count] - u[count:]) / (1 - bounds @ u))
