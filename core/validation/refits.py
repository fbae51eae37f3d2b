"""All the folds' least-squares refits of one curve at once, each fold being a row of weights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.curves.formula import Formula
from core.dataset.rows import Rows
from core.dataset.splits import Plan
from core.objective.losses.loss import Loss
from core.objective.on_formula import working_residuals
from core.optimizers.separable import Separable
from core.support.arrays import Floats, Indices

_SINGULAR = 1e-12  # a ridge that only keeps the systems solvable, as a share of the diagonal
_MOST_SETTINGS_TO_REFIT = 60  # beyond them, a fold moves the optimum so little that one step reaches it


@dataclass(frozen=True, eq=False)
class Folds:
    rows: Rows
    plan: Plan
    weights: Floats  # (splits, rows): a row's weight, or 0 where that split does not train on it
    splits: Indices  # for each held-out prediction: the split that makes it,
    held_out: Indices  # and the row that it is for

    @classmethod
    def of(cls, rows: Rows, plan: Plan) -> "Folds":
        members = [np.arange(len(rows))[part] for part in plan.parts]
        trains = np.zeros((len(plan.splits), len(rows)))
        for row, split in zip(trains, plan.splits, strict=True):
            row[np.concatenate([members[part] for part in split.training])] = 1.0
        held = [(number, members[part]) for number, split in enumerate(plan.splits) for part in split.held_out]
        splits = np.concatenate([np.full(len(part), number) for number, part in held])
        return cls(rows, plan, rows.weighted(trains), splits, np.concatenate([part for _, part in held]))

    def of_rows(self, kept: np.ndarray) -> "Folds":
        """For the rows that a mask keeps, such as one level's."""
        is_kept, places = kept[self.held_out], np.cumsum(kept) - 1
        rows = self.rows[np.flatnonzero(kept)]
        return Folds(rows, self.plan, self.weights[:, kept], self.splits[is_kept], places[self.held_out[is_kept]])

    @cached_property
    def settings_seen(self) -> Indices:
        """How many different x each split trains on."""
        seen = np.zeros(self.weights.shape, dtype=bool)
        splits, rows = np.nonzero(self.weights)
        seen[splits, setting_numbers(self.rows.x)[rows]] = True
        return seen.sum(axis=1)

    def linear(self, terms: Floats, y: Floats, ridges: Floats) -> tuple[Floats, Floats]:
        """For terms (θ, rows) and each ridge (fits, θ): the fit on all rows, and the held-out predictions.

        The terms should be nearly uncorrelated, since this solves the normal equations.
        """
        weights = np.vstack([self.rows.weighted(np.ones(len(y))), self.weights])
        grams = np.array([(terms * row) @ terms.T for row in weights])
        diagonals = ridges + _SINGULAR * np.diag(grams[0]) + 1e-300
        systems = grams + diagonals[:, None, :, None] * np.eye(len(terms))
        theta = np.linalg.solve(systems, ((weights * y) @ terms.T)[..., None])[..., 0]
        predicted = theta @ terms
        fitted = predicted[:, 0]
        if not self.plan.by_leverage:
            return fitted, predicted[:, 1 + self.splits, self.held_out]
        leverages = weights[0] * (np.linalg.solve(systems[:, 0], terms[None]) * terms).sum(axis=1)
        return fitted, (y + (fitted - y) / (1 - leverages))[:, self.held_out]

    def formula(self, curve: Formula, loss: Loss, optimum: Floats, steps: int) -> Floats:
        """The held-out raw predictions. Another loss than least squares is taken to second order about the optimum."""
        if loss.is_least_squares:
            return self._refitted(curve, loss.response(self.rows.y), optimum, steps)
        raw = curve.raw(optimum, self.rows.x)
        residuals, weights = working_residuals(loss, raw, self.rows)
        rows = replace(self.rows, weights=weights)
        folds = replace(self, rows=rows, weights=rows.weighted((self.weights > 0).astype(np.float64)))
        return folds._refitted(curve, raw + residuals, optimum, steps)

    def _refitted(self, curve: Formula, y: Floats, optimum: Floats, steps: int) -> Floats:
        """By damped steps that set out from the optimum on all rows."""
        x = self.rows.x
        if self.settings_seen.min() > _MOST_SETTINGS_TO_REFIT and self.plan.scheme != "forward":
            fitted, tangents = curve.raw(optimum, x), curve.jacobian(optimum, x)
            moves = self.linear(tangents, y - fitted, np.zeros((1, curve.size)))[1][0]
            return fitted[self.held_out] + moves
        starts = np.tile(optimum, (len(self.weights), 1))
        theta, _ = Separable(curve, x, y).descend(starts, self.weights, steps, 1e-4)
        predicted = curve.raw(theta, x)
        predicted[self.settings_seen < curve.size] = np.nan
        return predicted[self.splits, self.held_out]


def setting_numbers(x: Floats) -> Indices:
    """Rows with the same x get the same number: 0, 1, …"""
    order = np.lexsort(x)
    numbers = np.zeros(len(order), dtype=np.intp)
    numbers[order[1:]] = np.cumsum(np.diff(x[:, order]).any(axis=0))
    return numbers
