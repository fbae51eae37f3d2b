"""The exact optimum of the cost, from a design."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas, lapack

from core.objective.design import Design
from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats
from core.support.watch import Watch

WORST_CONDITION = 1e10
_TERMS_JOINING = 32


def optima(design: Design, degrees: Sequence[int], lambdas: Sequence[float], l1_share: float, watch: Watch) -> Floats:
    """θ for each candidate: (degrees, lambdas, θ). NaN where the rows do not determine it."""
    sizes = np.array([design.size_at(degree) for degree in degrees])
    within = np.arange(design.size)[:, None] < sizes
    thetas = np.zeros((len(degrees), len(lambdas), design.size))
    stronger = thetas[:, 0]
    for done, column in enumerate(np.argsort(lambdas)[::-1]):
        watch.tick("Comparing models", done / len(lambdas))
        lambda_ = lambdas[column]
        factor = ridge_factor(design, lambda_ * (1 - l1_share))
        if lambda_ * l1_share:
            for row, size in enumerate(sizes):
                thetas[row, column, :size] = _lasso(factor, design, lambda_ * l1_share, stronger[row, :size])
            stronger = thetas[:, column]
            continue
        # A lower degree is a leading block, so one back substitution serves every degree.
        largest = determined_size(factor, sizes, lambda_)
        if largest:
            solved = blas.dtrsm(1.0, factor[:largest, :largest], factor[:largest, -1:] * within[:largest])
            thetas[:, column, :largest] = solved.T
        thetas[sizes > largest, column] = np.nan
    return thetas


def ridge_factor(design: Design, strength: float) -> Floats:
    """Ridge is least squares with √λ·I stacked under X."""
    if not strength:
        return design.factor
    size = design.size + 1
    stacked = np.zeros((size, size), order="F")
    stacked.flat[(size + 1) * design.intercept : -1 : size + 1] = math.sqrt(strength)
    return lapack.dtpqrt(size, min(size, 32), design.factor, stacked, overwrite_b=True)[0]


def determined_size(factor: Floats, sizes: np.ndarray, ridge: float) -> int:
    """The largest of `sizes` whose leading block, with its columns scaled, is well enough conditioned."""
    block = factor[:-1, :-1]
    squares = np.einsum("ij,ij->j", block, block)
    if ridge and squares.sum() < ridge * WORST_CONDITION**1.5:
        return int(sizes.max())  # the penalty alone keeps it far from the limit
    scaled = block / np.sqrt(np.where(squares > 0, squares, 1.0))
    for size in sorted(set(sizes.tolist()) - {0}, reverse=True):
        if np.abs(scaled.diagonal()[:size]).min() * WORST_CONDITION > 1:
            singular = lapack.dgesdd(scaled[:size, :size], compute_uv=False)[1]
            if singular[0] < WORST_CONDITION * singular[-1]:
                return size
    return 0


def inverse(triangle: Floats) -> Floats:
    return lapack.dtrtri(triangle)[0]


def _lasso(factor: Floats, design: Design, strength: float, guess: Floats) -> Floats:
    """Minimise ½‖Aθ − b‖² + strength·Σ|θ| over as many terms as `guess` has."""
    first, size = int(design.intercept), len(guess)
    A, b = factor[first:size, first:size], factor[first:size, -1]
    theta = np.zeros(size)
    is_wide = size > max(design.rows, 2 * _TERMS_JOINING)
    theta[first:] = _lasso_on_few(A, b, strength, guess[first:]) if is_wide else _lasso_on_all(A, b, strength)
    if design.intercept:
        theta[0] = (factor[0, -1] - factor[0, 1:size] @ theta[1:]) / factor[0, 0]
    return theta


def _lasso_on_few(A: Floats, b: Floats, strength: float, guess: Floats) -> Floats:
    """With more terms than rows, most stay at zero. Others join until none outside pulls harder than the penalty."""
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
