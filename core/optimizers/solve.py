"""A candidate's optimum, by the optimizer that suits its curve and its loss."""

from dataclasses import replace

import numpy as np

from core.curves.curve import Curve
from core.curves.polynomial import Polynomial
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.errors import InputError
from core.objective.basis_factor import basis_factor, determined_columns, standard_coordinates
from core.objective.candidate import Candidate, Coordinates
from core.objective.design import Design, make_design
from core.objective.fold_factors import at_least_a_line, factorise_afresh, fold_factors, held_factors
from core.objective.on_factor import FactorObjective
from core.objective.on_formula import FormulaObjective
from core.objective.on_rows import RowObjective
from core.objective.penalty import Penalty
from core.objective.qr_factor import QRFactor, triangular_factor
from core.objective.terms_factor import terms_factor
from core.optimizers import many_starts, newton
from core.optimizers.least_squares import determined_size, solve_factor, with_ridge
from core.optimizers.polish import polish
from core.optimizers.problem import Problem
from core.support.arrays import Floats
from core.support.threads import one_blas_thread
from core.support.watch import Watch


class Undetermined(InputError):
    """The rows do not fix the candidate's parameters."""


def solve(
    candidate: Candidate, dataset: Dataset, watch: Watch, split: int | None = None, rows: Rows | None = None
) -> Problem:
    """On all training rows, on those of one split, or on any `rows`."""
    curve, factor = candidate.curve, None
    if isinstance(curve, Polynomial) and candidate.loss.is_least_squares and rows is None and not candidate.reweigh:
        factor = _shared_factor(candidate, curve, dataset, split, watch)
    if rows is None:
        rows = dataset.training
        # A factor stands in for a split's rows, which would take longer to gather than to fit.
        if split is not None and factor is None:
            rows = rows[dataset.plan.indices(dataset.plan.splits[split].training)]
    if candidate.reweigh:
        rows = replace(rows, weights=rows.weighted(candidate.reweigh(rows)))
    with one_blas_thread(len(rows), curve.size):
        if isinstance(curve, Polynomial):
            return _solve_polynomial(candidate, curve, dataset, rows, factor, watch)
        return (_solve_basis if curve.is_linear else _solve_formula)(candidate, dataset, rows, watch)


def _shared_factor(
    candidate: Candidate, curve: Polynomial, dataset: Dataset, split: int | None, watch: Watch
) -> QRFactor | None:
    if split is None:
        factors = held_factors(dataset, curve, candidate.loss)
        return factors.whole if factors else None
    if dataset.plan.by_leverage:
        return None
    return fold_factors(dataset, curve, candidate.loss, watch).folds[split].training


def _solve_polynomial(
    candidate: Candidate, curve: Polynomial, dataset: Dataset, rows: Rows, factor: QRFactor | None, watch: Watch
) -> Problem:
    if curve.degree == 0 and not candidate.intercept:
        raise InputError("Degree 0 without an intercept leaves nothing to fit. Use degree 1 or higher.")
    if factor is None and candidate.loss.is_least_squares:
        factor = factorise_afresh(rows, at_least_a_line(dataset, curve), candidate.loss, watch)
    elif factor is None:
        factor = terms_factor(dataset, curve, watch, None if rows is dataset.training else rows)
    design = design_for(candidate, dataset, factor)
    coordinates = Coordinates(design.to_parameters, design.penalised)
    problem = _solve_linear(candidate, dataset, rows, design.curve, coordinates, design.factor, design.rows, watch)
    names = curve.names(dataset.features) if design.redundant else []
    notes = [
        f"{names[term]!r} was dropped: on these rows, the other terms already determine it."
        for term in design.redundant
    ]
    if not notes and len(design.terms) < curve.size:
        notes.append("Powers that a feature has too few distinct values for were left out.")
    return replace(problem, notes=tuple(notes))


def design_for(candidate: Candidate, dataset: Dataset, factor: QRFactor) -> Design:
    """A polynomial's terms on the factor's rows."""
    degree = candidate.degree or 0
    design = make_design(
        factor,
        dataset,
        degree,
        intercept=candidate.intercept,
        standardised=candidate.standardised,
        penalised=candidate.lambda_ > 0,
    )
    _check_determined(design, candidate, degree, dataset)
    return design


def _solve_basis(candidate: Candidate, dataset: Dataset, rows: Rows, watch: Watch) -> Problem:
    curve, loss = candidate.curve, candidate.loss
    coordinates = candidate.coordinates or standard_coordinates(curve, rows)
    to_parameters, is_held = coordinates.to_parameters, coordinates.penalised & (candidate.lambda_ > 0)
    is_ridged = candidate.l1_share < 1 and is_held[1:].all()
    if is_ridged and not loss.is_least_squares:
        return _solve_linear(candidate, dataset, rows, curve, coordinates, np.empty(0), len(rows), watch)

    near = np.zeros(len(is_held)) if candidate.near is None or not loss.is_least_squares else candidate.near
    is_ridged = is_ridged and candidate.near is not None
    factor = basis_factor(curve, to_parameters, rows, loss.response(rows.y), near, is_ridged, watch)
    kept = determined_columns(factor, is_held)
    if not kept.all():
        factor = triangular_factor(factor[:, [*np.flatnonzero(kept), -1]])
        coordinates = Coordinates(to_parameters[:, kept], coordinates.penalised[kept])
    return _solve_linear(candidate, dataset, rows, curve, coordinates, factor, len(rows), watch)


def _solve_linear(
    candidate: Candidate,
    dataset: Dataset,
    rows: Rows,
    curve: Curve,
    coordinates: Coordinates,
    factor: Floats,
    m: int,
    watch: Watch,
) -> Problem:
    """The one switch to the fast path: under least squares, the factor stands in for the m rows."""
    if not candidate.loss.is_least_squares:
        return _by_newton(candidate, dataset, rows, curve, coordinates, candidate.near, None, watch)
    penalty, zero = Penalty.of(coordinates.penalised, candidate.lambda_, candidate.l1_share), np.zeros(len(factor) - 1)
    objective, optimum = FactorObjective(factor, m, penalty), solve_factor(factor, penalty, zero)
    return Problem(dataset, candidate, rows, curve, candidate.loss, coordinates.to_parameters, objective, optimum, zero)


def _solve_formula(candidate: Candidate, dataset: Dataset, rows: Rows, watch: Watch) -> Problem:
    objective, optimum, start = many_starts.minimise(candidate, rows, watch)
    start = start if candidate.start is None else candidate.start
    curve, loss = objective.curve, objective.loss
    return Problem(dataset, candidate, rows, curve, loss, objective.to_parameters, objective, optimum, start)


def _by_newton(
    candidate: Candidate,
    dataset: Dataset,
    rows: Rows,
    curve: Curve,
    coordinates: Coordinates,
    near: Floats | None,
    start: Floats | None,
    watch: Watch,
) -> Problem:
    objective = RowObjective.of(
        rows,
        curve,
        candidate.loss,
        coordinates.to_parameters,
        coordinates.penalised,
        candidate.lambda_,
        candidate.l1_share,
    )
    zero = np.zeros(objective.size)
    is_near = near is not None and len(near) == objective.size  # these rows may determine fewer terms
    # A scale settles slowly, and a fold's fit needs few digits.
    tolerance = newton.ROUGH if candidate.loss.has_scale and len(rows) < len(dataset.training) else newton.EXACT
    try:
        objective, optimum = newton.minimise_with_scale(
            objective, near if is_near and near is not None else zero, watch, tolerance
        )
    except newton.NoOptimum:
        if not candidate.lacks_optimum:
            raise
        optimum = newton.minimise_far_out(objective, watch)
    to_parameters, start = objective.to_all_parameters, zero if start is None else start
    return Problem(dataset, candidate, rows, curve, objective.loss, to_parameters, objective, optimum, start)


def on_fewer_rows(problem: Problem, most: int, watch: Watch) -> Problem:
    """The same θ and the same cost per row, on a sample. A descent on the rows themselves is then quick to watch."""
    whole = problem.objective
    if not isinstance(whole, RowObjective) or whole.m <= most:
        return problem
    rows, share = whole.rows.sample(most), most / whole.m
    objective = replace(whole, rows=rows, penalty=Penalty(share * whole.penalty.ridge, share * whole.penalty.lasso))
    if isinstance(objective, FormulaObjective):
        return replace(problem, rows=rows, objective=objective, optimum=polish(objective, problem.optimum, watch))
    try:
        optimum = newton.minimise(objective, problem.optimum, watch)
    except newton.NoOptimum:
        return on_fewer_rows(problem, 4 * most, watch)
    return replace(problem, rows=rows, objective=objective, optimum=optimum)


def _check_determined(design: Design, candidate: Candidate, degree: int, dataset: Dataset) -> None:
    if candidate.lambda_ * candidate.l1_share:
        return
    ridge = candidate.lambda_
    sizes = np.array([design.size_at(each) for each in range(degree + 1)])
    largest = determined_size(with_ridge(design.factor, ridge * design.penalised), sizes, ridge)
    highest = int(np.count_nonzero(sizes <= largest)) - 1
    if highest == degree:
        return
    remedy = f"Use degree {highest} or lower, or add a penalty." if highest > 0 else "Add rows or a penalty."
    numeric = [place for place, feature in enumerate(dataset.features) if not feature.is_category]
    if len(numeric) == 1 and degree >= (distinct := dataset.distinct[numeric[0]]) and highest >= distinct - 1:
        name = dataset.features[numeric[0]].name
        raise Undetermined(
            f"{distinct} distinct x values support degree {highest} at most: {name!r} has no more. {remedy}"
        )
    if design.size > design.rows:
        raise Undetermined(
            f"Degree {degree} has {design.size} terms, and {design.rows} rows cannot determine them. {remedy}"
        )
    cause = "x is skewed or has an outlier, or some terms repeat others"
    if not candidate.standardised:
        cause = "raw powers of x are too alike, which standard scaling cures"
    raise Undetermined(f"Degree {degree} cannot be computed reliably on these rows: {cause}. {remedy}")
