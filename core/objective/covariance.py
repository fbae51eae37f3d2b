"""How uncertain the optimum of any loss is, from the Hessian there."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from core.objective.losses.squared import Squared
from core.objective.on_rows import RowObjective
from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats


class Covariance(NamedTuple):
    root: Floats  # (outputs × parameters, θ), with root·rootᵀ the parameters' covariance
    spare_rows: float | None  # the degrees of freedom of a t interval; None where the dispersion is known
    dispersion: float  # for counts, the variance as a multiple of the mean


def covariance_root(objective: RowObjective, theta: Floats) -> Covariance | None:
    """None where no rows are left over to estimate the dispersion. A ridge counts as prior knowledge."""
    loss = objective.loss
    curved = replace(objective, loss=Squared()) if loss.has_scale else objective
    factor = curved.quadratic(theta)[:-1, :-1]
    inverse = lapack.dtrtri(triangular_factor(np.vstack([factor, np.diag(np.sqrt(objective.penalty.ridge))])))[0]
    root = objective.to_all_parameters @ inverse
    if loss.classes:
        return Covariance(root, None, 1.0)
    used = float(np.square(factor @ inverse).sum()) if objective.penalty.has_ridge else objective.size
    if (spare_rows := objective.m - used) < 1:
        return None
    dispersion = loss.dispersion(objective.raw(theta), objective.rows, spare_rows)
    return Covariance(root * dispersion**0.5, spare_rows, dispersion)
