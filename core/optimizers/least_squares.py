"""The exact optimum of the cost, from a design."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas, lapack

from core.objective.design import Design
from core.objective.penalty import Penalty
from core.optimizers.lasso import Lasso
from core.support.arrays import Floats
from core.support.watch import Watch

WORST_CONDITION = 1e10


def optima(design: Design, degrees: Sequence[int], lambdas: Sequence[float], l1_share: float, watch: Watch) -> Floats:
    """θ for each candidate: (degrees, lambdas, θ). NaN where the rows do not determine it."""
    sizes = np.array([design.size_at(degree) for degree in degrees])
    within = np.arange(design.size)[:, None] < sizes
    thetas = np.zeros((len(degrees), len(lambdas), design.size))
    stronger, penalised = thetas[:, 0], design.penalised
    lassos: list[Lasso] = []
    for done, column in enumerate(np.argsort(lambdas)[::-1]):
        watch.tick("Comparing models", done / len(lambdas))
        lambda_ = lambdas[column]
        ridge = lambda_ * (1 - l1_share)
        factor = with_ridge(design.factor, ridge * penalised) if ridge else design.factor
        if lambda_ * l1_share:
            if ridge or not lassos:
                lassos = [Lasso(factor, penalised[:size]) for size in sizes]
            for row, size in enumerate(sizes):
                thetas[row, column, :size] = lassos[row].solve(lambda_ * l1_share, stronger[row, :size])
            stronger = thetas[:, column]
            continue
        # A lower degree is a leading block, so one back substitution serves every degree.
        largest = determined_size(factor, sizes, lambda_)
        if largest:
            solved = blas.dtrsm(1.0, factor[:largest, :largest], factor[:largest, -1:] * within[:largest])
            thetas[:, column, :largest] = solved.T
        thetas[sizes > largest, column] = np.nan
    return thetas


def with_ridge(factor: Floats, strengths: Floats) -> Floats:
    """Ridge is least squares with √λ·I stacked under X."""
    if not strengths.any():
        return factor
    stacked = np.zeros(factor.shape, order="F")
    np.fill_diagonal(stacked[:-1, :-1], np.sqrt(strengths))
    return lapack.dtpqrt(len(factor), min(len(factor), 32), factor, stacked, overwrite_b=True)[0]


def solve_factor(factor: Floats, penalty: Penalty, guess: Floats) -> Floats:
    """The minimum of ½‖R·θ − z‖² + penalty, for a square upper triangular [R | z]."""
    factor = with_ridge(factor, penalty.ridge)
    if penalty.has_lasso:
        return Lasso(factor, penalty.lasso > 0).solve(float(penalty.lasso.max()), guess)
    return blas.dtrsv(factor[:-1, :-1], factor[:-1, -1])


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
