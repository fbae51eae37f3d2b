"""The folds that curves of every family are scored on, with the polynomials' and the splines' scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.dataset.dataset import Dataset
from core.errors import InputError
from core.limits import MAX_TERMS
from core.objective.candidate import Candidate
from core.settings import AUTO, Settings
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.cross_validation import compare, fold_errors
from core.validation.gaps import Gaps
from core.validation.refits import Folds
from core.validation.search import Search
from core.validation.splines import spline_candidates
from core.validation.sweep import auto_degrees, dataset_loss, sweep_polynomials

SAMPLE_ROWS = 4_000


@dataclass(frozen=True, eq=False)
class Trial:
    candidate: Candidate
    fold_errors: Floats
    train_error: float
    looseness: float = 0.0  # its largest variance between the settings, as a multiple of one reading's
    whole_power: int | None = None  # the degree that a power law cannot be told from


class Bench:
    """The rows that curves are tried on: all the training rows, or a sample of many."""

    def __init__(self, whole: Dataset, settings: Settings, watch: Watch) -> None:
        self.whole, self.settings, self.watch = whole, settings, watch
        self.dataset = dataset = whole.sample(SAMPLE_ROWS)
        self.loss = dataset_loss(whole, settings)
        self.numeric = [place for place, feature in enumerate(whole.features) if not feature.is_category]
        self.categories = [place for place, feature in enumerate(whole.features) if feature.is_category]
        if not self.numeric:
            raise InputError("This curve needs a feature of numbers or dates that varies. Choose one.")
        self.folds, self.gaps = Folds.of(dataset.training, dataset.plan), Gaps.of(dataset.training, self.numeric[0])
        self.sweep = self._sweep(for_each_level=False)

    def search(self, trials: list[Trial], **more: Any) -> Search:
        errors, train_errors = np.array([each.fold_errors for each in trials]), [each.train_error for each in trials]
        return Search.of(self.dataset, self.loss, [each.candidate for each in trials], errors, train_errors, **more)

    def _sweep(self, for_each_level: bool) -> Search:
        """Beside a curve that was asked for, polynomials are only foils. Where they are slow to fit, a few will do."""
        settings = self.settings.but(per_level=for_each_level)
        are_all_tried = settings.shape == AUTO or (self.loss.is_least_squares and len(self.numeric) == 1)
        degrees = None if are_all_tried else auto_degrees(self.dataset, settings, at_most=3)
        return sweep_polynomials(self.dataset, settings, self.watch, degrees)

    def polynomials(self, for_each_level: bool = False) -> list[Trial]:
        sweep = self._sweep(for_each_level) if for_each_level else self.sweep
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
