"""The exact minimum of a least-squares problem with an L1 penalty, with true zeros."""

import math
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats

_FEW_TERMS = 64
_TERMS_JOINING = 32
_MOST_EXCHANGES = 40
_SLACK = 1e-8  # of the strength, in the conditions for an optimum


class Lasso:
    """½‖R·θ − z‖² + strength·Σ|θ|, on the first columns of a triangular [R | z], for one strength after another."""

    def __init__(self, factor: Floats, penalised: np.ndarray) -> None:
        """`penalised` has an entry for each column in use."""
        size, self._free = len(penalised), int(np.count_nonzero(~penalised))
        self._order = np.argsort(penalised, kind="stable")
        if penalised[: self._free].any():
            # With the unpenalised columns first, whatever the others do, those can answer it exactly.
            factor = triangular_factor(factor[:, [*self._order, -1]])
        self._top = factor[: self._free, [*range(size), -1]]
        self._A, self._b = factor[self._free : size, self._free : size], factor[self._free : size, -1]

    def solve(self, strength: float, guess: Floats) -> Floats:
        free, top, theta = self._free, self._top, np.empty(len(guess))
        if len(self._b) <= _FEW_TERMS:
            held = _by_nearest_point(self._A, self._b, strength)
        else:
            near = guess[self._order[free:]]
            exchanged = self._by_exchanges(strength, near)
            held = _on_a_working_set(self._A, self._b, strength, near) if exchanged is None else exchanged
        theta[self._order[free:]] = held
        if free:
            theta[self._order[:free]] = blas.dtrsv(top[:, :free], top[:, -1] - top[:, free:-1] @ held)
        return theta

    def _by_exchanges(self, strength: float, theta: Floats) -> Floats | None:
        """Block principal pivoting: solve with each θ's sign taken as known, then correct all wrong signs at once.

        It takes a few rounds from a neighbouring strength. None where it cycles, or the terms are too alike.
        """
        signs, pulls = np.sign(theta), self._pull - self._gram @ theta
        for _ in range(_MOST_EXCHANGES):
            outside = np.flatnonzero((signs == 0) & (np.abs(pulls) > strength * (1 + _SLACK)))
            joining = outside[np.argsort(-np.abs(pulls[outside]))[: max(_TERMS_JOINING, np.count_nonzero(signs) // 2)]]
            signs[joining] = np.sign(pulls[joining])
            while True:
                if (solved := self._with_signs(signs, strength)) is None:
                    return None
                if not (is_wrong := solved * signs < 0).any():
                    break
                signs[is_wrong] = 0.0
            theta, pulls = solved, self._pull - self._gram @ solved
            if (np.abs(pulls[signs == 0]) <= strength * (1 + _SLACK)).all():
                pulls = (self._b - self._A @ theta) @ self._A  # without the digits that AᵀA loses
                return (
                    theta if (np.abs(pulls - strength * signs)[signs != 0] <= 100 * _SLACK * strength).all() else None
                )
        return None

    def _with_signs(self, signs: Floats, strength: float) -> Floats | None:
        """The minimum where θ is 0 for a sign of 0. It is found from the zeros' side if they are the fewer."""
        active, zeros = np.flatnonzero(signs), np.flatnonzero(signs == 0)
        aim, theta = self._pull - strength * signs, np.zeros(len(signs))
        if len(zeros) < len(active) and (inverse := self._inverse_gram) is not None:
            theta, near = inverse @ aim, inverse[zeros]
            if (forces := _solve_positive(near[:, zeros], theta[zeros])) is None:
                return None
            theta -= forces @ near
            theta[zeros] = 0.0
        elif (solved := _solve_positive(self._gram[active][:, active], aim[active])) is not None:
            theta[active] = solved
        else:
            return None
        return theta

    @cached_property
    def _gram(self) -> Floats:
        return self._A.T @ self._A

    @cached_property
    def _pull(self) -> Floats:
        return self._b @ self._A

    @cached_property
    def _inverse_gram(self) -> Floats | None:
        if lapack.dtrcon(self._A)[0] < 1e-6:
            return None
        upper = lapack.dpotri(self._A)[0]
        return np.ascontiguousarray(np.triu(upper) + np.triu(upper, 1).T)


def _solve_positive(matrix: Floats, aim: Floats) -> Floats | None:
    if not len(aim):
        return aim
    _, solution, failed = lapack.dposv(matrix.T, aim, overwrite_a=True)
    return None if failed else solution


def _on_a_working_set(A: Floats, b: Floats, strength: float, guess: Floats) -> Floats:
    """Of many terms, most stay at zero. Others join until none outside pulls harder than the penalty."""
    theta, joined = np.zeros_like(guess), guess != 0
    pulls = np.abs((b - A @ guess) @ A)
    while True:
        waiting = np.flatnonzero(~joined & (pulls > strength))
        joined[waiting[np.argsort(-pulls[waiting])[: max(_TERMS_JOINING, joined.sum() // 2)]]] = True
        fewer = triangular_factor(np.column_stack([A[:, joined], b]))[: joined.sum()]
        theta[joined] = _by_nearest_point(fewer[:, :-1], fewer[:, -1], strength)
        pulls = np.abs((b - A @ theta) @ A)
        if not (pulls[~joined] > strength).any():
            return theta


def _by_nearest_point(A: Floats, b: Floats, strength: float) -> Floats:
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
