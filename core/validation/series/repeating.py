"""The forecasts that need no model: the last value again, or the last season again."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from core.curves.clock import Clock
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.support.arrays import Floats

_NAMES = {"year": "last year", "week": "last week", "day": "the last day"}
_SHARED = 0.75  # with fewer moments than this for each row, they are shared


def repeating(clock: Clock, rows: Rows, scored: Dataset, periods: dict[str, float]) -> dict[str, Floats]:
    """Each one's name, and its forecasts for the held-out rows of a forward plan. `rows` are all those known.

    Where several shops or the like share the moments, each repeats its own values, once it has any.
    """
    times, ahead = clock.times(rows.x), clock.times(scored.held_out.x)
    sizes = [len(scored.training.y[scored.plan.parts[part]]) for part in scored.plan.held_out_parts]
    origins = np.repeat(ahead[np.cumsum([0, *sizes[:-1]])], sizes)
    forecasts = _of_one_series(times, rows.y, ahead, origins, periods)
    labels = [place for place, each in enumerate(scored.features) if each.is_category and place not in clock.places]
    if labels and np.count_nonzero(np.diff(times)) < _SHARED * len(times):
        later = _by_level(scored.held_out.x[labels])
        for level, own in _by_level(rows.x[labels]).items():
            places = later.get(level, own[:0])
            places = places[origins[places] > times[own[0]]]
            for name, values in _of_one_series(
                times[own], rows.y[own], ahead[places], origins[places], periods
            ).items():
                forecasts[name][places] = values
    return forecasts


def _by_level(labels: Floats) -> dict[Hashable, Any]:
    """The places of the rows that have each combination of levels."""
    return pd.DataFrame(labels.T).groupby(list(range(len(labels)))).indices


def _of_one_series(
    times: Floats, y: Floats, ahead: Floats, origins: Floats, periods: dict[str, float]
) -> dict[str, Floats]:
    """For each time `ahead`, from the rows before its origin."""
    starts = np.flatnonzero(np.diff(times, prepend=-np.inf))
    moments, means = times[starts], np.add.reduceat(y, starts) / np.diff(starts, append=len(times))
    last = np.maximum(moments.searchsorted(origins) - 1, 0)
    forecasts = {"repeating the last value": means[last]}
    between = np.append((moments[1:] + moments[:-1]) / 2, moments[-1])
    for name, period in periods.items():
        turns = np.ceil((ahead - between[last]) / period)
        nearest = between.searchsorted(ahead - turns * period)
        forecasts[f"repeating {_NAMES.get(name, 'the last season')}"] = means[np.minimum(nearest, last)]
    return forecasts
