"""Which features matter, and what each does to the prediction."""

from collections.abc import Sequence

import numpy as np

from core.explain import Axis, Effect, Importances, ProductPicture
from dashboard.charts.base import (
    BLUE,
    COLOURS,
    GREY,
    ORANGE,
    SYMBOLS,
    Figure,
    Spec,
    axis,
    band,
    figure,
    labels,
    level_axis,
    line,
    note,
    padded,
    points,
    series,
    shortened,
    text,
)
from dashboard.charts.fit import CONFIDENCE

_MOST_BARS = 15
_MOST_LINES = 8
_HEIGHT = 260


def importance_chart(ranked: Importances) -> Figure:
    names, losses = ranked.names[:_MOST_BARS], ranked.losses[:_MOST_BARS]
    places = list(range(len(names)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": losses,
        "y": places,
        "marker": {"color": BLUE},
        "hovertext": [f"{text(name)}: {loss:.3g}" for name, loss in zip(names, losses, strict=True)],
        "hoverinfo": "text",
    }
    up = axis(
        "", autorange="reversed", tickvals=places, ticktext=[shortened(name, 18) for name in names], showgrid=False
    )
    more = len(ranked.names) - len(names)
    remark = note(f"{more:,} more matter less" if more else "")
    return figure([bars], axis(ranked.unit, zeroline=True), up, max(340, 100 + 26 * len(names)), annotations=remark)


def effect_chart(effect: Effect, beside: Sequence[Effect]) -> Figure:
    """On the same scale as those beside it, so that a flat effect looks flat."""
    heights = padded(np.concatenate([each.predicted.ravel() for each in beside]), 0.15)
    x, is_one = labels(effect.axis.values), len(effect.quantities) == 1
    traces = [
        _curve(effect.axis, number, y, "" if is_one else shortened(quantity.removeprefix("probability of ")))
        for number, (quantity, y) in enumerate(zip(effect.quantities, effect.predicted, strict=True), int(is_one))
    ]
    if effect.band and effect.axis.is_levels:
        (low, high), y = effect.band, effect.predicted[0]
        traces[0]["error_y"] = {"type": "data", "array": high - y, "arrayminus": y - low, "color": ORANGE}
    elif effect.band:
        traces.insert(0, band(x, *effect.band, "", CONFIDENCE))
    if not effect.axis.is_levels:
        seen = np.unique(effect.axis.seen)
        traces.append(points(seen, np.full(len(seen), heights[0]), "", GREY, "line-ns-open", hoverinfo="skip"))
    title = effect.quantities[0] if is_one else "probability"
    return figure(traces, _axis(effect.axis), axis(title, range=heights), _HEIGHT)


def product_chart(picture: ProductPicture) -> Figure:
    """Of three or more classes, the first."""
    across, up, predicted, quantity = picture.across, picture.up, picture.predicted[0], picture.quantities[0]
    if up.is_levels or len(up.values) <= _MOST_LINES:
        names = [shortened(f"{value:g}" if isinstance(value, float) else value, 14) for value in up.values]
        traces = [_curve(across, number, predicted[number], name) for number, name in enumerate(names)]
        return figure(traces, _axis(across), axis(quantity), _HEIGHT + 60, annotations=note(f"by {shortened(up.name)}"))
    surface = {
        "type": "contour",
        "x": across.values,
        "y": up.values,
        "z": predicted,
        "colorscale": [[0, "#eaf3fd"], [1, "#1d4f8a"]],
        "line": {"width": 0},
        "colorbar": {"thickness": 10, "title": {"text": shortened(quantity), "side": "right"}},
        "hoverinfo": "x+y+z",
    }
    return figure([surface], _axis(across), _axis(up), _HEIGHT + 60)


def _curve(along: Axis, number: int, y: np.ndarray, name: str) -> Spec:
    if along.is_levels:
        return points(labels(along.values), y, name, COLOURS[number % len(COLOURS)], SYMBOLS[number % len(SYMBOLS)], 8)
    return series(number, along.values, y, name) if name else line(along.values, y)


def _axis(along: Axis) -> Spec:
    return level_axis(along.name, along.values.tolist()) if along.is_levels else axis(along.name)
