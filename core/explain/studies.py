"""How one fit responds to another degree, another λ, more rows, or another way of validating."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.dataset.dataset import Dataset, prepare
from core.errors import InputError
from core.objective.qr_factor import summarise
from core.optimizers.least_squares import optima
from core.optimizers.problem import Problem, design_for, weights_on
from core.settings import AUTO, PREPARATION, SPECS, Settings
from core.support.arrays import Floats, rounded
from core.support.watch import Watch
from core.validation.sweep import auto_lambdas, sweep

_PATH_POINTS = 40
_LEARNING_POINTS = 9
_LARGEST_SUBSET = 4_000  # beyond this the curve jumps to all rows, whose summaries exist already
_WORTH_MORE_ROWS = 0.03


def curves(
    dataset: Dataset,
    settings: Settings,
    degrees: tuple[int, ...],
    lambdas: tuple[float, ...],
    x: Floats,
    watch: Watch,
) -> Floats:
    """Each candidate's predictions at x: (degrees, lambdas, points)."""
    summary = dataset.whole(max(degrees), watch)
    weights = weights_on(summary, dataset, settings, degrees, lambdas, watch)
    return summary.terms.up_to(max(degrees)).evaluate(weights, summary.scaling, x)


def regularization_path(problem: Problem, settings: Settings, watch: Watch) -> pd.DataFrame:
    """θ for each λ (the index), without the intercept."""
    dataset, degree = problem.dataset, max(problem.degree, 1)
    tried = auto_lambdas(dataset, settings, degree, watch)
    lambdas = [rounded(value) for value in np.geomspace(tried[0], tried[-1], _PATH_POINTS)]
    design = design_for(dataset, problem.summary, settings, degree, penalised=True)
    thetas = optima(design, [degree], lambdas, settings.l1_share, watch)[0, :, int(design.intercept) :]
    return pd.DataFrame(thetas, index=lambdas, columns=design.terms.names(dataset.features)[1:])


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Floats
    train_mse: Floats
    validation_mse: Floats
    forecasts: bool

    @property
    def advice(self) -> str:
        """With endless rows the two errors would meet, about half way."""
        if not np.isfinite(self.validation_mse[-1]):
            return "More rows would help: these are too few to validate this model."
        if self.forecasts:
            return "Forecast errors need not meet the training error. More history helps if they are still falling."
        gain = 1 - np.sqrt((1 + self.train_mse[-1] / self.validation_mse[-1]) / 2) if self.validation_mse[-1] else 0.0
        if gain > _WORTH_MORE_ROWS and self.validation_mse[-1] > 1e-20 * np.nanmax(self.validation_mse):
            return f"More rows would help: they could take roughly {gain:.0%} off the validation RMSE."
        return "More rows would hardly help: the two errors have met. Only other features or another degree can."


def learning_curve(problem: Problem, settings: Settings, watch: Watch) -> LearningCurve:
    """The same held-out rows are scored with ever more training rows: in time order, the latest ones."""
    dataset = _dealt_for(problem.dataset, "forward" if problem.dataset.plan.scheme == "forward" else "k-fold")
    folds, plan = dataset.summaries(problem.degree, watch).folds, dataset.plan
    fewest = min(fold.training.rows for fold in folds)
    first, last = min(problem.design.size + 2, fewest), min(0.8 * fewest, _LARGEST_SUBSET)
    sizes = np.unique(np.geomspace(first, max(first, last), _LEARNING_POINTS).astype(int))
    sizes = sizes[sizes < fewest]
    train, validation = np.zeros((2, len(sizes) + 1))
    for split, fold in zip(plan.splits, folds, strict=True):
        whole = fold.training.up_to(max(problem.degree, 1))
        latest = dataset.training[plan.indices(split.training, last=_LARGEST_SUBSET)]
        subsets = [summarise(latest[-size:], whole.terms, whole.scaling, whole.y_centre, watch) for size in sizes]
        for place, summary in enumerate([*subsets, whole]):
            weights = weights_on(summary, dataset, settings, (problem.degree,), (problem.lambda_,), watch)[0, 0]
            train[place] += summary.squared_error(weights) / summary.rows / len(folds)
            validation[place] += fold.held_out[0].squared_error(weights)
    rows = np.append(sizes, round(np.mean([fold.training.rows for fold in folds])))
    return LearningCurve(
        rows, train, validation / sum(fold.held_out[0].rows for fold in folds), plan.scheme == "forward"
    )


def compare_schemes(problem: Problem, settings: Settings, watch: Watch) -> pd.DataFrame:
    """The same candidate under each way of holding rows out, on the same training rows."""
    dataset = problem.dataset
    candidate = settings.but(degree=problem.degree, lambda_=problem.lambda_)
    lines = []
    for scheme in (word for word in SPECS["cv"].words if word != AUTO):
        try:
            in_use = scheme == dataset.plan.scheme
            dealt = _dealt_for(dataset, scheme)
            search = sweep(dealt, candidate.but(**dealt.settings.pick(PREPARATION)), watch=watch)
            line = search.scores.iloc[0]
            lines.append((search.description, line.validation_rmse, line.validation_r2, "in use" * in_use or line.note))
        except InputError as error:
            lines.append((scheme, np.nan, np.nan, str(error)))
    return pd.DataFrame(lines, columns=["Scheme", "RMSE", "R²", "Note"])


def _dealt_for(dataset: Dataset, scheme: str) -> Dataset:
    """The same training rows, dealt for another scheme."""
    if scheme == dataset.plan.scheme:
        return dataset

    def deal() -> Dataset:
        frame = dataset.columns.frame
        training = frame.iloc[np.sort(dataset.training.positions)] if len(dataset.test) else frame
        return prepare(training, dataset.settings, cv=scheme, test_share=0)

    return dataset.remember(scheme, deal)


def fold_roles(dataset: Dataset, places: np.ndarray) -> Floats:
    """For training rows at `places`, in each split: 1 held out, 0 trained on, NaN unused. (splits, rows)"""
    plan = dataset.plan
    inside = [
        (places >= part.start) & (places < part.stop) if isinstance(part, slice) else np.isin(places, part)
        for part in plan.parts
    ]
    roles = np.full((len(plan.splits), len(places)), np.nan)
    for number, split in enumerate(plan.splits):
        for role, parts in enumerate((split.training, split.held_out)):
            roles[number, np.logical_or.reduce([inside[part] for part in parts])] = role
    return roles
