"""Polynomials, splines and formulas, each fitted and scored on the same folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from core.curves.expression import evaluate
from core.curves.formula import Formula
from core.curves.named import ONLY_IF_POSITIVE
from core.curves.per_level import per_level
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.errors import InputError
from core.limits import MAX_TERMS
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.optimizers.determination import Determination
from core.optimizers.many_starts import lowest_minimum, no_fit
from core.optimizers.polish import polish, tangent, with_own_scale
from core.settings import Settings
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.cross_validation import compare, fold_errors
from core.validation.gaps import Gaps
from core.validation.refits import Folds, setting_numbers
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
    def _folds(self) -> Folds:
        return Folds.of(self.dataset.training, self.dataset.plan)

    @cached_property
    def _gaps(self) -> Gaps:
        return Gaps.of(self.dataset.training, self.numeric[0])

    def search(self, trials: list[Trial], **more: Any) -> Search:
        errors, train_errors = np.array([each.fold_errors for each in trials]), [each.train_error for each in trials]
        return Search.of(self.dataset, self.loss, [each.candidate for each in trials], errors, train_errors, **more)

    def sweep(self, for_each_level: bool = False) -> Search:
        return sweep_polynomials(self.dataset, self.settings.but(per_level=for_each_level), self.watch)

    def polynomials(self, for_each_level: bool = False) -> list[Trial]:
        scored = [each for each in self.sweep(for_each_level).scored if each.degree or not for_each_level]
        if not scored:
            return []
        leverages = self._gaps.leverages(scored[-1].candidate.curve.jacobian(None, self._gaps.x))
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
        terms = coordinates.to_parameters.T @ curve.jacobian(None, self._gaps.x)
        if loss.is_least_squares:
            scores = self._scores(*self._folds.linear(terms[:, : len(rows)], loss.response(rows.y), ridges))
        else:
            scores = self._refitted(
                [replace(each, lambda_=own) for each, own in zip(candidates, strengths, strict=True)]
            )
        looseness = [self._gaps.leverages(terms, ridge)[-1] for ridge in ridges]
        return [Trial(*each) for each in zip(candidates, *scores, looseness, strict=True)]

    def formula(self, curve: Formula, label: str, changes: dict[str, Any], is_asked_for: bool) -> Trial:
        """Beside a category, each level is fitted by itself. Raises `InputError` where the rows cannot give a fit."""
        rows, source = self.dataset.training, (self.whole if is_asked_for else self.dataset).training
        levels = self._levels(curve)
        optima = [
            self._optimum(
                curve,
                source if value is None else source[np.flatnonzero(self._is_in(source, value))],
                level,
                is_asked_for,
            )
            for level, value in levels.items()
        ]
        joint = curve
        if self.categories:
            joint, label = per_level(curve, self.categories[0], levels), f"{label} for each level"  # type: ignore[arg-type]
        theta = np.concatenate(optima)
        candidate = Candidate(_without_idle_figures(joint, theta), self.loss, label, joint.size, changes, near=theta)
        held_out = np.empty(len(self._folds.held_out))
        steps = 30 if is_asked_for or self.dataset.plan.scheme == "forward" else 8
        for value, optimum in zip(levels.values(), optima, strict=True):
            is_in = self._is_in(rows, value)
            folds = self._folds if value is None else self._folds.of_rows(is_in)
            if len(folds.held_out):
                loss = self.loss.rescaled(curve.raw(optimum, folds.rows.x), folds.rows.y, folds.rows.weights)
                held_out[is_in[self._folds.held_out]] = folds.formula(curve, loss, optimum, steps)
        (errors,), (train_error,) = self._scores(joint.raw(theta, rows.x)[None], held_out[None])
        looseness = self._gaps.leverages(joint.jacobian(theta, self._gaps.x))[-1]
        return Trial(candidate, errors, float(train_error), looseness, self._whole_power(joint, theta))

    def _optimum(self, curve: Formula, rows: Rows, level: str, is_asked_for: bool) -> Floats:
        """A curve that nobody asked for must also have rows to spare, and every parameter fixed by them."""
        some = rows.sample(SAMPLE_ROWS)
        settings, spare = int(setting_numbers(some.x).max(initial=-1)) + 1, 0 if is_asked_for else 1
        if settings < curve.size + spare or len(rows) < curve.size + 2 * spare:
            where = f"level {level!r} has" if level else "the rows have"
            raise InputError(
                f"This curve has {curve.size} parameters, and {where} only {settings} different values of x. "
                "Add rows, fix a parameter, or choose a curve with fewer."
            )
        theta = lowest_minimum(curve, self.loss, rows, self.watch, thorough=is_asked_for)
        if theta is None:
            raise no_fit(curve)
        loss, theta = with_own_scale(curve, self.loss, some, theta, self.watch, rounds=8)
        if is_asked_for:
            return theta if len(some) < len(rows) else polish(curve, loss, rows, theta, self.watch)
        theta = polish(curve, loss, rows, theta, self.watch, tolerance=1e-6, steps=12)
        cost, factor = tangent(curve, loss, rows, theta)
        if not np.isfinite(cost) or Determination.of(curve, theta, factor).has_no_error.any():
            raise InputError("The rows do not fix this curve.")
        return theta

    def _levels(self, curve: Formula) -> dict[str, float | None]:
        """Each one's encoded value. With no category, all rows are one level."""
        if not self.categories:
            return {"": None}
        category, *others = (self.whole.features[place] for place in self.categories)
        if others:
            raise InputError(f"A curve is fitted for each level of one category. Leave out {others[0].name!r}.")
        if len(category.levels) * curve.size > MAX_TERMS:
            raise InputError(
                f"A curve for each level of {category.name!r} needs over {MAX_TERMS} parameters. Leave it out."
            )
        return {level: float(number) for number, level in enumerate(category.levels)}

    def _is_in(self, rows: Rows, level: float | None) -> np.ndarray:
        return np.ones(len(rows), dtype=bool) if level is None else rows.x[self.categories[0]] == level

    def _by_level(self, candidate: Candidate, for_each_level: bool) -> Candidate:
        if not self.categories:
            return candidate
        label = f"{candidate.label} for each level" if for_each_level else candidate.label
        return replace(candidate, label=label, changes={**candidate.changes, "per_level": for_each_level})

    def _scores(self, fitted: Floats, held_out: Floats) -> tuple[Floats, Floats]:
        """Each fit's fold errors and mean training error, from its raw values."""
        rows, loss = self.dataset.training, self.loss
        with np.errstate(all="ignore"):
            train_errors = np.average(loss.error(loss.predict(fitted), rows.y), axis=-1, weights=rows.weights)
            return fold_errors(loss.predict(held_out), self.dataset, loss), train_errors

    def _refitted(self, candidates: list[Candidate]) -> tuple[Floats, Floats]:
        search = compare(candidates, self.dataset, self.loss, self.watch)
        return search.fold_errors, search.train_errors

    def _whole_power(self, curve: Formula, theta: Floats) -> int | None:
        rows = self.dataset.training
        if curve.name != "power" or curve.size != 2 or len(rows) <= 2:
            return None
        cost, factor = tangent(curve, self.loss, rows, theta)
        error = np.linalg.norm(Determination.of(curve, theta, factor).root[1]) * np.sqrt(2 * cost / (len(rows) - 2))
        return round(theta[1]) if theta[1] > 0.5 and abs(theta[1] - round(theta[1])) <= 2.5 * error else None


def _without_idle_figures(curve: Formula, theta: Floats) -> Formula:
    values = evaluate([figure.expression for figure in curve.derived], (), theta)
    kept = [
        each
        for each, value in zip(curve.derived, values, strict=True)
        if value > 0 or each.name not in ONLY_IF_POSITIVE
    ]
    return curve if len(kept) == len(curve.derived) else msgspec.structs.replace(curve, derived=tuple(kept))
