"""From a finished descent to a model that needs none of the rows."""

import numpy as np
from msgspec.structs import replace

from core.curves.narrowing import AnyCurve, inputs_of, narrowed
from core.curves.polynomial import Polynomial
from core.model.estimation import estimate_uncertainty
from core.model.model import Model
from core.model.uncertainty import Uncertainty
from core.objective.metrics import AnyScores
from core.optimizers import refine
from core.optimizers.descent.run import Run
from core.optimizers.problem import Problem
from core.settings import AUTO, Settings
from core.support.watch import Watch
from core.tables import ColumnFormat
from core.validation.search import Search


def polished(problem: Problem, run: Run) -> refine.Refined:
    """The parameters and the total loss. Where that is cheap, ordinary least squares gets its last digits."""
    parameters, curve, rows = problem.parameters(run.theta), problem.curve, problem.rows
    is_ordinary = problem.objective.is_quadratic and not problem.lambda_ and rows.weights is None
    is_small = len(rows) * curve.size <= refine.MOST_CELLS
    if isinstance(curve, Polynomial) and is_ordinary and is_small and run.method == AUTO:
        root = problem.to_parameters @ problem.inverse_root
        return refine.refine(curve, rows.x, problem.loss.response(rows.y), parameters, root)
    return refine.Refined(parameters, None, float(problem.objective.total_loss(run.theta)))


def build_model(
    settings: Settings,
    search: Search,
    problem: Problem,
    run: Run,
    solution: refine.Refined,
    scores: dict[str, AnyScores | None],
    watch: Watch,
) -> tuple[Model, list[str]]:
    """With notes on any parameter that the data do not fix."""
    dataset = problem.dataset
    uncertainty, notes = estimate_uncertainty(settings, search, problem, run, solution.total_loss, watch)
    curve: AnyCurve = problem.curve  # type: ignore[assignment]
    # The mean keeps its features, so that it can stand in for a curve, and a series its clock.
    used = inputs_of(curve) if curve.size > 1 and not search.horizon else set()
    kept = sorted(used | _inputs_of_bands(uncertainty)) if used else list(range(len(dataset.features)))
    if len(kept) < len(dataset.features):
        curve, uncertainty = narrowed(curve, kept), uncertainty and _narrowed_bands(uncertainty, kept)
    model = Model(
        target=settings.target,
        label=problem.candidate.label,
        features=tuple(dataset.features[place] for place in kept),
        curve=curve,
        parameters=np.array(solution.parameters),
        remainders=solution.remainders,
        loss=problem.loss.at_threshold(settings.threshold),  # type: ignore[arg-type]
        labels=dataset.labels,
        target_format=dataset.table.formats.get(settings.target, ColumnFormat()),
        y_spread=float(np.std(problem.loss.response(problem.rows.sample(20_000).y))),
        uncertainty=uncertainty,
        horizon=search.horizon,
        lambda_=float(problem.lambda_),
        rows=len(problem.rows),
        status=run.status,
        iterations=run.history.steps,
        cost=max(problem.optimum_cost, 0.0) + run.gap,
        gap=run.gap,
        scores=scores,
        settings=settings,
    )
    return model, notes


def _inputs_of_bands(uncertainty: Uncertainty | None) -> set[int]:
    if uncertainty is None:
        return set()
    of_rival = inputs_of(uncertainty.rival.curve) if uncertainty.rival else set()
    feature = uncertainty.spread.feature if uncertainty.spread else None
    return of_rival if feature is None else {*of_rival, feature}


def _narrowed_bands(uncertainty: Uncertainty, kept: list[int]) -> Uncertainty:
    rival, spread = uncertainty.rival, uncertainty.spread
    if rival:
        rival = replace(rival, curve=narrowed(rival.curve, kept))
    if spread and spread.feature is not None:
        spread = replace(spread, feature=kept.index(spread.feature))
    return replace(uncertainty, rival=rival, spread=spread)
