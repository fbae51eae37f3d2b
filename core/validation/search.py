"""The scores of a sweep, and the choice among its candidates."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.model import Scores
from core.support.arrays import EPSILON, Floats, Indices

_FEW_ROWS = 40
_MERE_LUCK, _PLAIN_EFFECT = 0.01, 0.001  # p-values


@dataclass(frozen=True)
class Candidate:
    degree: int
    lambda_: float
    train_mse: float  # of the fit on all training rows
    validation_mse: float  # NaN where a fold cannot determine the candidate

    @property
    def key(self) -> tuple[int, float]:
        return self.degree, self.lambda_

    @property
    def scored(self) -> bool:
        return bool(np.isfinite(self.validation_mse))


@dataclass(frozen=True, eq=False)
class Search:
    degrees: tuple[int, ...]  # ascending, as are the lambdas
    lambdas: tuple[float, ...]
    scheme: str
    description: str
    overlap: float
    fold_errors: Floats  # Σ (ŷ − y)² over each held-out group: (degrees, lambdas, groups)
    baseline_errors: Floats  # the same for predicting the training mean: (groups,)
    fold_sizes: Indices
    train_mse: Floats  # (degrees, lambdas)
    train_variance: float
    held_out_variance: float
    y_mean: float
    rows: int
    term_counts: tuple[int, ...]  # for each degree
    intercept: bool

    @cached_property
    def validation_mse(self) -> Floats:
        """Held-out errors are pooled and scored once."""
        return self.fold_errors.sum(axis=-1) / self.fold_sizes.sum()

    @cached_property
    def validation_se(self) -> Floats:
        return self._standard_error(self.fold_errors)

    @property
    def baseline_mse(self) -> float:
        return float(self.baseline_errors.sum() / self.fold_sizes.sum())

    @property
    def baseline(self) -> Scores:
        return Scores.of(self.baseline_mse, 1, self.held_out_variance)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per candidate."""
        columns = {
            "degree": np.repeat(self.degrees, len(self.lambdas)),
            "lambda": np.tile(self.lambdas, len(self.degrees)),
        }
        for name, mse, variance in (
            ("train", self.train_mse.ravel(), self.train_variance),
            ("validation", self.validation_mse.ravel(), self.held_out_variance),
        ):
            columns |= {f"{name}_mse": mse, f"{name}_rmse": np.sqrt(mse), f"{name}_r2": 1 - mse / (variance or np.nan)}
        reasons = ["the rows do not determine it", "a fold's training rows do not determine it"]
        notes = np.select([np.isnan(self.train_mse.ravel()), np.isnan(self.validation_mse.ravel())], reasons, "")
        return pd.DataFrame(columns | {"validation_se": self.validation_se.ravel(), "note": notes})

    @cached_property
    def best(self) -> Candidate:
        """The lowest validation error."""
        return self._at(*self._best_place)

    @cached_property
    def chosen(self) -> Candidate:
        """The simplest candidate within the margin of the best: the lowest degree, then the strongest λ."""
        curves = np.flatnonzero(self.degrees)
        if len(curves) and not np.isfinite(self.validation_mse[curves]).any():
            # Too few rows to validate any curve. A line through two points is still what was asked for.
            determined = np.argwhere(np.isfinite(self.train_mse[curves]))
            row, column = determined[0] if len(determined) else (0, 0)
            return self._at(curves[row], column)
        close = self._close_to_best(self.fold_errors, margin=self.scheme != "forward")
        if self._mean_is_close and self.beats_mean:
            close &= self.validation_mse < (self.best.validation_mse + self.baseline_mse) / 2
        return self._at(*min(np.argwhere(close).tolist(), key=lambda place: (place[0], -place[1]), default=(0, 0)))

    @cached_property
    def beats_mean(self) -> bool:
        """Whether the best candidate is clearly better than predicting the mean.

        Folds misjudge this at two ends, where the F-test gives a second opinion: a few rows can pass by luck,
        and heavy tails can widen the margin until it hides a plain effect.
        """
        if self.best.degree == 0 or not self.best.validation_mse < self.baseline_mse:
            return False
        if self.scheme == "forward" or not self.intercept:
            return not self._mean_is_close
        if self._mean_is_close:
            return self._chance_of_best() < _PLAIN_EFFECT
        return self.rows >= _FEW_ROWS or not self._chance_of_best() > _MERE_LUCK

    @property
    def one_fold_dominates(self) -> bool:
        """Whether most of the best curve's held-out error comes from one of many folds."""
        curves = self.fold_errors[np.flatnonzero(self.degrees)].reshape(-1, len(self.fold_sizes))
        totals = np.nan_to_num(curves.sum(axis=1), nan=np.inf)
        return len(self.fold_sizes) >= 6 and len(curves) > 0 and curves[totals.argmin()].max() > 0.7 * totals.min()

    @cached_property
    def _mean_is_close(self) -> bool:
        return bool(self._close_to_best(self.baseline_errors, margin=True))

    def _chance_of_best(self) -> float:
        """The F-test's p: how often noise alone would fit the training rows this well. NaN with too few rows."""
        from scipy.special import betainc

        terms = self.term_counts[self._best_place[0]]
        if self.rows <= terms or not self.train_variance:
            return np.nan
        return float(
            betainc((self.rows - terms) / 2, (terms - 1) / 2, min(self.best.train_mse / self.train_variance, 1))
        )

    def joined(self, other: "Search") -> "Search":
        """With the other λ of a search on the same rows and degrees."""
        lambdas = self.lambdas + other.lambdas
        order = np.argsort(lambdas)
        return replace(
            self,
            lambdas=tuple(sorted(lambdas)),
            fold_errors=np.concatenate([self.fold_errors, other.fold_errors], axis=1)[:, order],
            train_mse=np.concatenate([self.train_mse, other.train_mse], axis=1)[:, order],
        )

    def candidate(self, degree: int, lambda_: float) -> Candidate:
        return self._at(self.degrees.index(degree), self.lambdas.index(lambda_))

    def as_good_as_best(self, candidate: Candidate) -> bool:
        errors = self.fold_errors[self.degrees.index(candidate.degree), self.lambdas.index(candidate.lambda_)]
        return bool(self._close_to_best(errors, margin=True))

    def _close_to_best(self, errors: Floats, *, margin: bool) -> np.ndarray:
        """The margin is the best's standard error, or twice that of the paired differences if that is smaller."""
        best = self.fold_errors[self._best_place]
        rounding = 1e-20 * self.train_variance + (16 * EPSILON * self.y_mean) ** 2
        allowed = np.minimum(self._standard_error(best), 2 * self._standard_error(errors - best)) if margin else 0.0
        return (errors - best).sum(axis=-1) / self.fold_sizes.sum() <= allowed + rounding

    def _standard_error(self, errors: Floats) -> Floats:
        """Over the held-out groups. Overlapping holdouts are not independent, which widens it."""
        groups = len(self.fold_sizes)
        with np.errstate(over="ignore", invalid="ignore"):
            variance = np.var(errors / self.fold_sizes / (self.train_variance or 1.0), axis=-1, ddof=min(groups - 1, 1))
        return np.sqrt(variance * (1 / groups + self.overlap)) * (self.train_variance or 1.0)

    @cached_property
    def _best_place(self) -> tuple[int, int]:
        return divmod(int(np.nan_to_num(self.validation_mse, nan=np.inf).argmin()), len(self.lambdas))

    def _at(self, row: int, column: int) -> Candidate:
        train, validation = float(self.train_mse[row, column]), float(self.validation_mse[row, column])
        return Candidate(self.degrees[row], self.lambdas[column], train, validation)
