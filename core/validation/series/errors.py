"""How much of each error of a series carries over into the next."""

from dataclasses import dataclass

import numpy as np

from core.support.arrays import Floats, Indices

_PLAIN_CORRELATION = 0.25
_CORRELATION_OF_A_WALK = 0.6  # the least that the residuals of one keep
_MOST_STEPS_OF_A_WALK = 400  # their summed variance over the residuals'; about 200 for a walk under this trend


@dataclass(frozen=True)
class Errors:
    """Each moment's mean residual as an autoregression: it keeps a share of the one before."""

    kept: float  # 1 for a random walk
    fresh: float  # the variance that is new at each moment, for each row, as a multiple of the residuals'
    redundancy: float  # how many rows tell as much about the level as one would with independent errors
    is_walk: bool = False

    @classmethod
    def of(cls, residuals: Floats, starts: Indices) -> "Errors":
        """`starts` has the first row of each moment."""
        counts = np.diff(starts, append=len(residuals))
        means = np.add.reduceat(residuals, starts) / np.sqrt(counts)
        lagged = (means, np.diff(means), means[2:] - means[:-2], residuals)
        variance, near, far, of_rows = (float(each @ each) / len(each) + 1e-24 for each in lagged)
        shared = max(variance / of_rows, 1.0)  # above 1 where the rows of a moment err alike
        correlation = min(1 - near / variance / 2, 0.98)
        if correlation < _PLAIN_CORRELATION:
            return cls(0.0, shared, shared)
        # The trend has taken the slow part out of the residuals, but hardly out of their differences.
        kept = min(max(far / near - 1, correlation), 1.0)
        if correlation > _CORRELATION_OF_A_WALK and kept > 1 - 4 / len(means) ** 0.5:
            kept = 1.0
        fresh = shared * near * (1 + kept) / 2 / variance
        # Errors that keep all from row to row may still come back within a day. A walk's would add up to far more.
        is_walk = kept == 1 and fresh * len(means) < _MOST_STEPS_OF_A_WALK and counts.mean() < 1.1
        return cls(kept, fresh, shared * (1 + correlation) / (1 - correlation), bool(is_walk))

    def spectrum(self, angles: Floats) -> Floats:
        """Their strength at each frequency, as a multiple of their variance. Angles are per moment."""
        return self.fresh / np.abs(1 - self.kept * np.exp(1j * np.minimum(angles, np.pi))) ** 2
