"""Every fold's fit from one pass over the rows.

Without a fold of a large table the optimum hardly moves. So each fold's gradient and Hessian near that optimum give
its fit in one Newton step, and for nearby λ too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.dataset.splits import Plan
from core.objective.on_rows import RowObjective
from core.objective.penalty import Penalty
from core.optimizers import newton
from core.optimizers.least_squares import solve_factor
from core.support.arrays import Floats
from core.support.watch import Watch

_FEWEST_ROWS, _ROWS_PER_THETA = 10_000, 200
_NEAR = 1e-3  # the share of the cost that a step may gain; the scores are then right to about 1e-5
_STEADYING = 1e-10  # of each curvature, for a level whose rows are all in one fold


def suits_steps(objective: RowObjective) -> bool:
    return objective.m >= max(_FEWEST_ROWS, _ROWS_PER_THETA * objective.size)


@dataclass(frozen=True, eq=False)
class FoldSteps:
    theta: Floats
    total: float
    whole: Floats  # `Objective.quadratic` at θ, on all rows
    folds: list[Floats]  # the same on each split's training rows

    @classmethod
    def at(cls, theta: Floats, objective: RowObjective, plan: Plan, watch: Watch) -> "FoldSteps":
        whitening, sums = objective.whitening(theta), []
        for number, part in enumerate(plan.parts):
            watch.tick(newton.FITTING, number / len(plan.parts))
            sums.append(objective.on(objective.rows[part]).sums(theta, whitening))
        totals, gradients, hessians = map(np.array, zip(*sums, strict=True))

        def factor(parts: Sequence[int]) -> Floats:
            return objective.factor_of(
                theta, gradients[[*parts]].sum(axis=0), hessians[[*parts]].sum(axis=0), whitening
            )

        folds = [factor(split.training) for split in plan.splits]
        return cls(theta, float(totals[[*plan.cover]].sum()), factor(plan.cover), folds)

    def step(self, penalty: Penalty) -> tuple[Floats, bool]:
        """The fit on all rows, and whether it is near enough to be trusted."""
        aim, gain = newton.newton_step(self.whole, penalty, self.theta)
        return aim, gain <= _NEAR * self.total

    def fold_fits(self, penalty: Penalty, guess: Floats) -> list[Floats]:
        steadied = replace(penalty, ridge=penalty.ridge + _STEADYING * self.whole.diagonal()[:-1] ** 2)
        return [solve_factor(factor, steadied, guess) for factor in self.folds]


def step_along(objectives: Sequence[RowObjective], plan: Plan, watch: Watch) -> tuple[list[Floats], list[list[Floats]]]:
    """θ on all rows, and on each split's, for objectives that differ in λ, the weakest first."""
    wholes, folds, steps = [], [], None
    for number, objective in enumerate(objectives):
        share = watch.part(number, len(objectives))
        theta, is_near = steps.step(objective.penalty) if steps else (np.zeros(objective.size), False)
        if steps and not is_near and not objective.loss.has_scale:
            steps = FoldSteps.at(theta, objective, plan, share)
            theta, is_near = steps.step(objective.penalty)
        if not (steps and is_near):
            objective, theta = newton.minimise_with_scale(objective, theta, share, _NEAR)
            steps = FoldSteps.at(theta, objective, plan, share)
            theta = steps.step(objective.penalty)[0]
        wholes.append(theta)
        folds.append(steps.fold_fits(objective.penalty, theta))
    return wholes, folds
