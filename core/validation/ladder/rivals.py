"""The unpenalised polynomials that the rungs must beat. Their coefficients are exact, and have standard errors."""

from dataclasses import dataclass, replace

import numpy as np

from core.curves.basis import INTERCEPT, Basis
from core.dataset.dataset import Dataset
from core.limits import MAX_TERMS
from core.objective.candidate import Candidate
from core.objective.fold_factors import family_of
from core.objective.losses.loss import Loss
from core.settings import AUTO, Settings
from core.support.arrays import Floats, Indices
from core.support.watch import Watch
from core.validation.cross_validation import fold_errors, held_out_predictions, try_to_solve
from core.validation.ladder.climb import Rung
from core.validation.ladder.scales import changes_for, scale_words
from core.validation.sweep import polynomial_candidates, sweep_polynomials

_MOST_TERMS = 60
_CONTENDING = 1.5  # times the best rung's error; where lines with ridge are worse, plain ones are not tried
_FEW_ROWS = 100  # they are tried anyway, since the ridge may be what hurts
_CHANCE = 0.005  # a p-value
_LUCKY = 1.1  # the ratio of two errors
_NEARLY_EXACT = 0.01  # of the constant's error; from there on a higher degree may be the very law


@dataclass(frozen=True, eq=False)
class Entry:
    candidate: Candidate
    predicted: Floats  # for the held-out rows
    train_error: float
    rung: Rung | None = None


def with_rivals(rungs: list[Entry], dataset: Dataset, settings: Settings, yardstick: Loss, watch: Watch) -> list[Entry]:
    """In order of preference: the constant first, and under auto each polynomial before the rungs that are as large."""
    plain = settings.changed(curve="polynomial", penalty="none")

    def polynomial(degree: int, loss: Loss) -> list[Entry]:
        if family_of(dataset, plain).count(degree) * loss.outputs > min(_MOST_TERMS, len(dataset.training)):
            return []
        return _scored(_candidate(degree, loss, dataset, plain), dataset, yardstick, watch)

    entries = [_constant(dataset, plain, yardstick)]
    if settings.shape != AUTO or settings.rung != AUTO:
        return entries + rungs
    errors = [fold_errors(entry.predicted, dataset, yardstick).sum() for entry in rungs]
    for entry, error in zip(rungs, errors, strict=True):
        is_contender = error <= _CONTENDING * min(errors) or len(dataset.training) < _FEW_ROWS
        if entry.rung and entry.rung.name == "lines" and is_contender and not _is_fenced(entry):
            lines = polynomial(1, entry.candidate.loss)
            entries += lines
            if any(_needs_no_ridge(each, error, dataset, yardstick) for each in lines):
                continue
        entries.append(entry)

    is_nearly_exact = min(entry.train_error for entry in rungs) < _NEARLY_EXACT * entries[0].train_error
    is_worth_a_sweep = is_nearly_exact or len(dataset.training) < _FEW_ROWS
    if yardstick.is_least_squares and is_worth_a_sweep and family_of(dataset, plain).count(2) <= _MOST_TERMS:
        degree = sweep_polynomials(dataset, plain, watch).chosen.degree or 0
        for law in polynomial(degree, rungs[0].candidate.loss) if degree > 1 else []:
            larger = (n for n, each in enumerate(entries) if each.candidate.curve.size > law.candidate.curve.size)
            entries.insert(next(larger, len(entries)), law)
    return entries


def lines_show_an_effect(entries: list[Entry], dataset: Dataset, yardstick: Loss) -> bool:
    """By the textbook's test of plain lines against the constant. It can tell where the folds of few rows cannot."""
    from scipy.special import chdtrc, fdtrc

    lines = next((entry for entry in entries if entry.candidate.degree == 1), None)
    if lines is None or dataset.plan.scheme == "forward" or not entries[0].train_error > lines.train_error > 0:
        return False
    units = len(dataset.training) if dataset.groups is None else int(dataset.groups.max()) + 1
    slopes, gain = lines.candidate.curve.size - 1, entries[0].train_error - lines.train_error
    if yardstick.classes:
        return bool(chdtrc(slopes * yardstick.outputs, 2 * units * gain) < _CHANCE)
    freedom = units - slopes - 1
    return bool(fdtrc(slopes, freedom, gain / slopes / lines.train_error * freedom) < _CHANCE)


def _needs_no_ridge(lines: Entry, ridge_error: float, dataset: Dataset, yardstick: Loss) -> bool:
    """Shrinking pays from three slopes on (Stein). With fewer, a small gain from it is luck."""
    error = fold_errors(lines.predicted, dataset, yardstick).sum()
    return (lines.candidate.curve.size - 1) * yardstick.outputs < 3 and error <= _LUCKY * ridge_error


def _is_fenced(lines: Entry) -> bool:
    """Whether its lines level off, because far values would run away. Plain lines would let them."""
    curve = lines.candidate.curve
    return isinstance(curve, Basis) and any(term.expression.op == "min" for term in curve.terms)


def _constant(dataset: Dataset, settings: Settings, loss: Loss) -> Entry:
    """A polynomial of degree 0, unless the table is too wide for any polynomial."""
    rows, plan = dataset.training, dataset.plan
    if family_of(dataset, settings).count(1) <= MAX_TERMS:
        candidate = _candidate(0, loss, dataset, settings)
    else:
        candidate = Candidate(Basis(name="additive", terms=(INTERCEPT,)), loss, loss.baseline_name, loss.outputs)

    def predicted(training: Indices, count: int) -> Floats:
        weights = None if rows.weights is None else rows.weights[training]
        return loss.predict(loss.baseline(rows.y[training], weights) + np.zeros(count))

    folds = [predicted(plan.indices(split.training), len(plan.indices(split.held_out))) for split in plan.splits]
    errors = loss.error(predicted(np.arange(len(rows)), len(rows)), rows.y)
    return Entry(candidate, np.concatenate(folds, axis=-1), float(np.average(errors, weights=rows.weights)))


def _candidate(degree: int, loss: Loss, dataset: Dataset, settings: Settings) -> Candidate:
    (candidate,) = polynomial_candidates(dataset, settings, loss, [degree], [0.0])
    changes = dict(candidate.changes) | (changes_for(loss, settings) if scale_words(loss) else {})
    if any(feature.fill is not None for feature in dataset.features):
        changes["empty_cells"] = "fill"
    label = ("a plain linear model" if degree == 1 else candidate.label) + (scale_words(loss) if degree else "")
    return replace(candidate, label=label, changes=changes, complexity=candidate.curve.size * loss.outputs)


def _scored(candidate: Candidate, dataset: Dataset, yardstick: Loss, watch: Watch) -> list[Entry]:
    """None, where the rows do not fix it."""
    rows = dataset.training
    if (problem := try_to_solve(candidate, dataset, watch)) is None:
        return []
    error = np.average(yardstick.error(problem.predict(problem.optimum, rows.x), rows.y), weights=rows.weights)
    return [Entry(candidate, held_out_predictions(candidate, dataset, watch), float(error))]
