"""The polynomials: every degree × λ, scored on held-out rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.errors import InputError
from core.objective.candidate import Candidate
from core.objective.design import make_design
from core.objective.fold_factors import family_of, fold_factors, polynomial_on
from core.objective.losses import loss_for
from core.objective.losses.loss import Loss
from core.objective.terms_factor import terms_factor
from core.settings import AUTO, SPECS, Settings
from core.support.arrays import Floats, rounded
from core.support.threads import one_blas_thread
from core.support.watch import Watch
from core.validation.factor_sweep import score_from_factors
from core.validation.newton_sweep import score_by_newton
from core.validation.search import Scored, Search

AUTO_DEGREE = 10
AUTO_TERMS = 60
LAMBDAS_TRIED, _LAMBDAS_TRIED_BY_NEWTON = 20, 12
_MOST_CANDIDATES = 5_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep(Search):
    """Its candidates are each λ of the first degree, then each of the next."""

    degrees: tuple[int, ...]  # ascending, as are the lambdas
    lambdas: tuple[float, ...]

    def grid(self, values: Floats) -> Floats:
        """From a value for each candidate to (degrees, lambdas)."""
        return values.reshape(len(self.degrees), len(self.lambdas), *values.shape[1:])

    def at(self, degree: int, lambda_: float) -> Scored:
        return self.scored[self.degrees.index(degree) * len(self.lambdas) + self.lambdas.index(lambda_)]

    def with_lambdas(self, other: "Sweep") -> "Sweep":
        """With the other λ of a sweep on the same folds and degrees."""
        both = self.joined(other)
        order = sorted(
            range(len(both.candidates)), key=lambda at: (both.candidates[at].degree, both.candidates[at].asked_lambda)
        )
        return replace(
            self,
            lambdas=tuple(sorted(self.lambdas + other.lambdas)),
            candidates=tuple(both.candidates[place] for place in order),
            fold_errors=both.fold_errors[order],
            train_errors=both.train_errors[order],
        )


def sweep_polynomials(
    dataset: Dataset,
    settings: Settings,
    watch: Watch,
    degrees: Iterable[int] | None = None,
    lambdas: Iterable[float] | None = None,
) -> Sweep:
    """Each of `degrees` × `lambdas`. Either defaults to its setting: the one value, or what auto tries."""
    settings = settings.changed(curve="polynomial").without_descent
    if degrees is None:
        degrees = auto_degrees(dataset, settings) if settings.degree == AUTO else [settings.degree]
    tried_degrees = _checked("degree", degrees)
    if tried_degrees[0] == 0 and not settings.intercept:
        raise InputError("Degree 0 without an intercept leaves nothing to fit. Use degree 1 or higher.")
    if lambdas is None and settings.lambda_ == AUTO:
        lambdas = auto_lambdas(dataset, settings, tried_degrees[-1], watch)
    tried_lambdas = _checked("lambda_", [settings.lambda_] if lambdas is None else lambdas)
    settings.but(lambda_=tried_lambdas[-1])  # refuses a λ that has no penalty to go with it
    if len(tried_degrees) * len(tried_lambdas) > _MOST_CANDIDATES:
        raise InputError(f"A search may have {_MOST_CANDIDATES:,} candidates. List fewer degrees or values of λ.")
    return _sweep(dataset, settings.but(degree=AUTO, lambda_=AUTO), tried_degrees, tried_lambdas, watch)


def choose_polynomial(dataset: Dataset, settings: Settings, watch: Watch) -> Sweep:
    """The sweep that the settings ask for, with a note where auto met its own limit."""
    sweep = sweep_polynomials(dataset, settings, watch)
    highest, has_powers = sweep.degrees[-1], not all(feature.is_category for feature in dataset.features)
    if settings.degree != AUTO or sweep.best.degree != highest or not has_powers:
        return sweep
    if family_of(dataset, settings).count(highest + 1) > _most_terms(dataset):
        note = f"Auto tried up to degree {highest}: a higher one has over {_most_terms(dataset)} terms."
    elif sweep.chosen.degree == highest and max(dataset.distinct) > highest + 1:
        note = f"Auto tried up to degree {highest} and chose it. A higher degree may do better still."
    else:
        return sweep
    return replace(sweep, notes=(*sweep.notes, note))


def auto_degrees(dataset: Dataset, settings: Settings, at_most: int = AUTO_DEGREE) -> range:
    """From the mean up, as far as the distinct values reach and the number of terms allows."""
    counts = zip(dataset.distinct, dataset.features, strict=True)
    supported = sum(distinct - 1 for distinct, feature in counts if not feature.is_category)
    highest = family_of(dataset, settings).highest_degree(_most_terms(dataset), min(at_most, supported))
    return range(0 if settings.intercept else 1, highest + 1)


def _most_terms(dataset: Dataset) -> int:
    """Three or more classes need a curve each."""
    return AUTO_TERMS if len(dataset.classes) <= 2 else max(AUTO_TERMS // len(dataset.classes), 10)


def auto_lambdas(dataset: Dataset, settings: Settings, degree: int, watch: Watch) -> tuple[float, ...]:
    """From a λ too weak to matter to one that leaves little but the mean, evenly spaced in the logarithm."""
    if settings.penalty == "none":
        return (0.0,)
    degree, loss = max(degree, 1), dataset_loss(dataset, settings)
    curve = polynomial_on(dataset, settings, degree)
    if loss.is_least_squares:
        whole = fold_factors(dataset, curve, loss, watch).whole
    else:
        whole = terms_factor(dataset, curve, watch)
    curvature, pull = _at_the_constant(dataset, loss) if not loss.is_least_squares else (1.0, None)
    design = make_design(
        whole, dataset, degree, intercept=settings.intercept, standardised=settings.standardised, penalised=True
    )
    first, rows, share = int(design.intercept), design.rows, settings.l1_share
    sizes = np.linalg.norm(design.factor[first:, first:-1], axis=0) / np.sqrt(rows)
    sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
    smallest, largest = sizes.min(), sizes.max()
    ranges = []
    if share < 1:
        ranges.append(np.array([1e-3 * smallest**2, 10 * rows * largest**2]) * curvature / (1 - share))
    if share > 0:
        # No term can pull harder than rows · its size · y's spread, so at that λ every θ is zero.
        y_spread = pull or whole.y_variance(centred=settings.intercept) ** 0.5 or 1.0
        ranges.append(np.array([(1e-3 if loss.classes else 1e-5) * smallest, largest]) * rows * y_spread / share)
    count = LAMBDAS_TRIED if loss.is_least_squares else _LAMBDAS_TRIED_BY_NEWTON
    low, high = np.clip(np.min(ranges, axis=0), 1e-100, 1e100)
    return tuple(rounded(value, 2) for value in np.geomspace(low, high, count))


def _at_the_constant(dataset: Dataset, loss: Loss) -> tuple[float, float]:
    """A row's typical curvature and gradient. Under least squares they would be 1 and y's spread."""
    rows = dataset.training.sample(20_000)
    gradient, curvature = loss.gradient_hessian(loss.baseline(rows.y, rows.weights) + np.zeros(len(rows)), rows.y)
    return float(curvature.mean()), float(np.sqrt(np.mean(gradient**2, axis=-1)).max())


def dataset_loss(dataset: Dataset, settings: Settings) -> Loss:
    return loss_for(dataset.training, dataset.classes, settings)


def polynomial_candidates(
    dataset: Dataset, settings: Settings, loss: Loss, degrees: Iterable[int], lambdas: Iterable[float]
) -> list[Candidate]:
    is_penalised = settings.penalty != "none"
    common = {"l1_share": settings.l1_share, "intercept": settings.intercept, "standardised": settings.standardised}
    candidates = []
    for degree in degrees:
        curve = polynomial_on(dataset, settings, degree)
        for lambda_ in lambdas:
            label = f"degree {degree}" + (f" with λ = {lambda_:g}" if is_penalised else "")
            changes = {"curve": "polynomial", "degree": degree, "lambda_": lambda_ if is_penalised else AUTO}
            label = label if degree else loss.baseline_name
            candidates.append(Candidate(curve, loss, label, curve.size, changes, lambda_, **common))  # type: ignore[arg-type]
    return candidates


def _checked(name: str, values: Iterable[Any]) -> tuple[Any, ...]:
    checked = {SPECS[name].check(value) for value in (values if isinstance(values, Iterable) else [values])}
    if not checked or AUTO in checked:
        raise InputError(f"{SPECS[name].label}: list at least one number to try.")
    return tuple(sorted(checked))


@remembered
def _sweep(
    dataset: Dataset, settings: Settings, degrees: tuple[int, ...], lambdas: tuple[float, ...], watch: Watch
) -> Sweep:
    loss = dataset_loss(dataset, settings)
    candidates = polynomial_candidates(dataset, settings, loss, degrees, lambdas)
    grid = {"degrees": degrees, "lambdas": lambdas}
    with one_blas_thread(len(dataset.training), candidates[-1].curve.size):
        if loss.is_least_squares:
            fold_errors, train_errors, constant = score_from_factors(dataset, settings, loss, degrees, lambdas, watch)
            return Sweep.of(dataset, loss, candidates, fold_errors, train_errors, constant=constant, **grid)
        searched, found = score_by_newton(dataset, candidates, watch)
    sweep = Sweep.of(
        searched,
        loss,
        [each.candidate for each in found],
        np.array([each.fold_errors for each in found]),
        [each.train_error for each in found],
        **grid,
    )
    chosen, notes = found[sweep.scored.index(sweep.chosen)], []
    if searched is not dataset:
        notes.append(f"Degrees were compared on {len(searched.training):,} of the rows. The model is fitted on all.")
    return replace(sweep, notes=tuple(notes), held_out=chosen.held_out())
