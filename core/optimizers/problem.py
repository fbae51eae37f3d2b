"""One candidate on one table: its cost, and the optimum of that cost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.dataset.dataset import Dataset
from core.errors import InputError
from core.objective.design import Design, make_design
from core.objective.on_factor import Cost
from core.objective.qr_factor import Summary
from core.optimizers.least_squares import inverse, optima, ridge_factor
from core.settings import Settings
from core.support.arrays import Floats, Indices
from core.support.watch import Watch


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset
    summary: Summary
    design: Design
    cost: Cost
    optimum: Floats
    degree: int
    lambda_: float

    @cached_property
    def optimum_cost(self) -> float:
        return float(self.cost.value(self.optimum))

    @cached_property
    def whitener(self) -> Floats:
        """W with Wᵀ·Hessian·W = I."""
        return inverse(ridge_factor(self.design, self.cost.ridge[-1])[:-1, :-1]) * np.sqrt(self.design.rows)

    @cached_property
    def term_names(self) -> list[str]:
        """What each θ multiplies, before scaling."""
        return self.design.terms.names(self.dataset.features)[0 if self.design.intercept else 1 :]

    def term_rows(self, which: slice | Indices) -> tuple[Floats, Floats]:
        """X (rows, θ) and y for some training rows."""
        rows, design = self.dataset.training[which], self.design
        return design.terms.values(design.scaling.apply(rows.x)).T @ design.to_weights, rows.y

    def predict(self, theta: Floats, x: Floats) -> Floats:
        """The curve of one θ, or of many, at encoded features (features, rows)."""
        return self.design.terms.evaluate(theta @ self.design.to_weights.T, self.design.scaling, x)

    def test_error(self, theta: Floats) -> Floats | None:
        """The test set's Σ (ŷ − y)², for one θ or many."""
        test = self.dataset.summaries(self.degree).test
        return None if test is None else test.squared_error(theta @ self.design.to_summary.T)


def pose(dataset: Dataset, settings: Settings, degree: int, lambda_: float, watch: Watch) -> Problem:
    if degree == 0 and not settings.intercept:
        raise InputError("Degree 0 without an intercept leaves nothing to fit. Use degree 1 or higher.")
    summary = dataset.whole(degree, watch)
    design = design_for(dataset, summary, settings, degree, penalised=lambda_ > 0)
    solved = optima(design, range(degree + 1), [lambda_], settings.l1_share, watch)[:, 0]
    highest = int(np.isfinite(solved[:, 0]).sum()) - 1
    if highest < degree:
        raise InputError(_why_undetermined(dataset, settings, design, degree, highest))
    cost = Cost.of(design, lambda_, settings.l1_share)
    return Problem(dataset, summary, design, cost, solved[-1], design.terms.degree, lambda_)


def design_for(dataset: Dataset, summary: Summary, settings: Settings, degree: int, *, penalised: bool) -> Design:
    caps = None if penalised else _power_caps(dataset, settings.intercept)
    return make_design(
        summary, degree, intercept=settings.intercept, standardised=settings.standardised, power_caps=caps
    )


def weights_on(
    summary: Summary,
    dataset: Dataset,
    settings: Settings,
    degrees: tuple[int, ...],
    lambdas: tuple[float, ...],
    watch: Watch,
) -> Floats:
    """Each candidate's optimum on a summary's rows, as weights on its terms: (degrees, lambdas, terms)."""
    weights = np.empty((len(degrees), len(lambdas), summary.terms.count(max(degrees))))
    for penalised in {lambda_ > 0 for lambda_ in lambdas}:
        places = [place for place, lambda_ in enumerate(lambdas) if (lambda_ > 0) == penalised]
        design = design_for(dataset, summary, settings, max(degrees), penalised=penalised)
        thetas = optima(design, degrees, [lambdas[place] for place in places], settings.l1_share, watch)
        weights[:, places] = thetas @ design.to_summary.T
    return weights


def _power_caps(dataset: Dataset, intercept: bool) -> list[int]:
    """Among several features, a yes/no column must not bar degree 2: it only lacks a square of its own."""
    several = dataset.family.levels.count(0) > 1
    unlimited = np.iinfo(np.int32).max
    return [
        distinct - (intercept or feature.low == 0) if several and not feature.is_category else unlimited
        for feature, distinct in zip(dataset.features, dataset.distinct, strict=True)
    ]


def _why_undetermined(dataset: Dataset, settings: Settings, design: Design, degree: int, highest: int) -> str:
    remedy = f"Use degree {highest} or lower, or add a penalty." if highest > 0 else "Add rows or a penalty."
    numeric = [index for index, count in enumerate(dataset.family.levels) if not count]
    if len(numeric) == 1 and degree >= (distinct := dataset.distinct[numeric[0]]) and highest >= distinct - 1:
        name = dataset.features[numeric[0]].name
        return f"{distinct} distinct x values support degree {highest} at most: {name!r} has no more. {remedy}"
    if design.size > design.rows:
        return f"Degree {degree} has {design.size} terms, and {design.rows} rows cannot determine them. {remedy}"
    cause = "x is skewed or has an outlier, or some terms repeat others"
    if not settings.standardised:
        cause = "raw powers of x are too alike, which standard scaling cures"
    return f"Degree {degree} cannot be computed reliably on these rows: {cause}. {remedy}"
