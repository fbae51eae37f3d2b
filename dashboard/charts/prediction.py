"""A model in use: its curve through the values that were typed, and what a prediction is made of."""

from collections.abc import Sequence

import numpy as np

from core.model.profile import Profile
from core.support.arrays import Floats
from core.support.wording import figure as written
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
    return figure(traces, across, axis(profile.title))


def bar_chart(names: Sequence[str], values: Floats, title: str, texts: Sequence[str] = (), **across: object) -> Figure:
    """A bar for each name, from the top down, with its value written beside the name."""
    places = list(range(len(names)))
    texts = texts or [("+" if value > 0 else "") + written(value, 4) for value in values]
    bars: Spec = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": places,
        "marker": {"color": [BLUE if value >= 0 else ORANGE for value in values]},
        "text": texts,
        "textposition": "auto",
        "cliponaxis": False,
        "hovertext": [text(name) for name in names],
        "hoverinfo": "text+x",
    }
    down = axis("", tickvals=places, ticktext=[shortened(name) for name in names], autorange="reversed")
    return figure([bars], axis(title, zeroline=True, **across), down, height=110 + 28 * len(names), showlegend=False)
