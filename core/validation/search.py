"""Candidates with their held-out errors, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.objective.metrics import AnyScores, Scores
from core.support.arrays import EPSILON, Floats
from core.validation.baseline import Baseline, constant_baseline
from core.validation.f_test import is_mere_luck, is_plain_effect
from core.validation.horizon import Horizon

_IDENTITY = ("label", "lambda_", "l1_share", "intercept", "loss", "curve", "reweigh")


@dataclass(frozen=True, eq=False)
class Scored:
    candidate: Candidate
    train_error: float  # the mean, for the fit on all training rows
    validation_error: float  # NaN where a fold cannot determine the candidate
    fold_errors: Floats  # the sum over each held-out part

    @property
    def label(self) -> str:
        return self.candidate.label

    @property
    def degree(self) -> int | None:
        return self.candidate.degree

    @property
    def lambda_(self) -> float:
        return self.candidate.lambda_

    @property
    def is_scored(self) -> bool:
        return bool(np.isfinite(self.validation_error))


@dataclass(frozen=True, eq=False, kw_only=True)
class Search:
    dataset: Dataset  # whose folds were scored; it may be a sample
    loss: Loss  # the yardstick, which need not be the loss that a candidate is fitted by
    candidates: tuple[Candidate, ...]
    fold_errors: Floats  # Σ w · error over each held-out part: (candidates, parts)
    train_errors: Floats  # (candidates,)
    constant: Baseline
    baseline_errors: Floats  # of what a model has to beat, which is usually the constant: (parts,)
    baseline_name: str
    preferred: int | None = None  # the choice, where the search has a rule of its own
    honest: AnyScores | None = None  # of the choosing itself, on rows that it did not see
    held_out: tuple[Rows, Floats] | None = None  # some rows, with what the choice predicted without having seen them
    horizon: Horizon | None = None  # how a series' bands widen ahead
    story: str = ""  # what was chosen, and why
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        loss: Loss,
        candidates: Sequence[Candidate],
        fold_errors: Floats,
        train_errors: Floats | Sequence[float],
        **more: Any,
    ) -> Self:
        constant = more.pop("constant", None) or constant_baseline(dataset, loss)
        fold_errors, train_errors = np.array(fold_errors, dtype=float), np.array(train_errors, dtype=float)
        fold_errors[~np.isfinite(fold_errors.sum(axis=-1) + train_errors)] = np.nan
        if loss.error_key == "mse":
            # Errors of the size of rounding are none, so that exact fits tie.
            dust = 1e-24 * constant.train_error + (4 * EPSILON * constant.level) ** 2
            fold_errors[fold_errors <= dust * constant.fold_sizes] = 0.0
            train_errors[train_errors <= dust] = 0.0
        more = {"baseline_errors": constant.fold_errors, "baseline_name": loss.baseline_name} | more
        more |= {"fold_errors": fold_errors, "train_errors": train_errors, "constant": constant}
        return cls(dataset=dataset, loss=loss, candidates=tuple(candidates), **more)

    @property
    def scheme(self) -> str:
        return self.dataset.plan.scheme

    @property
    def description(self) -> str:
        return self.dataset.plan.description

    @property
    def fold_sizes(self) -> Floats:
        return self.constant.fold_sizes

    @cached_property
    def validation_errors(self) -> Floats:
        """Held-out errors are pooled and scored once."""
        return self.fold_errors.sum(axis=-1) / self.fold_sizes.sum()

    @cached_property
    def validation_se(self) -> Floats:
        return self.standard_error(self.fold_errors)

    @property
    def baseline_error(self) -> float:
        return float(self.baseline_errors.sum() / self.fold_sizes.sum())

    @property
    def baseline(self) -> Scores:
        return Scores.of(self.baseline_error, self.constant.held_out_error)

    def skill(self, scored: Scored) -> float | None:
        """The share of a constant's held-out error that it removes: under least squares, R²."""
        return Scores.of(scored.validation_error, self.constant.held_out_error).r2

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per candidate."""
        key, constant = self.loss.error_key, self.constant
        columns: dict[str, Any] = {
            "degree": [candidate.degree for candidate in self.candidates],
            "lambda": [candidate.lambda_ for candidate in self.candidates],
        }
        for name, errors, variance in (
            ("train", self.train_errors, constant.train_error),
            ("validation", self.validation_errors, constant.held_out_error),
        ):
            columns[f"{name}_{key}"] = errors
            if key == "mse":
                columns |= {f"{name}_rmse": np.sqrt(errors), f"{name}_r2": 1 - errors / (variance or np.nan)}
        reasons = ["the rows do not determine it", "a fold's training rows do not determine it"]
        notes = np.select([np.isnan(self.train_errors), np.isnan(self.validation_errors)], reasons, "")
        labels = [candidate.label for candidate in self.candidates]
        return pd.DataFrame(columns | {"validation_se": self.validation_se, "note": notes, "model": labels})

    @cached_property
    def scored(self) -> list[Scored]:
        errors = zip(self.train_errors.tolist(), self.validation_errors.tolist(), self.fold_errors, strict=True)
        return [Scored(candidate, *each) for candidate, each in zip(self.candidates, errors, strict=True)]

    @cached_property
    def ranked(self) -> list[Scored]:
        """Those that could be scored, the lowest validation error first."""
        return sorted((each for each in self.scored if each.is_scored), key=lambda each: each.validation_error)

    @property
    def best(self) -> Scored:
        return self.ranked[0] if self.ranked else self.scored[0]

    @cached_property
    def chosen(self) -> Scored:
        """The simplest candidate that does as well as the best: the fewest parameters, then the strongest λ."""
        if self.preferred is not None:
            return self.scored[self.preferred]
        curves = [each for each in self.scored if each.degree != 0]
        if curves and not any(each.is_scored for each in curves):
            # Too few rows to validate any curve. A line through two points is still what was asked for.
            return next((each for each in curves if np.isfinite(each.train_error)), curves[0])
        # A forecast is judged where the rows end, and there the simpler curve is not the safer one.
        is_close = self._close_to_best(self.fold_errors, margin=self.scheme != "forward")
        if self.beats_baseline and self._baseline_is_close:
            # The margin is too wide to tell, but the F-test did. The choice must keep half of the gain.
            is_close &= self.validation_errors < (self.best.validation_error + self.baseline_error) / 2
        close = (self.scored[place] for place in np.flatnonzero(is_close))
        return min(close, key=lambda each: (each.candidate.complexity, -each.lambda_), default=self.scored[0])

    @cached_property
    def beats_baseline(self) -> bool:
        """Whether the best candidate is clearly better.

        Folds misjudge this at two ends, where the F-test gives a second opinion: a few rows can pass by luck,
        and heavy tails can widen the margin until it hides a plain effect.
        """
        best = self.best
        if best.degree == 0 or not best.validation_error < self.baseline_error:
            return False
        if self.scheme == "forward" or not best.candidate.intercept or self.loss.error_key != "mse":
            return not self._baseline_is_close
        # The test is of the curve itself, so it takes the weakest penalty's error.
        error = np.nanmin([each.train_error for each in self.scored if each.candidate.curve is best.candidate.curve])
        explained = 1 - error / self.constant.train_error if self.constant.train_error else 0.0
        terms = best.candidate.curve.size if best.degree else best.candidate.complexity
        test = (self.dataset, self.loss, explained, terms)
        return is_plain_effect(*test) if self._baseline_is_close else not is_mere_luck(*test)

    @property
    def one_fold_dominates(self) -> bool:
        """Whether most of the best curve's held-out error comes from one of many folds."""
        errors = next((each.fold_errors for each in self.ranked if each.degree != 0), np.zeros(1))
        return bool(len(errors) >= 6 and errors.max() > 0.7 * errors.sum())

    def find(self, candidate: Candidate) -> Scored | None:
        """This very model, if it was tried."""

        def is_same(other: Candidate) -> bool:
            return all(getattr(other, name) == getattr(candidate, name) for name in _IDENTITY)

        return next((each for each in self.scored if is_same(each.candidate)), None)

    def joined(self, other: "Search") -> "Search":
        """With the candidates of a search on the same folds. The choice stays as it is."""
        fields = {name: getattr(self, name) for name in Search.__dataclass_fields__}
        return replace(
            Search(**fields),
            preferred=self.scored.index(self.chosen),
            candidates=self.candidates + other.candidates,
            fold_errors=np.vstack([self.fold_errors, other.fold_errors]),
            train_errors=np.concatenate([self.train_errors, other.train_errors]),
        )

    def as_good_as_best(self, scored: Scored) -> bool:
        return bool(self._close_to_best(scored.fold_errors, margin=True))

    def standard_error(self, errors: Floats) -> Floats:
        """Over the held-out parts. Overlapping holdouts are not independent, which widens it."""
        parts, unit = len(self.fold_sizes), self.constant.train_error or 1.0
        with np.errstate(over="ignore", invalid="ignore"):
            variance = np.var(errors / self.fold_sizes / unit, axis=-1, ddof=min(parts - 1, 1))
        return np.sqrt(variance * (1 / parts + self.dataset.plan.overlap)) * unit

    @cached_property
    def _baseline_is_close(self) -> bool:
        return bool(self._close_to_best(self.baseline_errors, margin=True))

    def _close_to_best(self, errors: Floats, *, margin: bool) -> np.ndarray:
        """The margin is the best's standard error, or twice that of the paired differences if that is smaller."""
        best = self.best.fold_errors
        rounding = 1e-20 * self.constant.train_error + (16 * EPSILON * self.constant.level) ** 2
        allowed = np.minimum(self.standard_error(best), 2 * self.standard_error(errors - best)) if margin else 0.0
        return (errors - best).sum(axis=-1) / self.fold_sizes.sum() <= allowed + rounding
