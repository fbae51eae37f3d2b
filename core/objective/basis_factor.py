"""The coordinates and the triangular factor of a `Basis`, whose terms have no nesting to make use of."""

import numpy as np

from core.curves.curve import Curve
from core.dataset.rows import Rows
from core.objective.candidate import Coordinates
from core.objective.design import redundant_columns
from core.objective.hessian import cholesky
from core.objective.qr_factor import FACTORISING, triangular_factor
from core.support.arrays import Floats
from core.support.watch import Watch

_ROWS_TO_STANDARDISE = 8_192


def standard_coordinates(curve: Curve, rows: Rows) -> Coordinates:
    """θ on terms with mean 0 and spread 1."""
    terms = curve.jacobian(None, rows.sample(_ROWS_TO_STANDARDISE).x)
    spreads = terms.std(axis=1)
    spreads[spreads == 0] = 1.0
    to_parameters = np.diag(1 / spreads)
    to_parameters[0, 1:] = -terms[1:].mean(axis=1) / spreads[1:]
    return Coordinates(to_parameters, np.arange(curve.size) > 0)


def basis_factor(
    curve: Curve, to_parameters: Floats, rows: Rows, response: Floats, near: Floats, is_ridged: bool, watch: Watch
) -> Floats:
    """The square upper triangular factor of √w · [X | response], where θ multiplies X.

    A ridge makes up for the digits that summing XᵀX loses, so that quicker way is taken with one.
    What the curve `near` the optimum explains is set aside meanwhile, which keeps the residual's digits.
    """
    size = to_parameters.shape[1] + 1
    total = np.zeros((size, size))
    for block in curve.blocks(len(rows)):
        watch.tick(FACTORISING, block.start / len(rows))
        X = to_parameters.T @ curve.jacobian(None, rows.x[:, block])
        matrix = np.vstack([X, response[block] - near @ X])
        if rows.weights is not None:
            matrix *= np.sqrt(rows.weights[block])
        total = total + matrix @ matrix.T if is_ridged else triangular_factor(np.vstack([total, matrix.T]))
    factor = cholesky(total) if is_ridged else total
    factor[:, -1] += factor[:, :-1] @ near
    return factor


def determined_columns(factor: Floats, is_held: np.ndarray) -> np.ndarray:
    """True for each θ that the rows determine, or that a penalty holds. A fold may lack a level, for one."""
    kept = np.ones(len(is_held), dtype=bool)
    while True:
        free = np.flatnonzero(kept & ~is_held)
        weak = free[redundant_columns(factor[:, free])] if len(free) else free
        if not len(weak):
            return kept
        kept[weak[0]] = False
