"""Any candidate's held-out errors, by fitting it again without each fold."""

from collections.abc import Sequence

import numpy as np

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.splits import MOST_ROWS_TO_REFIT
from core.errors import InputError
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.optimizers.newton import NoOptimum
from core.optimizers.problem import Problem
from core.optimizers.solve import Undetermined, solve
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.search import Search


def try_to_solve(candidate: Candidate, dataset: Dataset, watch: Watch, **which: object) -> Problem | None:
    """None where the rows do not fix the candidate."""
    try:
        return solve(candidate, dataset, watch, **which)  # type: ignore[arg-type]
    except (Undetermined, NoOptimum):
        return None


def held_out_predictions(candidate: Candidate, dataset: Dataset, watch: Watch) -> Floats:
    """For `dataset.held_out`. NaN where a fold's training rows do not determine the candidate."""
    plan = dataset.plan
    if plan.by_leverage and (whole := try_to_solve(candidate, dataset, watch)) and whole.objective.is_quadratic:
        return _by_leverage(whole)
    if not candidate.loss.is_least_squares:
        refuse_many_refits(dataset)
    pieces = []
    for number, split in enumerate(plan.splits):
        problem = try_to_solve(candidate, dataset, watch.part(number, len(plan.splits)), split=number)
        for rows in (dataset.training[plan.parts[part]] for part in split.held_out):
            pieces.append(problem.predict(problem.optimum, rows.x) if problem else _unknown(candidate.loss, len(rows)))
    return np.concatenate(pieces, axis=-1)


def refuse_many_refits(dataset: Dataset) -> None:
    if dataset.plan.by_leverage:
        raise InputError(
            f"With this loss, leave-one-out refits once per row, and is limited to {MOST_ROWS_TO_REFIT} rows; "
            f"this table has {len(dataset.training):,}. Use k-fold."
        )


def fold_errors(predictions: Floats, dataset: Dataset, loss: Loss) -> Floats:
    """Σ w · error for each held-out part, from predictions for `dataset.held_out`: (..., parts)."""
    rows, plan = dataset.held_out, dataset.plan
    starts = np.cumsum([0, *(len(dataset.training.y[plan.parts[part]]) for part in plan.held_out_parts[:-1])])
    with np.errstate(all="ignore"):
        return np.add.reduceat(rows.weighted(loss.error(predictions, rows.y)), starts, axis=-1)


def compare(candidates: Sequence[Candidate], dataset: Dataset, loss: Loss, watch: Watch) -> Search:
    scores = [
        _score(dataset, each, loss, watch.part(number, len(candidates))) for number, each in enumerate(candidates)
    ]
    folds, training = zip(*scores, strict=True)
    return Search.of(dataset, loss, candidates, np.array(folds), training)


def including(search: Search, candidate: Candidate, watch: Watch) -> Search:
    """The search with one candidate more, on the same folds and by the same yardstick."""
    return search if search.find(candidate) else search.joined(compare([candidate], search.dataset, search.loss, watch))


@remembered
def _score(dataset: Dataset, candidate: Candidate, loss: Loss, watch: Watch) -> tuple[Floats, float]:
    rows, problem = dataset.training, try_to_solve(candidate, dataset, watch)
    if problem is None:
        return np.full(len(dataset.plan.held_out_parts), np.nan), np.nan
    with np.errstate(all="ignore"):
        train_error = np.average(loss.error(problem.predict(problem.optimum, rows.x), rows.y), weights=rows.weights)
    return fold_errors(held_out_predictions(candidate, dataset, watch), dataset, loss), float(train_error)


def _by_leverage(problem: Problem) -> Floats:
    response = problem.loss.response(problem.rows.y)
    with np.errstate(all="ignore"):
        errors = (problem.raw(problem.optimum, problem.rows.x) - response) / (1 - problem.leverages(problem.rows))
    return problem.loss.predict(response + errors)


def _unknown(loss: Loss, rows: int) -> Floats:
    return np.full((loss.outputs + 1, rows) if loss.outputs > 1 else rows, np.nan)
