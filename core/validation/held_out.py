"""One candidate's predictions on held-out rows, for what a summary cannot tell."""

import numpy as np

from core.optimizers.problem import Problem, weights_on
from core.settings import Settings
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.leverage import LeaveOneOut


def held_out_mae(problem: Problem, settings: Settings) -> float:
    dataset, plan = problem.dataset, problem.dataset.plan
    if plan.by_leverage:
        weights = (problem.design.to_summary @ problem.optimum)[None, None]
        left_out = LeaveOneOut(dataset, settings, (problem.degree,), (problem.lambda_,), weights, Watch())
        return float(np.sum(left_out.totals(1, Watch()))) / len(dataset.training)
    total, count = 0.0, 0
    for number, split in enumerate(plan.splits):
        for rows in (dataset.training[plan.parts[part]] for part in split.held_out):
            total += float(np.abs(fold_curve(problem, settings, number, rows.x) - rows.y).sum())
            count += len(rows)
    return total / count


def fold_curve(problem: Problem, settings: Settings, number: int, x: Floats) -> Floats:
    """What the candidate predicts at x when it is fitted on one split's training rows."""
    dataset, watch = problem.dataset, Watch()
    if dataset.plan.by_leverage:
        rows = dataset.training[dataset.plan.indices(dataset.plan.splits[number].training)]
        summary = dataset.summarise_afresh(rows, max(problem.degree, 1), watch)
    else:
        summary = dataset.summaries(problem.degree).folds[number].training
    weights = weights_on(summary, dataset, settings, (problem.degree,), (problem.lambda_,), watch)[0, 0]
    return summary.terms.up_to(problem.degree).evaluate(weights, summary.scaling, x)
