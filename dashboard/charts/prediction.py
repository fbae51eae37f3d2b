"""A model in use: its curve through the values that were typed, and what a prediction is made of."""

from collections.abc import Sequence

import numpy as np

from core.model.profile import Profile
from core.support.arrays import Floats
from dashboard.charts.base import (
    BLUE,
    GREY,
    ORANGE,
    Figure,
    Spec,
    axis,
    band,
    figure,
    labels,
    level_axis,
    line,
    log_axis,
    padded,
    points,
    series,
    shortened,
    text,
)

_SHADES = {"prediction": "rgba(232,113,10,0.12)", "confidence": "rgba(232,113,10,0.25)"}


def profile_chart(profile: Profile, level: float, marked: str) -> Figure:
    """With the marked points on the curve."""
    x, feature, is_one = profile.x, profile.feature, len(profile.curves) == 1
    traces = []
    for name, (low, high) in profile.bands.items():
        title = f"{level:.0%} {name}"
        if feature.is_category:
            width = 6 if name == "confidence" else 1.5
            ends = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
            traces.append(line(labels(np.repeat(x, 3)), ends, title, width=width, opacity=0.5, hoverinfo="skip"))
        else:
            known = np.isfinite(low + high)
            traces.append(band(x[known], low[known], high[known], title, _SHADES[name]))
    mode = "markers" if feature.is_category else "lines"
    for number, (name, y) in enumerate(profile.curves.items()):
        traces.append(
            line(labels(x), y, mode=mode) if is_one else series(number, labels(x), y, shortened(name), mode=mode)
        )
    traces.append(points(labels(profile.marked_x), profile.marked_y, marked, BLUE if is_one else GREY, size=11))

    across = axis(feature.name)
    if feature.is_category:
        across = level_axis(feature.name, feature.levels)
    elif profile.spans_decades:
        across = log_axis(feature.name, x[0], x[-1], most_ticks=5)
    heights = np.concatenate(
        [profile.marked_y, *profile.curves.values(), *np.reshape(list(profile.bands.values()), (-1, len(x)))]
    )
    return figure(traces, across, axis(profile.title, range=padded(heights[np.isfinite(heights)], 0.05)))


def bar_chart(names: Sequence[str], values: Floats, texts: Sequence[str], title: str) -> Figure:
    """A bar for each name, from the top down, with its text at its end."""
    places, room = list(range(len(names))), 0.45 * np.ptp(np.append(values, 0)) or 1.0
    ends = [values.min() - room if values.min() < 0 else 0, max(values.max(), 0) + room]
    bars: Spec = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": places,
        "marker": {"color": [BLUE if value >= 0 else ORANGE for value in values]},
        "text": texts,
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [text(name) for name in names],
        "hoverinfo": "text+x",
    }
    down = axis("", tickvals=places, ticktext=[shortened(name) for name in names], autorange="reversed")
    return figure(
        [bars],
        axis(title, zeroline=True, range=ends, showticklabels=False),
        down,
        height=100 + 28 * len(names),
        showlegend=False,
    )
