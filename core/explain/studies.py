"""How one fit responds to another degree, another λ, more rows, or another way of validating."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.errors import InputError
from core.explain.panels import HIGHEST_DEGREE_SHOWN
from core.explain.section import shown_rows
from core.model.fitted import Fitted
from core.objective.candidate import Candidate
from core.optimizers.problem import Problem
from core.settings import AUTO, SPECS, Settings
from core.support.arrays import Floats, rounded
from core.support.watch import Watch
from core.validation.cross_validation import compare, try_to_solve
from core.validation.search import Search
from core.validation.sweep import (
    Sweep,
    auto_degrees,
    auto_lambdas,
    dataset_loss,
    polynomial_candidates,
    sweep_polynomials,
)

_PATH_POINTS = 40
_LEARNING_POINTS = 9
_LARGEST_SUBSET = 4_000  # beyond this the learning curve jumps to all rows, whose scores exist already
_MOST_ROWS_REFITTED = 5_000
_MOST_WORK = 3e7  # rows × terms² in one refit
_WORTH_MORE_ROWS = 0.03


def studied_rows(fit: Fitted) -> Dataset:
    """Where no QR factor stands in for the rows, refits are made on a sample of a large table."""
    if fit.problem.degree is not None and fit.problem.objective.is_quadratic:
        return fit.dataset
    affordable = max(_MOST_WORK / fit.problem.size**2, 5 * fit.problem.size)
    return fit.search.dataset.sample(int(min(_MOST_ROWS_REFITTED, affordable)))


def morphs(fit: Fitted, penalised: Settings, watch: Watch) -> dict[str, Sweep]:
    """A polynomial under every degree, and under every λ of the penalty that the settings name."""
    dataset, degree, lambda_ = studied_rows(fit), fit.problem.candidate.degree or 0, fit.problem.candidate.asked_lambda
    own = fit.settings.changed(curve="polynomial")
    degrees = {*auto_degrees(dataset, own, HIGHEST_DEGREE_SHOWN), degree}
    lambdas = {*auto_lambdas(dataset, penalised, degree, watch), lambda_}
    return {
        "degree": sweep_polynomials(dataset, own, watch, degrees, [lambda_]),
        "λ": sweep_polynomials(dataset, penalised, watch, [degree], lambdas),
    }


def curves(candidates: Sequence[Candidate], dataset: Dataset, x: Floats, watch: Watch) -> list[Floats]:
    """Each candidate's predictions at x. NaN where the rows do not determine it."""
    return [_predictions(try_to_solve(each, dataset, watch), x) for each in candidates]


def fold_curve(fit: Fitted, split: int, x: Floats, watch: Watch) -> Floats:
    """What the fit's candidate predicts at x when it is fitted on one split of `studied_rows`."""
    return _predictions(try_to_solve(fit.problem.candidate, studied_rows(fit), watch, split=split), x)


def _predictions(problem: Problem | None, x: Floats) -> Floats:
    return np.atleast_2d(problem.predict(problem.optimum, x))[-1] if problem else np.full(x.shape[1], np.nan)


@remembered
def regularization_path(fit: Fitted, settings: Settings, watch: Watch) -> pd.DataFrame:
    """A polynomial's θ for each λ (the index), without the intercept. The settings name the penalty."""
    dataset, degree = studied_rows(fit), fit.problem.degree or 1
    tried = auto_lambdas(dataset, settings, degree, watch)
    lambdas = [rounded(value) for value in np.geomspace(tried[0], tried[-1], _PATH_POINTS)]
    thetas, near = {}, None
    for candidate in polynomial_candidates(dataset, settings, dataset_loss(dataset, settings), [degree], lambdas[::-1]):
        if problem := try_to_solve(replace(candidate, near=near), dataset, watch):
            is_penalised = problem.objective.penalty.ridge + problem.objective.penalty.lasso > 0
            near = problem.optimum
            thetas[candidate.lambda_] = (
                pd.Series(near, problem.term_names)[is_penalised].groupby(level=0, sort=False).first()
            )
    return pd.DataFrame(thetas).T.sort_index()


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """Errors are means of the search's yardstick."""

    rows: Floats
    train_errors: Floats
    validation_errors: Floats
    forecasts: bool

    @property
    def advice(self) -> str:
        """With endless rows the two errors would meet, about half way."""
        train, validation = self.train_errors[-1], self.validation_errors[-1]
        if not np.isfinite(validation):
            return "More rows would help: these are too few to validate this model."
        if self.forecasts:
            return "Forecast errors need not meet the training error. More history helps if they are still falling."
        gain = 1 - np.sqrt((1 + train / validation) / 2) if validation else 0.0
        if gain > _WORTH_MORE_ROWS and validation > 1e-20 * np.nanmax(self.validation_errors):
            return f"More rows would help: they could take roughly {gain:.0%} off the validation error."
        return "More rows would hardly help: the two errors have met. Only other features or another curve can."


@remembered
def learning_curve(fit: Fitted, watch: Watch) -> LearningCurve:
    """The same held-out rows are scored with ever more training rows: in time order, the latest ones."""
    studied, loss, candidate = studied_rows(fit), fit.search.loss, fit.problem.candidate
    dataset = _dealt_for(studied, "forward" if studied.plan.scheme == "forward" else "k-fold")
    plan = dataset.plan
    counts = [sum(len(dataset.training.y[plan.parts[part]]) for part in split.training) for split in plan.splits]
    first, last = min(round(candidate.complexity) + 2, min(counts)), min(0.8 * min(counts), _LARGEST_SUBSET)
    sizes = np.unique(np.geomspace(first, max(first, last), _LEARNING_POINTS).astype(int))
    sizes = sizes[sizes < min(counts)]

    def mean_error(problem: Problem | None, rows: Rows) -> float:
        if problem is None:
            return np.nan
        with np.errstate(all="ignore"):
            return float(np.average(loss.error(problem.predict(problem.optimum, rows.x), rows.y), weights=rows.weights))

    errors = np.empty((len(plan.splits), len(sizes), 2))
    for number, split in enumerate(plan.splits):
        watch.tick("Fitting on fewer rows", number / len(plan.splits))
        latest = dataset.training[plan.last_indices(split.training, _LARGEST_SUBSET)]
        held_out = dataset.training[plan.last_indices(split.held_out, _LARGEST_SUBSET)]
        for place, size in enumerate(sizes):
            problem = try_to_solve(candidate, dataset, watch, rows=latest[-size:])
            errors[number, place] = mean_error(problem, latest[-size:]), mean_error(problem, held_out)
    whole = _validated(fit, dataset, watch).scored[0]
    train, validation = np.vstack([errors.mean(axis=0), [whole.train_error, whole.validation_error]]).T
    return LearningCurve(np.append(sizes, round(np.mean(counts))), train, validation, plan.scheme == "forward")


@remembered
def compare_schemes(fit: Fitted, watch: Watch) -> pd.DataFrame:
    """The same candidate under each way of holding rows out, on the same training rows."""
    studied, loss, lines = studied_rows(fit), fit.search.loss, []
    for scheme in (word for word in SPECS["cv"].words if word != AUTO):
        try:
            dataset = _dealt_for(studied, scheme)
            if dataset.plan.by_leverage and not fit.problem.objective.is_quadratic:
                raise InputError("It would need a refit for each row.")
            search = _validated(fit, dataset, watch)
            note = "in use" if scheme == fit.search.scheme else search.scores.note[0]
            scored = search.scored[0]
            lines.append((search.description, loss.readable(scored.validation_error), search.skill(scored), note))
        except InputError as error:
            lines.append((scheme, np.nan, np.nan, str(error)))
    skill = "R²" if loss.error_key == "mse" else "Share explained"
    return pd.DataFrame(lines, columns=["Scheme", loss.error_name, skill, "Note"])


def _validated(fit: Fitted, dataset: Dataset, watch: Watch) -> Search:
    candidate = fit.problem.candidate
    if candidate.degree is None or candidate.loss != fit.search.loss or not candidate.loss.is_least_squares:
        return compare([candidate], dataset, fit.search.loss, watch)
    settings = fit.settings.changed(**candidate.changes)
    return sweep_polynomials(dataset, settings, watch, [candidate.degree], [candidate.lambda_])


def _dealt_for(dataset: Dataset, scheme: str) -> Dataset:
    return dataset if scheme == dataset.plan.scheme else dataset.redealt(cv=scheme)


def fold_roles(dataset: Dataset, along: int) -> Floats:
    """For the rows drawn, in order of a feature: 1 held out, 0 trained on, NaN unused. (splits, rows)"""
    plan, places = dataset.plan, shown_rows(dataset)
    places = places[np.argsort(dataset.training.x[along, places], kind="stable")]
    inside = [
        (places >= part.start) & (places < part.stop) if isinstance(part, slice) else np.isin(places, part)
        for part in plan.parts
    ]
    roles = np.full((len(plan.splits), len(places)), np.nan)
    for number, split in enumerate(plan.splits):
        for role, parts in enumerate((split.training, split.held_out)):
            roles[number, np.logical_or.reduce([inside[part] for part in parts])] = role
    return roles
