"""A fold's model fitted again without some features, from its own optimum and Hessian.

Leaving a feature out holds its terms' coefficients at zero. Under least squares the best fit with that constraint is
a projection of the optimum. Under another loss the projection is the start of a few quasi-Newton steps.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.dataset.rows import Rows
from core.explain.parts import parts_of
from core.optimizers.problem import Problem
from core.support.arrays import Floats

_NEGLIGIBLE = 1e-7  # of a coefficient's first standard error
_MOST_STEPS, _TOLERANCE = 20, 1e-4


@dataclass(frozen=True, eq=False)
class Refit:
    problem: Problem
    held_out: Rows
    held_out_terms: Floats
    uses: np.ndarray  # (features, outputs × parameters): true where the term needs the feature
    coefficients: Floats  # from θ, in units of their standard errors
    theta: Floats
    earlier_moves: Floats  # the directions in which θ was free before the last feature went, whitened
    lost_moves: Floats  # those of them that it took away, as orthonormal rows

    @classmethod
    def of(cls, problem: Problem, held_out: Rows) -> "Refit":
        features, curve = problem.dataset.features, problem.curve
        uses = np.zeros((len(features), curve.size), dtype=bool)
        for part in parts_of(curve, features):
            uses[np.ix_(sorted(part.places), part.terms)] = True
        errors = np.linalg.norm(problem.to_parameters @ problem.whitener, axis=1)
        coefficients = problem.to_parameters / np.where(errors > 0, errors, 1.0)[:, None]
        terms, uses = curve.jacobian(None, held_out.x), np.tile(uses, problem.loss.outputs)
        nothing = np.empty((0, problem.size))
        return cls(problem, held_out, terms, uses, coefficients, problem.optimum, problem.whitener, nothing)

    @property
    def predicted(self) -> Floats:
        return self.problem.loss.predict(self.problem.parameters(self.theta) @ self.held_out_terms)

    def without(self, place: int) -> "Refit":
        held = self.coefficients[self.uses[place]]
        if not len(held):
            return self
        left, lengths, right = np.linalg.svd(held @ self._moves, full_matrices=False)
        kept = lengths > _NEGLIGIBLE
        shift = ((held @ self.theta) @ left[:, kept] / lengths[kept]) @ right[kept]
        refit = replace(self, theta=self.theta - self._moves @ shift, earlier_moves=self._moves, lost_moves=right[kept])
        return refit if self.problem.objective.is_quadratic else replace(refit, theta=refit._descended())

    @cached_property
    def _moves(self) -> Floats:
        return self.earlier_moves - (self.earlier_moves @ self.lost_moves.T) @ self.lost_moves

    def _descended(self) -> Floats:
        from scipy.optimize import minimize

        objective, unit = self.problem.objective, self.problem.optimum_cost or 1.0
        moves = self._moves * unit**0.5

        def cost_and_gradient(move: Floats) -> tuple[float, Floats]:
            theta = self.theta + moves @ move
            return float(objective.value(theta)) / unit, objective.gradient(theta) @ moves / unit

        options = {"maxiter": _MOST_STEPS, "ftol": _TOLERANCE}
        with np.errstate(all="ignore"):
            found = minimize(cost_and_gradient, np.zeros(len(moves)), jac=True, method="L-BFGS-B", options=options)
        return self.theta + moves @ found.x
