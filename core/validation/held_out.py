"""One candidate's predictions on held-out rows, for what a summary cannot tell."""

import numpy as np

from core.arrays import Floats
from core.problem import Problem, weights_on
from core.settings import Settings
from core.validation.leverage import LeaveOneOut
from core.watch import Watch


def held_out_mae(problem: Problem, settings: Settings) -> float:
    prepared, plan = problem.prepared, problem.prepared.plan
    if plan.by_leverage:
        weights = (problem.design.to_summary @ problem.optimum)[None, None]
        left_out = LeaveOneOut(prepared, settings, (problem.degree,), (problem.lambda_,), weights, Watch())
        return float(np.sum(left_out.totals(1, Watch()))) / len(prepared.training)
    total, count = 0.0, 0
    for number, split in enumerate(plan.splits):
        for rows in (prepared.training[plan.parts[part]] for part in split.held_out):
            total += float(np.abs(fold_curve(problem, settings, number, rows.x) - rows.y).sum())
            count += len(rows)
    return total / count


def fold_curve(problem: Problem, settings: Settings, number: int, x: Floats) -> Floats:
    """What the candidate predicts at x when it is fitted on one split's training rows."""
    prepared, watch = problem.prepared, Watch()
    if prepared.plan.by_leverage:
        rows = prepared.training[prepared.plan.indices(prepared.plan.splits[number].training)]
        summary = prepared.summarise_afresh(rows, max(problem.degree, 1), watch)
    else:
        summary = prepared.summaries(problem.degree).folds[number].training
    weights = weights_on(summary, prepared, settings, (problem.degree,), (problem.lambda_,), watch)[0, 0]
    return summary.terms.up_to(problem.degree).evaluate(weights, summary.scaling, x)
