"""The ladder's rungs and their plain rivals, each scored by climbing again without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.dataset.dataset import Dataset
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.settings import AUTO, DEFAULTS, Settings
from core.support.arrays import Indices, rounded
from core.support.threads import one_blas_thread
from core.support.watch import Watch
from core.validation.cross_validation import fold_errors, including
from core.validation.ladder.climb import RUNGS, Climb, Rung
from core.validation.ladder.judging import Judge
from core.validation.ladder.pieces import Shapes, shapes_of
from core.validation.ladder.rivals import Entry, lines_show_an_effect, with_rivals
from core.validation.ladder.scales import changes_for, on_best_scale, scale_words, scales_to_try
from core.validation.ladder.story import label_of, notes_on, story_of
from core.validation.search import Scored, Search
from core.validation.sweep import dataset_loss

_SAMPLED_ROWS, _SAMPLED_CELLS = (5_000, 20_000), 1_000_000
_FOLDS, _FOLDS_OF_FEW_ROWS, _FEW_ROWS = 5, 10, 100
_ROWS_FOR_A_HOLDOUT, _CELLS_FOR_A_HOLDOUT = 3_000, 60_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Ladder(Search):
    """Its candidates come in order of preference, and its `Judge` compares them row by row."""

    judge: Judge

    @cached_property
    def beats_baseline(self) -> bool:
        is_constant = self.baseline_errors is self.constant.fold_errors
        return self.judge.beats_constant() and (is_constant or super().beats_baseline)

    def as_good_as_best(self, scored: Scored) -> bool:
        if scored not in self.scored:
            return super().as_good_as_best(scored)
        return scored is self.chosen or self.judge.is_close_to_best(self.scored.index(scored))


def search(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    """For auto on several features or on classes, and for an additive model."""
    sample = dataset.sample(int(np.clip(_SAMPLED_CELLS // len(dataset.features), *_SAMPLED_ROWS)))
    folded = _with_affordable_folds(sample, settings)
    yardstick = dataset_loss(folded, settings)
    scales = scales_to_try(dataset.training, yardstick, settings)
    with one_blas_thread(len(folded.training), 100):
        shapes = shapes_of(folded.features, folded.training.x, folded.time_feature)
        rungs, left_out = _rungs(folded, shapes, scales, settings, yardstick, watch)
        entries = with_rivals(rungs, folded, settings, yardstick, watch)

    predictions = np.array([entry.predicted for entry in entries])
    judge = Judge(folded, yardstick, predictions, is_effect=lines_show_an_effect(entries, folded, yardstick))
    allowed = _allowed(entries, settings)
    chosen, unseen, rows = judge.choose(allowed), judge.unseen_predictions(allowed), folded.held_out
    ladder = Ladder.of(
        folded,
        yardstick,
        [entry.candidate for entry in entries],
        fold_errors(predictions, folded, yardstick),
        [entry.train_error for entry in entries],
        judge=judge,
        preferred=chosen,
        honest=yardstick.scores(unseen, rows.y, rows.weights),
        held_out=(rows, unseen),
        notes=notes_on(left_out, len(sample.training), len(dataset.training)),
    )
    rung = entries[chosen].rung
    if rung and (settings.l1_share or settings.lambda_ != AUTO):
        return _with_named_penalty(ladder, rung, settings, watch)
    return replace(ladder, story=story_of(ladder, rung, shapes, is_named=len(allowed) == 1))


def _with_named_penalty(ladder: Ladder, rung: Rung, settings: Settings, watch: Watch) -> Search:
    """The chosen terms under the user's own penalty. The ridges of the pieces keep their proportions."""
    chosen = ladder.chosen.candidate
    # Without a λ, the lasso pulls as hard as the ridge did on a coefficient of the usual size.
    lambda_ = rounded((rung.noise * chosen.lambda_) ** 0.5, 2) if settings.lambda_ == AUTO else settings.lambda_
    label = f"{chosen.label}, under {settings.penalty} with λ = {lambda_:g}"
    changes = {**chosen.changes, "penalty": settings.penalty, "lambda_": lambda_}
    named = replace(chosen, label=label, changes=changes, lambda_=lambda_, l1_share=settings.l1_share)
    found = including(ladder, named, watch)
    return replace(found, preferred=len(found.candidates) - 1, honest=None, held_out=None)


def _with_affordable_folds(dataset: Dataset, settings: Settings) -> Dataset:
    """Each split costs a whole climb. So unless told otherwise there are five, or on a large table one."""
    rows, plan = len(dataset.training), dataset.plan
    if plan.by_leverage:
        return dataset.redealt(cv="k-fold")
    if settings.cv != AUTO or settings.folds != DEFAULTS.folds:
        return dataset
    if plan.scheme == "forward":
        return dataset.redealt(folds=_FOLDS)
    units = rows if dataset.groups is None else int(dataset.groups.max()) + 1
    if units >= _ROWS_FOR_A_HOLDOUT and rows * len(dataset.features) >= _CELLS_FOR_A_HOLDOUT:
        return dataset.redealt(cv="holdout", repeats=1, holdout_share=1 / _FOLDS)
    folds = _FOLDS_OF_FEW_ROWS if units < _FEW_ROWS else _FOLDS
    return dataset if len(plan.splits) <= folds else dataset.redealt(cv="k-fold", folds=folds)


def _rungs(
    dataset: Dataset, shapes: Sequence[Shapes], scales: list[Loss], settings: Settings, yardstick: Loss, watch: Watch
) -> tuple[list[Entry], list[str]]:
    """Lines on the target's own scale, then each rung on the best scale; and the features that found no room."""
    rows, plan = dataset.training, dataset.plan
    top = settings.rung if settings.rung != AUTO else "curves" if settings.shape == "spline" else RUNGS[-1]
    splits = [(plan.indices(split.training), plan.indices(split.held_out)) for split in plan.splits]
    # One holdout of many rows leaves enough to settle the terms, and the winner is fitted on all rows anyway.
    is_settled = plan.scheme == "holdout" and settings.cv == AUTO
    stages = splits if is_settled else [(np.arange(len(rows)), np.arange(0)), *splits]

    def climb(stage: int, loss: Loss, rung: str) -> Climb:
        return Climb(shapes, dataset, *stages[stage], loss, watch.part(stage, len(stages))).up_to(rung)

    def entries(first: Climb, loss: Loss, rung: str) -> list[Entry]:
        whole = first.up_to(rung).rungs[: RUNGS.index(rung) + 1]
        new = [n for n, each in enumerate(whole) if n == 0 or not set(each.pieces) <= set(whole[n - 1].pieces)]
        highest = whole[new[-1]].name
        folds = [whole] if is_settled else [climb(stage, loss, highest).rungs for stage in range(1, len(stages))]
        seen = rows[stages[0][0]]
        return [
            Entry(
                _candidate(each, dataset, shapes, settings),
                np.concatenate([fold[place].predicted for fold in folds], axis=-1),
                float(np.average(yardstick.error(each.fitted, seen.y), weights=seen.weights)),
                each,
            )
            for place, each in enumerate(whole)
            if place in new
        ]

    firsts = [climb(0, loss, min(top, "curves", key=RUNGS.index)) for loss in scales]
    best = on_best_scale(firsts)
    own_scale = [] if best is firsts[0] else entries(firsts[0], scales[0], "lines")
    return own_scale + entries(best, scales[firsts.index(best)], top), best.left_out


def _candidate(rung: Rung, dataset: Dataset, shapes: Sequence[Shapes], settings: Settings) -> Candidate:
    curve, coordinates, lambda_, near = rung.written_out()
    changes = {"curve": "additive", "rung": rung.name, **changes_for(rung.loss, settings)}
    label = label_of(rung, shapes) + scale_words(rung.loss)
    curve = curve.with_means(dataset.training.x)
    return Candidate(curve, rung.loss, label, rung.freedom, changes, lambda_, coordinates=coordinates, near=near)


def _allowed(entries: list[Entry], settings: Settings) -> Indices:
    """A named curve rules the constant out, and a named rung is taken as it is."""
    places = np.arange(len(entries))
    if settings.rung != AUTO or settings.shape == "spline":
        return places[-1:]
    return places if settings.shape == AUTO else places[1:]
