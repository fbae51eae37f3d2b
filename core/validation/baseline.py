"""What every model has to beat: the best constant."""

from dataclasses import dataclass

import numpy as np

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.support.arrays import Floats

_ENOUGH_ROWS = 20_000  # to know a constant


@dataclass(frozen=True, eq=False)
class Baseline:
    fold_errors: Floats  # Σ w · error over each held-out part, of the constant from its training rows
    fold_sizes: Floats  # Σ w
    train_error: float  # under least squares, y's variance
    held_out_error: float  # the same of all held-out rows about their own constant: R²'s denominator
    level: float  # y's size, which tells what rounding can do


@remembered
def constant_baseline(dataset: Dataset, loss: Loss) -> Baseline:
    plan, rows = dataset.plan, dataset.training
    targets = Rows(rows.x[:0], rows.y, rows.positions, rows.weights)  # without x, so that taking some is quick
    errors, sizes = [], []
    for split in plan.splits:
        training = targets[plan.last_indices(split.training, _ENOUGH_ROWS if plan.scheme != "forward" else len(rows))]
        constant = _constant(training, loss)
        for held_out in (targets[plan.parts[part]] for part in split.held_out):
            errors.append(_total_error(constant, held_out, loss))
            sizes.append(held_out.total_weight)
    train_error, held_out_error = (
        _total_error(_constant(each, loss), each, loss) / each.total_weight for each in (rows, dataset.held_out)
    )
    level = float(np.abs(loss.response(rows.y[:_ENOUGH_ROWS])).mean())
    return Baseline(np.array(errors), np.array(sizes), train_error, held_out_error, level)


def _constant(rows: Rows, loss: Loss) -> Floats:
    return loss.predict(loss.baseline(rows.y, rows.weights))


def _total_error(constant: Floats, rows: Rows, loss: Loss) -> float:
    if loss.classes:  # one row for each class does for them all
        weights = np.bincount(rows.y.astype(np.intp), rows.weights).astype(np.float64)
        rows = Rows(rows.x, np.arange(len(weights), dtype=np.float64), rows.positions, weights)
    predicted = np.broadcast_to(constant, (*constant.shape[:-1], len(rows)))
    return float(rows.weighted(loss.error(predicted, rows.y)).sum())
