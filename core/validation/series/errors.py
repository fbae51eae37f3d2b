"""How much of each error of a series carries over into the next."""

from dataclasses import dataclass

import numpy as np

from core.support.arrays import Floats

_PLAIN_CORRELATION = 0.25
_MOST_STEPS_OF_A_WALK = 400  # their summed variance over the residuals'; about 200 for a walk under this trend
_CORRELATION_OF_A_WALK = 0.6  # the least that the residuals of one keep


@dataclass(frozen=True)
class Errors:
    """The residuals as an autoregression: each keeps a share of the one before."""

    kept: float = 0.0  # 1 for a random walk
    fresh: float = 1.0  # the variance that is new in each, as a share of the residuals'
    redundancy: float = 1.0  # how many rows tell as much about the level as one would with independent errors
    is_walk: bool = False

    @classmethod
    def of(cls, residuals: Floats) -> "Errors":
        lagged = (residuals, np.diff(residuals), residuals[2:] - residuals[:-2])
        variance, near, far = (float(np.mean(each**2)) + 1e-24 for each in lagged)
        correlation = min(1 - near / variance / 2, 0.98)
        if correlation < _PLAIN_CORRELATION:
            return cls()
        # The trend has taken the slow part out of the residuals, but hardly out of their differences.
        kept = max(far / near - 1, correlation)
        if correlation > _CORRELATION_OF_A_WALK and kept > 1 - 4 / len(residuals) ** 0.5:
            kept = 1.0
        kept = min(kept, 1.0)
        fresh = near * (1 + kept) / 2 / variance
        # Errors that keep all from row to row may still come back within a day. A walk's would add up to far more.
        is_walk = kept == 1 and fresh * len(residuals) < _MOST_STEPS_OF_A_WALK
        return cls(kept, fresh, (1 + correlation) / (1 - correlation), is_walk)

    def spectrum(self, angles: Floats) -> Floats:
        """Their strength at each frequency, as a multiple of their variance."""
        return self.fresh / np.abs(1 - self.kept * np.exp(1j * np.minimum(angles, np.pi))) ** 2
