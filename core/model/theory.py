"""Uncertainty as the textbook has it, from the curvature of the cost at its optimum."""

import math
from dataclasses import replace

import numpy as np

from core.model.uncertainty import Rival, Uncertainty
from core.objective.candidate import Candidate
from core.objective.covariance import covariance_root
from core.objective.on_formula import FormulaObjective
from core.objective.on_rows import RowObjective
from core.optimizers.determination import Determination
from core.optimizers.problem import Problem
from core.settings import AUTO, Settings
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.cross_validation import try_to_solve
from core.validation.search import Search

_LEAST_SQUARES = "least-squares theory, which takes the errors to be independent, normal and evenly spread"
_LIKELIHOOD = "the curvature of the cost at its optimum, which takes the rows to be independent"
_PENALISED = "the penalised cost's curvature, which gives bands but no standard errors or p-values"
_VALIDATION = (
    "± t × the error on held-out rows. Textbook standard errors and p-values do not hold "
    "for a fit that stopped short of the optimum"
)
_RULED_OUT = 2.0  # times the held-out error
_FREER_BY = 2  # parameters: one would miss what a symmetric curve lacks
_MOST_RIVAL_PARAMETERS = 40


def by_theory(problem: Problem, total_loss: float) -> tuple[Uncertainty | None, list[str]]:
    """None where no rows are left over. With notes on any parameter that the data do not fix."""
    objective, is_free = problem.objective, not problem.lambda_
    if isinstance(objective, FormulaObjective):
        return _of_formula(objective, problem.optimum, total_loss)
    if isinstance(objective, RowObjective):
        found = covariance_root(objective, problem.optimum)
        if found is None or not np.isfinite(found.root).all():
            return None, []
        method, sd = _LIKELIHOOD if is_free else _PENALISED, math.sqrt(found.dispersion)
        return Uncertainty(
            method=method,
            sd=sd,
            degrees_of_freedom=found.spare_rows and float(found.spare_rows),
            root=found.root,
            has_errors=is_free,
        ), []
    inverse = problem.inverse_root
    # A penalty leaves fewer effective parameters: the trace of the hat matrix.
    used = problem.size if is_free else float(np.square(objective.quadratic(problem.optimum)[:-1, :-1] @ inverse).sum())
    if (freedom := float(objective.m - used)) < 1:
        return None, []
    sd, method = math.sqrt(2 * total_loss / freedom), _LEAST_SQUARES if is_free else _PENALISED
    root = sd * problem.to_parameters @ inverse
    return Uncertainty(method=method, sd=sd, degrees_of_freedom=freedom, root=root, has_errors=is_free), []


def _of_formula(objective: FormulaObjective, theta: Floats, total_loss: float) -> tuple[Uncertainty | None, list[str]]:
    curve, loss, rows = objective.curve, objective.loss, objective.rows
    found = Determination.at(objective, theta)
    if (freedom := float(len(rows) - found.rank)) < 1:
        return None, found.notes(curve)
    if loss.is_least_squares:
        sd = math.sqrt(2 * total_loss / freedom)
    else:
        sd = 1.0 if loss.classes else math.sqrt(loss.dispersion(curve.raw(theta, rows.x), rows, freedom))
    uncertainty = Uncertainty(
        method=_LEAST_SQUARES if loss.is_least_squares else _LIKELIHOOD,
        sd=sd,
        degrees_of_freedom=None if loss.classes else freedom,
        root=sd * found.root,
        has_errors=True,
        without_error=tuple(np.flatnonzero(found.has_no_error).tolist()),
    )
    return uncertainty, found.notes(curve)


def from_validation(problem: Problem, search: Search, total_loss: float) -> Uncertainty | None:
    """For a model of least squares that no theory describes."""
    chosen = search.chosen
    if not (chosen.is_scored and problem.loss.is_least_squares):
        return None
    mse = 2 * total_loss / problem.objective.m
    if problem.loss == search.loss:
        mse = chosen.validation_error + max(mse - chosen.train_error, 0.0)
    return Uncertainty(method=_VALIDATION, sd=math.sqrt(mse), degrees_of_freedom=problem.objective.m - 1.0, root=None)


def rival_of(settings: Settings, search: Search, problem: Problem, watch: Watch) -> Rival | None:
    """Auto takes the simplest curve that does well enough, and a penalty flattens one. Both leave a bias."""
    if problem.dataset.time_columns and problem.candidate.reweigh:
        return None
    for candidate in _freer_candidates(settings, search, problem):
        freer = try_to_solve(candidate, problem.dataset, watch)
        theory = freer and by_theory(freer, float(freer.objective.total_loss(freer.optimum)))[0]
        if freer and theory and theory.root is not None and not theory.without_error:
            return Rival(curve=freer.curve, parameters=freer.parameters(freer.optimum), root=theory.root)  # type: ignore[arg-type]
    return None


def _freer_candidates(settings: Settings, search: Search, problem: Problem) -> list[Candidate]:
    mine = problem.candidate
    if problem.lambda_ and problem.degree:
        return [replace(mine, lambda_=0.0, near=None)] if problem.size <= _MOST_RIVAL_PARAMETERS else []
    is_chosen = settings.degree == AUTO and settings.shape in (AUTO, "polynomial")
    if not is_chosen or problem.lambda_:
        return []
    # One that validation does rule out may be wild between the rows.
    possible = (each for each in search.ranked if each.validation_error <= _RULED_OUT * search.chosen.validation_error)
    alike = (each.candidate for each in possible if type(each.candidate.loss) is type(mine.loss))
    freer = [each for each in alike if mine.complexity < each.complexity and each.curve.size <= _MOST_RIVAL_PARAMETERS]
    return sorted(freer, key=lambda each: each.complexity < mine.complexity + _FREER_BY)[:2]
