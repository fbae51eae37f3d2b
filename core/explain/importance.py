"""What validation loses without each feature, and the simpler models that lose little."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.explain.refits import Refit
from core.model.fitted import Fitted
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.optimizers.problem import Problem
from core.support.arrays import Floats
from core.support.watch import Watch
from core.support.wording import counted, figure
from core.validation.baseline import constant_baseline
from core.validation.cross_validation import try_to_solve

RANKING = "Ranking the features"

_MOST_CELLS, _ROWS = 2_000_000, (2_000, 10_000)  # of the terms that each refit reads
_MOST_SPLITS = 12
_BARELY = (0.005, 0.1)  # what dropping features may cost: shares of the constant's error, and of the model's


@dataclass(frozen=True, eq=False)
class Importances:
    """The feature that matters most comes first. Two that can stand in for each other both rank low."""

    names: tuple[str, ...]
    losses: Floats  # the rise in held-out error, as a share of a constant's error: under least squares, the R² lost
    unit: str


@dataclass(frozen=True, eq=False)
class Simplification:
    label: str  # "Drop 4 features", "Use a linear model with ridge"
    changes: Mapping[str, Any]  # of the settings
    loss: float  # as in `Importances`; below 0 it is a gain
    cost: str  # that loss, as a sentence
    dropped: tuple[str, ...] = ()


def importances(fit: Fitted, watch: Watch) -> Importances:
    return _importances(fit.search.dataset, fit.problem.candidate, fit.search.loss, watch)


def simpler(fit: Fitted, watch: Watch) -> list[Simplification]:
    """Without the features that barely help, and then each smaller model that was tried, the cheapest first."""
    search, options = fit.search, []
    dropped, loss = _barely_helping(search.dataset, fit.problem.candidate, search.loss, watch)
    if dropped:
        kept = tuple(feature.name for feature in fit.dataset.features if feature.name not in dropped)
        changes = {"features": kept} | _same_rows(fit.dataset)
        label = f"Drop {counted(len(dropped), 'feature')}"
        options.append(Simplification(label, changes, loss, _cost(loss, search.loss), dropped))
    chosen = search.find(fit.problem.candidate) or search.chosen
    smaller = [
        each
        for each in search.ranked
        if each.degree != 0
        and each.candidate.curve.size < chosen.candidate.curve.size
        and each.candidate.complexity < chosen.candidate.complexity
    ]
    for each in smaller[:2]:
        loss = (each.validation_error - chosen.validation_error) / (search.constant.held_out_error or 1.0)
        options.append(Simplification(f"Use {each.label}", each.candidate.changes, loss, _cost(loss, search.loss)))
    return options


class _Folds:
    """The model's own terms and λ, fitted without each fold."""

    def __init__(self, dataset: Dataset, candidate: Candidate, loss: Loss, watch: Watch) -> None:
        dataset = dataset.sample(int(np.clip(_MOST_CELLS // candidate.curve.size, *_ROWS)))
        if len(dataset.plan.splits) > _MOST_SPLITS:
            dataset = dataset.redealt(cv="forward" if dataset.plan.scheme == "forward" else "k-fold", folds=10)
        self._loss, splits = loss, dataset.plan.splits
        self.refits: list[Refit | _Shuffled] = []
        for number, split in enumerate(splits):
            watch.tick(RANKING, number / len(splits))
            if problem := try_to_solve(candidate, dataset, watch.part(number, len(splits)), split=number):
                rows = dataset.training[dataset.plan.indices(split.held_out)]
                self.refits.append(Refit.of(problem, rows) if candidate.curve.is_linear else _Shuffled(problem, rows))
        self._constant_error = constant_baseline(dataset, loss).held_out_error or 1.0

    def error(self, refits: "list[Refit | _Shuffled]") -> float:
        """As a share of a constant's."""
        total = weight = 0.0
        for refit in refits:
            rows = refit.held_out
            with np.errstate(all="ignore"):
                total += float(rows.weighted(self._loss.error(refit.predicted, rows.y)).sum())
            weight += float(rows.weighted(np.ones(len(rows))).sum())
        return total / weight / self._constant_error if weight else np.nan


@dataclass(frozen=True, eq=False)
class _Shuffled:
    """A formula has no meaning without one of its columns, so that column is shuffled among the rows instead."""

    problem: Problem
    held_out: Rows

    @property
    def predicted(self) -> Floats:
        return self.problem.predict(self.problem.optimum, self.held_out.x)

    def without(self, place: int) -> "_Shuffled":
        x = self.held_out.x.copy()
        x[place] = np.random.RandomState(place).choice(self.problem.rows.x[place], len(self.held_out))
        return _Shuffled(self.problem, replace(self.held_out, x=x))


@remembered
def _folds(dataset: Dataset, candidate: Candidate, loss: Loss, watch: Watch) -> _Folds:
    return _Folds(dataset, candidate, loss, watch)


@remembered
def _importances(dataset: Dataset, candidate: Candidate, loss: Loss, watch: Watch) -> Importances:
    folds, count = _folds(dataset, candidate, loss, watch.part(0, 2)), len(dataset.features)
    losses = np.full(count, -folds.error(folds.refits))
    for place in range(count):
        watch.part(1, 2).tick(RANKING, place / count)
        losses[place] += folds.error([refit.without(place) for refit in folds.refits])
    order = np.argsort(-losses, kind="stable")
    return Importances(tuple(dataset.features[place].name for place in order), losses[order], _unit(loss))


@remembered
def _barely_helping(dataset: Dataset, candidate: Candidate, loss: Loss, watch: Watch) -> tuple[tuple[str, ...], float]:
    """One at a time, the weakest first, so that of two features that repeat each other one stays."""
    if not candidate.curve.is_linear or candidate.degree == 0:
        return (), 0.0
    ranked, folds = _importances(dataset, candidate, loss, watch), _folds(dataset, candidate, loss, watch)
    refits = folds.refits
    dropped: list[str] = []
    first = error = folds.error(refits)
    allowed = min(_BARELY[0], _BARELY[1] * first) + 1e-12
    place_of = {feature.name: place for place, feature in enumerate(dataset.features)}
    for name, alone in list(zip(ranked.names, ranked.losses, strict=True))[:0:-1]:
        if not alone <= allowed:
            break
        if name in dataset.time_columns and candidate.curve.name == "seasonal":
            continue  # without its years, a column of months is no series
        watch.tick(RANKING, len(dropped) / len(place_of))
        fewer = [refit.without(place_of[name]) for refit in refits]
        if (trial := folds.error(fewer)) <= first + allowed:
            refits, error = fewer, trial
            dropped.append(name)
    return tuple(dropped), error - first


def _same_rows(dataset: Dataset) -> dict[str, Any]:
    return {"empty_cells": "fill"} if any(feature.fill is not None for feature in dataset.features) else {}


def _unit(loss: Loss) -> str:
    return "R² lost" if loss.error_key == "mse" else f"rise in {loss.error_name}, as a share of a constant's"


def _cost(loss: float, yardstick: Loss) -> str:
    if loss < 5e-4:
        return "It costs nothing on held-out rows."
    if yardstick.error_key == "mse":
        return f"On held-out rows, R² falls by about {figure(loss, 2)}."
    return f"On held-out rows, the {yardstick.error_name} rises by about {figure(100 * loss, 2)}% of a constant's."
