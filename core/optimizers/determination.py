"""Which of a formula's parameters the data fix. One that they do not fix gets no standard error."""

from dataclasses import dataclass

import numpy as np

from core.curves.formula import Formula, full_name
from core.objective.on_formula import FormulaObjective
from core.support.arrays import Floats

_FLAT = 1e-10  # a singular value, as a share of the largest
_TAKES_PART = 1e-6  # a parameter's share in a direction along which the cost is flat


@dataclass(frozen=True, eq=False)
class Determination:
    root: Floats  # (parameters, rank), with root·rootᵀ = (JᵀWJ)⁺; times the noise's variance it is the covariance
    unfixed: np.ndarray  # true where other values fit as well, or where the cost goes on falling towards infinity
    at_bound: np.ndarray

    @classmethod
    def at(cls, objective: FormulaObjective, theta: Floats) -> "Determination":
        curve, (_, factor) = objective.curve, objective.tangent(theta)
        low, high = curve.bounds
        at_bound = (theta <= low) | (theta >= high)
        jacobian = factor[:, :-1] * ~at_bound
        scales = np.abs(jacobian).max(axis=0)
        scales[scales < 1e-140] = np.inf
        left, singular, right = np.linalg.svd(jacobian / scales, full_matrices=False)
        seen = singular > _FLAT * singular[0]
        root = right[seen].T / singular[seen] / scales[:, None]
        is_flat = np.linalg.norm(right[~seen], axis=0) > _TAKES_PART
        # At a minimum Newton's step is nil. On the way to infinity it is as large as the parameter itself.
        pull = factor[:, -1] @ left[:, seen]
        rounding = 1e-12 * (np.abs(jacobian) @ np.abs(theta)).max()
        is_pulled = np.linalg.norm(pull) > 1e-4 * np.linalg.norm(factor[:, -1]) + rounding
        step = np.abs(root @ pull)
        effect = step * np.abs(jacobian).max(axis=0)
        runs_away = is_pulled & (step > 0.1 * np.abs(theta)) & (effect > 1e-3 * effect.max())
        return cls(root, (is_flat | runs_away) & ~at_bound, at_bound)

    @property
    def rank(self) -> int:
        return self.root.shape[1]

    @property
    def has_no_error(self) -> np.ndarray:
        """True for each parameter whose standard error would mislead."""
        return self.unfixed | self.at_bound

    def notes(self, curve: Formula) -> list[str]:
        def listed(mask: np.ndarray) -> str:
            *others, last = (full_name(curve.parameters[place]) for place in np.flatnonzero(mask))
            return f"{', '.join(others)} and {last}" if others else last

        notes = []
        if self.unfixed.any():
            notes.append(
                f"The data cannot fix {listed(self.unfixed)}: other values fit as well, so there is no standard error. "
                "Give a fixed value, use a curve with fewer parameters, or measure over a wider range."
            )
        if self.at_bound.any():
            notes.append(f"The fit stopped at a bound of {listed(self.at_bound)}, so there is no standard error.")
        return notes
