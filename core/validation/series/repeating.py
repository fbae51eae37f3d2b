"""The forecasts that need no model: the last value again, or the last season again."""

import numpy as np

from core.curves.clock import Clock
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.support.arrays import Floats

_NAMES = {"year": "last year", "week": "last week", "day": "the last day"}


def repeating(clock: Clock, rows: Rows, scored: Dataset, periods: dict[str, float]) -> dict[str, Floats]:
    """Each one's name, and its forecasts for the held-out rows of a forward plan. `rows` are all those known."""
    times = clock.times(rows.x)
    starts = np.flatnonzero(np.diff(times, prepend=-np.inf))
    moments, means = times[starts], np.add.reduceat(rows.y, starts) / np.diff(starts, append=len(times))
    ahead = clock.times(scored.held_out.x)
    sizes = [len(scored.training.y[scored.plan.parts[part]]) for part in scored.plan.held_out_parts]
    last = np.repeat(np.maximum(moments.searchsorted(ahead[np.cumsum([0, *sizes[:-1]])]) - 1, 0), sizes)
    forecasts = {"repeating the last value": means[last]}
    between = (moments[1:] + moments[:-1]) / 2
    for name, period in periods.items():
        turns = np.ceil((ahead - between[np.minimum(last, len(between) - 1)]) / period)
        nearest = between.searchsorted(ahead - turns * period)
        forecasts[f"repeating {_NAMES.get(name, 'the last season')}"] = means[np.minimum(nearest, last)]
    return forecasts
