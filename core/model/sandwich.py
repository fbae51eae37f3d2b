"""Covariances of least squares that hold where the errors are uneven or correlated: (XᵀX)⁻¹ · XᵀΩX · (XᵀX)⁻¹."""

import math

import numpy as np
from scipy.linalg import lapack

from core.dataset.rows import Rows
from core.model.uncertainty import Spread
from core.objective.qr_factor import triangular_factor
from core.optimizers.problem import Problem
from core.support.arrays import Floats, Indices


def uneven_root(problem: Problem, rows: Rows, left_out_errors: Floats) -> Floats:
    """HC3, with each row's leave-one-out error as its own spread. The rows may be a sample."""
    pulls = _whitened(problem, rows) * (left_out_errors * math.sqrt(len(problem.rows) / len(rows)))
    return _root(problem, triangular_factor(pulls.T))


def serial_root(problem: Problem, order: Indices, correlation: float, spread: Spread | None, sd: float) -> Floats:
    """For AR(1) errors, in this order of the rows.

    Ω = L·Lᵀ, where L sums earlier shocks. So LᵀX sums each row's later ones, which a pass from the end gives.
    """
    middle, later = np.zeros((0, problem.size)), np.zeros(problem.size)
    for block in reversed(problem.curve.blocks(len(order))):
        rows = problem.rows[order[block]]
        pulls = _whitened(problem, rows) * (spread.at(rows.x, problem.raw(problem.optimum, rows.x)) if spread else sd)
        pulls[:, -1] += correlation * later
        bidiagonal = np.array([np.full(len(rows), -correlation), np.ones(len(rows))])
        summed = lapack.dtbtrs(bidiagonal, pulls.T)[0]
        later = summed[0].copy()
        summed[1 if block.start == 0 else 0 :] *= math.sqrt(1 - correlation**2)
        middle = triangular_factor(np.vstack([middle, summed]))
    return _root(problem, middle)


def _whitened(problem: Problem, rows: Rows) -> Floats:
    """w·x for each row, in coordinates where XᵀWX is the identity: (θ, rows)."""
    jacobian = problem.curve.jacobian(problem.parameters(problem.optimum), rows.x)
    return rows.weighted((problem.to_parameters @ problem.inverse_root).T @ jacobian)


def _root(problem: Problem, middle: Floats) -> Floats:
    return problem.to_parameters @ problem.inverse_root @ middle.T
