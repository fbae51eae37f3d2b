"""Least squares for every degree × λ on every fold, from the QR factors alone."""

import numpy as np

from core.dataset.dataset import Dataset
from core.dataset.splits import MOST_ROWS_TO_REFIT
from core.errors import InputError
from core.objective.design import make_design
from core.objective.fold_factors import family_of, fold_factors, polynomial_on
from core.objective.losses.loss import Loss
from core.objective.qr_factor import QRFactor
from core.optimizers.least_squares import optima
from core.settings import Settings
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.baseline import Baseline
from core.validation.leverage import LeaveOneOut

# Rough arithmetic per second, to refuse at once what would only run into the time limit.
_WORK_PER_SECOND = 2e10


def score_from_factors(
    dataset: Dataset, settings: Settings, loss: Loss, degrees: tuple[int, ...], lambdas: tuple[float, ...], watch: Watch
) -> tuple[Floats, Floats, Baseline]:
    """Each candidate's held-out errors (candidates, parts) and mean training error, and the same for the mean."""
    _refuse_if_too_costly(dataset, settings, degrees, lambdas, watch)
    plan, factors = dataset.plan, fold_factors(dataset, polynomial_on(dataset, settings, degrees[-1]), loss, watch)
    whole = factors.whole
    fitted = optimal_parameters(whole, dataset, settings, degrees, lambdas, watch)
    errors: list[Floats] = []
    mean_errors, sizes = [], []
    if plan.by_leverage:
        errors = LeaveOneOut(dataset, whole, loss, settings, degrees, lambdas, fitted).squared_errors(watch)
        for rows in (dataset.training[part] for part in plan.parts):
            leverage = rows.weighted(np.ones(1)) / whole.total_weight
            mean_errors.append(rows.weighted(((loss.response(rows.y) - whole.y_mean) / (1 - leverage)) ** 2).sum())
            sizes.append(rows.total_weight)
    for number, fold in enumerate(factors.folds):
        part = watch.part(number, len(plan.splits))
        parameters = optimal_parameters(fold.training, dataset, settings, degrees, lambdas, part)
        for held_out in fold.held_out:
            errors.append(held_out.squared_error(parameters))
            mean_errors.append(held_out.squared_error(np.array([fold.training.y_mean])))
            sizes.append(held_out.total_weight)
    variances = (each.y_variance(centred=settings.intercept) for each in (whole, factors.held_out))
    mean = Baseline(np.array(mean_errors), np.array(sizes), next(variances), next(variances), whole.y_mean)
    fold_errors = np.stack(errors, axis=-1).reshape(-1, len(sizes))
    return fold_errors, whole.squared_error(fitted).ravel() / whole.total_weight, mean


def optimal_parameters(
    factor: QRFactor,
    dataset: Dataset,
    settings: Settings,
    degrees: tuple[int, ...],
    lambdas: tuple[float, ...],
    watch: Watch,
) -> Floats:
    """Each candidate's optimum on a factor's rows, on that factor's own terms: (degrees, lambdas, terms)."""
    parameters = np.empty((len(degrees), len(lambdas), factor.curve.terms.count(max(degrees))))
    for penalised in {lambda_ > 0 for lambda_ in lambdas}:
        places = [place for place, lambda_ in enumerate(lambdas) if (lambda_ > 0) == penalised]
        design = make_design(
            factor,
            dataset,
            max(degrees),
            intercept=settings.intercept,
            standardised=settings.standardised,
            penalised=penalised,
        )
        thetas = optima(design, degrees, [lambdas[place] for place in places], settings.l1_share, watch)
        parameters[:, places] = thetas @ design.to_source.T
    return parameters


def _refuse_if_too_costly(
    dataset: Dataset, settings: Settings, degrees: tuple[int, ...], lambdas: tuple[float, ...], watch: Watch
) -> None:
    plan, rows, family = dataset.plan, len(dataset.training), family_of(dataset, settings)
    terms, with_l1 = family.count(degrees[-1]), bool(settings.l1_share and lambdas[-1])
    if plan.by_leverage and with_l1:
        raise InputError(
            f"Leave-one-out with lasso or elastic net refits once per row, and is limited to {MOST_ROWS_TO_REFIT} "
            f"rows; this table has {rows:,}. Use k-fold."
        )
    per_fold = sum(20 * family.count(degree) ** 3 for degree in degrees) if with_l1 else terms**3
    work = 4 * rows * terms * (terms + len(lambdas)) if plan.by_leverage else len(lambdas) * len(plan.splits) * per_fold
    if work > _WORK_PER_SECOND * watch.seconds:
        remedy = "ridge, or a lower degree" if plan.scheme == "k-fold" and with_l1 else "k-fold with 10 folds or fewer"
        raise InputError(
            f"{terms} terms on {rows:,} rows would take more than {watch.seconds:g} seconds by {plan.description}. "
            f"Use {remedy}."
        )
