"""What a series is made of: whether it is on y or log y, how far its trend wanders, and which seasons are real.

A ridge on a term is a belief about its size, so each strength can be read from the rows by marginal likelihood
(Harvey, Forecasting, Structural Time Series Models and the Kalman Filter, 1989, as a regression).
"""

from dataclasses import dataclass

import numpy as np

from core.support.arrays import Floats, Indices
from core.validation.series.errors import Errors
from core.validation.series.history import Block, History

_SLOPE_SHARES = np.array([0, 0.25, 0.5, 0.75, 0.97])
_WANDERS = 16
_EVIDENCE = 2.0  # the gain in log-likelihood that a logarithm, or a trend that bends, has to bring
_LEAST_NEW_SHARE = 0.02  # of a wave, once the terms before it are taken out
_CHANCE = 0.005  # the p-value under which a season is real; less, the more harmonics there are to try
_PLAIN_REDUNDANCY = 3.0
_WORTH_A_TERM = 1.5  # its squared t statistic


@dataclass(frozen=True, eq=False)
class Effect:
    """A block's terms as far as they pay."""

    block: Block
    kept: Indices
    table: Floats  # their values: (terms, rows)
    spread: Floats  # (terms, θ): their coefficients, from θ that are each about as large as the noise


@dataclass(frozen=True, eq=False)
class Structure:
    """Variances are multiples of the noise's, and time is in shares of the history."""

    is_log: bool
    wander: float  # 0 for a straight trend
    slope_share: float  # of the wander; the rest is the level's
    errors: Errors
    drift_error: float  # the variance of the whole history's slope
    drift_strength: float  # its squared t statistic
    effects: tuple[Effect, ...]

    @property
    def is_walk(self) -> bool:
        return bool(self.wander) and self.errors.is_walk

    @property
    def seasons(self) -> dict[str, float]:
        """The period of each."""
        return {effect.block.season.name: effect.block.season.period for effect in self.effects if effect.block.season}


def find_structure(history: History, blocks: list[Block], logs: tuple[bool, ...], is_named: bool) -> Structure:
    """`logs` has the scales to try, plain first. A season that `is_named` stays, however weak."""
    regression = _Regression(history, blocks, logs)
    structure = regression.structure(is_named)
    if len(structure.effects) < len(blocks):
        # A season that was not there has taken up some of the trend's wander.
        structure = _Regression(history, [effect.block for effect in structure.effects], logs).structure(is_named=True)
    return structure


class _Regression:
    """Of y on the fixed terms (the drift, then each block's) and on the trend's pieces, which are held back."""

    def __init__(self, history: History, blocks: list[Block], logs: tuple[bool, ...]) -> None:
        self.history, self.blocks, self.logs = history, blocks, logs
        knots, y = history.knots, history.rows.y
        self.table = history.table([term for block in blocks for term in block.terms])
        self.owners = np.repeat(np.arange(len(blocks)), [len(block.terms) for block in blocks])
        # The late pieces count as one here, or a few rows' short-lived swing would pass for a restless trend.
        self.knots = type(knots)(np.append(knots.times[: knots.even + 1], knots.times[-1]), knots.even)
        # Box and Cox: times the geometric mean, log y has a likelihood that compares with y's.
        responses = np.array([np.log(y) * np.exp(np.log(y).mean()) if is_log else y for is_log in logs])
        responses /= np.ptp(y) or 1.0
        columns = np.vstack([history.times / knots.span, self.table, self.knots.ramps(history.times) / knots.span])
        columns = np.vstack([columns, responses])
        weights = history.weights
        columns = (columns - (columns @ weights / weights.sum())[:, None]) * np.sqrt(weights)
        gram = columns @ columns.T
        self.kept = self._independent(gram)
        self.fixed, self.pieces = 1 + len(self.kept), len(self.knots.times) - 1
        used = np.concatenate([[0], 1 + self.kept, np.arange(1 + len(self.table), len(columns))])
        self.columns, self.gram = columns[used], gram[np.ix_(used, used)]
        self.freedom = max(len(y) - self.fixed - 1, 1)

    def _independent(self, gram: Floats) -> Indices:
        """The terms that are not made of those before them."""
        count = 1 + len(self.table)
        is_season = np.array([block.season is not None for block in self.blocks], dtype=bool)[self.owners]
        # A wave that is nothing but rounding has to be held against a real one's size.
        sizes = np.maximum(np.diag(gram)[:count], np.append(0, is_season) * 0.02 * len(self.history.rows)) + 1e-300
        scaled = gram[:count, :count] / np.sqrt(sizes[:, None]) / np.sqrt(sizes)
        new_shares = np.diag(np.linalg.cholesky(scaled + 1e-9 * np.eye(count)))[1:] ** 2
        return np.flatnonzero(new_shares > np.where(is_season, _LEAST_NEW_SHARE, 1e-5))

    def structure(self, is_named: bool) -> Structure:
        scale, wander, slope_share = self._trend(1.0)
        theta, covariance, residuals = self._fit(scale, wander, slope_share)
        if (redundancy := Errors.of(residuals, self.history.starts).redundancy) > _PLAIN_REDUNDANCY:
            # A warm spell that passes is not a change of climate.
            scale, wander, slope_share = self._trend(redundancy, scale)
            theta, covariance, residuals = self._fit(scale, wander, slope_share)
        noise = (residuals @ residuals + theta[self.fixed :] @ theta[self.fixed :] + 1e-24) / self.freedom
        effects, errors = [], Errors.of(residuals, self.history.starts)
        for number, block in enumerate(self.blocks):
            places = 1 + np.flatnonzero(self.owners[self.kept] == number)
            if not len(places):
                continue
            estimate, variances = theta[places] / np.sqrt(noise), covariance[np.ix_(places, places)]
            if effect := self._effect(block, self.kept[places - 1], estimate, variances, errors, is_named):
                effects.append(effect)
        drift_error = float(covariance[0, 0] * (1.0 if wander else errors.redundancy))
        strength = float(theta[0] ** 2 / (noise * drift_error))
        return Structure(self.logs[scale], wander, slope_share, errors, drift_error, strength, tuple(effects))

    def _fit(self, scale: int, wander: float, slope_share: float) -> tuple[Floats, Floats, Floats]:
        """θ, its covariance and the residuals."""
        fixed, size = self.fixed, self.fixed + self.pieces
        to_terms = np.eye(size)
        to_terms[fixed:, fixed:] = np.linalg.cholesky(self.knots.covariance(slope_share)[:-1, :-1]) * np.sqrt(wander)
        covariance = _inverse(to_terms.T @ self.gram[:size, :size] @ to_terms + np.diag(np.arange(size) >= fixed))
        theta = covariance @ (to_terms.T @ self.gram[:size, size + scale])
        return theta, covariance, self.columns[size + scale] - to_terms @ theta @ self.columns[:size]

    def _trend(self, redundancy: float, scale: int | None = None) -> tuple[int, float, float]:
        """The likeliest scale, and on it the wander and the slope's share, averaged over their likelihood."""
        fixed, pieces, gram = self.fixed, self.pieces, self.gram / redundancy
        left = gram[fixed:, fixed:] - gram[fixed:, :fixed] @ _inverse(gram[:fixed, :fixed]) @ gram[:fixed, fixed:]
        rows, freedom = (
            len(self.history.rows) / redundancy,
            max(self.freedom / redundancy, min(self.freedom, 2 * pieces)),
        )
        wanders = np.append(0, np.geomspace(3 / rows, 30 * rows, _WANDERS))
        roots = np.linalg.cholesky([self.knots.covariance(share)[:-1, :-1] for share in _SLOPE_SHARES])
        # One eigendecomposition serves every wander.
        strengths, directions = np.linalg.eigh(roots.mT @ left[:pieces, :pieces] @ roots)
        pulls = (directions.mT @ roots.mT @ left[:pieces, pieces:]) ** 2  # (shares, pieces, scales)
        gains = wanders[:, None] * np.maximum(strengths, 0)[:, None]  # (shares, wanders, pieces)
        squares = np.maximum(np.diag(left)[pieces:] - wanders[:, None] / (1 + gains) @ pulls, 1e-12 * rows)
        likelihoods = -(freedom * np.log(squares) + np.log1p(gains).sum(axis=-1, keepdims=True)) / 2
        if scale is None:
            scale = int(np.argmax(likelihoods.max(axis=(0, 1)) - _EVIDENCE * np.array(self.logs)))
        likelihood = likelihoods[..., scale]
        if likelihood.max() - likelihood[0, 0] < _EVIDENCE:
            return scale, 0.0, 0.0
        belief = np.exp(likelihood - likelihood.max())[:, 1:]
        belief /= belief.sum()
        return scale, float(np.exp(belief.sum(axis=0) @ np.log(wanders[1:]))), float(belief.sum(axis=1) @ _SLOPE_SHARES)

    def _effect(
        self, block: Block, rows: Indices, estimate: Floats, covariance: Floats, errors: Errors, is_named: bool
    ) -> Effect | None:
        """Each term is judged by what it adds to those before it, and shrunk as James and Stein would."""
        from scipy.special import fdtrc

        kept = rows - self.owners.searchsorted(self.owners[rows[0]])
        orders = block.orders[kept]
        factor = np.linalg.cholesky(_inverse(covariance)).T
        strengths = (factor @ estimate) ** 2
        if block.season:
            # Serial errors are stronger at slow frequencies, where they can pass for a season.
            angles = 2 * np.pi * orders * self.history.knots.span / len(self.history.moments) / block.season.period
            strengths /= errors.spectrum(angles)
        ends = np.flatnonzero(np.diff(orders, append=np.inf)) + 1
        sums = np.cumsum(strengths)[ends - 1]
        if block.season and not is_named and fdtrc(ends, self.freedom, sums / ends).min() > _CHANCE / len(ends) ** 0.5:
            return None
        count = ends[np.argmax(sums - _WORTH_A_TERM * ends)]
        of_order = np.bincount(orders, strengths)[orders] / np.bincount(orders)[orders]
        variances = np.maximum((of_order + min(strengths[:count].mean(), 3)) / 2 - 1, 0.1)[:count]
        spread = np.linalg.inv(factor[:count, :count]) * np.sqrt(np.minimum(variances, 1e14))
        return Effect(block, kept[:count], self.table[rows[:count]], spread)


def _inverse(matrix: Floats) -> Floats:
    """Of a positive definite matrix, whatever the units of its terms."""
    sizes = np.sqrt(np.diag(matrix))
    return np.linalg.inv(matrix / sizes / sizes[:, None]) / sizes / sizes[:, None]
