"""Every degree × λ for a loss that Newton's method minimises."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from core.curves.curve import Curve
from core.curves.polynomial import Polynomial
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.candidate import Candidate
from core.objective.design import Design
from core.objective.fold_factors import fold_factors
from core.objective.losses.loss import Loss
from core.objective.losses.squared import Squared
from core.objective.on_rows import RowObjective
from core.objective.terms_factor import terms_factor
from core.optimizers import newton
from core.optimizers.newton_together import minimise_together
from core.optimizers.solve import Undetermined, design_for
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.cross_validation import fold_errors, refuse_many_refits
from core.validation.fold_steps import step_along, suits_steps
from core.validation.separation import with_an_optimum

_FEWEST_ROWS_SAMPLED, _CELLS_SAMPLED = 30_000, 1_000_000
_FEWEST_ROWS_TO_RANK, _ROWS_PER_THETA = 1_000, 20  # from here one step for each fold tells which λ is best

Fits = tuple[Curve, Floats]  # a curve, and its parameters for each λ


@dataclass(frozen=True, eq=False)
class Validated:
    candidate: Candidate
    train_error: float
    fold_errors: Floats
    path: "_Path | None" = None
    place: int = 0

    def held_out(self) -> tuple[Rows, Floats] | None:
        """None where the fits were only good enough to rank candidates, and the choice is worth exact ones."""
        return (self.path.dataset.held_out, self.path.predictions(self.place)) if self.path else None


def score_by_newton(dataset: Dataset, candidates: Sequence[Candidate], watch: Watch) -> tuple[Dataset, list[Validated]]:
    """With the rows that were used: to compare several degrees, a sample of a large table."""
    refuse_many_refits(dataset)
    top, searched = candidates[-1], dataset
    if top.degree != candidates[0].degree:
        searched = dataset.sample(max(_FEWEST_ROWS_SAMPLED, _CELLS_SAMPLED // (top.curve.size * top.loss.outputs)))
    # The same cost per row, so that a λ shrinks as much on a sample as it will on all rows.
    scorer = _Scorer(searched, top.curve, len(searched.training) / len(dataset.training))  # type: ignore[arg-type]
    paths = [list(run) for _, run in groupby(candidates, lambda each: (each.degree, each.lambda_ > 0))]
    found: list[Validated] = []
    is_separated = False  # what a curve separates, one of higher degree does too
    for number, path in enumerate(paths):
        share = watch.part(number, len(paths))
        if path[0].lambda_ or not is_separated:
            try:
                found += scorer.score(path, share)
                continue
            except newton.NoOptimum:
                is_separated = True
        found += scorer.score([with_an_optimum(path[0], searched, share)], share)
    return searched, found


@dataclass(frozen=True, eq=False)
class _Path:
    """One degree's fits for a run of λ."""

    dataset: Dataset
    loss: Loss
    folds: list[Fits]  # for each split

    @cached_property
    def fold_errors(self) -> Floats:
        """(λ, held-out parts)"""
        if len(self.folds[0][1]) == 1:
            return fold_errors(self._only_predictions, self.dataset, self.loss)[None]
        return np.transpose([_total_errors(fits, rows, self.loss) for fits, rows in self._held_out()])

    def predictions(self, place: int) -> Floats:
        return self._only_predictions if len(self.folds[0][1]) == 1 else self._predictions(place)

    @cached_property
    def _only_predictions(self) -> Floats:
        return self._predictions(0)

    def _predictions(self, place: int) -> Floats:
        raws = (curve.raw(parameters[place], rows.x) for (curve, parameters), rows in self._held_out())
        return np.concatenate([self.loss.predict(raw) for raw in raws], axis=-1)

    def _held_out(self) -> list[tuple[Fits, Rows]]:
        plan, rows = self.dataset.plan, self.dataset.training
        return [
            (fits, rows[plan.parts[part]])
            for split, fits in zip(plan.splits, self.folds, strict=True)
            for part in split.held_out
        ]


@dataclass(frozen=True, eq=False)
class _Scorer:
    dataset: Dataset
    top: Polynomial  # of the highest degree, whose factor serves them all
    lambda_share: float

    def score(self, path: list[Candidate], watch: Watch) -> list[Validated]:
        dataset, loss, rows = self.dataset, path[0].loss, self.dataset.training
        unscored = np.full(len(dataset.plan.held_out_parts), np.nan)
        try:
            design = design_for(path[0], dataset, terms_factor(dataset, self.top, watch))
        except Undetermined:
            return [Validated(candidate, np.nan, unscored) for candidate in path]
        objectives = self._objectives(path, design, rows, loss)
        folds: list[Fits] | None
        is_large = suits_steps(objectives[0])
        # Huber's fits converge slowly, and its step is nearly exact on few rows too.
        can_rank = loss.has_scale or len(rows) >= max(_FEWEST_ROWS_TO_RANK, _ROWS_PER_THETA * objectives[0].size)
        if is_large or (can_rank and len(path) > 1):
            thetas, of_folds = step_along(objectives, dataset.plan, watch)
            folds = [(design.curve, objectives[0].parameters(each)) for each in np.swapaxes(of_folds, 0, 1)]
        else:
            loss, thetas = _optima(objectives, watch, _tolerance(path))
            folds = self._folds(path, design, loss, thetas, watch)
        train_errors = _total_errors((design.curve, objectives[0].parameters(np.array(thetas))), rows, loss)
        fitted = folds and _Path(dataset, loss, folds)
        return [
            Validated(
                replace(candidate, near=theta) if self.lambda_share == 1 else candidate,
                train_errors[place] / rows.total_weight,
                fitted.fold_errors[place] if fitted else unscored,
                fitted if fitted and (is_large or len(path) == 1) else None,
                place,
            )
            for place, (candidate, theta) in enumerate(zip(path, thetas, strict=True))
        ]

    def _folds(
        self, path: list[Candidate], whole: Design, loss: Loss, near: list[Floats], watch: Watch
    ) -> list[Fits] | None:
        """Each fold is standardised by itself, as it would be if it were the whole table."""
        dataset, plan = self.dataset, self.dataset.plan
        fits: list[Fits] = []
        factors = fold_factors(dataset, self.top, Squared(), watch).folds
        for number, (split, fold) in enumerate(zip(plan.splits, factors, strict=True)):
            try:
                design = design_for(path[0], dataset, fold.training)
            except Undetermined:
                return None
            objectives = self._objectives(path, design, dataset.training[plan.indices(split.training)], loss)
            share = watch.part(number, len(factors))
            starts = (
                near if path[0].lambda_ > newton.FAINT_RIDGE else [_same_curve(each, whole, design) for each in near]
            )
            thetas = _refits(path, objectives, starts, share)
            fits.append((design.curve, objectives[0].parameters(np.array(thetas))))
        return fits

    def _objectives(self, path: list[Candidate], design: Design, rows: Rows, loss: Loss) -> list[RowObjective]:
        shared = (rows, design.curve, loss, design.to_parameters, design.penalised)
        return [RowObjective.of(*shared, self.lambda_share * each.lambda_, each.l1_share) for each in path]


def _tolerance(path: list[Candidate]) -> float:
    """The share of a cost that may be left to gain."""
    return 1e-13 if len(path) == 1 and not path[0].loss.has_scale else 1e-7


def _optima(objectives: list[RowObjective], watch: Watch, tolerance: float) -> tuple[Loss, list[Floats]]:
    """Each starts where the last ended. With the scale that the loss takes from all rows, which the folds share."""
    thetas = [np.zeros(objectives[0].size)]
    for objective in reversed(objectives):
        scaled, theta = newton.minimise_with_scale(objective, thetas[-1], watch, tolerance)
        thetas.append(theta)
    return scaled.loss, thetas[:0:-1]


def _refits(path: list[Candidate], objectives: list[RowObjective], starts: list[Floats], watch: Watch) -> list[Floats]:
    first, size = objectives[0], objectives[0].size
    starts = [each if len(each) == size else np.zeros(size) for each in starts]
    if len(path) > 1 and path[0].standardised and not path[0].l1_share:
        ridges = np.array([each.penalty.ridge for each in objectives])
        return list(minimise_together(first, ridges, np.array(starts), watch, _tolerance(path)))
    return [_refit(*each, watch, _tolerance(path)) for each in zip(objectives, starts, strict=True)]


def _same_curve(theta: Floats, old: Design, new: Design) -> Floats:
    """θ under another scaling. High powers cancel so finely that the old θ would be another curve altogether."""
    if old.terms is not new.terms or len(theta) % old.size:
        return theta
    parameters = old.terms.change_of_basis(new.scaling, old.scaling) @ old.to_parameters
    free = slice(len(parameters) - new.size, None)
    return (theta.reshape(-1, old.size) @ np.linalg.solve(new.to_parameters[free], parameters[free]).T).ravel()


def _refit(objective: RowObjective, start: Floats, watch: Watch, tolerance: float) -> Floats:
    """A fold that separates, where all the rows do not, is scored as the overconfident fit that it is."""
    try:
        return newton.minimise(objective, start, watch, tolerance)
    except newton.NoOptimum:
        return newton.minimise_far_out(objective, watch)


def _total_errors(fits: Fits, rows: Rows, loss: Loss) -> Floats:
    """For each λ."""
    curve, parameters = fits
    totals = np.zeros(len(parameters))
    with np.errstate(all="ignore"):
        for block in (rows[each] for each in curve.blocks(len(rows))):
            errors = loss.error(loss.predict(parameters @ curve.jacobian(None, block.x)), block.y)
            totals += block.weighted(errors).sum(axis=-1)
    return totals
