"""`fit`: table → terms → summary → validation and descent → model."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.curves.terms import Scaling, Terms
from core.dataset.dataset import Dataset, resolve
from core.explain.verdict import Verdict, judge
from core.model import Model, Scores, Uncertainty
from core.optimizers import refine
from core.optimizers.descent.run import Run, run_descent
from core.optimizers.least_squares import inverse
from core.optimizers.problem import Problem, pose
from core.settings import AUTO, Settings
from core.support.watch import Watch
from core.validation.held_out import held_out_mae
from core.validation.search import Candidate, Search
from core.validation.sweep import AUTO_TERMS, sweep, total_squares


@dataclass(frozen=True, eq=False)
class Fit:
    """What goes back to the rows (MAE) or tries other candidates (the verdict) is computed when first asked for."""

    settings: Settings
    problem: Problem
    search: Search
    run: Run
    model: Model | None  # a diverged run has none

    @property
    def dataset(self) -> Dataset:
        return self.problem.dataset

    @property
    def status(self) -> str:
        return self.run.status

    @property
    def iterations(self) -> int:
        return self.run.history.steps

    @property
    def rows_used(self) -> int:
        return self.dataset.rows_used

    @cached_property
    def train(self) -> Scores | None:
        return self._with_mae("train")

    @cached_property
    def validation(self) -> Scores | None:
        """Of this degree and λ at the optimum, wherever the descent stopped."""
        return self._with_mae("validation")

    @cached_property
    def test(self) -> Scores | None:
        return self._with_mae("test")

    @property
    def score_table(self) -> pd.DataFrame:
        named = {
            "Training": self.train,
            "Validation, at the optimum" if self.status == "unfinished" else "Validation": self.validation,
            "Test": self.test,
            "Validation, predicting the mean": self.search.baseline,
        }
        lines = {name: [each.mse, each.rmse, each.mae, each.r2] for name, each in named.items() if each}
        return pd.DataFrame.from_dict(lines, orient="index", columns=["MSE", "RMSE", "MAE", "R²"], dtype=float)

    @cached_property
    def verdict(self) -> Verdict:
        return self.judge(Watch())

    def judge(self, watch: Watch) -> Verdict:
        return judge(self.problem, self.settings, self.run, watch)

    @cached_property
    def notes(self) -> list[str]:
        """What was dropped or capped along the way."""
        dataset, design, terms = self.dataset, self.problem.design, self.problem.summary.terms
        notes = [f"{name!r} was dropped: it is constant." for name in dataset.constant_features]
        names = terms.names(dataset.features)
        notes += [
            f"{names[term]!r} was dropped: on these rows, the other terms already determine it."
            for term in design.redundant
        ]
        if not design.redundant and len(design.terms) < terms.count(self.problem.degree):
            notes.append("Powers that a feature has too few distinct values for were left out.")
        highest = self.search.degrees[-1]
        if self.settings.degree == AUTO and self.search.best.degree == highest and 0 in dataset.family.levels:
            if dataset.family.count(highest + 1) > AUTO_TERMS:
                notes.append(f"Auto tried up to degree {highest}: a higher one has over {AUTO_TERMS} terms.")
            elif self.problem.degree == highest and max(dataset.distinct) > highest + 1:
                notes.append(f"Auto tried up to degree {highest} and chose it. A higher degree may do better still.")
        if not self.search.chosen.scored:
            notes.append("There is no validation score: with a fold held out, the other rows do not fix this model.")
        return notes

    def _with_mae(self, name: str) -> Scores | None:
        scores = self.model and self.model.scores[name]
        if not scores:
            return None
        if not scores.mse:
            return replace(scores, mae=0.0)
        if name == "validation":
            return replace(scores, mae=held_out_mae(self.problem, self.settings))
        rows = self.dataset.training if name == "train" else self.dataset.test
        return replace(scores, mae=float(np.abs(self.problem.predict(self.run.theta, rows.x) - rows.y).mean()))


def fit(
    data: pd.DataFrame | Dataset, settings: Settings | None = None, *, watch: Watch | None = None, **keywords: Any
) -> Fit:
    """Fit a polynomial. The keywords are the fields of `Settings`."""
    dataset, settings = resolve(data, settings, keywords)
    watch = watch or Watch()
    search = sweep(dataset, settings, watch=watch)
    problem = pose(dataset, settings, search.chosen.degree, search.chosen.lambda_, watch)
    run = run_descent(problem, settings, watch)
    model = None if run.status == "diverged" else _model(problem, settings, run, search.chosen, search)
    return Fit(settings, problem, search, run, model)


def _model(problem: Problem, settings: Settings, run: Run, candidate: Candidate, search: Search) -> Model:
    dataset, design, summary = problem.dataset, problem.design, problem.summary
    weights, remainders = design.to_weights @ run.theta, np.zeros(len(design.terms))
    squared_error = float(problem.cost.squared_error(run.theta))
    if run.method == AUTO and not problem.lambda_ and design.rows * len(design.terms) <= refine.MOST_CELLS:
        refined = refine.refine(design, dataset.training, weights)
        weights, remainders, squared_error = refined.weights, refined.remainder, refined.squared_error

    scores: dict[str, Scores | None] = dict.fromkeys(("train", "validation", "test"))
    scores["train"] = Scores.of(squared_error, design.rows, total_squares(summary, settings.intercept))
    if candidate.scored:
        scores["validation"] = Scores.of(candidate.validation_mse, 1, search.held_out_variance)
    test, test_error = dataset.summaries(problem.degree).test, problem.test_error(run.theta)
    if test and test_error is not None and np.isfinite(test_error):
        scores["test"] = Scores.of(float(test_error), test.rows, total_squares(test, settings.intercept))

    # A dropped feature is no input of the model. The mean keeps its features, so that it can stand in for a curve.
    used = (design.terms.table.max(axis=0) > 0) | (problem.degree == 0)
    features = tuple(feature for feature, kept in zip(dataset.features, used, strict=True) if kept)
    return Model(
        target=settings.target,
        features=features,
        scaling=Scaling(design.scaling.centres[used], design.scaling.scales[used]),
        terms=Terms(
            tuple(map(tuple, design.terms.table[:, used].tolist())), tuple(each.is_category for each in features)
        ),
        weights=weights,
        remainders=remainders,
        y_spread=math.sqrt(summary.y_squares / summary.rows),
        uncertainty=_uncertainty(problem, run, candidate, squared_error),
        settings=settings,
        lambda_=problem.lambda_,
        rows=design.rows,
        status=run.status,
        iterations=run.history.steps,
        cost=problem.optimum_cost + run.gap,
        gap=run.gap,
        scores=scores,
    )


def _uncertainty(problem: Problem, run: Run, candidate: Candidate, squared_error: float) -> Uncertainty | None:
    design = problem.design
    freedom = design.rows - design.size
    # Theory describes the optimum, so the model must be within a small fraction of a standard error of it.
    at_optimum = run.status == "converged" and 2 * design.rows * run.gap * freedom <= 1e-3 * squared_error
    if not problem.lambda_ and at_optimum:
        if freedom < 1:
            return None
        root = design.to_weights @ inverse(design.factor[:-1, :-1])
        return Uncertainty(math.sqrt(squared_error / freedom), freedom, root)
    if not candidate.scored:
        return None
    shortfall = max(squared_error / design.rows - candidate.train_mse, 0.0)
    return Uncertainty(math.sqrt(candidate.validation_mse + shortfall), design.rows - 1, None)
