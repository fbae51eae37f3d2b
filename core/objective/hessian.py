"""Σ curvature · terms · termsᵀ over rows, and its triangular factor."""

import numpy as np
from scipy.linalg import lapack

from core.support.arrays import EPSILON, Floats

_WORST_CONDITION = 3e3  # of the factor; a Hessian summed directly loses twice its digits


def weighted_products(terms: Floats, curvature: Floats, weights: Floats | None) -> Floats:
    """The Hessian of some rows, from their terms (terms, rows) and the second value of `Loss.gradient_hessian`."""
    if curvature.ndim == 1:
        scaled = terms * np.sqrt(curvature if weights is None else curvature * weights)
        return scaled @ scaled.T
    size = len(terms)
    stacked = (curvature[:, None, :] * (terms if weights is None else terms * np.sqrt(weights))).reshape(
        -1, terms.shape[1]
    )
    hessian = -(stacked @ stacked.T)
    for output, probability in enumerate(curvature):
        own = slice(output * size, (output + 1) * size)
        hessian[own, own] = weighted_products(terms, probability * (1 - probability), weights)
    return hessian


def cholesky(hessian: Floats) -> Floats:
    """Upper triangular R with RᵀR = Hessian. A singular one gets just enough added to its diagonal."""
    diagonal = hessian.diagonal()
    sizes = np.sqrt(np.where(diagonal > 0, diagonal, 1e-300))
    unit = hessian / sizes / sizes[:, None]
    for shift in (16 * EPSILON, 1e-13, 1e-10, 1e-5, float(len(unit))):
        np.fill_diagonal(unit, 1 + shift)
        factor, failed = lapack.dpotrf(unit)
        if not failed:
            break
    return np.asarray(factor * sizes)


def whitening_factor(hessian: Floats, outputs: int) -> Floats | None:
    """For terms too alike to be summed directly: R, such that the terms R⁻ᵀ·terms are not."""
    if not np.isfinite(hessian).all():
        return None
    size = len(hessian) // outputs
    shared = np.einsum("kikj->ij", hessian.reshape(outputs, size, outputs, size))
    present = shared.diagonal() > 0
    factor = cholesky(shared + np.diag(~present))
    is_safe = lapack.dtrcon(factor / np.linalg.norm(factor, axis=0))[0] * _WORST_CONDITION * size**0.5 > 1
    return None if is_safe else factor
