"""A structure as a ridge regression: its terms, its penalty, the half-life of its rows, and its forecasts."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.curves.basis import INTERCEPT, Basis, Term
from core.curves.trend import SLOPE_MEMORY, fading_term, future_variance, line_term, piece_terms
from core.dataset.rows import Rows
from core.objective.candidate import Coordinates
from core.support.arrays import Floats
from core.validation.horizon import Horizon, Widening
from core.validation.series.history import History
from core.validation.series.structure import Structure

_LEAST_WEIGHT = 1e-3  # keeps the trend fitted to the distant past
_WORTH_A_DRIFT = 2.0  # its squared t statistic
_SHARES_AHEAD = np.append(0, 2.0 ** np.arange(-7, 8))  # of the history
_FREEDOM = 20
_HALF_LIVES = ((4, 1 / 12), (2, 1 / 36))  # in turns of the longest season, or as a share of the history if that is more
_FOR_FORGETTING = 1.02  # each shorter half-life must do this much better


@dataclass(frozen=True, eq=False)
class Regression:
    """Under a half-life the trend is as much freer as its rows are lighter, so it is the season that forgets."""

    history: History
    structure: Structure
    half_life: float = math.inf

    @property
    def has_drift(self) -> bool:
        return self.structure.drift_strength > _WORTH_A_DRIFT

    @property
    def is_line(self) -> bool:
        return not (self.structure.wander or self.structure.is_log)

    @property
    def drift_life(self) -> float:
        """In shares of the history. A slope that has held steady is trusted for longer."""
        if self.is_line:
            return math.inf
        return min(max(0.7, math.sqrt(self.structure.drift_strength) / 10), 10)

    @cached_property
    def curve(self) -> Basis:
        others = (effect.block.terms[place] for effect in self.structure.effects for place in effect.kept)
        return Basis(name="seasonal", terms=(INTERCEPT, *self._trend_terms(), *others))

    def _trend_terms(self) -> list[Term]:
        clock, knots = self.history.clock, self.history.knots
        first, last = knots.times[[0, -1]].tolist()
        terms = []
        if self.structure.wander:
            terms = [
                *piece_terms(clock, knots.times),
                fading_term(clock, last, SLOPE_MEMORY * knots.span, "late trend"),
            ]
        elif self.has_drift:
            terms = [line_term(clock, first)] if self.is_line else piece_terms(clock, knots.times[[0, -1]])
        if self.has_drift and not self.is_line:
            terms.append(fading_term(clock, last, self.drift_life * knots.span, "long trend"))
        return terms

    @cached_property
    def to_trend(self) -> Floats:
        """(the trend's terms, θ): the drift's θ first, then the wander's."""
        structure, knots = self.structure, self.history.knots
        drift = math.sqrt(structure.drift_error * min(max(structure.drift_strength - 1, 0), 1e14))
        if not structure.wander:
            return np.full((1 if self.is_line else 2, 1), drift / knots.span) if self.has_drift else np.empty((0, 0))
        covariance = knots.covariance(structure.slope_share)
        covariance[-1, -1] += 1e-9
        if structure.is_walk:
            # A walk's latest residuals are no noise: it goes on from where it is.
            last = np.arange(knots.even, len(knots.times) - 1)
            covariance[last, last] += structure.errors.redundancy * knots.span / np.diff(knots.times)[last]
        middles = np.append((knots.times[1:] + knots.times[:-1]) / 2, knots.times[-1])
        wander = np.linalg.cholesky(covariance) * np.sqrt(structure.wander / self.weights_at(middles))[:, None]
        if not self.has_drift:
            return wander / knots.span
        matrix = np.zeros((len(wander) + 1, len(wander) + 1))
        matrix[:, 0], matrix[:-1, 1:] = drift, wander
        matrix[-2, 0] = 0  # the late trend is how far the last slope is from the drift
        return matrix / knots.span

    @cached_property
    def coordinates(self) -> Coordinates:
        """Each θ but the intercept is about as large as the noise, so their ridge is Σ θ²."""
        lighter = math.sqrt(self.weights_at(self.history.times).mean())
        spreads = [effect.spread / lighter for effect in self.structure.effects]
        trend = self.to_trend.copy()
        trend[:, : int(self.has_drift)] /= lighter
        to_parameters = _block_diagonal([np.ones((1, 1)), trend, *spreads])
        to_parameters[0, 1:] = -(self.table[1:] @ self.weights / self.weights.sum()) @ to_parameters[1:, 1:]
        return Coordinates(to_parameters, np.arange(to_parameters.shape[1]) > 0)

    def weights_at(self, times: Floats) -> Floats:
        return np.maximum(np.exp2(np.minimum(times - self.history.times[-1], 0) / self.half_life), _LEAST_WEIGHT)

    def reweigh(self, rows: Rows) -> Floats:
        return self.weights_at(self.history.clock.times(rows.x))

    @cached_property
    def weights(self) -> Floats:
        return self.history.weights * self.weights_at(self.history.times)

    @cached_property
    def table(self) -> Floats:
        """The terms on the history's rows. Those that fade are 0 there."""
        times, knots = self.history.times, self.history.knots
        pieces = knots.ramps(times) if self.structure.wander else (times - times[0])[None][: int(self.has_drift)]
        fading = np.zeros((len(self.to_trend) - len(pieces), len(times)))
        return np.vstack([np.ones(len(times)), pieces, fading, *(effect.table for effect in self.structure.effects)])

    @cached_property
    def design(self) -> Floats:
        """(θ, rows)"""
        return self.coordinates.to_parameters.T @ self.table

    @cached_property
    def response(self) -> Floats:
        return np.log(self.history.rows.y) if self.structure.is_log else self.history.rows.y

    def forecasts_from(self, ends: list[int], rows: Rows) -> Floats:
        """The curve fitted on the rows before each end, at every row: (ends, rows)."""
        if rows is self.history.rows:
            design, response, weights = self.design, self.response, self.weights
        else:
            design = self.coordinates.to_parameters.T @ self.curve.jacobian(None, rows.x)
            response = np.log(rows.y) if self.structure.is_log else rows.y
            weights = rows.weighted(self.reweigh(rows))
        return _ridge_fits(design, response, weights, ends)[0] @ design

    @cached_property
    def _fit(self) -> tuple[Floats, Floats]:
        thetas, precisions = _ridge_fits(self.design, self.response, self.weights, [len(self.weights)])
        return thetas[0], np.linalg.inv(precisions[0])

    @property
    def theta(self) -> Floats:
        return self._fit[0]

    @cached_property
    def residuals(self) -> Floats:
        return self.response - self.theta @ self.design

    @cached_property
    def complexity(self) -> float:
        """The effective number of parameters."""
        return float(len(self.theta) - np.diag(self._fit[1])[1:].sum())

    @cached_property
    def noise(self) -> float:
        """The variance of a row's error, as it has lately been."""
        recent = self.weights_at(self.history.times)
        freedom = max(1 - self.complexity / len(recent), 0.1)
        return float(self.weights @ self.residuals**2 / recent.sum() / freedom)

    def horizon(self) -> Horizon:
        period = max(self.structure.seasons.values(), default=0)
        return Horizon.of(self.history.clock, self.history.moments, period, self._widening())

    def _widening(self) -> Widening:
        ahead, errors = self.history.knots.span * _SHARES_AHEAD, self.structure.errors
        variances, noise = self._variance_ahead(ahead), 1.0
        if self.structure.is_walk:
            # It starts from its last value, so what looked like noise is steps that add up.
            steps = _SHARES_AHEAD * len(self.history.moments)
            variances, noise = np.maximum(variances - variances[0], errors.fresh * steps), errors.fresh
        return Widening(
            ahead=tuple(ahead.tolist()),
            variances=tuple((self.noise * variances).tolist()),
            noise=self.noise * noise,
            # The wander is known only as well as the pieces show it.
            freedom=max(min(len(self.weights) - self.complexity, _FREEDOM if self.structure.wander else math.inf), 1),
        )

    def _variance_ahead(self, ahead: Floats) -> Floats:
        """Of the forecast itself, so long after the last moment, as a multiple of the noise."""
        structure, span, covariance = self.structure, self.history.knots.span, self._fit[1]
        trend = 1 + len(self.to_trend)
        terms = np.repeat((self.table @ self.weights / self.weights.sum())[:, None], len(ahead), axis=1)
        terms[:trend] = self.table[:trend, -1:]
        lives = [SLOPE_MEMORY] * bool(structure.wander) + [self.drift_life] * self.has_drift
        for place, life in enumerate(lives, trend - len(lives)):
            terms[place] += ahead if math.isinf(life) else -life * span * np.expm1(-ahead / (life * span))
        design = self.coordinates.to_parameters.T @ terms
        variance = np.einsum("ih,ij,jh->h", design, covariance, design)
        variance *= 1.0 if structure.wander else structure.errors.redundancy
        variance += (len(self.table) - trend) / self.weights.sum()
        if not self.has_drift:
            variance += structure.drift_error * (ahead / span) ** 2
        # Even a trend that has never strayed may begin to: about as far as would have gone unnoticed.
        wander = max(structure.wander, 10 / len(self.weights))
        return variance + wander * future_variance(ahead / span, structure.slope_share)


def with_best_half_life(history: History, structure: Structure) -> Regression:
    """The one whose seasons had the right shape in the two turns after each of the later knots."""
    steady = Regression(history, structure)
    if not structure.seasons:
        return steady
    period, knots, times = max(structure.seasons.values()), history.knots, history.times
    origins = knots.times[: knots.even + 1]
    origins = origins[origins - times[0] >= max(2 * period, knots.span / 2)]
    if not len(origins):
        return steady
    half_lives = [period * max(turns, round(knots.span / period * share)) for turns, share in _HALF_LIVES]
    tried = [steady, *(Regression(history, structure, each) for each in half_lives if each < knots.span)]
    ends = times.searchsorted(origins, side="right")
    is_scored = (times > origins[:, None]) & (times <= origins[:, None] + max(2 * period, knots.span / 16))
    weights = is_scored * history.weights

    def error(regression: Regression) -> float:
        misses = regression.response - regression.forecasts_from(ends.tolist(), history.rows)
        # A miss in the level is the trend's, and would drown the season's.
        misses -= ((misses * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-300))[:, None]
        return float((misses**2 * weights).sum())

    return tried[np.argmin([error(each) * _FOR_FORGETTING**place for place, each in enumerate(tried)])]


def _ridge_fits(design: Floats, response: Floats, weights: Floats, ends: list[int]) -> tuple[Floats, Floats]:
    """θ on the rows before each end, and its precision: (ends, θ) and (ends, θ, θ)."""
    centre = response.mean()
    columns = np.vstack([design, response - centre]) * np.sqrt(weights)
    stretches = (columns[:, start:end] for start, end in pairwise([0, *ends]))
    grams = np.cumsum([stretch @ stretch.T for stretch in stretches], axis=0)
    precisions = grams[:, :-1, :-1] + np.diag(np.arange(len(design)) > 0)
    thetas = np.linalg.solve(precisions, grams[:, :-1, -1:])[..., 0]
    thetas[:, 0] += centre
    return thetas, precisions


def _block_diagonal(blocks: list[Floats]) -> Floats:
    """SciPy's takes longer than a fit."""
    corners = np.cumsum([(0, 0), *(block.shape for block in blocks)], axis=0)
    matrix = np.zeros(corners[-1])
    for block, (top, left) in zip(blocks, corners[:-1], strict=True):
        matrix[top : top + block.shape[0], left : left + block.shape[1]] = block
    return matrix
