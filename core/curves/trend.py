"""A trend as straight pieces between knots. Each coefficient is the slope of its piece.

Beyond the last moment it goes on by two slopes that fade: that of the last stretch, and that of the whole history.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.curves.basis import Term
from core.curves.clock import Clock
from core.curves.expression import call
from core.support.arrays import Floats, rounded

TREND = "trend"  # the `part` of its terms
SLOPE_MEMORY = 0.25  # how long a change of slope lasts, as a share of the history
_EARLY_PIECES, _LATER_PIECES = 5, 10
_MOST_LAST_PIECES = 5


@dataclass(frozen=True, eq=False)
class Knots:
    """Evenly spread, but for the last stretch, which is cut finer: a forecast starts from where the series is."""

    times: Floats
    even: int  # how many pieces come before that stretch

    @classmethod
    def of(cls, moments: Floats) -> "Knots":
        last = len(moments) - 1
        # These end where the default forward folds begin, so that no fold starts its forecast from half a piece.
        early = round(len(moments) / 3)
        sizes = [*_even_sizes(early, _EARLY_PIECES), *_even_sizes(len(moments) - early, _LATER_PIECES)]
        even = np.unique(np.maximum(np.cumsum([0, *sizes]) - 1, 0))
        stretch = last - even[-2]
        late = np.geomspace(1, stretch, min(_MOST_LAST_PIECES, stretch.item().bit_length()), endpoint=False)
        return cls(moments[np.union1d(even, last - late.round().astype(int))], len(even) - 2)

    @cached_property
    def span(self) -> float:
        return float(self.times[-1] - self.times[0])

    def ramps(self, times: Floats) -> Floats:
        """The value of each piece's term, as (pieces, rows)."""
        return np.clip(times - self.times[:-1, None], 0, np.diff(self.times)[:, None])

    def covariance(self, slope_share: float) -> Floats:
        """Of the pieces' slopes and the last slope, where the level takes a random walk and the slope drifts back.

        Time is in shares of the history, over which the walk gains a variance of 1 if `slope_share` is 0.
        """
        of_level, of_slope = self._covariances
        return (1 - slope_share) * of_level + slope_share * of_slope

    @cached_property
    def _covariances(self) -> tuple[Floats, Floats]:
        shares = (self.times - self.times[0]) / self.span
        middles = np.append((shares[1:] + shares[:-1]) / 2, 1)
        of_level = np.diag(np.append(1 / np.diff(shares), 0))
        of_slope = np.exp(-np.abs(middles[:, None] - middles) / SLOPE_MEMORY) / SLOPE_MEMORY
        return of_level, of_slope


def _even_sizes(total: int, count: int) -> list[int]:
    return [total // count + (number < total % count) for number in range(count)]


def future_variance(ahead: Floats, slope_share: float) -> Floats:
    """What that walk and that slope add to the level's variance, so many shares of the history ahead."""
    lives = ahead / SLOPE_MEMORY
    of_slope = SLOPE_MEMORY * (2 * lives + 4 * np.expm1(-lives) - np.expm1(-2 * lives))
    return (1 - slope_share) * ahead + slope_share * of_slope


def line_term(clock: Clock, first: float) -> Term:
    return Term(f"{TREND} from {clock.text(first)}", clock.time - first, TREND)


def piece_terms(clock: Clock, knots: Floats) -> list[Term]:
    return [
        Term(f"{TREND} {start_text} to {end_text}", call("min", call("max", clock.time - start, 0), end - start), TREND)
        for (start, end), (start_text, end_text) in zip(
            pairwise(knots.tolist()), pairwise(clock.texts(knots)), strict=True
        )
    ]


def fading_term(clock: Clock, last: float, life: float, name: str) -> Term:
    """0 up to the last moment. Then its slope is 1, and falls by a factor of e in each `life`."""
    ahead, life = call("max", clock.time - last, 0), rounded(life)
    return Term(f"{name} after {clock.text(last)}", life * (1 - call("exp", -ahead / life)), TREND)
