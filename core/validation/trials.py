"""The folds that curves of every family are scored on, with the polynomials' and the splines' scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.dataset.dataset import Dataset
from core.limits import MAX_TERMS
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.settings import Settings
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.cross_validation import compare, fold_errors
from core.validation.gaps import Gaps
from core.validation.refits import Folds
from core.validation.search import Search
from core.validation.splines import spline_candidates
from core.validation.sweep import dataset_loss, sweep_polynomials

SAMPLE_ROWS = 4_000


@dataclass(frozen=True, eq=False)
class Trial:
    candidate: Candidate
    fold_errors: Floats
    train_error: float
    looseness: float = 0.0  # its largest variance between the settings, as a multiple of one reading's
    whole_power: int | None = None  # the degree that a power law cannot be told from


@dataclass(frozen=True, eq=False)
class Bench:
    """The rows that curves are tried on: all the training rows, or a sample of many."""

    whole: Dataset
    settings: Settings
    watch: Watch

    @cached_property
    def dataset(self) -> Dataset:
        return self.whole.sample(SAMPLE_ROWS)

    @cached_property
    def loss(self) -> Loss:
        return dataset_loss(self.whole, self.settings)

    @cached_property
    def numeric(self) -> list[int]:
        return [place for place, feature in enumerate(self.whole.features) if not feature.is_category]

    @cached_property
    def categories(self) -> list[int]:
        return [place for place, feature in enumerate(self.whole.features) if feature.is_category]

    @cached_property
    def folds(self) -> Folds:
        return Folds.of(self.dataset.training, self.dataset.plan)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps.of(self.dataset.training, self.numeric[0])

    def search(self, trials: list[Trial], **more: Any) -> Search:
        errors, train_errors = np.array([each.fold_errors for each in trials]), [each.train_error for each in trials]
        return Search.of(self.dataset, self.loss, [each.candidate for each in trials], errors, train_errors, **more)

    @cached_property
    def sweep(self) -> Search:
        return sweep_polynomials(self.dataset, self.settings.but(per_level=False), self.watch)

    def polynomials(self, for_each_level: bool = False) -> list[Trial]:
        sweep = self.sweep
        if for_each_level:
            sweep = sweep_polynomials(self.dataset, self.settings.but(per_level=True), self.watch)
        scored = [each for each in sweep.scored if each.degree or not for_each_level]
        if not scored:
            return []
        leverages = self.gaps.leverages(scored[-1].candidate.curve.jacobian(None, self.gaps.x))
        return [
            Trial(
                self._by_level(each.candidate, for_each_level),
                each.fold_errors,
                each.train_error,
                leverages[each.candidate.curve.size - 1],
            )
            for each in scored
        ]

    def splines(self, for_each_level: bool = False) -> list[Trial]:
        rows, loss = self.dataset.training, self.loss
        candidates = spline_candidates(self.whole.features, self.whole.training, loss, per_level=for_each_level)
        curve, coordinates = candidates[0].curve, candidates[0].coordinates
        if coordinates is None or not coordinates.penalised.any() or curve.size > MAX_TERMS // 2:
            return []
        candidates = [self._by_level(each, for_each_level) for each in candidates]
        strengths = [each.lambda_ * len(rows) / len(self.whole.training) for each in candidates]  # as stiff on a sample
        ridges = np.outer(strengths, coordinates.penalised)
        terms = coordinates.to_parameters.T @ curve.jacobian(None, self.gaps.x)
        if loss.is_least_squares:
            scores = self.scores(*self.folds.linear(terms[:, : len(rows)], loss.response(rows.y), ridges))
        else:
            scores = self._refitted(
                [replace(each, lambda_=own) for each, own in zip(candidates, strengths, strict=True)]
            )
        looseness = [self.gaps.leverages(terms, ridge)[-1] for ridge in ridges]
        return [Trial(*each) for each in zip(candidates, *scores, looseness, strict=True)]

    def _by_level(self, candidate: Candidate, for_each_level: bool) -> Candidate:
        if not self.categories:
            return candidate
        label = f"{candidate.label} for each level" if for_each_level else candidate.label
        return replace(candidate, label=label, changes={**candidate.changes, "per_level": for_each_level})

    def scores(self, fitted: Floats, held_out: Floats) -> tuple[Floats, Floats]:
        """Each fit's fold errors and mean training error, from its raw values."""
        rows, loss = self.dataset.training, self.loss
        with np.errstate(all="ignore"):
            train_errors = np.average(loss.error(loss.predict(fitted), rows.y), axis=-1, weights=rows.weights)
            return fold_errors(loss.predict(held_out), self.dataset, loss), train_errors

    def _refitted(self, candidates: list[Candidate]) -> tuple[Floats, Floats]:
        search = compare(candidates, self.dataset, self.loss, self.watch)
        return search.fold_errors, search.train_errors
