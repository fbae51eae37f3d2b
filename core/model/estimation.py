"""From a fit's residuals to what its intervals rest on."""

import math

import numpy as np

from core.curves.formula import Formula
from core.model.uncertainty import Uncertainty
from core.objective.covariance import covariance_root
from core.objective.on_rows import RowObjective
from core.optimizers.descent.run import Run
from core.optimizers.determination import Determination
from core.optimizers.polish import tangent
from core.optimizers.problem import Problem
from core.support.watch import Watch
from core.validation.search import Search

CLASSICAL = "least-squares theory, which takes the errors to be independent, normal and evenly spread"
FROM_VALIDATION = (
    "± t × the error on held-out rows. Textbook standard errors and p-values do not hold "
    "for a penalised fit or one that stopped short of the optimum"
)


def estimate_uncertainty(
    problem: Problem, run: Run, search: Search, total_loss: float, watch: Watch
) -> tuple[Uncertainty | None, list[str]]:
    """With notes on any parameter that the data do not fix."""
    objective, curve, chosen = problem.objective, problem.curve, search.chosen
    freedom = objective.m - problem.size
    at_optimum = run.status == "converged" and objective.m * run.gap * freedom <= 1e-3 * total_loss
    if at_optimum and isinstance(curve, Formula):
        found = Determination.of(curve, problem.optimum, tangent(curve, problem.loss, problem.rows, problem.optimum)[1])
        if (freedom := objective.m - found.rank) < 1:
            return None, found.notes(curve)
        sd = math.sqrt(2 * total_loss / freedom)
        unfixed = tuple(np.flatnonzero(found.has_no_error).tolist())
        return Uncertainty(
            method=CLASSICAL,
            sd=sd,
            degrees_of_freedom=freedom,
            root=sd * found.root,
            has_errors=True,
            without_error=unfixed,
        ), found.notes(curve)
    if at_optimum and isinstance(objective, RowObjective):
        covariance = covariance_root(objective, run.theta)
        return covariance and Uncertainty(
            method="the Hessian",
            sd=covariance.dispersion**0.5,
            degrees_of_freedom=covariance.spare_rows,
            root=covariance.root,
            has_errors=not problem.lambda_,
        ), []
    if at_optimum and not problem.lambda_:
        if freedom < 1:
            return None, []
        sd = math.sqrt(2 * total_loss / freedom)
        root = sd * problem.to_parameters @ problem.whitener / math.sqrt(objective.m)
        return Uncertainty(method=CLASSICAL, sd=sd, degrees_of_freedom=freedom, root=root, has_errors=True), []
    if not chosen.is_scored or problem.loss.classes:
        return None, []
    shortfall = max(2 * total_loss / objective.m - chosen.train_error, 0.0)
    return Uncertainty(
        method=FROM_VALIDATION,
        sd=math.sqrt(chosen.validation_error + shortfall),
        degrees_of_freedom=objective.m - 1,
        root=None,
    ), []
