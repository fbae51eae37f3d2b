"""Score every degree × λ on held-out rows, from the summaries."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from core.dataset.dataset import Dataset, resolve
from core.dataset.splits import MOST_ROWS_TO_REFIT
from core.errors import InputError
from core.objective.design import y_spread
from core.objective.qr_factor import Summary
from core.optimizers.problem import design_for, weights_on
from core.settings import AUTO, SPECS, Settings
from core.support.arrays import EPSILON, Floats, rounded
from core.support.threads import one_blas_thread
from core.support.watch import Watch
from core.validation.leverage import LeaveOneOut
from core.validation.search import Search

AUTO_DEGREE = 10
AUTO_TERMS = 60
LAMBDAS_TRIED = 20
_MOST_CANDIDATES = 5_000
# Rough arithmetic per second, to refuse at once what would only run into the time limit.
_WORK_PER_SECOND = 2e10


def sweep(
    data: pd.DataFrame | Dataset,
    settings: Settings | None = None,
    *,
    degrees: Iterable[int] | None = None,
    lambdas: Iterable[float] | None = None,
    watch: Watch | None = None,
    **keywords: Any,
) -> Search:
    """Validate each of `degrees` × `lambdas`. Either defaults to its setting: the one value, or what auto tries."""
    dataset, settings = resolve(data, settings, keywords)
    watch = watch or Watch()
    if degrees is None:
        degrees = auto_degrees(dataset, settings) if settings.degree == AUTO else [settings.degree]
    tried_degrees = _checked("degree", degrees)
    if tried_degrees[0] == 0 and not settings.intercept:
        raise InputError("Degree 0 without an intercept leaves nothing to fit. Use degree 1 or higher.")
    if lambdas is None and settings.lambda_ == AUTO:
        lambdas = auto_lambdas(dataset, settings, tried_degrees[-1], watch)
    tried_lambdas = _checked("lambda_", [settings.lambda_] if lambdas is None else lambdas)
    settings.but(lambda_=tried_lambdas[-1])  # refuses a λ that has no penalty to go with it
    key = (tried_degrees, tried_lambdas, settings.l1_share, settings.intercept, settings.standardised)
    with one_blas_thread(len(dataset.training), dataset.family.count(tried_degrees[-1])):
        return dataset.remember(key, lambda: _search(dataset, settings, tried_degrees, tried_lambdas, watch))


def auto_degrees(dataset: Dataset, settings: Settings, at_most: int = AUTO_DEGREE) -> range:
    """From the mean up, as far as the distinct values reach and the number of terms allows."""
    counts = zip(dataset.distinct, dataset.family.levels, strict=True)
    supported = sum(distinct - 1 for distinct, levels in counts if not levels)
    highest = dataset.family.highest_degree(AUTO_TERMS, min(at_most, supported))
    return range(0 if settings.intercept else 1, highest + 1)


def auto_lambdas(dataset: Dataset, settings: Settings, degree: int, watch: Watch) -> tuple[float, ...]:
    """From a λ too weak to matter to one that leaves little but the mean, evenly spaced in the logarithm."""
    if settings.penalty == "none":
        return (0.0,)
    design = design_for(dataset, dataset.whole(degree, watch), settings, max(degree, 1), penalised=True)
    first, rows, share = int(design.intercept), design.rows, settings.l1_share
    sizes = np.linalg.norm(design.factor[first:, first:-1], axis=0) / np.sqrt(rows)
    smallest, largest = sizes[sizes > 0].min(), sizes.max()
    ranges = []
    if share < 1:
        ranges.append(np.array([1e-3 * smallest**2, 10 * rows * largest**2]) / (1 - share))
    if share > 0:
        # No term can pull harder than rows · its size · y's spread, so at that λ every θ is zero.
        ranges.append(np.array([1e-5 * smallest, largest]) * rows * (y_spread(design) or 1.0) / share)
    low, high = np.clip(np.min(ranges, axis=0), 1e-100, 1e100)
    return tuple(rounded(value, 2) for value in np.geomspace(low, high, LAMBDAS_TRIED))


def _checked(name: str, values: Iterable[Any]) -> tuple[Any, ...]:
    checked = {SPECS[name].check(value) for value in (values if isinstance(values, Iterable) else [values])}
    if not checked or AUTO in checked:
        raise InputError(f"{SPECS[name].label}: list at least one number to try.")
    return tuple(sorted(checked))


def _search(
    dataset: Dataset, settings: Settings, degrees: tuple[int, ...], lambdas: tuple[float, ...], watch: Watch
) -> Search:
    _refuse_if_too_costly(dataset, settings, degrees, lambdas, watch)
    summaries, plan = dataset.summaries(degrees[-1], watch), dataset.plan
    whole = summaries.whole
    baseline: list[Any] = []
    errors: list[Floats] = []
    sizes = []
    fitted = weights_on(whole, dataset, settings, degrees, lambdas, watch)
    if plan.by_leverage:
        errors = LeaveOneOut(dataset, settings, degrees, lambdas, fitted, watch).totals(2, watch)
        for rows in (dataset.training[part] for part in plan.parts):
            baseline.append(np.sum((rows.y - whole.y_mean) ** 2) * (whole.rows / (whole.rows - 1)) ** 2)
            sizes.append(len(rows))
    for number, fold in enumerate(summaries.folds):
        weights = weights_on(fold.training, dataset, settings, degrees, lambdas, watch.part(number, len(plan.splits)))
        for held_out in fold.held_out:
            errors.append(held_out.squared_error(weights))
            baseline.append(held_out.squared_error(np.array([fold.training.y_mean])))
            sizes.append(held_out.rows)
    training_error = whole.squared_error(fitted)
    fold_errors: Floats = np.stack(errors, axis=-1)
    fold_errors[~np.isfinite(fold_errors.sum(axis=-1) + training_error)] = np.nan
    # Errors of the size of rounding are none, so that exact fits tie.
    dust = 1e-24 * whole.y_squares / whole.rows + (4 * EPSILON * whole.y_mean) ** 2
    fold_errors[fold_errors <= dust * np.array(sizes)] = 0.0
    training_error[training_error <= dust * whole.rows] = 0.0
    return Search(
        degrees=degrees,
        lambdas=lambdas,
        scheme=plan.scheme,
        description=plan.description,
        overlap=plan.overlap,
        fold_errors=fold_errors,
        baseline_errors=np.array(baseline),
        fold_sizes=np.array(sizes),
        train_mse=training_error / whole.rows,
        train_variance=total_squares(whole, settings.intercept) / whole.rows,
        held_out_variance=total_squares(summaries.held_out, settings.intercept) / summaries.held_out.rows,
        y_mean=whole.y_mean,
        rows=whole.rows,
        term_counts=tuple(map(dataset.family.count, degrees)),
        intercept=settings.intercept,
    )


def total_squares(summary: Summary, intercept: bool) -> float:
    """R²'s denominator. Through the origin it is uncentred, as is the convention."""
    return summary.y_squares + (0.0 if intercept else summary.rows * summary.y_mean**2)


def _refuse_if_too_costly(
    dataset: Dataset, settings: Settings, degrees: tuple[int, ...], lambdas: tuple[float, ...], watch: Watch
) -> None:
    plan, rows, terms = dataset.plan, len(dataset.training), len(dataset.family.terms(degrees[-1]))
    with_l1 = bool(settings.l1_share and lambdas[-1])
    if len(degrees) * len(lambdas) > _MOST_CANDIDATES:
        raise InputError(f"A search may have {_MOST_CANDIDATES:,} candidates. List fewer degrees or values of λ.")
    if plan.by_leverage and with_l1:
        raise InputError(
            f"Leave-one-out with lasso or elastic net refits once per row, and is limited to {MOST_ROWS_TO_REFIT} "
            f"rows; this table has {rows:,}. Use k-fold."
        )
    per_fold = sum(20 * dataset.family.count(degree) ** 3 for degree in degrees) if with_l1 else terms**3
    work = 4 * rows * terms * (terms + len(lambdas)) if plan.by_leverage else len(lambdas) * len(plan.splits) * per_fold
    if work > _WORK_PER_SECOND * watch.seconds:
        remedy = "ridge, or a lower degree" if plan.scheme == "k-fold" and with_l1 else "k-fold with 10 folds or fewer"
        raise InputError(
            f"{plan.description.capitalize()} of {terms} terms on {rows:,} rows would take more than "
            f"{watch.seconds:g} seconds. Use {remedy}."
        )
