"""From a fit and its residuals to what its intervals rest on.

The textbook's theory stands until the rows show otherwise. Then each finding changes its own part of the answer.
"""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from core.curves.formula import Formula
from core.curves.narrowing import inputs_of
from core.dataset.rows import Rows, sample_places
from core.dataset.time import moments
from core.model import noise
from core.model.sandwich import serial_root, uneven_root
from core.model.theory import by_theory, from_validation, rival_of
from core.model.uncertainty import Spread, Uncertainty, compared_scale
from core.objective.losses.poisson import Poisson
from core.optimizers.descent.run import Run
from core.optimizers.problem import Problem
from core.settings import AUTO, Settings
from core.support.arrays import Floats, Indices
from core.support.watch import Watch
from core.validation.search import Search

_ROWS_EXAMINED = 4_000
_MOST_DRIVERS = 4
_SERIAL_IN_ORDER, _SERIAL_IN_THE_FILE = 2.3, 3.1  # z scores; the file's own order is a weaker reason to look
_MOST_HONEST_WIDENING = 1.25
_MOST_EXACT_PARAMETERS = 100  # of a band's root; a larger one is rounded, which keeps the model file small


@dataclass(frozen=True, eq=False)
class _Residuals:
    """Of some training rows, on the scale that the loss compares."""

    rows: Rows
    centre: Floats
    values: Floats  # each divided by √(1 − leverage), which gives it the noise's own size
    leverages: Floats
    known_sds: Floats | None  # up to a factor, where weights or the loss say how the spread varies
    drivers: noise.Drivers

    @property
    def left_out(self) -> Floats:
        """Each row's error had it been held out."""
        return self.values / np.sqrt(1 - self.leverages)

    @property
    def standardised(self) -> Floats:
        return self.values if self.known_sds is None else self.values / self.known_sds


def estimate_uncertainty(
    settings: Settings, search: Search, problem: Problem, run: Run, total_loss: float, watch: Watch
) -> tuple[Uncertainty | None, list[str]]:
    """With notes on any parameter that the data do not fix."""
    at_optimum = run.status == "converged" and problem.objective.m**2 * run.gap <= 1e-3 * total_loss
    if not at_optimum:
        return from_validation(problem, search, total_loss), []
    uncertainty, notes = by_theory(problem, total_loss)
    if uncertainty is None:
        return from_validation(problem, search, total_loss) if problem.lambda_ else None, notes
    findings: list[str] = []
    is_noisy = problem.y_spread > 0 and uncertainty.sd > 1e-12 * problem.y_spread
    if is_noisy and not problem.loss.classes:
        uncertainty, findings = _with_findings(uncertainty, problem, search)
    method = uncertainty.method
    if findings and uncertainty.has_errors:
        method = method.split(",")[0]  # its assumptions no longer hold
    is_free_to_adjust = settings.shape == AUTO or bool(findings) or not problem.loss.is_least_squares
    if is_free_to_adjust and len(problem.rows) >= noise.FEWEST_ROWS and problem.rows.y.min() >= 0:
        uncertainty = replace(uncertainty, never_negative=True)
    if is_noisy and problem.loss.outputs == 1 and (rival := rival_of(settings, search, problem, watch)):
        uncertainty = replace(uncertainty, rival=rival)
        findings.append("the confidence band takes in that of a freer curve, which the rows could not rule out")
    if findings:
        method += f". Adjusted: {'; '.join(findings)}"
    return _compact(replace(uncertainty, method=method)), notes


def _with_findings(theory: Uncertainty, problem: Problem, search: Search) -> tuple[Uncertainty, list[str]]:
    assert theory.degrees_of_freedom
    residuals = _residuals(problem, sample_places(len(problem.rows), _ROWS_EXAMINED))
    can_tell = theory.degrees_of_freedom + 2 >= noise.FEWEST_ROWS
    is_uneven = can_tell and noise.is_uneven(residuals.standardised, residuals.drivers)
    adjusted, errors = _with_spread(theory, problem, search, residuals, is_uneven)
    findings = []
    if is_uneven and adjusted.spread:
        feature = adjusted.spread.feature
        follows = "the prediction" if feature is None else repr(problem.dataset.features[feature].name)
        findings.append(f"the spread varies with {follows}, so the bands follow it")
    if can_tell and (noise.is_skewed(errors) or noise.has_odd_tails(errors)):
        adjusted = replace(adjusted, quantiles=noise.quantiles_of(errors))
        findings.append("the errors are not normal, so the prediction band takes their own quantiles")

    # A forecast has bands of its own, and a penalised model no standard errors to correct.
    if not can_tell or not problem.loss.is_least_squares or problem.lambda_ or problem.candidate.reweigh:
        return adjusted, findings
    freedom = theory.degrees_of_freedom
    if serial := _serial(problem, adjusted.spread, freedom):
        order, correlation = serial
        # The fit soaks up more of errors that run in stretches, so the residuals understate them.
        soaked = min((len(problem.rows) - freedom) * (1 + correlation) / (1 - correlation), len(problem.rows) / 2)
        understated = math.sqrt(max(freedom / (len(problem.rows) - soaked), 1.0))
        root = understated * serial_root(problem, order, correlation, adjusted.spread, adjusted.sd)
        freedom = max(freedom * (1 - correlation) / (1 + correlation), 3.0)
        findings.append(f"neighbouring rows err alike, with correlation {correlation:.2f}, which widens the intervals")
    elif is_uneven:
        root = uneven_root(problem, residuals.rows, residuals.left_out)
    else:
        return adjusted, findings
    # Whoever gives weights or names a curve expects its textbook standard errors, as every other tool has them.
    if isinstance(problem.curve, Formula) or problem.rows.weights is not None:
        return replace(adjusted, band_root=root), findings
    findings.append("the standard errors are sandwich estimates that allow for this")
    return replace(adjusted, root=root, degrees_of_freedom=freedom), findings


def _with_spread(
    theory: Uncertainty, problem: Problem, search: Search, residuals: _Residuals, is_uneven: bool
) -> tuple[Uncertainty, Floats]:
    """With the noise's size at each row, and the residuals in units of it."""
    sizes = np.abs(residuals.values) if is_uneven else residuals.known_sds
    spread = None if sizes is None else noise.fit_spread(sizes, residuals.drivers)
    shape = spread.at(residuals.rows.x, residuals.centre) if spread else np.ones(len(residuals.values))
    is_ordinary = spread is None and problem.loss.is_least_squares and problem.rows.weights is None
    scale = theory.sd if is_ordinary and not problem.lambda_ else math.sqrt(np.mean((residuals.values / shape) ** 2))
    errors = residuals.values / shape / scale
    scale *= _honest_widening(problem, search, residuals)
    if spread:
        spread = replace(spread, log_sds=tuple(each + math.log(scale) for each in spread.log_sds))
    return replace(theory, sd=scale * math.sqrt(np.mean(shape**2)), spread=spread), errors


def _residuals(problem: Problem, places: Indices | slice) -> _Residuals:
    rows, loss, parameters = problem.rows[places], problem.loss, problem.parameters(problem.optimum)
    centre = compared_scale(loss, problem.curve.raw(parameters, rows.x))
    leverages = np.full(len(rows), problem.size / (problem.size + len(problem.rows)))
    if loss.is_least_squares:
        leverages = problem.leverages(rows).clip(max=0.99)
    given = problem.dataset.training.weights
    known = None if given is None else 1 / np.sqrt(given[places])
    if isinstance(loss, Poisson):
        known = np.sqrt(centre) * (1.0 if known is None else known)
    used = sorted(inputs_of(problem.curve)) if problem.curve.size > 1 else list(range(len(rows.x)))  # type: ignore[arg-type]
    drivers: dict[int | None, Floats] = {place: rows.x[place] for place in used} if len(used) <= _MOST_DRIVERS else {}
    if problem.degree != 0 and (problem.curve.size > 2 or known is not None or not drivers):
        drivers[None] = centre
    values = (loss.response(rows.y) - centre) / np.sqrt(1 - leverages)
    return _Residuals(rows, centre, values, leverages, known, drivers or {0: rows.x[0]})


def _honest_widening(problem: Problem, search: Search, residuals: _Residuals) -> float:
    """Terms that were picked for fitting these rows flatter them. The score of the choosing tells by how much."""
    honest = getattr(search.honest, "mse", None)
    if not honest or search.scheme == "forward" or problem.loss.name != "squared":
        return 1.0
    rows = residuals.rows
    predicted = problem.loss.predict(problem.loss.response(rows.y) - residuals.left_out)
    expected = float(np.average((predicted - rows.y) ** 2, weights=rows.weights))
    return float(np.clip(math.sqrt(honest / expected), 1.0, _MOST_HONEST_WIDENING)) if expected else 1.0


def _serial(problem: Problem, spread: Spread | None, freedom: float) -> tuple[Indices, float] | None:
    """The rows' order and their errors' correlation, where neighbours in time or in the file err alike."""
    dataset, rows = problem.dataset, problem.rows
    keys = (
        moments(dataset.table.frame, dataset.time_columns)[rows.positions] if dataset.time_columns else rows.positions
    )
    first = np.arange(len(rows))
    if len(rows) > _ROWS_EXAMINED:
        first = np.flatnonzero(
            keys
            <= np.quantile(keys[sample_places(len(rows), _ROWS_EXAMINED)], _ROWS_EXAMINED / len(rows), method="higher")
        )
    residuals = _residuals(problem, first[np.argsort(keys[first], kind="stable")][: 2 * _ROWS_EXAMINED])
    errors = residuals.values / spread.at(residuals.rows.x, residuals.centre) if spread else residuals.values
    used = (len(rows) - freedom) * len(errors) / len(rows)
    is_in_order = bool(dataset.time_columns) or bool((np.diff(residuals.rows.x) > 0).all(axis=1).any())
    if noise.serial_score(errors, min(used, 2.0)) < (_SERIAL_IN_ORDER if is_in_order else _SERIAL_IN_THE_FILE):
        return None
    return np.argsort(keys, kind="stable"), noise.serial_correlation(errors, len(rows) - freedom)


def _compact(uncertainty: Uncertainty) -> Uncertainty:
    root = uncertainty.root
    if root is None or uncertainty.has_errors or len(root) <= _MOST_EXACT_PARAMETERS:
        return uncertainty
    with np.errstate(divide="ignore"):
        digits = 6 - np.ceil(np.log10(np.abs(root).max(axis=1))).clip(-12, 6)
    return replace(uncertainty, root=np.array([row.round(int(each)) for row, each in zip(root, digits, strict=True)]))
